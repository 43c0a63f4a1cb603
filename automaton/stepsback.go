package automaton

import (
	"context"
	"slices"

	"github.com/gfsa-go/gfsa/internal/scratch"
)

// checkpointBytes is about the most that one level of a stepper's reversal stores.
const checkpointBytes = 32 << 20

// differentiate goes back through the steps, from the walkers who were cut off to the first move.
func (s *stepper) differentiate(ctx context.Context, w *worker) error {
	t, lanes := w.tape, w.batch.lanes
	transient := w.matrix.transientStates() * lanes
	w.setRewards(t.h)
	for cutOff := range slices.Chunk(t.h[:transient], lanes) {
		copy(cutOff, t.endRewards[unfinished*lanes:])
	}
	if w.opts.Steps == NoMoves {
		return nil
	}
	clear(s.now)
	for _, seed := range w.batch.seeds {
		if at := int(seed.State)*lanes + int(seed.Lane); at < transient {
			s.now[at] += seed.Mass
		}
	}
	s.everywhere = true
	return s.reverse(ctx, w, s.now, w.opts.Steps)
}

// reverse records the given number of steps that start with the walkers x, last step first.
// Where they do not all fit in memory it keeps evenly spaced ones, and repeats the rest.
func (s *stepper) reverse(ctx context.Context, w *worker, x []float64, steps int) error {
	t := w.tape
	if steps == 1 {
		w.split(x)
		w.addMoves(x, t.h)
		w.lookAhead(s.stepProgram, x)
		w.merge(t.other)
		t.h, t.other = t.other, t.h
		return ctx.Err()
	}
	stride := ceilDiv(steps, max(8, checkpointBytes/8/len(x)))
	checkpoints := [][]float64{x}
	defer func() { scratch.Release(checkpoints[1:]...) }()
	now, next := scratch.Floats(len(x)), scratch.Zeros(len(x))
	copy(now, x)
	for step := 1; step <= (steps-1)/stride*stride && ctx.Err() == nil; step++ {
		s.advance(w, next, now, nil)
		if now, next = next, now; step%stride == 0 {
			checkpoints = append(checkpoints, append(scratch.Floats(len(x))[:0], now...))
		}
	}
	scratch.Release(now, next)
	for i, checkpoint := range slices.Backward(checkpoints) {
		if err := s.reverse(ctx, w, checkpoint, min(stride, steps-i*stride)); err != nil {
			return err
		}
	}
	return nil
}
