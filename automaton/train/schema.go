package train

import (
	"slices"

	"github.com/gfsa-go/gfsa/graph"
)

// mergeSchemas returns a schema with every name that any of the graphs has, in order of
// first appearance. Among plain graphs every node type gets every move, as in a single one.
func mergeSchemas(graphs []*graph.Graph) (*graph.Schema, error) {
	type edges struct{ in, out nameSet }
	var types, plainMoves nameSet
	edgesOf := map[string]*edges{}
	var last *graph.Schema
	for _, g := range graphs {
		if g.Schema() == last {
			continue
		}
		last = g.Schema()
		for _, t := range last.Types() {
			if types.add(t.Name); edgesOf[t.Name] == nil {
				edgesOf[t.Name] = &edges{}
			}
			edgesOf[t.Name].in.add(t.In...)
			if g.Plain() {
				plainMoves.add(t.Out...)
			} else {
				edgesOf[t.Name].out.add(t.Out...)
			}
		}
	}
	merged := make([]graph.NodeType, len(types.names))
	for i, name := range types.names {
		e := edgesOf[name]
		e.out.add(plainMoves.names...)
		merged[i] = graph.NodeType{Name: name, In: slices.Clip(e.in.names), Out: slices.Clip(e.out.names)}
	}
	return graph.NewSchema(merged...)
}

// A nameSet keeps names in order of first appearance.
type nameSet struct {
	names []string
	has   map[string]bool
}

func (s *nameSet) add(names ...string) {
	if s.has == nil {
		s.has = map[string]bool{}
	}
	for _, name := range names {
		if !s.has[name] {
			s.names, s.has[name] = append(s.names, name), true
		}
	}
}
