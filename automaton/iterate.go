package automaton

import (
	"context"
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/internal/kernel"
)

// An iterator sums the series of visits by Gauss-Seidel sweeps over the states that a batch
// of one class can reach. A sweep costs O(moves into those states), and a graph without
// cycles needs one. Its vectors are 0 everywhere else.
type iterator struct {
	*system
	class int32
	x, d  []float64
	idle  []kernel.State // without sources, for a sweep that only adds up

	active     []int32 // the reached states, in the order of the sweep
	queue      []int32
	components indexSet
	nodes      indexSet
	terms      []kernel.Term
}

func (it *iterator) visit(ctx context.Context, w *worker, patience int) error {
	b := &w.batch
	if err := it.prepare(w); err != nil {
		return err
	}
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

	outcome := func(i int) []float64 { return it.x[w.matrix.outcomeState(i)*b.lanes:][:b.lanes] }
	lanes := make([]series, len(b.requests))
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

	it.terms = it.terms[:0]
	for _, state := range it.active {
		it.terms = append(it.terms, kernel.Term{Src: state, Block: state * numOutcomes})
	}
	for i := 0; i < numOutcomes && len(it.terms) > 0; i++ {
		op := kernel.Op{Dst: int32(w.matrix.outcomeState(i)), End: int32(len(it.terms)), Keep: 1}
		kernel.ForVector(1, b.lanes).Gather(it.x, it.x, nil, it.ends[i:], []kernel.Op{op}, it.terms)
	}
	for lane, s := range lanes {
		outcome(unfinished)[lane] += s.leftOver
		b.stalled[lane] = !s.converged
	}
	w.split(it.x)
	b.visits = it.x
	w.reach(&it.nodes, it.active, int32(w.matrix.blocks.Size))
	return nil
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
	if start := b.requests[0].Start; it.system == nil || it.class != w.Class(start) {
		if it.class = w.Class(start); it.class == 0 {
			it.system, err = w.plainSystem()
		} else {
			it.system, err = w.newSystem(w.mixOf(start))
		}
		if err != nil {
			return err
		}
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
	var sums kernel.Sweep
	relax := func(states []kernel.State, first bool) error {
		sums = kernel.Sweep{Gain: sums.Gain, Ratio: sums.Ratio}
		for order := range slices.Chunk(s.order, 1<<14) {
			if err := ctx.Err(); err != nil {
				return err
			}
			kernel.Relax(x, it.d, s.weights, s.sources, order, states, &sums, first, width)
		}
		return nil
	}
	for sweeps, open := 0, true; open && sweeps < patience; sweeps++ {
		if err := relax(s.states, sweeps == 0); err != nil {
			return err
		}
		open = false
		for lane := range lanes {
			lanes[lane].update(&sums, lane)
			open = open || !lanes[lane].converged
		}
	}
	return relax(it.idle, false)
}

// A series follows the convergence of one lane.
type series struct {
	tolerance float64
	scale     float64 // what the tolerance is relative to: the divisor so far
	ofValues  bool    // the scale is instead set by the first sweep

	moving    float64 // after the last sweep
	spreading bool    // the last sweep got to new states
	converged bool
	leftOver  float64 // a bound on the mass that is misplaced or missing
}

// update reads the sums of a sweep, and sets the lane's inputs for the next.
//
// Once the increments shrink by a steady ratio, the rest of the series is the last one times
// 1/(1 − ratio). The misfit, times that factor, is exactly what would then be left moving.
func (s *series) update(sums *kernel.Sweep, lane int) {
	if s.converged {
		sums.Gain[lane] = 0
		return
	}
	moving, counted := sums.Moving[lane], sums.Counted[lane]
	if s.ofValues && s.scale == 0 {
		s.scale = moving
	}
	tail := 1 / (1 - sums.Ratio[lane])
	misfit := (sums.Misfit[lane] + 0x1p-50*moving) * tail // rounding limits how near to 1 a ratio can be trusted
	s.spreading = moving > 0 && sums.Fresh[lane] > 0
	switch sums.Gain[lane] = 1; {
	case moving <= s.tolerance/2*(s.scale+counted):
		s.converged, s.leftOver = true, moving
	case misfit <= s.tolerance/4*(s.scale+counted*tail):
		s.converged, s.leftOver, sums.Gain[lane] = true, misfit, tail
	}
	if sums.Ratio[lane] = 0; moving < s.moving {
		sums.Ratio[lane] = moving / s.moving
	}
	s.scale, s.moving = s.scale+counted, moving
}

func (it *iterator) differentiate(ctx context.Context, w *worker) error {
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
		if err := it.sum(ctx, it.backward(), h, lanes, width, patientSweeps); err != nil {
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
