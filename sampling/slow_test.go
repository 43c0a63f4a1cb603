package sampling_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/fixture"
	"github.com/gfsa-go/gfsa/sampling"
)

func from(start graph.NodeID, rollouts int) sampling.Options {
	return sampling.Options{Starts: []graph.NodeID{start}, Rollouts: rollouts}
}

func TestTinyExitsKeepTheirRatio(t *testing.T) {
	chain := fixture.Arcs{}.Add(0, 0, 1-4e-20).Add(0, 1, 1e-20).Add(0, 2, 3e-20).Walker(3)
	want := automaton.Row{Nodes: []graph.NodeID{1, 2}, Probs: []float64{0.25, 0.75}, Shares: automaton.Shares{Finished: 1}}
	requireEstimate(t, want, estimate(t, chain, from(0, 4000))[0], 4000)

	// No file could hold such a walk.
	walks, rows, _ := walk(t, chain, from(0, 1))
	require.Len(t, walks[0].Nodes, sampling.Patience+1)
	require.Equal(t, automaton.Shares{Unfinished: 1}, rows[0].Shares)
}

func TestAClosedCycleIsUnfinished(t *testing.T) {
	chain := fixture.Arcs{}.Add(0, 1, 1).Add(0, 2, 1).Add(2, 3, 1).Add(3, 2, 1).Walker(4)
	want := automaton.Row{Nodes: []graph.NodeID{1}, Probs: []float64{0.5}, Shares: automaton.Shares{Finished: 0.5, Unfinished: 0.5}}
	requireEstimate(t, want, estimate(t, chain, from(0, 10_000))[0], 10_000)
	_, rows, actions := walk(t, chain, from(0, 10_000))
	requireEstimate(t, want, rows[0], 10_000)
	require.Less(t, actions, int64(10_000*200))
}

func TestAnIsolatedNodeReachesNoOther(t *testing.T) {
	for isolated, g := range map[graph.NodeID]*graph.Graph{0: link(3, "edge", 1, 2, 2, 1), 2: link(3, "edge", 0, 1, 1, 0)} {
		params := must(must(automaton.NewBuilder(g.Schema())).InitRoutingParams(automaton.Init{Stop: 0.3}))
		rows := estimate(t, must(automaton.Compile(g, &automaton.Model{Params: params})), sampling.Options{})
		require.Equal(t, []graph.NodeID{isolated}, rows[isolated].Nodes)
		require.Zero(t, rows[1].At(isolated))
	}
}

func TestAStartThatCanOnlyBacktrackFails(t *testing.T) {
	b := fixture.Numbered(4)
	b.Link(0, "a", 1)
	b.Link(1, "a", 0)
	b.Link(2, "b", 3)
	g := must(b.Build())
	for _, backtrackFails := range []float64{0, 1e-15} {
		for _, rollouts := range []int{1, 1000} {
			rows, actions, err := sampling.Estimate(t.Context(), follow(g, "a*/b", backtrackFails), from(0, rollouts))
			require.NoError(t, err)
			require.Equal(t, automaton.Shares{Failed: 1}, rows[0].Shares)
			require.Less(t, actions, int64(10_000))
		}
	}
}

// ladder has two rails that join node 0 to nodes 2·rungs−1 and 2·rungs. Each step leads to
// the sink nine times as often as along either rail, and the second rail's first edge weighs 3.
func ladder(rungs graph.NodeID) *graph.Graph {
	b, sink := fixture.Numbered(int(2*rungs+2)), 2*rungs+1
	b.Link(0, "edge", 1)
	b.Link(0, "edge", 2).Weight(3)
	for node := graph.NodeID(1); node+2 < sink; node++ {
		b.Link(node, "edge", node+2)
		b.Link(node, "edge", sink).Weight(9 + float64(node%2))
	}
	b.Link(2*rungs, "last", 2*rungs)
	b.Link(2*rungs-1, "last", 2*rungs-1)
	return must(b.Build())
}

func TestRareSuccessesAreNotBiased(t *testing.T) {
	for _, rungs := range []graph.NodeID{2, 4, 5, 30} {
		for _, expr := range []string{fmt.Sprintf("edge{%d}/last", rungs), "edge*/last", "edge*/last+"} {
			chain := follow(ladder(rungs), expr, 0)
			requireSolution(t, chain, estimate(t, chain, from(0, 3000)), 3000)
		}
		chain := follow(ladder(rungs), "edge*/last", 0)
		walks, rows, _ := walk(t, chain, from(0, 1000))
		requireSolution(t, chain, rows, 1000)
		for _, w := range walks {
			require.Len(t, w.Nodes, int(rungs)+2)
		}
	}
}

// Every node has many edges, and its own chance of leading to the sink.
func TestRareSuccessesAmongHubsAreNotBiased(t *testing.T) {
	const nodes, rollouts = 12, 20_000
	r, b := rand.New(rand.NewPCG(3, 4)), fixture.Numbered(nodes+1)
	for from := range graph.NodeID(nodes) {
		b.Link(from, "edge", nodes).Weight(math.Pow(3, float64(2+from%4)))
		for to := range graph.NodeID(nodes) {
			b.Link(from, "edge", to).Weight(r.Float64())
		}
	}
	g := must(b.Build())
	chain := follow(g, "edge{12}", 0)
	walks, rows, actions := walk(t, chain, from(0, rollouts))
	requireSolution(t, chain, rows, rollouts)
	require.Less(t, actions, int64(100*rollouts))

	// Where the walks end shows little of how they began, so count their second nodes too.
	seconds := make([]float64, nodes+1)
	for _, w := range walks {
		seconds[w.Nodes[1]] += 1.0 / rollouts
	}
	first := must(follow(g, "edge", 1).Solve(t.Context(), automaton.Options{})).Rows[0]
	rest := must(follow(g, "edge{11}", 1).Solve(t.Context(), automaton.Options{})).Rows
	whole := must(follow(g, "edge{12}", 1).Solve(t.Context(), automaton.Options{})).Rows[0]
	for node, p := range first.All() {
		requireShare(t, p*rest[node].Finished/whole.Finished, seconds[node], rollouts)
	}
}

// The ends of this chain are 2^99 steps away.
func TestASlowChainReachesItsEnds(t *testing.T) {
	const n = 100
	row := estimate(t, fixture.SlowArcs(n).Walker(2*n+1), from(n, 3000))[0]
	require.Equal(t, automaton.Shares{Finished: 1}, row.Shares)
	requireShare(t, 0.7, row.At(0), 3000)
}

func TestLongWalksAreNotCutOff(t *testing.T) {
	const mean, rollouts = 20_000, 100
	walks, rows, actions := walk(t, fixture.Arcs{}.Add(0, 0, mean-1).Add(0, 1, 1).Walker(2), from(0, rollouts))
	require.Equal(t, automaton.Shares{Finished: 1}, rows[0].Shares)
	nodes := 0
	for _, w := range walks {
		nodes += len(w.Nodes)
	}
	require.EqualValues(t, nodes, actions)
	require.InEpsilon(t, mean*rollouts, nodes, 7/math.Sqrt(rollouts)) // seven standard deviations
}

// With few rollouts, several starts share a batch.
func TestShortcutsDoNotDependOnOtherStarts(t *testing.T) {
	for _, expr := range []string{"edge*/last", "edge*/last+"} {
		chain, starts := follow(ladder(20), expr, 0), []graph.NodeID{0, 41, 3, 40}
		for i, row := range estimate(t, chain, sampling.Options{Starts: starts, Rollouts: 50}) {
			require.Equal(t, estimate(t, chain, from(starts[i], 50))[0], row)
		}
	}
}

func TestSlowWalkersGoOnWhereEliminationFillsIn(t *testing.T) {
	const nodes, mean, rollouts = 5000, 40_000, 400
	r, arcs := rand.New(rand.NewPCG(1, 2)), fixture.Arcs{}
	for edge := range 5 * nodes {
		arcs = arcs.Add(edge/5, r.IntN(nodes), mean-1).Add(edge/5, nodes, 1)
	}
	rows, actions, err := sampling.Estimate(t.Context(), arcs.Walker(nodes+1), from(0, rollouts))
	require.NoError(t, err)
	require.Equal(t, automaton.Shares{Finished: 1}, rows[0].Shares)
	require.InEpsilon(t, mean*rollouts, actions, 7/math.Sqrt(rollouts))
}

func TestASlowWalkerThatCanOnlyFailFails(t *testing.T) {
	g := link(1, "edge", 0, 0)
	params := must(must(automaton.NewBuilder(g.Schema(), automaton.Finish, automaton.Fail)).NewRoutingParams(1, 1))
	for i, route := range params.Builder().InRoutes() {
		params.Move().Data[route.First], params.Special().At(0, i, 0)[1] = 1, 1e-20
	}
	row := estimate(t, must(automaton.Compile(g, &automaton.Model{Params: params})), from(0, 1000))[0]
	require.Equal(t, automaton.Shares{Failed: 1}, row.Shares)
}

// Only 2^−length of the attempts get to the end of the line.
func TestLastAttemptsAreDrawnEvenIfTheirChanceUnderflows(t *testing.T) {
	for _, length := range []graph.NodeID{1060, 3000} {
		chain := follow(fixture.Fork(length), "on*/end", 0)
		want := automaton.Row{Nodes: []graph.NodeID{length + 1, length + 2}, Probs: []float64{0.25, 0.75}, Shares: automaton.Shares{Finished: 1}}
		requireEstimate(t, want, estimate(t, chain, from(0, 500))[0], 500)
	}
}
