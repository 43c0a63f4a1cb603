package automaton_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/fixture"
	"github.com/gfsa-go/gfsa/internal/scratch"
)

// soilScratch leaves NaN in the pooled buffers, where nothing may read it.
func soilScratch() {
	for n := 1; n <= 1<<16; n *= 2 {
		buffers := [][]float64{scratch.Floats(n), scratch.Floats(n), scratch.Floats(n)}
		for _, buffer := range buffers {
			floats.AddConst(math.NaN(), buffer)
		}
		scratch.Release(buffers...)
	}
}

func requireRowsWithin(t require.TestingT, want, got []automaton.Row, nodes int, tolerance float64) {
	for i := range want {
		a, b := flatten(want[i], nodes), flatten(got[i], nodes)
		require.LessOrEqual(t, floats.Distance(a[:nodes], b[:nodes], 1), tolerance)
		requireNear(t, a[nodes:], b[nodes:], tolerance)
	}
}

// The dense oracle vouches for elimination, which here vouches for the rest. With 17 or 33
// starts, the last batch has one lane.
func TestEnginesAgreeOnLargerGraphs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		nodes := rapid.SampledFrom([]int{60, 250}).Draw(t, "nodes")
		g, m := fixture.Automaton(t, r, nodes, rapid.IntRange(1, 3).Draw(t, "states"))
		for i := range m.Params.Values() { // a sharp policy
			m.Params.Values()[i] = math.Log(m.Params.Values()[i]) * 4
		}
		m.Params = m.Params.Softmax()
		opts := automaton.Options{Starts: make([]int32, 1+16*r.IntN(3)), Threads: 1, Engine: automaton.Elimination}
		for i := range opts.Starts {
			opts.Starts[i] = int32(r.IntN(nodes))
		}
		p := problem{g, m, r}
		want := p.solve(t, opts)
		soilScratch()
		require.Equal(t, want, p.solve(t, opts))

		opts.Engine = automaton.Iteration
		soilScratch()
		result, err := must(automaton.Compile(g, m)).Solve(t.Context(), opts)
		if err != nil {
			require.ErrorIs(t, err, automaton.ErrNoConvergence)
			t.Skip("only elimination can answer")
		}
		requireRowsWithin(t, want, result.Rows, nodes, automaton.DefaultTolerance)
	})
}

func TestLookingForTheVisitedRowsChangesNoBit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		g, m := fixture.Automaton(t, r, rapid.IntRange(1, 50).Draw(t, "nodes"), rapid.SampledFrom([]int{1, 2, 4, 9}).Draw(t, "states"))
		opts := automaton.Options{Threads: 1, Engine: automaton.Elimination}
		soilScratch()
		got := must(must(automaton.Compile(g, m)).SolveLocally(t.Context(), opts))
		requireRowsWithin(t, problem{g, m, r}.solve(t, opts), got, g.NumNodes(), 0)
	})
}

func TestRowsAreShortWhereWalkersKeepToTheirOwnPart(t *testing.T) {
	const parts, size = 500, 10
	b := fixture.Numbered(parts * size)
	for node := range graph.NodeID(parts * size) {
		b.Link(node, "edge", node/size*size+(node+1)%size)
	}
	g := must(b.Build())
	params := must(must(automaton.NewBuilder(g.Schema())).InitRoutingParams(automaton.Init{States: 4}))
	chain := must(automaton.Compile(g, &automaton.Model{Params: params}))
	result := must(chain.Solve(t.Context(), automaton.Options{}))
	require.Equal(t, automaton.Elimination, result.Engine)
	require.Less(t, len(result.Rows[77].Nodes), 4*size)
	alone := from(t, chain, 77, automaton.Options{Engine: automaton.Elimination})
	require.Equal(t, alone.Trim(0, 0), result.Rows[77].Trim(0, 0))
}

func TestPushStopsOnceTrimmingWouldDropTheRest(t *testing.T) {
	const nodes = 30_000
	b := fixture.Numbered(nodes)
	for node := range graph.NodeID(nodes - 1) {
		b.Link(node, "edge", node+1)
	}
	chain, starts := fixture.Follow(must(b.Build()), "edge*", 0.99, 0), []graph.NodeID{0, 10, 20}
	for _, opts := range []automaton.Options{{Top: 3}, {MinProb: 0.0098}} {
		opts.Starts = starts
		result := must(chain.Solve(t.Context(), opts))
		require.Equal(t, automaton.Push, result.Engine)
		require.Equal(t, []graph.NodeID{10, 11, 12}, result.Rows[1].Nodes)
		require.InDeltaSlice(t, []float64{0.01, 0.0099, 0.009801}, result.Rows[1].Probs, automaton.DefaultTolerance)
	}
	// A top of more than the tolerance covers is still filled.
	require.Len(t, from(t, chain, 0, automaton.Options{Top: 5000, Engine: automaton.Push}).Nodes, 5000)
}

func TestWalksOfAMillionStepsConverge(t *testing.T) {
	const nodes = 1500
	for _, period := range []int{1, 2, 5} {
		r, b := rand.New(rand.NewPCG(1, 2)), fixture.Numbered(nodes)
		for edge := range 4 * nodes {
			b.Link(int32(edge/4), "e", int32(r.IntN(nodes/period)*period+(edge/4+1)%period))
		}
		chain := fixture.Follow(must(b.Build()), "e*", 0.999999, 0)
		want, got := from(t, chain, 0, automaton.Options{Engine: automaton.Elimination}), from(t, chain, 0, automaton.Options{Engine: automaton.Iteration})
		requireRowsWithin(t, []automaton.Row{want}, []automaton.Row{got}, nodes, automaton.DefaultTolerance)
	}
}

// Each step along the line loses half the walkers or more, so the divisor is below 2^−length.
func TestADivisorThatUnderflowsStillDivides(t *testing.T) {
	for _, length := range []int32{1000, 1060, 3000} {
		for expr, engines := range map[string][]automaton.Engine{"on*/end": exactEngines, "(on|^on)*/on/end": {automaton.Auto}} {
			chain := fixture.Follow(fixture.Fork(length), expr, path.DefaultContinue, 0)
			for _, engine := range engines {
				result := must(chain.Solve(t.Context(), automaton.Options{Starts: []int32{0, length, 1}, Engine: engine}))
				for _, row := range result.Rows {
					row = row.Trim(0, 0)
					require.Equal(t, []int32{length + 1, length + 2}, row.Nodes)
					requireNear(t, []float64{0.25, 0.75, 1}, append(row.Probs, row.Finished), automaton.DefaultTolerance)
				}
			}
		}
	}
	unmatched := fixture.Follow(fixture.Fork(3000), "on*/end/on", path.DefaultContinue, 0)
	for _, engine := range append(exactEngines, automaton.Push) {
		require.Equal(t, automaton.Shares{Failed: 1}, from(t, unmatched, 0, automaton.Options{Engine: engine}).Shares)
	}
}

func TestEveryLengthOfSlowChainHasAnAnswer(t *testing.T) {
	for n := 980; n < 1100; n += 3 {
		row := from(t, fixture.SlowArcs(n).Walker(2*n+1), n, automaton.Options{})
		requireNear(t, []float64{0.7 * row.Finished, 1}, []float64{row.At(0), row.Finished + row.Unfinished}, 1e-12)
	}
}

func grid(side int32) *graph.Graph {
	b := fixture.Numbered(int(side * side))
	for node := range side * side {
		if (node+1)%side != 0 {
			b.Link(node, "e", node+1).Undirected()
		}
		if node+side < side*side {
			b.Link(node, "e", node+side).Undirected()
		}
	}
	return must(b.Build())
}

func TestAGridIsOrderedOnlyForManyStartsOrLongWalks(t *testing.T) {
	g := grid(50)
	short, long := fixture.Follow(g, "e*", 0.85, 0), fixture.Follow(g, "e*", 0.999, 0)
	one, all := automaton.Options{Starts: []int32{1275}}, automaton.Options{Shard: automaton.Shard{Count: 100}}
	require.Equal(t, automaton.Iteration, must(short.Solve(t.Context(), one)).Engine)
	require.Equal(t, automaton.Elimination, must(short.Solve(t.Context(), all)).Engine)
	require.Equal(t, automaton.Elimination, must(long.Solve(t.Context(), all)).Engine)
}

func TestALargeGridIsPushedWhereThatBeatsItsFactors(t *testing.T) {
	chain := fixture.Follow(grid(130), "e*", 0.85, 0)
	for tolerance, engine := range map[float64]automaton.Engine{1e-3: automaton.Push, 1e-9: automaton.Elimination} {
		opts := automaton.Options{Tolerance: tolerance, Shard: automaton.Shard{Count: 5000}}
		require.Equal(t, engine, must(chain.Solve(t.Context(), opts)).Engine)
	}
}

// Each shard runs on its own goroutine, on one chain that has not been used before.
func TestShardsOfALargeGraphEqualTheWhole(t *testing.T) {
	const nodes, shards = 3000, 5
	g, starts := randomPlainGraph(nodes, 3), rand.New(rand.NewPCG(1, 2)).Perm(nodes)[:34]
	for expr, engine := range map[string]automaton.Engine{"edge{1,3}": automaton.Push, "edge*": automaton.Iteration} {
		var opts automaton.Options
		for _, start := range starts {
			opts.Starts = append(opts.Starts, int32(start))
		}
		whole := must(fixture.Follow(g, expr, 0.85, 0).Solve(t.Context(), opts))
		require.Equal(t, engine, whole.Engine)

		chain, parts := fixture.Follow(g, expr, 0.85, 0), make([]*automaton.Result, shards)
		var group sync.WaitGroup
		for index := range parts {
			opts := opts
			opts.Shard = automaton.Shard{Index: index, Count: shards}
			group.Go(func() { parts[index] = must(chain.Solve(t.Context(), opts)) })
		}
		group.Wait()
		var rows []automaton.Row
		for _, part := range parts {
			rows = append(rows, part.Rows...)
		}
		requireRowsWithin(t, whole.Rows, rows, nodes, 0)
	}
}

func TestEveryEngineStopsWhenCancelledMidway(t *testing.T) {
	chain := walkOn(t, randomPlainGraph(200, 3))
	for _, opts := range []automaton.Options{{Engine: automaton.Elimination}, {Engine: automaton.Iteration}, {Steps: 9}} {
		ctx, cancel := context.WithCancel(t.Context())
		err := chain.Differentiate(ctx, opts, func(int, automaton.Row, []float64) { cancel() }, new(automaton.Gradient))
		require.ErrorIs(t, err, context.Canceled)
		cancel()
	}
}

func TestAllocationsDoNotGrowWithStartsOrSteps(t *testing.T) {
	const batches = 40
	chain := walkOn(t, randomPlainGraph(100, 3))
	allocations := func(opts automaton.Options, batches int) float64 {
		opts.Starts, opts.Threads, opts.Steps = make([]int32, 16*batches), 1, opts.Steps*batches
		return testing.AllocsPerRun(2, func() {
			must(chain.Each(t.Context(), opts, func(int, automaton.Row) error { return nil }))
		})
	}
	for _, opts := range []automaton.Options{{Engine: automaton.Elimination}, {Engine: automaton.Iteration}, {Engine: automaton.Push, Tolerance: 0.01}, {Steps: 2}} {
		t.Run(fmt.Sprint(opts.Engine, opts.Steps), func(t *testing.T) {
			require.Less(t, allocations(opts, batches)-allocations(opts, 1), float64(batches-1), "one for each batch")
		})
	}
}
