package automaton_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/pad"
)

// rounding allows for the oracle's plain pivots on chains that mix slowly.
const rounding = 1e-11

// drawOptions forces one of the engines that can answer any chain.
func drawOptions(t *rapid.T) automaton.Options {
	return rapid.SampledFrom([]automaton.Options{
		{Engine: automaton.Elimination}, {Engine: automaton.Iteration}, {Steps: 1}, {Steps: 7}, {Steps: automaton.NoMoves},
	}).Draw(t, "options")
}

func TestEveryEngineAgreesWithADenseSolve(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		nodes := p.graph.NumNodes()
		start := int32(p.rand.IntN(nodes))
		want := p.oracle(start, -1)
		for engine, tolerance := range map[automaton.Engine]float64{
			automaton.Auto: rounding, automaton.Elimination: rounding, automaton.Iteration: automaton.DefaultTolerance,
		} {
			got := flatten(p.solve(t, automaton.Options{Engine: engine})[start], nodes)
			requireNear(t, want, got, tolerance)
			require.InDelta(t, 1, floats.Sum(got[nodes:]), 1e-14)
			require.InDelta(t, got[nodes], floats.Sum(got[:nodes]), 1e-13)
			for node := range nodes {
				require.Equal(t, want[node] > 0, got[node] > 0, "%v, node %d", engine, node)
			}
		}

		// Pushing cannot tell a closed loop from a slow one, and leaves both to the others.
		result, err := must(automaton.Compile(p.graph, p.model)).Solve(t.Context(), automaton.Options{Engine: automaton.Push, Starts: []int32{start}})
		if want[nodes+2] > 0 || want[nodes] == 0 && errors.Is(err, automaton.ErrNoConvergence) {
			require.ErrorIs(t, err, automaton.ErrNoConvergence)
		} else {
			require.NoError(t, err)
			requireNear(t, want, flatten(result.Rows[0], nodes), automaton.DefaultTolerance)
		}

		steps := p.rand.IntN(6)
		got := p.solve(t, automaton.Options{Steps: cmp.Or(steps, automaton.NoMoves)})[start]
		requireNear(t, p.oracle(start, steps), flatten(got, nodes), rounding)
	})
}

func TestALooseToleranceBoundsEachRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		nodes, tolerance := p.graph.NumNodes(), rapid.SampledFrom([]float64{0.1, 1e-3, 1e-6}).Draw(t, "tolerance")
		exact := p.solve(t, automaton.Options{})
		for i, row := range p.solve(t, automaton.Options{Engine: automaton.Iteration, Tolerance: tolerance}) {
			require.LessOrEqual(t, floats.Distance(flatten(exact[i], nodes)[:nodes], flatten(row, nodes)[:nodes], 1), tolerance)
		}
	})
}

func TestMoreStepsRiseToTheExactAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		nodes, starts := p.graph.NumNodes(), []int32{0}
		exact, last := flatten(p.solve(t, automaton.Options{Starts: starts})[0], nodes), make([]float64, nodes)
		for _, steps := range []int{automaton.NoMoves, 1, 2, 5, 30, 3000} {
			row := p.solve(t, automaton.Options{Starts: starts, Steps: steps})[0]
			got := flatten(row, nodes)[:nodes]
			for node := range got {
				require.GreaterOrEqual(t, got[node], last[node]-rounding)
				require.LessOrEqual(t, got[node], exact[node]+rounding)
			}
			require.LessOrEqual(t, exact[nodes]-row.Finished, row.Unfinished+rounding)
			last = got
		}
	})
}

func TestARowIsTheSameToTheBitHoweverItIsAskedFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, opts := drawProblem(t), drawOptions(t)
		nodes := p.graph.NumNodes()
		opts.Threads = 1
		want := p.solve(t, opts)

		opts.Threads, opts.Starts = 3, make([]int32, p.rand.IntN(70))
		for i := range opts.Starts {
			opts.Starts[i] = int32(p.rand.IntN(nodes))
		}
		chain, shards, seen := must(automaton.Compile(p.graph, p.model)), 1+p.rand.IntN(4), []int32{}
		for index := range shards {
			opts.Shard = automaton.Shard{Index: index, Count: shards}
			must(chain.Stream(t.Context(), opts, func(rows []automaton.Row) error {
				for _, row := range rows {
					seen = append(seen, row.Start)
					require.Equal(t, flatten(want[row.Start], nodes), flatten(row, nodes))
				}
				return nil
			}))
		}
		require.Equal(t, opts.Starts, seen)

		opts.Shard = automaton.Shard{}
		got := make([][]float64, len(opts.Starts))
		must(chain.Each(t.Context(), opts, func(i int, row automaton.Row) error {
			got[i] = flatten(row, nodes)
			return nil
		}))
		for i, start := range opts.Starts {
			require.Equal(t, flatten(want[start], nodes), got[i])
		}
	})
}

func TestPaddingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, opts := drawProblem(t), drawOptions(t)
		nodes, enc := p.graph.NumNodes(), must(p.model.Params.Builder().EncodeGraph(p.graph))
		padded := must(pad.Graph(enc, pad.Config{Nodes: nodes + 3, InTagged: 60, InitialTransitions: 100, InTaggedTransitions: 200}))
		want, got := p.solve(t, opts), must(must(p.model.Chain(padded)).Solve(t.Context(), opts)).Rows
		require.Len(t, got, nodes+3)
		for start, row := range got {
			flat := flatten(row, nodes+3)
			require.Equal(t, []float64{0, 0, 0}, flat[nodes:nodes+3])
			if start < nodes {
				requireNear(t, flatten(want[start], nodes), slices.Delete(flat, nodes, nodes+3), automaton.DefaultTolerance)
			} else {
				require.Zero(t, floats.Sum(flat[:nodes+4]))
			}
		}
	})
}

func TestTheOrderOfNodesEdgesAndTypesChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		if p.model.Variants == automaton.Given || p.model.StartDistribution.Shape != nil {
			t.Skip("those arrays follow the order of the nodes")
		}
		types := slices.Clone(p.graph.Schema().Types())
		for i := range types {
			types[i].In, types[i].Out = []string{"a", "z", "unused"}, []string{"r", "q", "p"}
		}
		slices.Reverse(types)
		b, nodes := graph.NewBuilder(must(graph.NewSchema(types...))), p.graph.NumNodes()
		moved := make([]int32, nodes)
		for _, node := range p.rand.Perm(nodes) {
			moved[node] = b.AddNode(p.graph.Node(int32(node)))
		}
		for _, i := range p.rand.Perm(p.graph.NumEdges()) {
			e := p.graph.Edge(i)
			b.Connect(moved[e.Source], e.Out, moved[e.Target], e.In).Weight(e.Weight)
		}
		got := problem{must(b.Build()), p.model, nil}.solve(t, automaton.Options{})
		for start, row := range p.solve(t, automaton.Options{}) {
			for node := range moved {
				requireNear(t, []float64{row.At(int32(node))}, []float64{got[moved[start]].At(moved[node])}, 1e-13)
			}
		}
	})
}

func TestTrimKeepsTheLargest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		row := automaton.Row{Probs: rapid.SliceOf(rapid.SampledFrom([]float64{0, 0.1, 0.2, 0.3, 0.4})).Draw(t, "probs")}
		top, least := rapid.IntRange(0, 6).Draw(t, "top"), rapid.SampledFrom([]float64{0, 0.2}).Draw(t, "least")
		want := []int32{}
		for i, p := range row.Probs {
			if row.Nodes = append(row.Nodes, int32(i)); p > 0 && p >= least {
				want = append(want, int32(i))
			}
		}
		slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(row.Probs[b], row.Probs[a]) })
		want = want[:min(len(want), cmp.Or(top, len(want)))]
		slices.Sort(want)
		require.Equal(t, want, row.Trim(top, least).Nodes)
	})
}

func TestTrimmingWhileSolvingIsTrim(t *testing.T) {
	chain := walkOn(t, randomPlainGraph(700, 4))
	for _, engine := range []automaton.Engine{automaton.Elimination, automaton.Iteration, automaton.Push} {
		opts := automaton.Options{Starts: []int32{5, 699, 0}, Engine: engine, Tolerance: 1e-4}
		whole := must(chain.Solve(t.Context(), opts)).Rows
		for _, limits := range []automaton.Options{{Top: 3}, {MinProb: 1e-3}, {Top: 40, MinProb: whole[0].At(5)}} {
			opts.Top, opts.MinProb = limits.Top, limits.MinProb
			for i, row := range must(chain.Solve(t.Context(), opts)).Rows {
				require.Equal(t, whole[i].Trim(opts.Top, opts.MinProb), row)
			}
		}
	}
}

func TestSolveStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := walkOn(t, randomPlainGraph(50, 3)).Solve(ctx, automaton.Options{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestARescueAgreesWithADenseSolve(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		nodes := p.graph.NumNodes()
		start := int32(p.rand.IntN(nodes))
		row := p.solve(t, automaton.Options{Starts: []int32{start}})[0]
		require.NoError(t, must(automaton.Compile(p.graph, p.model)).Rescue(t.Context(), &row))
		requireNear(t, p.oracle(start, -1), flatten(row, nodes), rounding)
	})
}
