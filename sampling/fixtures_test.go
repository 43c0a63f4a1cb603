package sampling_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// numbered returns a builder of a plain graph whose nodes' ids are their numbers.
func numbered(nodes int) *graph.Builder {
	b := graph.NewBuilder(nil)
	for node := range nodes {
		b.Node(strconv.Itoa(node))
	}
	return b
}

func pathModel(g *graph.Graph, expr string) *automaton.Model {
	return must(must(path.Parse(expr)).Compile(g.Schema(), path.DefaultContinue))
}

// someWeights returns distributions in which about the share zeros of the weights is 0.
func someWeights(r *rand.Rand, zeros float64, distributions, choices int) (weights []float64) {
	for range distributions {
		sure := r.IntN(choices)
		for choice := range choices {
			weights = append(weights, 0)
			if choice == sure || r.Float64() >= zeros {
				weights[len(weights)-1] = 0.2 + r.Float64()
			}
		}
	}
	return weights
}

// drawAutomaton returns a random graph and a policy for it. Sparse policies make closed loops,
// and starts that can only backtrack.
func drawAutomaton(t *rapid.T) (*graph.Graph, *automaton.Model) {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	nodes, states := rapid.IntRange(1, 8).Draw(t, "nodes"), rapid.SampledFrom([]int{1, 2, 3, 4, 9}).Draw(t, "states")
	zeros, weighted := rapid.SampledFrom([]float64{0, 0.6, 1}).Draw(t, "zeros"), rapid.Bool().Draw(t, "weighted")
	types := []graph.NodeType{
		{Name: "A", In: []string{"y", "x"}, Out: []string{"p", "q", "r"}},
		{Name: "B", In: []string{"x"}, Out: []string{"q"}},
	}[:1+r.IntN(2)]
	b, typeOf := graph.NewBuilder(must(graph.NewSchema(types...))), make([]graph.NodeType, nodes)
	for node := range typeOf {
		typeOf[node] = types[r.IntN(len(types))]
		b.AddNode(graph.Node{ID: strconv.Itoa(node), Type: typeOf[node].Name, Label: []string{"", "a", "b"}[r.IntN(3)]})
	}
	for range r.IntN(6 * nodes) {
		source, target := r.IntN(nodes), r.IntN(nodes)
		out, in := typeOf[source].Out, typeOf[target].In
		edge := b.Connect(graph.NodeID(source), out[r.IntN(len(out))], graph.NodeID(target), in[r.IntN(len(in))])
		if weighted {
			edge.Weight(float64(r.IntN(4)))
		}
	}
	g, m := must(b.Build()), new(automaton.Model)

	m.Variants = automaton.VariantKind(rapid.IntRange(0, 2).Draw(t, "variants"))
	m.StartStates = []int{r.IntN(states)}
	m.BacktrackFails = rapid.SampledFrom([]float64{0, 0.2, 1}).Draw(t, "backtrack fails")
	variants := 1 + int(m.Variants)
	if m.Variants == automaton.Given {
		m.VariantWeights = tensor.Of(someWeights(r, zeros, nodes*nodes, variants), nodes, nodes, variants)
	}
	if rapid.Bool().Draw(t, "start distribution") {
		m.StartDistribution = tensor.Of(someWeights(r, zeros, nodes, states), nodes, states)
	}
	actions := []automaton.Action{automaton.Finish, automaton.Backtrack, automaton.Fail}
	if r.IntN(3) == 0 {
		actions = slices.Delete(actions, 1, 2+r.IntN(2))
	}
	m.Params = must(must(automaton.NewBuilder(g.Schema(), actions...)).NewRoutingParams(variants, states))
	for d := range m.Params.Distributions() {
		choices := slices.Collect(m.Params.Choices(d))
		for i, weight := range someWeights(r, zeros, 1, len(choices)) {
			m.Params.Values()[choices[i]] = weight
		}
	}
	return g, m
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
	b := numbered(nodes)
	for pair := range slices.Chunk(ends, 2) {
		b.Link(pair[0], edgeType, pair[1])
	}
	return must(b.Build())
}

func follow(g *graph.Graph, expr string, backtrackFails float64) *automaton.Chain {
	m := pathModel(g, expr)
	m.BacktrackFails = backtrackFails
	return must(automaton.Compile(g, m))
}

type arc struct {
	from, to graph.NodeID
	weight   float64
}

// markov returns the walker that follows weighted arcs, and finishes at a node that has none.
func markov(nodes int, arcs ...arc) *automaton.Chain {
	b, types := graph.NewBuilder(nil), slices.Repeat([]string{"last"}, nodes)
	for _, a := range arcs {
		types[a.from] = "inner"
	}
	for node, nodeType := range types {
		b.AddNode(graph.Node{ID: strconv.Itoa(node), Type: nodeType})
	}
	for _, a := range arcs {
		b.Link(a.from, "edge", a.to).Weight(a.weight)
	}
	g := must(b.Build())
	params := must(must(automaton.NewBuilder(g.Schema(), automaton.Finish)).NewRoutingParams(1, 1))
	for i, route := range params.Builder().InRoutes() {
		if out := slices.Index(route.Out, "edge"); route.NodeType == "inner" && out >= 0 {
			params.Move().Data[route.First+out] = 1
		} else {
			params.Special().Data[i] = 1
		}
	}
	return must(automaton.Compile(g, &automaton.Model{Params: params}))
}
