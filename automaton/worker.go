package automaton

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/internal/scratch"
	"github.com/gfsa-go/gfsa/sparse"
)

// A worker is one goroutine's memory for answering a plan's starts.
type worker struct {
	*plan
	batch batch
	probs arena[float64]
	nodes arena[graph.NodeID]

	eliminator eliminator
	iterator   iterator
	stepper    stepper
	pusher     *pusher
	rescuer    rescuer
	collector  collector
	tape       *tape

	system      *system // of the last class that needed one
	systemClass int32
}

// A batch is up to sparse.Lanes starts that are solved side by side.
type batch struct {
	requests []request
	lanes    int           // 1 or sparse.Lanes
	seeds    []sparse.Seed // where the first action leads
	atStart  [sparse.Lanes]float64
	weights  []float64 // [fan group][variant][lane]

	// An engine sets these.
	visits  []float64      // [fan slot][state][lane], split; the absorbing states hold the outcomes
	reached []graph.NodeID // in order, the starts among them; nil for every node
	stalled [sparse.Lanes]bool

	startWeights, mix []float64 // scratch
	op                [1]kernel.Op
}

// A laneEngine solves batches.
type laneEngine interface {
	// visit finds the expected visits of the batch's walkers.
	visit(ctx context.Context, w *worker, patience int) error
	// differentiate records on the tape what those visits are worth.
	differentiate(ctx context.Context, w *worker) error
}

// answer fills in the rows of one task, trying each engine on those that the last one left.
func (w *worker) answer(ctx context.Context, requests []request) (err error) {
	for _, a := range w.attempts {
		if requests, err = w.try(ctx, a, requests); err != nil || len(requests) == 0 {
			return err
		}
	}
	return fmt.Errorf("from node number %d, %w of %g, and the graph is too dense to eliminate: loosen it, or limit the steps",
		requests[0].Start, ErrNoConvergence, w.opts.Tolerance)
}

// try returns the requests that the engine gave up on.
func (w *worker) try(ctx context.Context, a attempt, requests []request) (left []request, err error) {
	var engine laneEngine
	switch a.engine {
	case Push:
		return w.push(ctx, requests, a.patience)
	case Elimination:
		if _, err := w.ordering(); errors.Is(err, sparse.ErrTooMuchFill) && w.opts.Engine == Auto {
			return requests, nil
		}
		engine = &w.eliminator
	case Iteration:
		engine = &w.iterator
	default:
		engine = &w.stepper
	}
	for some := range slices.Chunk(requests, sparse.Lanes) {
		if err := w.solveBatch(ctx, engine, some, a.patience); err != nil {
			return nil, err
		}
		// A rescue replaces the batch, so first note what each lane needs.
		stalled, faint := w.batch.stalled, [sparse.Lanes]bool{}
		for lane := range some {
			faint[lane] = w.needsRescue(a.engine, lane)
		}
		for lane, r := range some {
			if stalled[lane] {
				left = append(left, r)
			} else if err := w.deliver(ctx, r, faint[lane]); err != nil {
				return nil, err
			}
		}
	}
	return left, nil
}

// solveBatch fills in the rows of up to sparse.Lanes requests, and any gradient.
func (w *worker) solveBatch(ctx context.Context, engine laneEngine, requests []request, patience int) error {
	w.load(requests)
	w.fan().weigh(w.Chain, &w.batch)
	if err := engine.visit(ctx, w, patience); err != nil {
		return err
	}
	if err := w.collect(); err != nil || w.training == nil {
		return err
	}
	return w.differentiate(ctx, engine)
}

// deliver rescues a row whose mass was too faint to count, and hands it over if rows are not being kept.
func (w *worker) deliver(ctx context.Context, r request, faint bool) error {
	if faint {
		if err := w.rescue(ctx, r); err != nil {
			return err
		}
	}
	if w.visit == nil {
		return nil
	}
	row := *r.Row
	r.Nodes, r.Probs = nil, nil
	w.recycleRows()
	return w.visit(r.index, row)
}

func (w *worker) recycleRows() {
	w.probs.reset()
	w.nodes.reset()
}

// load starts a batch, and takes each walker's first action.
func (w *worker) load(requests []request) {
	m, b := w.matrix, &w.batch
	if b.mix == nil {
		b.startWeights, b.mix = make([]float64, m.States()), make([]float64, m.Variants())
	}
	*b = batch{requests: requests, lanes: sparse.Lanes, seeds: b.seeds[:0], weights: b.weights, startWeights: b.startWeights, mix: b.mix}
	if len(requests) == 1 {
		b.lanes = 1
	}
	size := m.blocks.Size
	for lane, r := range requests {
		w.StartWeights(b.startWeights, r.Start, w.opts.Output)
		w.VariantWeights(b.mix, r.Start, r.Start)
		for state, startWeight := range b.startWeights {
			for variant, variantWeight := range b.mix {
				weight := startWeight * variantWeight
				if weight == 0 {
					continue
				}
				for _, e := range m.blocks.Row(int32(m.InTagged()) + r.Start) {
					for next, p := range m.blocks.Block(variant, e.Block)[state*size:][:size] {
						seed := sparse.Seed{State: e.Col*int32(size) + int32(next), Lane: int32(lane), Mass: weight * e.Scale * p}
						if seed.Mass > 0 {
							b.seeds = append(b.seeds, seed)
						}
						if int(seed.State) == m.outcomeState(int(Finish)) {
							b.atStart[lane] += seed.Mass
						}
					}
				}
			}
		}
	}
}

// addOutcome adds to one outcome in x the visits of the terms' sources, times their chances.
func (w *worker) addOutcome(x []float64, outcome int, chances []float64, terms []kernel.Term) {
	w.batch.op[0] = kernel.Op{Dst: int32(w.matrix.outcomeState(outcome)), End: int32(len(terms)), Keep: 1}
	kernel.ForVector(1, w.batch.lanes).Gather(x, x, nil, chances, w.batch.op[:], terms)
}

// outcomeState returns the number of an absorbing state. That of unfinished walks is the
// last of all, where sparse.LU sends them.
func (m *TransitionMatrix) outcomeState(outcome int) int {
	if outcome == unfinished {
		return m.blocks.Cols*m.blocks.Size - 1
	}
	return m.transientStates() + outcome
}

func (m *TransitionMatrix) transientStates() int { return m.InTagged() * m.blocks.Size }

// vectorLen is the length of a vector for the batch at hand.
func (w *worker) vectorLen() int { return w.fan().slots * w.matrix.blocks.Size * w.batch.lanes }

// resize gives a scratch vector n values, and reports whether they are new and unspecified.
func resize(vector *[]float64, n int) (changed bool) {
	if len(*vector) == n {
		return false
	}
	if cap(*vector) < n {
		scratch.Release(*vector)
		*vector = scratch.Floats(n)
	}
	*vector = (*vector)[:n]
	return true
}

func (w *worker) release() {
	w.eliminator.release()
	scratch.Release(w.iterator.x, w.iterator.d, w.stepper.total, w.stepper.now, w.stepper.next, w.collector.chunk)
	if w.pusher != nil {
		w.pushers.Put(w.pusher)
	}
	if w.tape != nil {
		w.tape.release()
	}
}
