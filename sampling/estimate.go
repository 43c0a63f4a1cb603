package sampling

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/rng"
)

// An Outcome is how a rollout ends.
type Outcome uint8

const (
	Finished   Outcome = iota // it answered its last node
	Failed                    // it gave no answer
	Unfinished                // it was cut off, or caught in a closed loop
)

// A Walk is the nodes of a rollout's last attempt, from the start on.
type Walk struct {
	Nodes   []graph.NodeID
	Outcome Outcome
}

// A Step is one action, and the node and state in which it was taken.
type Step struct {
	Node    graph.NodeID
	State   int
	Special bool             // whether it is Action rather than a move
	Action  automaton.Action // if Special
}

// A Rollout is all that one walker did.
type Rollout struct {
	Steps   []Step
	End     graph.NodeID // where it was at the end
	Outcome Outcome
	LogProb float64
}

// Estimate returns a row for each start, and the number of actions that the rollouts took.
func Estimate(ctx context.Context, chain *automaton.Chain, opts Options) (rows []automaton.Row, actions int64, err error) {
	actions, err = Stream(ctx, chain, opts, func(some []automaton.Row) error {
		rows = append(rows, some...)
		return nil
	})
	return rows, actions, err
}

// Stream passes the rows of [Estimate] to emit, some at a time and in order. They are valid
// only until emit returns. Nothing is computed while it runs.
func Stream(ctx context.Context, chain *automaton.Chain, opts Options, emit func([]automaton.Row) error) (actions int64, err error) {
	return Walks(ctx, chain, opts, func(_ []Walk, rows []automaton.Row) error { return emit(rows) })
}

// Walks is [Stream] with the walks themselves, in order of start and then of rollout. Each
// call of emit also gets the rows of the starts whose walks are then complete, if any.
func Walks(ctx context.Context, chain *automaton.Chain, opts Options, emit func([]Walk, []automaton.Row) error) (actions int64, err error) {
	if opts, err = opts.resolve(chain); err != nil {
		return 0, err
	}
	for _, start := range opts.Starts {
		var walks []Walk
		counts, shares := map[graph.NodeID]float64{}, [3]float64{}
		for i := range opts.Rollouts {
			r, err := roll(ctx, chain, start, i, opts)
			if err != nil {
				return actions, err
			}
			actions += int64(len(r.Steps))
			shares[r.Outcome]++
			if r.Outcome == Finished {
				counts[r.End]++
			}
			var nodes []graph.NodeID
			for k, s := range r.Steps {
				if nodes = append(nodes, s.Node); s.Special && k < len(r.Steps)-1 {
					nodes = nil
				}
			}
			if len(r.Steps) > 0 {
				walks = append(walks, Walk{nodes, r.Outcome})
			}
		}
		n := float64(opts.Rollouts)
		row := automaton.Row{Start: start, Nodes: slices.Sorted(maps.Keys(counts)), StdErrs: []float64{},
			Shares: automaton.Shares{Finished: shares[Finished] / n, Failed: shares[Failed] / n, Unfinished: shares[Unfinished] / n}}
		for _, node := range row.Nodes {
			p := counts[node] / n
			row.Probs, row.StdErrs = append(row.Probs, p), append(row.StdErrs, math.Sqrt(p*(1-p)/n))
		}
		if err := emit(walks, []automaton.Row{row.Trim(opts.Top, opts.MinProb)}); err != nil {
			return actions, err
		}
	}
	return actions, nil
}

// OneNodeParticleEstimate returns the estimate for one start at every node, padding included.
func OneNodeParticleEstimate(ctx context.Context, chain *automaton.Chain, start graph.NodeID, opts Options) ([]float64, error) {
	opts.Starts, opts.Shard = []graph.NodeID{start}, automaton.Shard{}
	rows, _, err := Estimate(ctx, chain, opts)
	if err != nil {
		return nil, err
	}
	probs := make([]float64, chain.Matrix().Nodes())
	for node, p := range rows[0].All() {
		probs[node] = p
	}
	return probs, nil
}

// Roll returns one of the rollouts that [Estimate] takes from start, by its number from 0.
func Roll(ctx context.Context, chain *automaton.Chain, start graph.NodeID, number int, opts Options) (Rollout, error) {
	opts.Starts, opts.Shard = []graph.NodeID{start}, automaton.Shard{}
	opts, err := opts.resolve(chain)
	if err != nil {
		return Rollout{}, err
	}
	return roll(ctx, chain, start, number, opts)
}

func roll(ctx context.Context, chain *automaton.Chain, start graph.NodeID, number int, opts Options) (Rollout, error) {
	m, random := chain.Matrix(), rng.New(opts.Seed, uint64(start), uint64(number))
	b, r := m.Blocks(), Rollout{End: start, Outcome: Failed}
	starts, mix := make([]float64, m.States()), make([]float64, m.Variants())
	chain.StartWeights(starts, start, opts.Output)
	if slices.Max(starts) == 0 {
		return r, nil
	}
	pick := func(weights []float64) (last int) {
		u := random.Float64()
		for i, w := range weights {
			if w > 0 {
				if last, u = i, u-w; u < 0 {
					break
				}
			}
		}
		r.LogProb += math.Log(weights[last])
		return last
	}
	var weights []float64
	row, state := int32(m.InTagged())+start, pick(starts)
	for len(r.Steps) < opts.Steps || opts.Steps == 0 && len(r.Steps) < 1<<16 {
		chain.VariantWeights(mix, start, r.End)
		variant := pick(mix)
		weights = weights[:0]
		for _, e := range b.Row(row) {
			for _, p := range b.Block(variant, e.Block)[state*b.Size:][:b.Size] {
				weights = append(weights, p*e.Scale)
			}
		}
		k := pick(weights)
		col := b.Row(row)[k/b.Size].Col
		if int(col) < m.InTagged() {
			r.Steps = append(r.Steps, Step{Node: r.End, State: state})
			row, state, r.End = col, k%b.Size, m.Node(col)
			continue
		}
		action := automaton.Action((int(col)-m.InTagged())*b.Size + k%b.Size)
		r.Steps = append(r.Steps, Step{r.End, state, true, action})
		if action == automaton.Finish {
			r.Outcome = Finished
		}
		if e := chain.Setup().BacktrackFails; action != automaton.Backtrack || pick([]float64{e, 1 - e}) == 0 {
			return r, ctx.Err()
		}
		row, state, r.End = int32(m.InTagged())+start, pick(starts), start
	}
	r.Outcome = Unfinished
	return r, ctx.Err()
}
