// Package gonumgraph converts graphs from and to gonum's, in the same order on every run.
package gonumgraph

import (
	"slices"
	"strconv"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/multi"

	"github.com/gfsa-go/gfsa/graph"
)

// From returns a plain graph whose ids are gonum's in decimal, in rising order.
// Each line of a multigraph becomes an edge.
func From(src gonum.Graph) (*graph.Graph, error) {
	b := graph.NewBuilder(nil)
	node := func(id int64) graph.NodeID { return b.Node(strconv.FormatInt(id, 10)) }
	ids := sortedIDs(src.Nodes())
	for _, u := range ids {
		node(u)
	}
	_, directed := src.(gonum.Directed)
	for _, u := range ids {
		for _, v := range sortedIDs(src.From(u)) {
			for _, w := range weights(src, u, v) {
				if directed {
					b.Link(node(u), "", node(v)).Weight(w)
				} else if u <= v {
					b.Link(node(u), "", node(v)).Weight(w).Undirected()
				}
			}
		}
	}
	return b.Build()
}

func sortedIDs(nodes gonum.Nodes) (ids []int64) {
	for nodes.Next() {
		ids = append(ids, nodes.Node().ID())
	}
	slices.Sort(ids)
	return ids
}

func weights(src gonum.Graph, u, v int64) (list []float64) {
	weight := func(edge any) float64 {
		if e, ok := edge.(interface{ Weight() float64 }); ok {
			return e.Weight()
		}
		return 1
	}
	m, ok := src.(gonum.Multigraph)
	if !ok {
		return []float64{weight(src.Edge(u, v))}
	}
	for lines := m.Lines(u, v); lines.Next(); {
		list = append(list, weight(lines.Line()))
	}
	slices.Sort(list)
	return list
}

// To returns a multigraph whose node ids are positions in g. An undirected edge becomes
// a line each way. Types and labels are left out.
func To(g *graph.Graph) *multi.WeightedDirectedGraph {
	dst := multi.NewWeightedDirectedGraph()
	for n := range g.NumNodes() {
		dst.AddNode(multi.Node(n))
	}
	for i := range g.NumEdges() {
		e := g.Edge(i)
		u, v := multi.Node(e.Source), multi.Node(e.Target)
		dst.SetWeightedLine(multi.WeightedLine{F: u, T: v, W: e.Weight, UID: int64(2 * i)})
		if e.Undirected && u != v {
			dst.SetWeightedLine(multi.WeightedLine{F: v, T: u, W: e.Weight, UID: int64(2*i + 1)})
		}
	}
	return dst
}
