package graph

import (
	"errors"
	"fmt"
	"slices"
)

// A NodeType names the edge types that a walker sees at one kind of node.
type NodeType struct {
	Name string   `json:"type"`
	In   []string `json:"in"`  // what it can observe on arrival
	Out  []string `json:"out"` // what it can choose
}

// A Schema is an ordered list of node types.
type Schema struct {
	types   []NodeType
	index   map[string]int32
	in, out []map[string]int32
}

// NewSchema returns the schema of the given types, which the caller must not change
// afterwards. A name may not be empty, nor repeat within its list.
func NewSchema(types ...NodeType) (*Schema, error) {
	s := &Schema{types: types}
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Name
		in, err := indexNames(t.In)
		if err != nil {
			return nil, fmt.Errorf("schema: in-edge types of %q: %w", t.Name, err)
		}
		s.in = append(s.in, in)
		// The types of a plain graph share one list, which may be long.
		if i > 0 && slices.Equal(t.Out, types[i-1].Out) {
			s.out = append(s.out, s.out[i-1])
			continue
		}
		out, err := indexNames(t.Out)
		if err != nil {
			return nil, fmt.Errorf("schema: out-edge types of %q: %w", t.Name, err)
		}
		s.out = append(s.out, out)
	}
	var err error
	if s.index, err = indexNames(names); err != nil {
		return nil, fmt.Errorf("schema: node types: %w", err)
	}
	return s, nil
}

func indexNames(names []string) (map[string]int32, error) {
	index := make(map[string]int32, len(names))
	for i, name := range names {
		if name == "" {
			return nil, errors.New("a name is empty")
		}
		if _, seen := index[name]; seen {
			return nil, fmt.Errorf("%q is listed twice", name)
		}
		index[name] = int32(i)
	}
	return index, nil
}

// Types returns the node types in order. The caller must not change them.
func (s *Schema) Types() []NodeType { return s.types }

// TypeIndex returns the position of a node type in [Schema.Types].
func (s *Schema) TypeIndex(name string) (int32, bool) {
	i, ok := s.index[name]
	return i, ok
}

// InIndex returns the position of an in-edge type in a node type's In list.
func (s *Schema) InIndex(nodeType int32, name string) (int32, bool) {
	i, ok := s.in[nodeType][name]
	return i, ok
}

// OutIndex returns the position of an out-edge type in a node type's Out list.
func (s *Schema) OutIndex(nodeType int32, name string) (int32, bool) {
	i, ok := s.out[nodeType][name]
	return i, ok
}

// Equal reports whether two schemas list the same names in the same order.
func (s *Schema) Equal(other *Schema) bool {
	return s == other || slices.EqualFunc(s.types, other.types, func(a, b NodeType) bool {
		return a.Name == b.Name && slices.Equal(a.In, b.In) && slices.Equal(a.Out, b.Out)
	})
}
