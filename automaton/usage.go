package automaton

import "context"

// CountChoices returns how often each choice is expected to be made, in the last attempt of
// one walker from each start. It counts the walkers that finish or, if finished is false, the
// others, of which those in a closed loop count for a finite part of their walk. It also
// returns how many such walkers are expected. It runs on one thread, at the cost of a gradient.
func (c *Chain) CountChoices(ctx context.Context, opts Options, finished bool) (counts *RoutingParams, walkers float64, err error) {
	// If the attempts that count earn 1, a choice's chance times the derivative by it is its count.
	t := &training{grad: new(Gradient), reward: func(_ int, row Row, _ []float64) outcomes {
		if finished {
			walkers += row.Finished
			return outcomes{Finish: 1}
		}
		walkers += row.Failed + row.Unfinished
		return outcomes{Backtrack: c.setup.BacktrackFails, Fail: 1, unfinished: 1}
	}}
	opts.Threads = 1
	err = c.backward(ctx, opts, t, func(g []float64) error {
		p := c.matrix.params
		counts = t.grad.Logits
		c.matrix.throughTables(g, func(d Distribution, n normaliser, byChoice []float64) {
			for i := range p.Choices(d) {
				counts.values[i] = n.of(p.values[i]) * byChoice[i]
			}
		})
		return nil
	})
	return counts, walkers, err
}
