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
	index   nameList
	in, out []nameList
}

// NewSchema returns the schema of the given types, which the caller must not change
// afterwards. A name may not be empty, nor repeat within its list.
func NewSchema(types ...NodeType) (*Schema, error) {
	s := &Schema{types: types, in: make([]nameList, 0, len(types)), out: make([]nameList, 0, len(types))}
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Name
		in, err := indexNames(t.In)
		if err != nil {
			return nil, fmt.Errorf("schema: in-edge types of %q: %w", t.Name, err)
		}
		s.in = append(s.in, in)
		// The types of a plain graph share one list, which may be long.
		if i > 0 && sameSlice(t.Out, types[i-1].Out) {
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

func sameSlice(a, b []string) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// A nameList finds positions in a list of distinct names.
type nameList struct {
	names []string
	index map[string]int32 // nil for a list that is quicker to scan
}

func indexNames(names []string) (nameList, error) {
	var list nameList
	if len(names) > 12 {
		list.index = make(map[string]int32, len(names))
	}
	for i, name := range names {
		if name == "" {
			return list, errors.New("a name is empty")
		}
		if _, seen := list.find(name); seen {
			return list, fmt.Errorf("%q is listed twice", name)
		}
		if list.names = names[:i+1]; list.index != nil {
			list.index[name] = int32(i)
		}
	}
	return list, nil
}

func (l *nameList) find(name string) (int32, bool) {
	if l.index != nil {
		i, ok := l.index[name]
		return i, ok
	}
	i := slices.Index(l.names, name)
	return int32(max(i, 0)), i >= 0
}

// Types returns the node types in order. The caller must not change them.
func (s *Schema) Types() []NodeType { return s.types }

// TypeIndex returns the position of a node type in [Schema.Types].
func (s *Schema) TypeIndex(name string) (int32, bool) {
	return s.index.find(name)
}

// InIndex returns the position of an in-edge type in a node type's In list.
func (s *Schema) InIndex(nodeType int32, name string) (int32, bool) {
	return s.in[nodeType].find(name)
}

// OutIndex returns the position of an out-edge type in a node type's Out list.
func (s *Schema) OutIndex(nodeType int32, name string) (int32, bool) {
	return s.out[nodeType].find(name)
}

// Equal reports whether two schemas list the same names in the same order.
func (s *Schema) Equal(other *Schema) bool {
	return s == other || slices.EqualFunc(s.types, other.types, func(a, b NodeType) bool {
		return a.Name == b.Name && slices.Equal(a.In, b.In) && slices.Equal(a.Out, b.Out)
	})
}
