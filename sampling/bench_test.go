package sampling_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
	"github.com/gfsa-go/gfsa/internal/fixture"
	"github.com/gfsa-go/gfsa/sampling"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func dataPath(b *testing.B, name string) string {
	if os.Getenv("GFSA_DATA") == "" {
		b.Skip("set GFSA_DATA to a folder with bench/ and graphs/")
	}
	return filepath.Join(os.Getenv("GFSA_DATA"), name)
}

func readGraph(b *testing.B, name string) *graph.Graph {
	return must(format.ReadFile(b.Context(), dataPath(b, name), format.Options{}))
}

// measure times the way from routing params to the result, tables included.
func measure(b *testing.B, g *graph.Graph, m *automaton.Model, sample func(*automaton.Chain) (int64, error)) {
	enc, actions := must(m.Encode(g)), int64(0)
	for b.Loop() {
		actions += must(sample(must(m.Chain(enc))))
	}
	b.ReportMetric(float64(actions)/1e6/b.Elapsed().Seconds(), "Mactions/s")
}

func measureStream(b *testing.B, g *graph.Graph, m *automaton.Model, opts sampling.Options) {
	measure(b, g, m, func(chain *automaton.Chain) (int64, error) {
		return sampling.Stream(b.Context(), chain, opts, func([]automaton.Row) error { return nil })
	})
}

func programModel(b *testing.B, name string) *automaton.Model {
	m := must(automaton.LoadModel(dataPath(b, "bench/program-"+name+".npz")))
	m.Variants, m.BacktrackFails = automaton.SameLabel, 0
	return m
}

func BenchmarkPrograms(b *testing.B) {
	for _, name := range []string{"init", "trained"} {
		for _, size := range []int{256, 512, 1024} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				measureStream(b, readGraph(b, fmt.Sprintf("bench/program-%d.json", size)), programModel(b, name), sampling.Options{Steps: size})
			})
		}
	}
}

func BenchmarkShapes(b *testing.B) {
	g, opts := readGraph(b, "bench/program-512.json"), sampling.Options{Steps: 512}
	for _, states := range []int{1, 2, 8, 16} {
		b.Run(fmt.Sprint("states=", states), func(b *testing.B) {
			m := programModel(b, "init")
			m.Params = must(m.Params.Builder().InitRoutingParams(automaton.Init{Variants: 2, States: states, StateChange: 0.2}))
			measureStream(b, g, m, opts)
		})
	}
	b.Run("one start", func(b *testing.B) {
		measureStream(b, g, programModel(b, "init"), sampling.Options{Steps: 512, Starts: []graph.NodeID{100}})
	})
	b.Run("no limit", func(b *testing.B) { measureStream(b, g, programModel(b, "trained"), sampling.Options{}) })
	b.Run("given", func(b *testing.B) {
		m, n := programModel(b, "init"), g.NumNodes()
		m.Variants, m.VariantWeights = automaton.Given, tensor.Of(fixture.Weights(rand.New(rand.NewPCG(1, 2)), 0, n*n, 2), n, n, 2)
		measureStream(b, g, m, opts)
	})
}

func powerLawGraph(nodes, degree int) *graph.Graph {
	r, b := rand.New(rand.NewPCG(1, 2)), fixture.Numbered(nodes)
	for edge := range nodes * degree {
		b.Link(graph.NodeID(edge/degree), "edge", graph.NodeID(math.Pow(r.Float64(), 3)*float64(nodes)))
	}
	return must(b.Build())
}

func BenchmarkWalks(b *testing.B) {
	run := func(b *testing.B, g *graph.Graph, expr string, backtrackFails float64, rollouts int) {
		m := pathModel(g, expr)
		m.BacktrackFails = backtrackFails
		measure(b, g, m, func(chain *automaton.Chain) (int64, error) {
			return sampling.Walks(b.Context(), chain, sampling.Options{Rollouts: rollouts}, func([]sampling.Walk, []automaton.Row) error { return nil })
		})
	}
	const wiki = "graphs/edgelist/wiki-Vote.txt"
	b.Run("wiki-Vote", func(b *testing.B) { run(b, readGraph(b, wiki), "edge{80}", 1, 10) })
	b.Run("wiki-Vote past every sink", func(b *testing.B) { run(b, readGraph(b, wiki), "edge{80}", 0, 10) })
	b.Run("wiki-Vote undirected", func(b *testing.B) {
		run(b, must(format.ReadFile(b.Context(), dataPath(b, wiki), format.Options{Undirected: true})), "edge{80}", 1, 10)
	})
	b.Run("million", func(b *testing.B) { run(b, powerLawGraph(1_000_000, 10), "edge{80}", 1, 1) })
}
