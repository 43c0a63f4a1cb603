package options

import (
	"slices"

	"github.com/gfsa-go/gfsa/internal/kernel"
)

// A sumList holds weighted sums over the slots of a vector, laid out in the order of use.
type sumList struct {
	ops     []kernel.Op
	terms   []kernel.Term
	chances []float64 // for each term
}

func (l *sumList) reset() { *l = sumList{l.ops[:0], l.terms[:0], l.chances[:0]} }

func (l *sumList) add(src int, chance float64) {
	l.terms = append(l.terms, kernel.Term{Src: int32(src), Block: int32(len(l.chances))})
	l.chances = append(l.chances, chance)
}

// close ends a sum, which will be added to the slot dst.
func (l *sumList) close(dst int) {
	op := kernel.Op{Dst: int32(dst), End: int32(len(l.terms)), Keep: 1}
	if len(l.ops) > 0 {
		op.First = l.ops[len(l.ops)-1].End
	}
	l.ops = append(l.ops, op)
}

func (l *sumList) addTo(dst, src []float64, ops []kernel.Op) {
	if len(l.terms) > 0 {
		kernel.ForVector(1, Goals).Gather(dst, src, nil, l.chances, ops, l.terms)
	}
}

// transitions are the sums that a sweep needs, the same number for each cell. An option can
// end almost anywhere, but most of those terms are faint, so their total is kept for some sweeps.
type transitions struct {
	perCell       int
	faintBelow    float64
	strong, faint sumList
	faintTotals   []float64 // [cell][sum][lane]
}

// reset makes room for most terms where the bulk of them will go.
func (t *transitions) reset(perCell, most int, faintBelow float64) {
	t.perCell, t.faintBelow = perCell, faintBelow
	t.strong.reset()
	t.faint.reset()
	bulk := &t.strong
	if faintBelow > 0 {
		bulk = &t.faint
	}
	bulk.terms, bulk.chances = slices.Grow(bulk.terms, most), slices.Grow(bulk.chances, most)
}

func (t *transitions) add(src int, chance float64) {
	if chance < t.faintBelow {
		t.faint.add(src, chance)
	} else {
		t.strong.add(src, chance)
	}
}

// close ends a sum.
func (t *transitions) close() {
	sum := len(t.strong.ops)
	t.strong.close(sum % t.perCell)
	t.faint.close(sum)
}

// refresh totals the faint terms anew.
func (t *transitions) refresh(src []float64) {
	t.faintTotals = zeros(t.faintTotals, len(t.faint.ops)*Goals)
	t.faint.addTo(t.faintTotals, src, t.faint.ops)
}

// sum writes one cell's sums to dst.
func (t *transitions) sum(dst, src []float64, cell int) {
	copy(dst, t.faintTotals[cell*t.perCell*Goals:][:t.perCell*Goals])
	t.strong.addTo(dst, src, t.strong.ops[cell*t.perCell:][:t.perCell])
}
