package train

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
	"github.com/gfsa-go/gfsa/pad"
)

func TestLossesMatchFiniteDifferences(t *testing.T) {
	q := query{targets: []graph.NodeID{1, 4}, known: []graph.NodeID{2}}
	probs := []float64{0.3, 0.01, 0.2, 0.002, 0.4}
	for name, l := range map[string]loss{"edges": edgeLoss(3, 5), "ranks": rankLoss} {
		got := make([]float64, len(probs))
		l(q, probs, got)
		want := fd.Gradient(nil, func(p []float64) float64 { return l(q, p, make([]float64, len(p))) },
			probs, &fd.Settings{Formula: fd.Central, Step: 1e-7})
		assert.True(t, floats.EqualApprox(want, got, 1e-6), "%s: want %v, got %v", name, want, got)
	}
}

func TestLossesAreFiniteAtTheExtremes(t *testing.T) {
	q, probs := query{targets: []graph.NodeID{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}}, make([]float64, 14)
	probs[13] = 1
	for _, l := range []loss{edgeLoss(0, 0), edgeLoss(10, 20), rankLoss} {
		cotangent := make([]float64, len(probs))
		total := l(q, probs, cotangent) + floats.Sum(cotangent)
		assert.False(t, math.IsNaN(total) || math.IsInf(total, 0))
	}
}

func TestLossAndGradientAreTheSameAlonePaddedAndBatched(t *testing.T) {
	b, err := automaton.NewBuilder(python.Paper.Schema())
	require.NoError(t, err)
	params, err := b.InitRoutingParams(automaton.Init{Variants: 2, States: 3, StateChange: 0.2, Noise: 0.05})
	require.NoError(t, err)
	m := &automaton.Model{Params: params, Setup: automaton.Setup{Variants: automaton.SameLabel, BacktrackFails: 0.001}}
	measure := func(graphs []*graph.Graph, cfg pad.Config) []float64 {
		var grad automaton.Gradient
		var total float64
		for _, g := range graphs {
			pairs, _ := g.Relation(python.LastWrite)
			e := wholeGraph(b, g, pairs, []string{"Name"})
			enc, err := e.encoded()
			require.NoError(t, err)
			e.encoded = func() (*automaton.EncodedGraph, error) { return pad.Graph(enc, cfg) }
			value, err := e.differentiate(t.Context(), m, 1, edgeLoss(8, 8), &grad)
			require.NoError(t, err)
			total += value
		}
		return append(slices.Clone(grad.Logits.Values()), total)
	}

	graphs := programs(t, 1, 3, 60)
	padding := pad.Config{Nodes: 128, InTagged: 256, InitialTransitions: 512, InTaggedTransitions: 2048}
	sum := make([]float64, len(params.Values())+1)
	const rounding = 1e-9 // the sums are taken in other orders
	for i := range graphs {
		alone := measure(graphs[i:i+1], pad.Config{})
		assert.Positive(t, floats.Norm(alone[:len(alone)-1], 2))
		assert.True(t, floats.EqualApprox(alone, measure(graphs[i:i+1], padding), rounding), "padded")
		floats.Add(sum, alone)
	}
	assert.True(t, floats.EqualApprox(sum, measure(graphs, padding), rounding), "in a batch")
	assert.True(t, floats.EqualApprox(sum, measure([]*graph.Graph{union(t, graphs, python.LastWrite)}, pad.Config{}), rounding), "as one graph")
}

// union lays graphs of one schema side by side, as graph neural networks batch them.
func union(t *testing.T, graphs []*graph.Graph, relation string) *graph.Graph {
	b := graph.NewBuilder(graphs[0].Schema())
	var all []graph.Pair
	var first graph.NodeID
	for i, g := range graphs {
		for n := range graph.NodeID(g.NumNodes()) {
			node := g.Node(n)
			node.ID = fmt.Sprint(i, " ", node.ID)
			b.AddNode(node)
		}
		for k := range g.NumEdges() {
			e := g.Edge(k)
			b.Connect(first+e.Source, e.Out, first+e.Target, e.In)
		}
		pairs, _ := g.Relation(relation)
		for _, pair := range pairs {
			all = append(all, graph.Pair{first + pair[0], first + pair[1]})
		}
		first += graph.NodeID(g.NumNodes())
	}
	b.SetRelation(relation, all)
	g, err := b.Build()
	require.NoError(t, err)
	return g
}
