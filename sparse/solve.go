package sparse

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/gfsa-go/gfsa/internal/kernel"
)

// Lanes is the number of right-hand sides that a wide vector holds side by side.
const Lanes = kernel.Lanes

// A Seed is mass placed on one state in one lane. A state's number is its column times the
// block size, plus its position in the block.
type Seed struct {
	State, Lane int32
	Mass        float64
}

// A Workspace is scratch memory for one goroutine's calls of [LU.Visits]. Its zero value
// is ready, and nil stands for a new one.
type Workspace struct {
	reached []bool
	pending []uint64 // a bit for each of the ordering's backOps
	rows    []int32
	ops     []kernel.Op
	terms   []kernel.Term
}

// Visits overwrites x with the expected number of visits to each state by walkers that set
// out from the seeds: b·(I − Q)⁻¹, and then in the absorbing columns the mass that ends there.
func (lu *LU) Visits(x []float64, seeds []Seed, w *Workspace) error {
	if w == nil {
		w = new(Workspace)
	}
	gather, err := lu.forward(x, seeds, w)
	if err != nil {
		return err
	}
	// Backward, over every row: x[k] += Σ x[i]·L[i, k].
	for ops := range slices.Chunk(lu.ordering.backOps, opsAtOnce) {
		w.ops = append(w.ops[:0], ops...)
		for i := range w.ops {
			w.ops[i].Keep = flag(w.reached[w.ops[i].Dst])
		}
		gather(x, x, nil, lu.blocks, w.ops, lu.ordering.backTerms)
	}
	w.ops = w.ops[:0]
	return nil
}

// FewVisits is [LU.Visits] for an x that holds only zeros, with the same result to the bit. It
// returns the rows that walkers visit, and is far quicker if those are few. They are valid
// until w is next used.
func (lu *LU) FewVisits(x []float64, seeds []Seed, w *Workspace) (rows []int32, err error) {
	if w == nil {
		w = new(Workspace)
	}
	gather, err := lu.forward(x, seeds, w)
	if err != nil {
		return nil, err
	}
	o, width := lu.ordering, len(x)/lu.matrix.Cols
	w.pending = slices.Grow(w.pending[:0], len(o.order)/64+1)[:len(o.order)/64+1]
	clear(w.pending)
	backOpOf := o.backOpOf()
	expect := func(row int32) { w.pending[backOpOf[row]/64] |= 1 << (backOpOf[row] % 64) }
	for row, reached := range w.reached[:len(o.order)] {
		if reached {
			expect(int32(row))
		}
	}
	w.rows = w.rows[:0]
	for word := range w.pending {
		for ; w.pending[word] != 0; w.pending[word] &= w.pending[word] - 1 {
			op := o.backOps[word*64+bits.TrailingZeros64(w.pending[word])]
			op.Keep = 1
			gather(x, x, nil, lu.blocks, append(w.ops, op), o.backTerms)
			if !allZero(x[int(op.Dst)*width:][:width]) {
				w.rows = append(w.rows, op.Dst)
				for _, earlier := range o.cols[o.spans[op.Dst].First:o.spans[op.Dst].Pivot] {
					expect(earlier)
				}
			}
		}
	}
	return w.rows, nil
}

// forward places the seeds and runs the first half of a solve. It returns the kernel for x.
func (lu *LU) forward(x []float64, seeds []Seed, w *Workspace) (kernel.GatherFunc, error) {
	lanes, err := lu.lanesOf(x)
	if err != nil {
		return nil, err
	}
	size := lu.matrix.Size
	w.reached = slices.Grow(w.reached[:0], lu.matrix.Cols)[:lu.matrix.Cols]
	clear(w.reached)
	clear(x[len(lu.ordering.order)*size*lanes:])
	for _, seed := range seeds {
		if uint(seed.State) >= uint(lu.matrix.Cols*size) || uint(seed.Lane) >= uint(lanes) {
			return nil, fmt.Errorf("a seed on state %d, lane %d is outside the vector", seed.State, seed.Lane)
		}
		if k := int(seed.State) / size; !w.reached[k] && k < len(lu.ordering.order) {
			w.reached[k] = true
			clear(x[k*size*lanes:][:size*lanes])
		}
		x[int(seed.State)*lanes+int(seed.Lane)] += seed.Mass
	}

	// Over only the rows that the seeds reach: x[k] ·= pivot(k), and x += x[k]·U(k).
	// Rows that are not reached hold rubbish, so the first write to a row replaces it.
	gather := kernel.ForVector(size, lanes).Gather
	run := func() {
		gather(x, x, nil, lu.blocks, w.ops, w.terms)
		w.ops, w.terms = w.ops[:0], w.terms[:0]
	}
	for _, k := range lu.ordering.order {
		if !w.reached[k] {
			continue
		}
		for e, span := lu.ordering.spans[k].Pivot, lu.ordering.spans[k]; e < span.End; e++ {
			col, t := lu.ordering.cols[e], int32(len(w.terms))
			keep := e != span.Pivot && (w.reached[col] || int(col) >= len(lu.ordering.order))
			w.ops = append(w.ops, kernel.Op{Dst: col, First: t, End: t + 1, Keep: flag(keep)})
			w.terms = append(w.terms, kernel.Term{Src: k, Block: e})
			w.reached[col] = true
		}
		if len(w.ops) > opsAtOnce {
			run()
		}
	}
	run()
	return gather, nil
}

// opsAtOnce keeps the lists that Visits writes small enough to stay in cache.
const opsAtOnce = 256

func allZero(values []float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool { return value != 0 })
}

func flag(set bool) int32 {
	if set {
		return 1
	}
	return 0
}

// Values turns h from the reward for each visit to a state into the expected sum of
// rewards from that state on: (I − Q)⁻¹·(r + R·a), where a is h's absorbing part.
func (lu *LU) Values(h []float64) error {
	lanes, err := lu.lanesOf(h)
	if err != nil {
		return err
	}
	ops, terms := lu.ordering.valuesProgram()
	kernel.ForVector(lu.matrix.Size, lanes).GatherTransposed(h, h, nil, lu.blocks, ops, terms)
	return nil
}

// buildValuesProgram lists h[i] += Σ L[i, k]·h[k] forward, then h[k] = pivot(k)·(h[k] + U(k)·h) backward.
func (o *Ordering) buildValuesProgram() ([]kernel.Op, []kernel.Term) {
	terms := make([]kernel.Term, len(o.cols))
	for e, col := range o.cols {
		terms[e] = kernel.Term{Src: col, Block: int32(e)}
	}
	ops := make([]kernel.Op, 0, 3*len(o.order))
	for _, k := range o.order {
		if span := o.spans[k]; span.First < span.Pivot {
			ops = append(ops, kernel.Op{Dst: k, First: span.First, End: span.Pivot, Keep: 1})
		}
	}
	for _, k := range slices.Backward(o.order) {
		span := o.spans[k]
		ops = append(ops,
			kernel.Op{Dst: k, First: span.Pivot + 1, End: span.End, Keep: 1},
			kernel.Op{Dst: k, First: span.Pivot, End: span.Pivot + 1})
	}
	return ops, terms
}

func (lu *LU) lanesOf(vector []float64) (int, error) {
	if !lu.factored {
		return 0, errors.New("the LU has not been factorised")
	}
	switch states := lu.matrix.Cols * lu.matrix.Size; len(vector) {
	case states:
		return 1, nil
	case states * Lanes:
		return Lanes, nil
	default:
		return 0, fmt.Errorf("a vector of %d values is neither 1 nor %d lanes of %d states", len(vector), Lanes, states)
	}
}
