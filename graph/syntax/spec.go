package syntax

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
)

// A Kind says how many children a field holds.
type Kind string

// The kinds of field.
const (
	One      Kind = "one"      // exactly one child
	Optional Kind = "optional" // at most one
	Sequence Kind = "sequence" // any number
	NonEmpty Kind = "nonempty" // at least one
	Empty    Kind = "empty"    // none; the same as leaving the field out
	Ignored  Kind = "ignored"  // any number, all left out of the graph
)

func (k Kind) isSequence() bool   { return k == Sequence || k == NonEmpty }
func (k Kind) mayBeMissing() bool { return k == Sequence || k == Optional }

// A Field describes one field of a node type.
type Field struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Helper names the helper nodes of a sequence, and is TYPE_FIELD by default.
	// Sequences that share a name share a node type, and so a walker's policy.
	Helper string `json:"helper,omitempty"`
}

// A Type describes one type of tree node.
type Type struct {
	Name   string  `json:"type"`
	Root   bool    `json:"root,omitzero"` // it never has a parent
	Fields []Field `json:"fields,omitempty"`
}

// A Spec lists the node types of a language. Its order is that of the schema, and the
// order of fields is that of a graph's nodes and edges.
type Spec []Type

const (
	helperSuffix = "-seq-helper"
	parentIn     = "parent_in"
	parentOut    = "parent_out"
)

// A Grammar is a checked [Spec] with its schema. It is safe for concurrent use.
type Grammar struct {
	schema *graph.Schema
	rules  map[string]rule
}

type rule struct {
	root   bool
	fields []fieldRule
}

// A fieldRule holds a field's edge names, which conversion would otherwise build at every node.
type fieldRule struct {
	Field
	in, missing string
	out         []string // f_out, or f_out_all, f_out_first and f_out_last
	helperType  string
}

// Compile checks a spec and derives its schema: the spec's types in order, then the
// helper types by name.
func Compile(spec Spec) (*Grammar, error) {
	g := &Grammar{rules: make(map[string]rule, len(spec))}
	var types []graph.NodeType
	helpers := map[string]bool{}
	for _, t := range spec {
		r, err := compileType(t)
		if err != nil {
			return nil, fmt.Errorf("spec: type %q: %w", t.Name, err)
		}
		g.rules[t.Name] = r
		types = append(types, r.nodeType(t.Name))
		for _, f := range r.fields {
			if f.Kind.isSequence() {
				helpers[f.helperType] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(helpers)) {
		types = append(types, graph.NodeType{
			Name: name,
			In:   []string{parentIn, "item_in", "next_in", "next_missing", "prev_in", "prev_missing"},
			Out:  []string{parentOut, "item_out", "next_out", "prev_out"},
		})
	}
	var err error
	if g.schema, err = graph.NewSchema(types...); err != nil {
		return nil, err
	}
	return g, nil
}

// Schema returns the schema of the grammar's graphs.
func (g *Grammar) Schema() *graph.Schema { return g.schema }

func compileType(t Type) (rule, error) {
	r := rule{root: t.Root}
	seen := map[string]bool{}
	for _, f := range t.Fields {
		if seen[f.Name] {
			return r, fmt.Errorf("the field %q is listed twice", f.Name)
		}
		seen[f.Name] = true
		compiled := fieldRule{Field: f, in: f.Name + "_in", missing: f.Name + "_missing"}
		switch f.Kind {
		case One, Optional:
			compiled.out = []string{f.Name + "_out"}
		case Sequence, NonEmpty:
			compiled.out = []string{f.Name + "_out_all", f.Name + "_out_first", f.Name + "_out_last"}
			compiled.helperType = cmp.Or(f.Helper, t.Name+"_"+f.Name) + helperSuffix
		case Empty, Ignored:
		default:
			return r, fmt.Errorf("the field %q has the kind %q: use one, optional, sequence, nonempty, empty or ignored",
				f.Name, f.Kind)
		}
		r.fields = append(r.fields, compiled)
	}
	return r, nil
}

func (r rule) nodeType(name string) graph.NodeType {
	t := graph.NodeType{Name: name}
	if !r.root {
		t.In, t.Out = []string{parentIn}, []string{parentOut}
	}
	for _, f := range r.fields {
		if len(f.out) > 0 {
			t.In, t.Out = append(t.In, f.in), append(t.Out, f.out...)
		}
		if f.Kind.mayBeMissing() {
			t.In = append(t.In, f.missing)
		}
	}
	return t
}
