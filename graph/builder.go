package graph

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// An UnknownEdgeError reports an edge type that its node's type does not declare.
type UnknownEdgeError struct {
	Node, Type, Edge string
	List             string // "in" or "out"
}

func (e *UnknownEdgeError) Error() string {
	return fmt.Sprintf("node %q has an %s-edge %q, but its type %q declares none: add it to the schema",
		e.Node, e.List, e.Edge, e.Type)
}

// A Builder assembles one graph. It remembers the first mistake, which [Builder.Build]
// returns, so the calls before that need no checks.
type Builder struct {
	g        Graph
	declared []bool
	err      error

	nodeTypes, edgeTypes nameTable // of a plain graph
}

// NewBuilder starts a graph of the given schema, or a plain graph if that is nil.
func NewBuilder(schema *Schema) *Builder {
	return &Builder{g: Graph{schema: schema, plain: schema == nil, index: map[string]NodeID{}}}
}

// Err returns the first mistake so far. A reader calls it to attach a line number.
func (b *Builder) Err() error { return b.err }

func (b *Builder) fail(err error) { b.err = cmp.Or(b.err, err) }

// SetOrigin records the graph's name and source text.
func (b *Builder) SetOrigin(o Origin) { b.g.origin = o }

// AddNode declares a node. In a plain graph its type may be empty, and [Builder.Node]
// may have mentioned it already.
func (b *Builder) AddNode(node Node) NodeID {
	n := b.intern(node.ID)
	if b.declared[n] {
		b.fail(fmt.Errorf("two nodes have the id %q", node.ID))
		return n
	}
	b.declared[n] = true
	b.g.labels.set(int(n), node.Label)
	b.g.places.set(int(n), place{int32(node.Line), int32(node.Col)})
	if b.g.plain {
		b.g.types[n] = b.nodeTypes.number(cmp.Or(node.Type, PlainNode))
	} else if t, ok := b.g.schema.TypeIndex(node.Type); ok {
		b.g.types[n] = t
	} else {
		b.fail(fmt.Errorf("node %q has the type %q, which the schema lacks", node.ID, node.Type))
	}
	return n
}

// Node returns the node with an id. A plain graph gains the node if it is new; with a
// schema, it must have been declared.
func (b *Builder) Node(id string) NodeID {
	n := b.intern(id)
	if !b.g.plain && !b.declared[n] {
		b.fail(fmt.Errorf("no node has the id %q", id))
	}
	return n
}

const untyped = -1

func (b *Builder) intern(id string) NodeID {
	n, ok := b.g.index[id]
	if !ok {
		n = NodeID(len(b.g.ids))
		b.g.index[id] = n
		b.g.ids = append(b.g.ids, id)
		b.g.types = append(b.g.types, untyped)
		b.declared = append(b.declared, false)
	}
	return n
}

// Connect adds an edge to a graph with a schema. The walker chooses out at the source,
// and observes in at the target.
func (b *Builder) Connect(source NodeID, out string, target NodeID, in string) EdgeRef {
	if b.g.plain {
		b.fail(errors.New("a plain graph has no in-edge types: add its edges with Link"))
	}
	if !b.has(source, target) {
		return EdgeRef{b, -1}
	}
	outIndex, ok := b.g.schema.OutIndex(b.g.types[source], out)
	if !ok {
		b.fail(&UnknownEdgeError{b.g.ids[source], b.g.typeOf(source).Name, out, "out"})
	}
	inIndex, ok := b.g.schema.InIndex(b.g.types[target], in)
	if !ok {
		b.fail(&UnknownEdgeError{b.g.ids[target], b.g.typeOf(target).Name, in, "in"})
	}
	return b.add(edge{source, target, outIndex, inIndex})
}

// Link adds a directed edge to a plain graph. An empty type means [PlainEdge].
func (b *Builder) Link(source NodeID, edgeType string, target NodeID) EdgeRef {
	if !b.g.plain {
		b.fail(errors.New("a graph with a schema needs in-edge types: add its edges with Connect"))
	}
	if !b.has(source, target) {
		return EdgeRef{b, -1}
	}
	return b.add(edge{source, target, 2 * b.edgeTypes.number(cmp.Or(edgeType, PlainEdge)), 0})
}

// has reports whether the graph is sound so far and holds both nodes.
func (b *Builder) has(source, target NodeID) bool {
	if n := len(b.g.ids); min(source, target) < 0 || int(max(source, target)) >= n {
		b.fail(fmt.Errorf("the pair (%d, %d) is outside the graph's %d nodes", source, target, n))
	}
	return b.err == nil
}

func (b *Builder) add(e edge) EdgeRef {
	b.g.edges = append(b.g.edges, e)
	if b.g.weights != nil {
		b.g.weights = append(b.g.weights, 1)
	}
	return EdgeRef{b, len(b.g.edges) - 1}
}

// An EdgeRef sets the optional properties of an edge while its graph is being built.
type EdgeRef struct {
	b *Builder
	i int
}

// Weight sets the edge's weight, which is 1 by default. An edge of weight 0 is never taken.
func (r EdgeRef) Weight(w float64) EdgeRef {
	g := &r.b.g
	switch {
	case r.b.err != nil, w == g.weight(r.i):
	case w >= 0 && w <= math.MaxFloat64:
		if g.weights == nil {
			g.weights = slices.Repeat([]float64{1}, len(g.edges))
		}
		g.weights[r.i] = w
	default:
		e := g.edges[r.i]
		r.b.fail(fmt.Errorf("the edge from %q to %q has the weight %v: weights must be finite and not negative",
			g.ids[e.source], g.ids[e.target], w))
	}
	return r
}

// Undirected lets a plain graph's edge be followed both ways.
func (r EdgeRef) Undirected() EdgeRef {
	if !r.b.g.plain {
		r.b.fail(errors.New("only a plain graph can have undirected edges"))
	}
	if r.b.err == nil {
		r.b.g.undirected.set(r.i, true)
	}
	return r
}

// SetRelation stores a named set of pairs of nodes that are already in the graph.
func (b *Builder) SetRelation(name string, pairs []Pair) {
	if b.err != nil {
		return
	}
	for _, p := range pairs {
		if !b.has(p[0], p[1]) {
			b.err = fmt.Errorf("relation %q: %w", name, b.err)
			return
		}
	}
	pairs = slices.Clone(pairs)
	slices.SortFunc(pairs, func(p, q Pair) int { return cmp.Or(cmp.Compare(p[0], q[0]), cmp.Compare(p[1], q[1])) })
	if b.g.relations == nil {
		b.g.relations = map[string][]Pair{}
	}
	b.g.relations[name] = slices.Compact(pairs)
}

// Build returns the graph, or the first mistake. The builder cannot be used again.
func (b *Builder) Build() (*Graph, error) {
	if b.g.plain && b.err == nil {
		b.g.schema, b.err = b.plainSchema()
	}
	if b.err != nil {
		return nil, b.err
	}
	g := b.g
	*b = *NewBuilder(nil)
	b.err = errors.New("the builder has already built its graph")
	return &g, nil
}

func (b *Builder) plainSchema() (*Schema, error) {
	for n, t := range b.g.types {
		if t == untyped {
			b.g.types[n] = b.nodeTypes.number(PlainNode)
		}
	}
	var moves []string
	for _, name := range b.edgeTypes.names {
		if _, clash := b.edgeTypes.index[Inverse(name)]; clash {
			return nil, fmt.Errorf("the edge type %q is also the name for going against %q: rename it", Inverse(name), name)
		}
		moves = append(moves, name, Inverse(name))
	}
	types := make([]NodeType, len(b.nodeTypes.names))
	for i, name := range b.nodeTypes.names {
		types[i] = NodeType{Name: name, In: []string{PlainIn}, Out: moves}
	}
	return NewSchema(types...)
}

// A nameTable numbers names in order of first appearance.
type nameTable struct {
	names []string
	index map[string]int32
	last  int32 // runs of one name are the rule
}

func (t *nameTable) number(name string) int32 {
	if t.index == nil {
		t.index = map[string]int32{}
	} else if t.names[t.last] == name {
		return t.last
	}
	i, ok := t.index[name]
	if !ok {
		i = int32(len(t.names))
		t.index[name] = i
		t.names = append(t.names, name)
	}
	t.last = i
	return i
}
