package gonumgraph

import (
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/gfsa-go/gfsa/graph"
)

func edges(g *graph.Graph) (list []graph.Edge) {
	for i := range g.NumEdges() {
		list = append(list, g.Edge(i))
	}
	return list
}

func TestUndirectedEdgeComesBackAsTwo(t *testing.T) {
	src := simple.NewWeightedUndirectedGraph(0, 0)
	src.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(10), T: simple.Node(9), W: 2})
	src.AddNode(simple.Node(11))
	g, err := From(src)
	require.NoError(t, err)
	require.Equal(t, []string{"9", "10", "11"}, []string{g.ID(0), g.ID(1), g.ID(2)})
	along := graph.Edge{Target: 1, Out: graph.PlainEdge, In: graph.PlainIn, Weight: 2, Undirected: true}
	require.Equal(t, []graph.Edge{along}, edges(g))

	back, err := From(To(g))
	require.NoError(t, err)
	along.Undirected = false
	against := along
	against.Source, against.Target = 1, 0
	require.Equal(t, []graph.Edge{along, against}, edges(back))
	require.Equal(t, 3, back.NumNodes())
}
