package sampling

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/internal/scratch"
)

// The starts are dealt into a fixed number of stripes, each with its own sum, so that threads
// cannot change the rounding.
const stripes = 32

// Differentiate is the sampled counterpart of [automaton.Chain.Differentiate]. It shows each
// start's estimate to loss, and adds the REINFORCE gradient to grad.Logits. The other parts of
// grad are left alone. A rollout's reward is the cotangent at its answer, or 0, and its baseline
// is the mean reward of the other rollouts from that start.
//
// The gradient is unbiased if the cotangent does not depend on the estimate. If it does, as for
// a nonlinear loss, the bias falls as 1/opts.Rollouts. Rows are never trimmed.
func Differentiate(ctx context.Context, chain *automaton.Chain, opts Options, loss automaton.Loss, grad *automaton.Gradient) (actions int64, err error) {
	if loss == nil || grad == nil {
		return 0, errors.New("an estimate of a gradient needs a loss, and a gradient to add to")
	}
	j, err := newJob(chain, opts)
	if err != nil {
		return 0, err
	}
	nodes, _ := chain.Starts(nil, j.Output) // newJob checked the output
	size := j.matrix.Variants() * len(j.blocks.Tables[0])
	sums := make([][]float64, min(stripes, len(j.Starts)))
	defer func() { scratch.Release(sums...) }()
	var taken atomic.Int64
	err = parallel.For(ctx, len(j.batches), len(sums), func(worker, stripe int) error {
		sums[stripe] = scratch.Zeros(size)
		s := scorer{batch: j.batch(worker), sum: sums[stripe], probs: scratch.Zeros(len(nodes)), cotangent: scratch.Zeros(len(nodes))}
		defer scratch.Release(s.probs, s.cotangent)
		for index := stripe; index < len(j.Starts); index += stripes {
			row, actions, err := s.estimate(ctx, index)
			if taken.Add(actions); err != nil {
				return err
			}
			clear(s.cotangent)
			loss(index, s.spread(row, nodes), s.cotangent)
			if err := s.replay(ctx, index, row); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return taken.Load(), err
	}
	total := scratch.Zeros(size)
	defer scratch.Release(total)
	for _, sum := range sums {
		floats.Add(total, sum)
	}
	return taken.Load(), j.matrix.AddScore(grad, total)
}

// A scorer takes each start's rollouts twice: once for their rewards, and again to credit each
// action with its rollout's advantage. That way it stores no paths.
type scorer struct {
	*batch
	allEnds          []end
	probs, cotangent []float64 // by node
	advantages       []float64 // by walker
	sum              []float64 // of the advantages, for each cell of the matrix's tables
}

func (s *scorer) estimate(ctx context.Context, index int) (row automaton.Row, actions int64, err error) {
	s.watch, s.allEnds = nil, s.allEnds[:0]
	for t := range s.tasks(s.Starts[index:][:1]) {
		taken, err := s.run(ctx, t)
		if actions += taken; err != nil {
			return row, actions, err
		}
		s.allEnds = append(s.allEnds, s.ends...)
	}
	s.tally.add(s.job, s.allEnds)
	return s.tally.row(s.Starts[index]), actions, nil
}

// spread returns the row with a probability for every node, as a loss expects.
func (s *scorer) spread(row automaton.Row, nodes []int32) automaton.Row {
	clear(s.probs)
	for node, p := range row.All() {
		s.probs[node] = p
	}
	return automaton.Row{Start: row.Start, Nodes: nodes, Probs: s.probs, Shares: row.Shares}
}

func (s *scorer) replay(ctx context.Context, index int, row automaton.Row) error {
	// Leaving a rollout out of its own baseline gives (reward − mean)/(n − 1).
	mean, divisor := 0.0, float64(max(s.Rollouts-1, 1))
	if s.Rollouts > 1 {
		for node, p := range row.All() {
			mean += float64(p * s.cotangent[node]) // the conversion forbids fusing
		}
	}
	s.watch = s.credit
	for t := range s.tasks(s.Starts[index:][:1]) {
		s.advantages = s.advantages[:0]
		for _, e := range s.allEnds[t.first:][:t.count] {
			reward := 0.0
			if e.outcome == Finished {
				reward = s.cotangent[s.Places[e.row].Node]
			}
			s.advantages = append(s.advantages, (reward-mean)/divisor)
		}
		if !slices.ContainsFunc(s.advantages, func(a float64) bool { return a != 0 }) {
			continue
		}
		if _, err := s.run(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

func (s *scorer) credit(walkers []kernel.Walker) {
	perVariant := len(s.blocks.Tables[0])
	for _, w := range walkers {
		choice, _, from := s.Choose(w)
		variant, state, next, end := from/s.States, from%s.States, choice>>kernel.GroupBits, s.firstEnd(int32(w.Row))
		cell := int(variant) * perVariant
		if next >= endFinish {
			cell += s.endCell(end, state, actionOf(next))
		} else {
			cell += s.moveCell(s.kinds[end].blocks[uint16(choice)], state) + int(next)
		}
		s.sum[cell] += s.advantages[w.ID]
	}
}
