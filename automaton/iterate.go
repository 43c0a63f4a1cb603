package automaton

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/sparse"
)

// An iterator sums the series of visits by Gauss-Seidel sweeps over the states that a batch
// of one class can reach. A sweep costs O(moves into those states), and a graph without
// cycles needs one. Its vectors are 0 everywhere else.
type iterator struct {
	*system
	x, d []float64
	idle []kernel.State // without sources, for a sweep that only adds up

	active     []int32 // the reached states, in the order of the sweep
	queue      []int32
	components indexSet
	nodes      indexSet
	terms      []kernel.Term
	series     [sparse.Lanes]series
	sums       kernel.Sweep
}

func (it *iterator) visit(ctx context.Context, w *worker, patience int) error {
	b := &w.batch
	if err := it.prepare(w); err != nil {
		return err
	}
	it.sow(b)
	outcome := func(i int) []float64 { return it.x[w.matrix.outcomeState(i)*b.lanes:][:b.lanes] }
	lanes := it.series[:len(b.requests)]
	for lane := range lanes {
		atOnce := outcomes{Finish: b.atStart[lane], Backtrack: outcome(int(Backtrack))[lane], Fail: outcome(int(Fail))[lane]}
		lanes[lane] = series{tolerance: w.opts.Tolerance, scale: atOnce.divisor(w.setup.BacktrackFails)}
	}
	forward := it.forward
	forward.order = it.active
	if err := it.sum(ctx, forward, it.x, lanes, b.lanes, patience); err != nil {
		return err
	}
	for lane, s := range lanes {
		if s.converged && s.spreading && w.opts.Tolerance <= DefaultTolerance {
			it.spread(it.x[lane:], b.lanes)
		}
	}
	it.addOutcomes(w)
	for lane, s := range lanes {
		outcome(unfinished)[lane] += s.leftOver
		b.stalled[lane] = !s.converged
	}
	w.split(it.x)
	b.visits = it.x
	w.reach(&it.nodes, it.active, int32(w.matrix.blocks.Size))
	return nil
}

// sow puts the batch's seeds in x, and lists the states that they can reach.
func (it *iterator) sow(b *batch) {
	it.components.reset(len(it.leave))
	for _, seed := range b.seeds {
		if int(seed.State) < len(it.leave) {
			it.components.add(it.component[seed.State])
			seed.Mass /= it.leave[seed.State]
		}
		it.x[int(seed.State)*b.lanes+int(seed.Lane)] += seed.Mass
	}
	for i := 0; i < len(it.components.list); i++ {
		c := it.components.list[i]
		for _, next := range it.next[it.nextStart[c]:it.nextStart[c+1]] {
			it.components.add(next)
		}
	}
	for _, c := range it.components.sorted() {
		it.active = append(it.active, it.statesOf(c)...)
	}
}

// addOutcomes adds to the absorbing states of x what its visits lead to.
func (it *iterator) addOutcomes(w *worker) {
	it.terms = it.terms[:0]
	for _, state := range it.active {
		it.terms = append(it.terms, kernel.Term{Src: state, Block: state * numOutcomes})
	}
	for outcome := 0; outcome < numOutcomes && len(it.terms) > 0; outcome++ {
		w.addOutcome(it.x, outcome, it.ends[outcome:], it.terms)
	}
}

// spread gives each state that one lane can reach, but that the sweeps did not get to, the
// visits of one shortest path to it. Those are within the tolerance, but they are not 0.
func (it *iterator) spread(x []float64, stride int) {
	moves, queue := it.backward(), it.queue[:0]
	for _, state := range it.active {
		if x[int(state)*stride] > 0 {
			queue = append(queue, state)
		}
	}
	for i := 0; i < len(queue) && len(queue) < len(it.active); i++ {
		from := queue[i]
		for e := moves.states[from].First; e < moves.states[from].End; e++ {
			if visits := &x[int(moves.sources[e])*stride]; *visits == 0 {
				if *visits = x[int(from)*stride] * moves.weights[e]; *visits > 0 {
					queue = append(queue, moves.sources[e])
				}
			}
		}
	}
	it.queue = queue
}

// prepare takes the system of the batch's class, and zeroes the vectors.
func (it *iterator) prepare(w *worker) (err error) {
	b := &w.batch
	if it.system, err = w.systemOf(b.requests[0].Start); err != nil {
		return err
	}
	if it.idle == nil {
		it.idle = make([]kernel.State, len(it.leave))
	}
	if resize(&it.d, len(it.leave)*b.lanes) {
		clear(it.d)
	}
	if resize(&it.x, w.vectorLen()) {
		clear(it.x)
	} else {
		for _, state := range it.active {
			clear(it.x[int(state)*b.lanes:][:b.lanes])
		}
		clear(w.columns(it.x)[len(it.d):])
	}
	it.active = it.active[:0]
	return nil
}

// sum replaces the right-hand sides in x by the solutions, and leaves it.d at 0. A lane stops
// when it converges, however long the others take.
func (it *iterator) sum(ctx context.Context, s sweep, x []float64, lanes []series, width, patience int) error {
	sums := &it.sums
	*sums = kernel.Sweep{}
	relax := func(states []kernel.State, first bool) error {
		*sums = kernel.Sweep{Gain: sums.Gain, Ratio: sums.Ratio}
		for order := range slices.Chunk(s.order, 1<<14) {
			if err := ctx.Err(); err != nil {
				return err
			}
			kernel.Relax(x, it.d, s.weights, s.sources, order, states, sums, first, width)
		}
		return nil
	}
	for sweeps, open := 0, true; open && sweeps < patience; sweeps++ {
		if err := relax(s.states, sweeps == 0); err != nil {
			return err
		}
		open = false
		for lane := range lanes {
			lanes[lane].update(sums, lane)
			open = open || !lanes[lane].converged
		}
	}
	return relax(it.idle, false)
}

// differentiate tries the engines in the same order as a solve. The values can be slow to
// converge where the visits were not, because they are found for the whole graph.
func (it *iterator) differentiate(ctx context.Context, w *worker) error {
	if w.opts.Engine == Auto {
		if err := it.differentiateWithin(ctx, w, briefSweeps); !errors.Is(err, ErrNoConvergence) {
			return err
		}
		if err := w.eliminator.prepare(ctx, w); err == nil {
			return w.eliminator.differentiate(ctx, w)
		} else if !errors.Is(err, sparse.ErrTooMuchFill) {
			return err
		}
	}
	return it.differentiateWithin(ctx, w, patientSweeps)
}

func (it *iterator) differentiateWithin(ctx context.Context, w *worker, patience int) error {
	width := w.batch.lanes
	return w.differentiateExact(func(h []float64) error {
		// The transpose solves for value × leave, and knows the outcomes only as rewards.
		for state := range int32(len(it.leave)) {
			for i, chance := range it.endsOf(state) {
				for lane, reward := range h[w.matrix.outcomeState(i)*width:][:width] {
					h[int(state)*width+lane] += chance * reward
				}
			}
		}
		lanes := slices.Repeat([]series{{tolerance: w.opts.Tolerance / 100, ofValues: true}}, width)
		if err := it.sum(ctx, it.backward(), h, lanes, width, patience); err != nil {
			return err
		}
		if slices.ContainsFunc(lanes, func(s series) bool { return !s.converged }) {
			return fmt.Errorf("in the gradient, %w", ErrNoConvergence)
		}
		for i := range h[:len(it.d)] {
			h[i] /= it.leave[i/width]
		}
		return nil
	})
}
