package automaton

import (
	"context"
	"slices"

	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/sparse"
)

// A stepProgram is the transition matrix between the slots of a fan, with its blocks scaled
// and those in one position merged. Rows and columns are tiles of the chain's layout.
type stepProgram struct {
	layout *sparse.BlockMatrix
	perRow int32 // tiles to an in-tagged node
	blocks []float64

	// From each source, to any column.
	outOps   []kernel.Op
	outTerms []kernel.Term
	// Into each in-tagged column.
	inOps   []kernel.Op
	inTerms []kernel.Term
}

func (c *Chain) newStepProgram() (*stepProgram, error) {
	m, err := c.layout()
	if err != nil {
		return nil, err
	}
	f, area := c.fan(), m.Size*m.Size
	s := &stepProgram{layout: m, perRow: int32(c.matrix.blocks.Size / m.Size)}
	most := 0
	for row := range int32(m.Rows()) {
		most += f.variantsAt(row/s.perRow) * len(m.Row(row))
	}
	s.blocks, s.outTerms = make([]float64, most*area), make([]kernel.Term, 0, most)
	scatter, at := kernel.ForFactor(m.Size).Scatter, make([]int32, m.Cols)
	for row := range int32(m.Rows()) {
		for v := range f.variantsAt(row / s.perRow) {
			op := kernel.Op{Dst: f.slot(row/s.perRow, v)*s.perRow + row%s.perRow, First: int32(len(s.outTerms)), Keep: 1}
			for _, e := range m.Row(row) {
				if t := at[e.Col]; t < op.First || int(t) >= len(s.outTerms) || s.outTerms[t].Src != e.Col {
					at[e.Col] = int32(len(s.outTerms))
					s.outTerms = append(s.outTerms, kernel.Term{Src: e.Col, Block: at[e.Col]})
				}
			}
			scatter(s.blocks, m.Tables[v], m.Row(row), at, 1)
			op.End = int32(len(s.outTerms))
			s.outOps = append(s.outOps, op)
		}
	}
	var start []int32
	start, s.inTerms = groupBy(m.Rows(), func(yield func(int32, kernel.Term) bool) {
		for _, op := range s.outOps {
			for _, term := range s.outTerms[op.First:op.End] {
				if int(term.Src) < m.Rows() && !yield(term.Src, kernel.Term{Src: op.Dst, Block: term.Block}) {
					return
				}
			}
		}
	})
	s.inOps = opsOf(start)
	return s, nil
}

// opsOf returns the op for each key of a groupBy.
func opsOf(start []int32) []kernel.Op {
	ops := make([]kernel.Op, len(start)-1)
	for key := range ops {
		ops[key] = kernel.Op{Dst: int32(key), First: start[key], End: start[key+1]}
	}
	return ops
}

// A stepper advances a batch one move at a time, over only the rows that it has reached.
// A step costs O(entries into those rows · S²). Its vectors are 0 everywhere else.
type stepper struct {
	*stepProgram
	gather           kernel.GatherFunc
	total, now, next []float64

	everywhere bool // the list of rows was given up for the whole graph
	rows       []int32
	expanded   int // the rows before this have had their successors added
	isReached  []bool
	ops        []kernel.Op
	ends       []kernel.Term
	nodes      indexSet
}

func (s *stepper) visit(ctx context.Context, w *worker, _ int) (err error) {
	if s.stepProgram, err = w.steps(); err != nil {
		return err
	}
	b := &w.batch
	s.gather = kernel.ForVector(s.layout.Size, b.lanes).Gather
	s.restart(w)
	transient := int32(w.matrix.transientStates())
	for _, seed := range b.seeds {
		at := int(seed.State)*b.lanes + int(seed.Lane)
		if seed.State < transient {
			s.add(seed.State / int32(s.layout.Size))
			s.now[at] += seed.Mass
		}
		if seed.State >= transient || w.opts.Steps > 0 {
			s.total[at] += seed.Mass
		}
	}

	// The walkers have made one move. Those who are still moving after Steps + 1 are cut off.
	for left := w.opts.Steps; left > 0; left-- {
		total := s.total
		if left == 1 {
			total = nil
		}
		s.expand()
		s.advance(w, s.next, s.now, total)
		s.now, s.next = s.next, s.now
		if err := ctx.Err(); err != nil {
			return err
		}
		if (w.opts.Steps-left)%256 == 255 && s.moving(w) == [sparse.Lanes]float64{} {
			break
		}
	}
	s.finish(w)
	return nil
}

// restart zeroes the vectors, and forgets the rows of the last batch.
func (s *stepper) restart(w *worker) {
	width := s.layout.Size * w.batch.lanes
	for _, vector := range []*[]float64{&s.total, &s.now, &s.next} {
		if resize(vector, w.vectorLen()) || s.everywhere {
			clear(*vector)
			continue
		}
		for _, row := range s.rows {
			clear((*vector)[int(row)*width:][:width])
		}
		clear(w.columns(*vector)[s.layout.Rows()*width:])
	}
	if s.isReached == nil {
		s.isReached = make([]bool, s.layout.Rows())
	}
	for _, row := range s.rows {
		s.isReached[row] = false
	}
	s.rows, s.ops, s.expanded, s.everywhere = s.rows[:0], s.ops[:0], 0, false
}

func (s *stepper) add(row int32) {
	if int(row) < len(s.isReached) && !s.isReached[row] {
		s.isReached[row], s.rows, s.ops = true, append(s.rows, row), append(s.ops, s.inOps[row])
	}
}

// expand adds the rows that one more move can reach.
func (s *stepper) expand() {
	if s.everywhere = s.everywhere || len(s.rows) > len(s.isReached)/2; s.everywhere {
		return
	}
	frontier := s.rows[s.expanded:]
	s.expanded = len(s.rows)
	for _, row := range frontier {
		for _, e := range s.layout.Row(row) {
			s.add(e.Col)
		}
	}
}

func (s *stepper) activeOps() []kernel.Op {
	if s.everywhere {
		return s.inOps
	}
	return s.ops
}

// advance sets next = now·Q and adds it to total, unless that is nil. It splits now.
func (s *stepper) advance(w *worker, next, now, total []float64) {
	w.split(now)
	s.gather(next, now, total, s.blocks, s.activeOps(), s.inTerms)
}

// moving returns each lane's mass in s.now, or 0 once that is too small to matter.
func (s *stepper) moving(w *worker) (mass [sparse.Lanes]float64) {
	lanes := w.batch.lanes
	for _, op := range s.activeOps() {
		for state := int(op.Dst) * s.layout.Size; state < int(op.Dst+1)*s.layout.Size; state++ {
			for lane, m := range s.now[state*lanes:][:lanes] {
				mass[lane] += m
			}
		}
	}
	for lane := range mass {
		if mass[lane] < kernel.MinPivot {
			mass[lane] = 0
		}
	}
	return mass
}

// finish adds up the outcomes. Both of its sums run in the order of the rows, so that they
// round alike whichever rows the other lanes reach.
func (s *stepper) finish(w *worker) {
	b, f := &w.batch, w.fan()
	if !s.everywhere {
		slices.SortFunc(s.ops, func(a, b kernel.Op) int { return int(a.Dst - b.Dst) })
		w.reach(&s.nodes, s.rows, s.perRow)
	}
	moving := s.moving(w)
	copy(s.total[w.matrix.outcomeState(unfinished)*b.lanes:], moving[:b.lanes])

	m, size := w.matrix, w.matrix.blocks.Size
	w.split(s.total)
	s.ends = s.ends[:0]
	for _, op := range s.activeOps() {
		row, first := op.Dst/s.perRow, int(op.Dst%s.perRow)*s.layout.Size
		for v := range f.variantsAt(row) {
			for state := first; state < first+s.layout.Size; state++ {
				at := v*len(m.blocks.Tables[0]) + m.endAt(m.firstEnd(row), state, Finish)
				s.ends = append(s.ends, kernel.Term{Src: f.slot(row, v)*int32(size) + int32(state), Block: int32(at)})
			}
		}
	}
	for action := Action(0); action < numActions && len(s.ends) > 0; action++ {
		w.addOutcome(s.total, int(action), m.table[m.endAt(0, 0, action):], s.ends)
	}
	b.visits = s.total
}
