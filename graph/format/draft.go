package format

import (
	"slices"

	"github.com/gfsa-go/gfsa/graph"
)

// A draft holds the nodes and edges of a GraphML or DOT document until its end, because
// those formats may describe a node, or give the schema, after they have used it.
type draft struct {
	*document
	positions map[string]int32 // in nodeList
	nodeList  []*draftNode     // in order of first appearance
	edgeList  []draftEdge

	nodeStore slab[draftNode]
	edgeStore slab[record]
}

type draftNode struct {
	record
	offset   int
	declared bool
}

type draftEdge struct {
	*record // shared by a run of edges with the same attributes
	ends    [2]int32
	offset  int
}

func newDraft(doc *document) *draft { return &draft{document: doc, positions: map[string]int32{}} }

// mention returns the position of a node, and whether it is new.
func (d *draft) mention(id string, offset int) (n int32, isNew bool) {
	n, known := d.positions[id]
	if !known {
		node := draftNode{offset: offset}
		node.values[roleID] = id
		n = int32(len(d.nodeList))
		d.positions[id], d.nodeList = n, append(d.nodeList, d.nodeStore.keep(&node))
	}
	return n, !known
}

// link adds an edge. A source or target in its attributes overrides the ends given.
func (d *draft) link(ends [2]int32, r record, offset int) {
	for _, end := range [...]role{roleSource, roleTarget} {
		if r.has(end) {
			ends[end], _ = d.mention(r.values[end], offset)
			r.values[end], r.ranks[end] = "", 0
		}
	}
	edge, n := draftEdge{ends: ends, offset: offset}, len(d.edgeList)
	if n > 0 && *d.edgeList[n-1].record == r {
		edge.record = d.edgeList[n-1].record
	} else {
		edge.record = d.edgeStore.keep(&r)
	}
	if n == cap(d.edgeList) {
		d.edgeList = slices.Grow(d.edgeList, n) // append alone would grow it by a quarter
	}
	d.edgeList = append(d.edgeList, edge)
}

// graph checks the draft and returns its graph.
func (d *draft) graph() (*graph.Graph, error) {
	d.b = graph.NewBuilder(d.schema)
	d.b.Grow(len(d.nodeList), len(d.edgeList))
	ids, declared := make([]graph.NodeID, len(d.nodeList)), 0
	for i, node := range d.nodeList {
		var err error
		if node.declared {
			ids[i], err = d.addNode(&node.record)
			declared++
		} else {
			ids[i] = d.b.Node(node.values[roleID])
			err = d.b.Err()
		}
		if err != nil {
			return nil, errorAt(d.text, node.offset, err)
		}
	}
	for _, e := range d.edgeList {
		if err := d.addEdge(graph.Pair{ids[e.ends[0]], ids[e.ends[1]]}, e.record); err != nil {
			return nil, errorAt(d.text, e.offset, err)
		}
	}
	return d.build(declared)
}

// A slab allocates many values at a time, and never moves them.
type slab[T any] struct{ chunk []T }

func (s *slab[T]) keep(value *T) *T {
	if len(s.chunk) == cap(s.chunk) {
		s.chunk = make([]T, 0, min(2*cap(s.chunk)+8, 1024))
	}
	s.chunk = append(s.chunk, *value)
	return &s.chunk[len(s.chunk)-1]
}
