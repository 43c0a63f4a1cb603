package automaton_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
	"github.com/gfsa-go/gfsa/internal/fixture"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func programModel(size, states int) (*graph.Graph, *automaton.Model) {
	g := must(python.Generate(1, 0, size))
	init := automaton.Init{Variants: 2, States: states, StateChange: 0.2, Noise: 0.01}
	params := must(must(automaton.NewBuilder(g.Schema())).InitRoutingParams(init))
	return g, &automaton.Model{Params: params, Setup: automaton.Setup{Variants: automaton.SameLabel, BacktrackFails: 0.001}}
}

// benchmark times from routing params to rows, ordering included, and then the same with a gradient.
func benchmark(b *testing.B, name string, g *graph.Graph, m *automaton.Model, opts automaton.Options) {
	run := func(job string, do func(*automaton.Chain)) {
		b.Run(fmt.Sprintf("%s/nodes=%d/%s", name, g.NumNodes(), job), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				enc := must(m.Encode(g))
				b.StartTimer()
				do(must(m.Chain(enc)))
			}
		})
	}
	run("solve", func(c *automaton.Chain) {
		must(c.Stream(b.Context(), opts, func([]automaton.Row) error { return nil }))
	})
	run("gradient", func(c *automaton.Chain) {
		loss := func(_ int, row automaton.Row, cotangent []float64) { copy(cotangent, row.Probs) }
		must(0, c.Differentiate(b.Context(), opts, loss, new(automaton.Gradient)))
	})
}

func BenchmarkPrograms(b *testing.B) {
	for _, size := range []int{190, 750, 7500} {
		g, m := programModel(size, 4)
		benchmark(b, "all", g, m, automaton.Options{})
		benchmark(b, "one", g, m, automaton.Options{Starts: []int32{5}})
	}
}

func BenchmarkSteps(b *testing.B) {
	for _, size := range []int{190, 750} {
		g, m := programModel(size, 4)
		benchmark(b, "all", g, m, automaton.Options{Steps: 128})
		benchmark(b, "one", g, m, automaton.Options{Steps: 128, Starts: []int32{5}})
	}
}

func BenchmarkStates(b *testing.B) {
	for _, states := range []int{1, 2, 3, 5, 6, 7, 8, 16} {
		g, m := programModel(190, states)
		benchmark(b, fmt.Sprint("states=", states), g, m, automaton.Options{})
	}
}

func BenchmarkGivenVariants(b *testing.B) {
	g, m := programModel(190, 4)
	n := g.NumNodes()
	m.Variants, m.VariantWeights = automaton.Given, tensor.Of(fixture.Weights(rand.New(rand.NewPCG(1, 1)), 0, n*n, 2), n, n, 2)
	benchmark(b, "exact", g, m, automaton.Options{})
	benchmark(b, "steps", g, m, automaton.Options{Steps: 128})
}

func BenchmarkShapes(b *testing.B) {
	shapes := []struct {
		name  string
		links func(node, nodes int) []int
	}{
		{"chain", func(node, _ int) []int { return []int{node + 1} }},
		{"hub", func(int, int) []int { return []int{0} }},
		{"grid", func(node, _ int) []int { return []int{node + 1, node + 100} }},
		{"expander", func(node, nodes int) []int { return []int{node + 1, (7*node + 1) % nodes, node * node % nodes} }},
	}
	for _, shape := range shapes {
		for _, nodes := range []int{10_007, 100_003} {
			builder := graph.NewBuilder(nil)
			for node := range nodes {
				for _, other := range shape.links(node, nodes) {
					builder.Link(builder.Node(fmt.Sprint(node)), "", builder.Node(fmt.Sprint(other)))
				}
			}
			g := must(builder.Build())
			m := &automaton.Model{Params: must(must(automaton.NewBuilder(g.Schema())).InitRoutingParams(automaton.Init{Stop: 0.15}))}
			starts := make([]int32, 64)
			for i := range starts {
				starts[i] = int32(i * nodes / len(starts))
			}
			benchmark(b, shape.name, g, m, automaton.Options{Starts: starts, Top: 10})
		}
	}
}
