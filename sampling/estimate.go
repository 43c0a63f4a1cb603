package sampling

import (
	"context"
	"errors"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

var errNoEmit = errors.New("there is no function to pass the results to")

// Estimate returns a row for each start, and the number of actions that were simulated.
// It holds every row in memory; [Stream] does not.
func Estimate(ctx context.Context, chain *automaton.Chain, opts Options) (rows []automaton.Row, actions int64, err error) {
	actions, err = Stream(ctx, chain, opts, func(some []automaton.Row) error {
		rows = append(rows, some...) // only the list is reused, not what its rows hold
		return nil
	})
	if err != nil {
		return nil, actions, err
	}
	return rows, actions, nil
}

// Stream passes the rows of [Estimate] to emit, some at a time and in order. They are valid
// only until emit returns. Nothing is computed while it runs.
func Stream(ctx context.Context, chain *automaton.Chain, opts Options, emit func([]automaton.Row) error) (actions int64, err error) {
	if emit == nil {
		return 0, errNoEmit
	}
	j, err := newJob(chain, opts)
	if err != nil {
		return 0, err
	}
	j.skips, j.leaps = true, true
	run := func(worker int, p *part) (err error) {
		p.actions, err = j.batch(worker).run(ctx, p.task)
		return err
	}
	return j.stream(ctx, run, func(_ []Walk, rows []automaton.Row) error {
		if len(rows) == 0 {
			return nil
		}
		return emit(rows)
	})
}

// OneNodeParticleEstimate returns the estimate for one start at every node, padding included.
// It ignores opts.Starts and opts.Shard.
func OneNodeParticleEstimate(ctx context.Context, chain *automaton.Chain, start graph.NodeID, opts Options) ([]float64, error) {
	rows, _, err := Estimate(ctx, chain, opts.from(start))
	if err != nil {
		return nil, err
	}
	probs := make([]float64, chain.Matrix().Nodes())
	for node, p := range rows[0].All() {
		probs[node] = p
	}
	return probs, nil
}
