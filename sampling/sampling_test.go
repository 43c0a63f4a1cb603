package sampling_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/fixture"
	"github.com/gfsa-go/gfsa/pad"
	"github.com/gfsa-go/gfsa/sampling"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

type testingT interface {
	require.TestingT
	Context() context.Context
}

func estimate(t testingT, chain *automaton.Chain, opts sampling.Options) []automaton.Row {
	rows, _, err := sampling.Estimate(t.Context(), chain, opts)
	require.NoError(t, err)
	return rows
}

func walk(t testingT, chain *automaton.Chain, opts sampling.Options) (walks []sampling.Walk, rows []automaton.Row, actions int64) {
	actions, err := sampling.Walks(t.Context(), chain, opts, func(some []sampling.Walk, done []automaton.Row) error {
		for _, w := range some {
			walks = append(walks, sampling.Walk{Nodes: slices.Clone(w.Nodes), Outcome: w.Outcome})
		}
		rows = append(rows, done...)
		return nil
	})
	require.NoError(t, err)
	return walks, rows, actions
}

func requireSolution(t testingT, chain *automaton.Chain, rows []automaton.Row, rollouts int) {
	for _, row := range rows {
		want := must(chain.Solve(t.Context(), automaton.Options{Starts: []graph.NodeID{row.Start}, Engine: automaton.Elimination}))
		requireEstimate(t, want.Rows[0], row, rollouts)
	}
}

func TestPaddedRing(t *testing.T) {
	b := graph.NewBuilder(must(graph.NewSchema(graph.NodeType{Name: "node", In: []string{"next", "prev"}, Out: []string{"next", "prev"}})))
	for _, id := range []string{"0", "1", "2", "3"} {
		b.AddNode(graph.Node{ID: id, Type: "node"})
	}
	for node := range graph.NodeID(4) {
		b.Connect(node, "next", (node+1)%4, "prev")
		b.Connect(node, "prev", (node+3)%4, "next")
	}
	g := must(b.Build())
	builder := must(automaton.NewBuilder(g.Schema()))
	m := &automaton.Model{Params: must(builder.NewRoutingParams(5, 2))}
	for i := range m.Params.Values() {
		m.Params.Values()[i] = 0.2
	}
	m.Variants, m.VariantWeights = automaton.Given, tensor.Of(slices.Repeat([]float64{0.2}, 64*64*5), 64, 64, 5)
	sizes := pad.Config{Nodes: 64, InTagged: 64, InitialTransitions: 64, InTaggedTransitions: 64}
	chain := must(m.Chain(must(pad.Graph(must(builder.EncodeGraph(g)), sizes))))

	probs := must(sampling.OneNodeParticleEstimate(t.Context(), chain, 0, sampling.Options{Rollouts: 100, Steps: 100}))
	require.Len(t, probs, 64)
	require.Positive(t, slices.Min(probs[:4]))
	require.Equal(t, make([]float64, 60), probs[4:])

	const many = 2_000_000
	probs = must(sampling.OneNodeParticleEstimate(t.Context(), chain, 0, sampling.Options{Rollouts: many, Steps: 100}))
	for node, want := range []float64{0.2662, 0.0909, 0.0519, 0.0909} {
		requireShare(t, want, probs[node], many)
	}
	require.Equal(t, make([]float64, 64), must(sampling.OneNodeParticleEstimate(t.Context(), chain, 4, sampling.Options{})))
	require.Equal(t, sampling.Rollout{End: 4, Outcome: sampling.Failed}, must(sampling.Roll(t.Context(), chain, 4, 0, sampling.Options{})))
	walks, _, _ := walk(t, chain, sampling.Options{Rollouts: 3})
	require.Len(t, walks, 4*3)
}

func TestEstimatesAgreeWithTheSolver(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const rollouts = 10_000
		chain := drawChain(t)
		rows := estimate(t, chain, sampling.Options{Rollouts: rollouts, Seed: rapid.Uint64().Draw(t, "rollout seed")})
		requireSolution(t, chain, rows, rollouts)
		for _, row := range rows {
			require.InDelta(t, 1, row.Finished+row.Failed+row.Unfinished, 1e-15)
		}
	})
}

// Without restarts, K actions are the solver's K−1 moves and one special action.
func TestStepsCountSpecialActions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const rollouts = 3000
		g, m := drawAutomaton(t)
		m.BacktrackFails = 1
		chain, steps := must(automaton.Compile(g, m)), rapid.IntRange(2, 5).Draw(t, "steps")
		want := must(chain.Solve(t.Context(), automaton.Options{Steps: steps - 1}))
		for i, row := range estimate(t, chain, sampling.Options{Rollouts: rollouts, Steps: steps}) {
			requireEstimate(t, want.Rows[i], row, rollouts)
		}
	})
}

func drawOptions(t *rapid.T) sampling.Options {
	return sampling.Options{
		Rollouts: rapid.SampledFrom([]int{1, 7, 200, 1100}).Draw(t, "rollouts"),
		Steps:    rapid.SampledFrom([]int{0, 1, 9}).Draw(t, "steps"),
		Seed:     rapid.Uint64().Draw(t, "rollout seed"),
	}
}

func TestOnlyTheSeedAndTheStartDecideARow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, m := drawAutomaton(t)
		chain, opts := must(automaton.Compile(g, m)), drawOptions(t)
		opts.Threads = 1
		want, actions, err := sampling.Estimate(t.Context(), chain, opts)
		require.NoError(t, err)

		opts.Threads = 3
		var sharded []automaton.Row
		for opts.Shard = (automaton.Shard{Count: 3}); opts.Shard.Index < 3; opts.Shard.Index++ {
			rows, taken, err := sampling.Estimate(t.Context(), chain, opts)
			require.NoError(t, err)
			sharded, actions = append(sharded, rows...), actions-taken
		}
		require.Equal(t, want, sharded)
		require.Zero(t, actions)

		opts.Shard = automaton.Shard{}
		sizes := pad.Config{Nodes: 11, InTagged: 20, InitialTransitions: 100, InTaggedTransitions: 200}
		padded := estimate(t, must(m.Chain(must(pad.Graph(must(m.Encode(g)), sizes)))), opts)
		require.Equal(t, want, padded[:len(want)])
		for _, row := range padded[len(want):] {
			require.Empty(t, row.Nodes)
			require.Equal(t, automaton.Shares{Failed: 1}, row.Shares)
		}

		opts.Starts = rapid.SliceOfN(rapid.Int32Range(0, int32(len(want)-1)), 1, 4).Draw(t, "starts")
		opts.Top, opts.MinProb = 2, 0.1
		for i, row := range estimate(t, chain, opts) {
			require.Equal(t, want[opts.Starts[i]].Trim(2, 0.1), row)
		}
	})
}

func TestStandardErrorsMatchTheSpreadOverSeeds(t *testing.T) {
	const seeds = 2000
	chain := follow(link(2, "edge", 0, 1, 1, 0), "edge*", 0)
	var probs, variances []float64
	for seed := range uint64(seeds) {
		row := estimate(t, chain, sampling.Options{Starts: []graph.NodeID{0}, Rollouts: 200, Seed: seed})[0]
		probs, variances = append(probs, row.Probs[0]), append(variances, row.StdErrs[0]*row.StdErrs[0])
	}
	// Seven standard deviations of a sample variance.
	require.InEpsilon(t, stat.Mean(variances, nil), stat.Variance(probs, nil), 7*math.Sqrt(2.0/seeds))
}

func TestWalksMatchTheirRowsAndRollouts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, m := drawAutomaton(t)
		chain, opts := must(automaton.Compile(g, m)), drawOptions(t)
		walks, rows, actions := walk(t, chain, opts)
		require.Len(t, walks, g.NumNodes()*opts.Rollouts)
		require.Len(t, rows, g.NumNodes())
		edges := map[graph.Pair]bool{}
		for i := range g.NumEdges() {
			if e := g.Edge(i); e.Weight > 0 {
				edges[graph.Pair{e.Source, e.Target}] = true
			}
		}
		for start, row := range rows {
			answers := make([]float64, g.NumNodes())
			for _, w := range walks[start*opts.Rollouts:][:opts.Rollouts] {
				for i, node := range w.Nodes {
					if i == 0 && node != row.Start || i > 0 && !edges[graph.Pair{w.Nodes[i-1], node}] {
						t.Fatalf("%v is no walk from %d", w.Nodes, start)
					}
				}
				if w.Outcome == sampling.Finished {
					answers[w.Nodes[len(w.Nodes)-1]]++
				}
			}
			for node, count := range answers {
				require.Equal(t, count/float64(opts.Rollouts), row.At(graph.NodeID(node)))
			}
		}
		if opts.Steps == 0 {
			return // a shortcut may apply to one and not the other
		}
		require.Equal(t, estimate(t, chain, opts), rows)
		for i, w := range walks[:min(len(walks), 60)] {
			r := must(sampling.Roll(t.Context(), chain, graph.NodeID(i/opts.Rollouts), i%opts.Rollouts, opts))
			require.Equal(t, w, lastAttempt(r))
			actions -= int64(len(r.Steps))
		}
		require.True(t, actions == 0 || len(walks) > 60, "%d actions are not accounted for", actions)
	})
}

func lastAttempt(r sampling.Rollout) sampling.Walk {
	var nodes []graph.NodeID
	for i, step := range r.Steps {
		if !step.Special {
			nodes = append(nodes, step.Node)
		} else if i < len(r.Steps)-1 || r.Outcome == sampling.Unfinished {
			nodes = nil
		}
	}
	return sampling.Walk{Nodes: append(nodes, r.End), Outcome: r.Outcome}
}

func TestLogProbIsHowOftenARolloutComesUp(t *testing.T) {
	b := fixture.Numbered(3)
	b.Link(0, "edge", 1).Weight(3)
	b.Link(0, "edge", 2)
	b.Link(1, "edge", 0)
	g := must(b.Build())
	m := pathModel(g, "edge+")
	m.BacktrackFails = 0.25
	chain := must(automaton.Compile(g, m))

	const rollouts = 20_000
	type event struct {
		steps   [4]sampling.Step
		end     graph.NodeID
		outcome sampling.Outcome
	}
	counts, chances, total := map[event]float64{}, map[event]float64{}, 0.0
	for number := range rollouts {
		r := must(sampling.Roll(t.Context(), chain, 0, number, sampling.Options{Steps: 4}))
		e := event{end: r.End, outcome: r.Outcome}
		copy(e.steps[:], r.Steps)
		counts[e]++
		chances[e] = math.Exp(r.LogProb)
	}
	for e, chance := range chances {
		requireShare(t, chance, counts[e]/rollouts, rollouts)
		total += chance
	}
	require.InDelta(t, 1, total, 1e-12)
}

func TestWalksAtSinks(t *testing.T) {
	g := link(4, "edge", 0, 1, 0, 2, 2, 3, 3, 2)
	short := sampling.Walk{Nodes: []graph.NodeID{0, 1}, Outcome: sampling.Failed}
	whole := sampling.Walk{Nodes: []graph.NodeID{0, 2, 3, 2}, Outcome: sampling.Finished}
	sink := sampling.Walk{Nodes: []graph.NodeID{1}, Outcome: sampling.Failed}
	for backtrackFails, want := range [][]sampling.Walk{{whole, sink}, {short, whole, sink}} {
		walks, _, _ := walk(t, follow(g, "edge{3}", float64(backtrackFails)), sampling.Options{Starts: []graph.NodeID{0, 1}, Rollouts: 100})
		require.Subset(t, want, walks)
		require.Subset(t, walks, want)
	}
}

func TestStreamHoldsAWindowAndStopsAtAnError(t *testing.T) {
	chain, full := follow(link(2, "edge", 0, 1), "edge", 0), errors.New("full")
	opts := sampling.Options{Starts: make([]graph.NodeID, 1000), Threads: 1}
	calls := 0
	_, err := sampling.Stream(t.Context(), chain, opts, func(rows []automaton.Row) error {
		calls++
		require.Less(t, len(rows), 500)
		return full
	})
	require.ErrorIs(t, err, full)
	require.Equal(t, 1, calls)
}

func TestAnEndlessRolloutCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	_, _, err := sampling.Estimate(ctx, fixture.Arcs{}.Add(0, 0, 1).Walker(1), sampling.Options{Steps: math.MaxInt})
	require.ErrorIs(t, err, context.Canceled)
}

func TestBadOptions(t *testing.T) {
	chain := fixture.Arcs{}.Walker(1)
	for _, opts := range []sampling.Options{
		{Rollouts: -1}, {Steps: -1}, {Top: -1}, {MinProb: math.NaN()}, {Output: 1},
		{Starts: []graph.NodeID{1}}, {Shard: automaton.Shard{Index: 2, Count: 2}},
	} {
		_, _, err := sampling.Estimate(t.Context(), chain, opts)
		require.Error(t, err, "%+v", opts)
	}
	_, err := sampling.Roll(t.Context(), chain, 0, -1, sampling.Options{})
	require.Error(t, err)
}
