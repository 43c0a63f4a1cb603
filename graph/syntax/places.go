package syntax

import "github.com/gfsa-go/gfsa/graph"

// A Place is a position in a file, counted as in a [Node]. Line is 0 if it is unknown.
type Place struct{ Line, Col int }

// Places says where to show each node of a converted tree. One without a position, such as a
// sequence helper or Python's withitem, takes the earliest beneath it, or else its parent's.
func Places(g *graph.Graph) []Place {
	places, parents := make([]Place, g.NumNodes()), make([]graph.NodeID, g.NumNodes())
	for i := range g.NumEdges() {
		if e := g.Edge(i); e.Out == parentOut && e.Target < e.Source {
			parents[e.Source] = e.Target
		}
	}
	for id := graph.NodeID(len(places)) - 1; id >= 0; id-- { // children before parents
		if n := g.Node(id); n.Line > 0 {
			places[id] = Place{n.Line, n.Col}
		}
		if above := &places[parents[id]]; places[id].before(*above) {
			*above = places[id]
		}
	}
	for id, parent := range parents {
		if places[id].Line == 0 {
			places[id] = places[parent]
		}
	}
	return places
}

// before puts unknown places last.
func (p Place) before(q Place) bool {
	return p.Line > 0 && (q.Line == 0 || p.Line < q.Line || p.Line == q.Line && p.Col < q.Col)
}
