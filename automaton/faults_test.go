package automaton_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/fixture"
)

func randomPlainGraph(nodes, degree int) *graph.Graph {
	r, b := rand.New(rand.NewPCG(1, 2)), fixture.Numbered(nodes)
	for edge := range nodes * degree {
		b.Link(int32(edge/degree), "", int32(r.IntN(nodes)))
	}
	return must(b.Build())
}

// walkOn returns the noise-free walker.
func walkOn(t testing.TB, g *graph.Graph) *automaton.Chain {
	params := must(must(automaton.NewBuilder(g.Schema())).InitRoutingParams(automaton.Init{Stop: 0.3}))
	chain, err := automaton.Compile(g, &automaton.Model{Params: params})
	require.NoError(t, err)
	return chain
}

func from(t *testing.T, chain *automaton.Chain, start int, opts automaton.Options) automaton.Row {
	opts.Starts = []int32{int32(start)}
	result, err := chain.Solve(t.Context(), opts)
	require.NoError(t, err)
	return result.Rows[0]
}

var exactEngines = []automaton.Engine{automaton.Auto, automaton.Elimination, automaton.Iteration}

func TestTinyExitsKeepTheirRatio(t *testing.T) {
	chain := fixture.Arcs{}.Add(0, 0, 1-4e-20).Add(0, 1, 1e-20).Add(0, 2, 3e-20).Walker(3)
	for _, engine := range exactEngines {
		requireNear(t, []float64{0, 0.25, 0.75, 1, 0, 0}, flatten(from(t, chain, 0, automaton.Options{Engine: engine}), 3), 1e-15)
	}
}

func TestAClosedCycleIsUnfinished(t *testing.T) {
	chain := fixture.Arcs{}.Add(0, 1, 1).Add(0, 2, 1).Add(2, 3, 1).Add(3, 2, 1).Walker(4)
	for _, opts := range []automaton.Options{{}, {Engine: automaton.Iteration}, {Steps: 1000}} {
		require.Equal(t, []float64{0, 0.5, 0, 0, 0.5, 0, 0.5}, flatten(from(t, chain, 0, opts), 4))
	}
}

func TestAnIsolatedNodeReachesNoOther(t *testing.T) {
	for _, isolated := range []int{0, 3} {
		b := fixture.Numbered(4)
		b.Link(1, "", 2)
		b.Link(2, "", int32(3-isolated))
		chain := walkOn(t, must(b.Build()))
		for _, opts := range []automaton.Options{{}, {Engine: automaton.Iteration}, {Engine: automaton.Push}, {Steps: 5}} {
			row := from(t, chain, isolated, opts).Trim(0, 0)
			require.Equal(t, []int32{int32(isolated)}, row.Nodes)
			require.Zero(t, from(t, chain, 1, opts).At(int32(isolated)))
		}
	}
}

func TestAChainThatIterationCannotSolve(t *testing.T) {
	for _, n := range []int{100, 900} {
		chain := fixture.SlowArcs(n).Walker(2*n + 1)
		require.InDelta(t, 0.7, from(t, chain, n, automaton.Options{}).At(0), 1e-13)
	}
	_, err := fixture.SlowArcs(100).Walker(201).Solve(t.Context(), automaton.Options{Starts: []int32{100}, Engine: automaton.Iteration})
	require.ErrorIs(t, err, automaton.ErrNoConvergence)
}

// slowAndDense has three parts: a slow chain from node 100, a dense part that ends at node 200,
// and a long line on which walkers drift to node 420.
func slowAndDense() *automaton.Chain {
	arcs := fixture.SlowArcs(100)
	for from := 201; from < 420; from++ { // dense enough to be iterated first
		for to := 200; to < 420; to++ {
			arcs = arcs.Add(from, to, 1)
		}
	}
	for node := 421; node < 1500; node++ {
		arcs = arcs.Add(node, node-1, 1).Add(node, min(node+1, 1499), 1)
	}
	return arcs.Walker(1500)
}

func TestIterationHandsASlowStartToElimination(t *testing.T) {
	result := must(slowAndDense().Solve(t.Context(), automaton.Options{Starts: []int32{300, 100}}))
	require.Equal(t, automaton.Iteration, result.Engine)
	requireNear(t, []float64{1, 0.7}, []float64{result.Rows[0].At(200), result.Rows[1].At(0)}, automaton.DefaultTolerance)
}

// The values are found for every state, so the line matters even if no start gets to it.
func TestIterationHandsASlowGradientToElimination(t *testing.T) {
	var want, got automaton.Gradient
	chain, opts := slowAndDense(), automaton.Options{Starts: []int32{300}}
	loss := func(_ int, _ automaton.Row, cotangent []float64) { cotangent[420] = 1 }
	require.NoError(t, chain.Differentiate(t.Context(), opts, loss, &got))
	opts.Engine = automaton.Elimination
	require.NoError(t, chain.Differentiate(t.Context(), opts, loss, &want))
	requireNear(t, want.Logits.Values(), got.Logits.Values(), automaton.DefaultTolerance)
}

func TestALoopTooTightForFloat64IsUnfinished(t *testing.T) {
	row := from(t, fixture.SlowArcs(1200).Walker(2401), 1200, automaton.Options{})
	require.InDelta(t, 1, row.Unfinished, 1e-9)
	require.False(t, math.IsNaN(row.At(0)))
}

func TestTheEngineSuitsTheGraph(t *testing.T) {
	var tree, paths fixture.Arcs
	for node := 1; node < 3000; node++ {
		tree = tree.Add(node, node/2, 1)
		if paths = paths.Add(node, node/2, 1); node > 1 {
			tree = tree.Add(node/2, node, 1)
		}
	}
	for want, chain := range map[automaton.Engine]*automaton.Chain{
		automaton.Elimination: tree.Walker(3000),
		automaton.Push:        paths.Walker(3000),
		automaton.Iteration:   walkOn(t, randomPlainGraph(3000, 5)),
	} {
		require.Equal(t, want, must(chain.Solve(t.Context(), automaton.Options{Starts: []int32{7, 2000}})).Engine)
	}
}

func TestAHubIsEncodedAndOrderedInLinearSpace(t *testing.T) {
	const leaves = 50_000
	b := graph.NewBuilder(nil)
	for leaf := range leaves {
		b.Link(b.Node("hub"), "", b.Node(fmt.Sprint(leaf)))
	}
	g := must(b.Build())
	require.Equal(t, 2*leaves, must(must(automaton.NewBuilder(g.Schema())).EncodeGraph(g)).InTaggedToInTagged.Len())
	row := from(t, walkOn(t, g), 0, automaton.Options{Engine: automaton.Elimination})
	require.Positive(t, row.At(1))
	require.Equal(t, row.At(1), row.At(leaves))
}

func TestIterationReachesTheFarEndOfALongTail(t *testing.T) {
	const last = 300
	b := graph.NewBuilder(nil)
	for node := range last {
		b.Link(b.Node(fmt.Sprint(node)), "", b.Node(fmt.Sprint(node+1)))
	}
	chain := walkOn(t, must(b.Build()))
	got := from(t, chain, last, automaton.Options{Engine: automaton.Iteration})
	require.Len(t, got.Trim(0, 0).Nodes, last+1)
	requireNear(t, flatten(from(t, chain, last, automaton.Options{}), last+1), flatten(got, last+1), automaton.DefaultTolerance)
}
