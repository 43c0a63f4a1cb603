package sampling_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/fixture"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pathModel(g *graph.Graph, expr string) *automaton.Model {
	return must(must(path.Parse(expr)).Compile(g.Schema(), path.DefaultContinue))
}

func drawAutomaton(t *rapid.T) (*graph.Graph, *automaton.Model) {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	return fixture.Automaton(t, r, rapid.IntRange(1, 8).Draw(t, "nodes"), rapid.SampledFrom([]int{1, 2, 3, 4, 9}).Draw(t, "states"))
}

func drawChain(t *rapid.T) *automaton.Chain { return must(automaton.Compile(drawAutomaton(t))) }

// requireShare checks the share of n trials against its mean. By Bernstein's inequality, a
// correct sampler fails it with a chance below 1e-12, whatever the seed.
func requireShare(t require.TestingT, mean, got float64, n int) {
	const logOdds = 29
	linear := logOdds / (3 * float64(n))
	bound := linear + math.Sqrt(linear*linear+2*logOdds*mean*max(1-mean, 0)/float64(n))
	if !(math.Abs(got-mean) <= bound) || mean == 0 && got != 0 {
		require.Failf(t, "the estimate is off", "%v is not %v ± %v", got, mean, bound)
	}
}

func requireEstimate(t require.TestingT, want, got automaton.Row, rollouts int) {
	for _, node := range slices.Concat(want.Nodes, got.Nodes) {
		requireShare(t, want.At(node), got.At(node), rollouts)
	}
	requireShare(t, want.Finished, got.Finished, rollouts)
	requireShare(t, want.Failed, got.Failed, rollouts)
	requireShare(t, want.Unfinished, got.Unfinished, rollouts)
}

// link returns a plain graph with an edge for each two numbers.
func link(nodes int, edgeType string, ends ...graph.NodeID) *graph.Graph {
	b := fixture.Numbered(nodes)
	for pair := range slices.Chunk(ends, 2) {
		b.Link(pair[0], edgeType, pair[1])
	}
	return must(b.Build())
}

func follow(g *graph.Graph, expr string, backtrackFails float64) *automaton.Chain {
	return fixture.Follow(g, expr, path.DefaultContinue, backtrackFails)
}
