package sparse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gfsa-go/gfsa/internal/kernel"
)

// ErrTooMuchFill is returned by [Order] when elimination would cost more than its budget.
var ErrTooMuchFill = errors.New("elimination fills in too much")

// An Ordering is an order of elimination together with the pattern of the factors that it
// leads to. It never changes, so goroutines and factorisations can share it.
type Ordering struct {
	pattern *BlockMatrix // without its tables
	order   []int32      // the rows, first eliminated first
	spans   []kernel.Span
	cols    []int32 // the column of each block of the factors

	// The back substitution of Visits: L by columns, last eliminated first.
	backOps   []kernel.Op
	backTerms []kernel.Term

	backOpOf      func() []int32 // each row's position in backOps
	valuesProgram func() ([]kernel.Op, []kernel.Term)
}

// A Budget limits the work of [Order].
type Budget struct {
	Updates int // products of two blocks in one factorisation
	Blocks  int // blocks in the factors
}

// Order chooses how to eliminate the rows of an absorbing chain, always taking the row that
// costs the fewest updates (Markowitz). Its time is at most in proportion to the
// entries plus the updates, hubs or not. It stops as soon as it is likely to exceed the budget.
func Order(ctx context.Context, m *BlockMatrix, budget Budget) (*Ordering, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	n := m.Rows()
	if m.Cols <= n {
		return nil, fmt.Errorf("an absorbing chain needs more columns than its %d rows, not %d", n, m.Cols)
	}
	budget.Blocks = min(budget.Blocks, MaxEntries) - n*(1+m.Cols-n)
	o := &Ordering{
		pattern:   &BlockMatrix{Cols: m.Cols, Start: m.Start, Entries: m.Entries},
		order:     make([]int32, n),
		spans:     make([]kernel.Span, n),
		backOps:   make([]kernel.Op, n),
		backTerms: make([]kernel.Term, 0, len(m.Entries)*2/3),
	}
	o.backOpOf = sync.OnceValue(o.indexBackOps)
	o.valuesProgram = sync.OnceValues(o.buildValuesProgram)

	remaining := newFillGraph(m)
	upper := make([]int32, 0, len(m.Entries)*2/3)
	var predecessors []int32
	for step := range n {
		k, cost := remaining.cheapest()
		// No row left is cheaper, and costs fall only near the end.
		if cost*max(1, (n-step)/3) > budget.Updates || remaining.size > budget.Blocks {
			return nil, ErrTooMuchFill
		}
		if budget.Updates -= cost; cost > 1<<10 || step%(1<<10) == 0 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
		if remaining.bits == nil && suitsBits(n-step, cost, budget.Updates) {
			remaining.useBits()
		}
		first := len(upper)
		predecessors, upper = remaining.eliminate(k, predecessors[:0], upper)

		// Until layOut, a span holds the lengths of the row's two parts.
		o.order[step], o.spans[k].End = k, int32(len(upper)-first)
		op := kernel.Op{Dst: k, First: int32(len(o.backTerms))}
		for _, i := range predecessors {
			o.backTerms = append(o.backTerms, kernel.Term{Src: i, Block: o.spans[i].Pivot})
			o.spans[i].Pivot++
		}
		op.End = int32(len(o.backTerms))
		o.backOps[n-1-step] = op
	}
	o.layOut(upper)
	return o, nil
}

// layOut stores the rows one after another, each ending with every absorbing column.
func (o *Ordering) layOut(upper []int32) {
	n, absorbing := int32(len(o.order)), int32(o.pattern.Cols-len(o.order))
	o.cols = make([]int32, len(o.backTerms)+len(upper)+int(n*(1+absorbing)))
	at := int32(0)
	for _, k := range o.order {
		pivot, count := at+o.spans[k].Pivot, o.spans[k].End
		o.spans[k] = kernel.Span{First: at, Pivot: pivot, End: pivot + 1 + count + absorbing}
		o.cols[pivot] = k
		upper = upper[copy(o.cols[pivot+1:], upper[:count]):]
		for a := range absorbing {
			o.cols[pivot+1+count+a] = n + a
		}
		at = o.spans[k].End
	}
	for _, op := range o.backOps {
		for t := op.First; t < op.End; t++ {
			term := &o.backTerms[t]
			term.Block += o.spans[term.Src].First
			o.cols[term.Block] = op.Dst
		}
	}
}

func (o *Ordering) indexBackOps() []int32 {
	positions := make([]int32, len(o.backOps))
	for i, op := range o.backOps {
		positions[op.Dst] = int32(i)
	}
	return positions
}

// Blocks returns the number of blocks in the factors.
func (o *Ordering) Blocks() int { return len(o.cols) }

// check is the error for a matrix that cannot be factorised in this order.
func (o *Ordering) check(m *BlockMatrix) error {
	if err := m.Validate(); err != nil {
		return err
	}
	if o == nil || o.pattern == nil || !o.Fits(m) {
		return errors.New("the ordering is missing, or was made for another pattern")
	}
	return nil
}

// Fits reports whether m has the pattern that o was made for.
func (o *Ordering) Fits(m *BlockMatrix) bool {
	return m.Cols == o.pattern.Cols && slices.Equal(m.Start, o.pattern.Start) &&
		slices.EqualFunc(m.Entries, o.pattern.Entries, func(a, b Entry) bool { return a.Col == b.Col })
}
