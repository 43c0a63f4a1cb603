package automaton

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
)

const (
	absent     = -1 // a name that the builder's schema lacks
	neverTaken = -2 // an out-edge type that is left out of the encoding
)

// A schemaMatch finds a graph's types in a builder's schema by name. It looks only at the
// types that the graph uses, and collects those that are missing.
type schemaMatch struct {
	builder *Builder
	schema  *graph.Schema
	taken   [][]bool
	types   []*typeMatch
	missing map[missingName]bool
}

type missingName struct{ kind, name, nodeType string }

// A typeMatch is indexed by the positions in a graph's node type.
type typeMatch struct {
	*graph.NodeType
	index, startRoute int32
	out               []int32 // position in the builder's Out list
	inRoute           []int32
	inRank            []int32 // position among the in-edge types, sorted by name
}

func (b *Builder) match(schema *graph.Schema, taken [][]bool) *schemaMatch {
	return &schemaMatch{b, schema, taken, make([]*typeMatch, len(schema.Types())), map[missingName]bool{}}
}

func (m *schemaMatch) of(nodeType int32) *typeMatch {
	if m.types[nodeType] != nil {
		return m.types[nodeType]
	}
	own, known := &m.schema.Types()[nodeType], m.builder.schema
	t := &typeMatch{
		NodeType: own, index: absent, inRank: make([]int32, len(own.In)),
		out: slices.Repeat([]int32{absent}, len(own.Out)), inRoute: slices.Repeat([]int32{absent}, len(own.In)),
	}
	m.types[nodeType] = t
	index, ok := known.TypeIndex(own.Name)
	if !ok {
		m.missing[missingName{kind: "node type", name: own.Name}] = true
		return t
	}
	t.index, t.startRoute = index, m.builder.firstIn[index]+int32(len(known.Types()[index].In))
	for i, name := range own.Out {
		if out, ok := known.OutIndex(index, name); ok {
			if t.out[i] = out; m.taken != nil && !m.taken[index][out] {
				t.out[i] = neverTaken
			}
		}
	}
	sorted := slices.Sorted(slices.Values(own.In))
	for i, name := range own.In {
		rank, _ := slices.BinarySearch(sorted, name)
		t.inRank[i] = int32(rank)
		if in, ok := known.InIndex(index, name); ok {
			t.inRoute[i] = m.builder.firstIn[index] + in
		}
	}
	return t
}

// noteEdge records the missing types of an edge, unless its node's type is missing too.
func (m *schemaMatch) noteEdge(source *typeMatch, out int32, target *typeMatch, in int32) {
	if source.index != absent && source.out[out] == absent {
		m.missing[missingName{"out-edge type", source.Out[out], source.Name}] = true
	}
	if target.index != absent && target.inRoute[in] == absent {
		m.missing[missingName{"in-edge type", target.In[in], target.Name}] = true
	}
}

func (m *schemaMatch) err() error {
	if len(m.missing) == 0 {
		return nil
	}
	err := &SchemaError{}
	for _, n := range slices.SortedFunc(maps.Keys(m.missing), func(a, b missingName) int {
		return cmp.Or(cmp.Compare(a.nodeType, b.nodeType), cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name))
	}) {
		text := fmt.Sprintf("%s %q", n.kind, n.name)
		if n.nodeType != "" {
			text += fmt.Sprintf(" of %q", n.nodeType)
		}
		err.Missing = append(err.Missing, text)
	}
	return err
}
