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
// returns, so the calls before that need no checks. It copies the names that it keeps.
type Builder struct {
	g        Graph
	declared []bool
	err      error

	text textStore

	nodeTypes, edgeTypes nameTable // of a plain graph
	lastEdgeType         int32     // runs of one type are the rule
}

// NewBuilder starts a graph of the given schema, or a plain graph if that is nil.
func NewBuilder(schema *Schema) *Builder {
	return &Builder{g: Graph{schema: schema, plain: schema == nil}}
}

// Err returns the first mistake so far. A reader calls it to attach a line number.
func (b *Builder) Err() error { return b.err }

func (b *Builder) fail(err error) { b.err = cmp.Or(b.err, err) }

// Grow makes room for so many more nodes and edges. It only saves time and memory.
func (b *Builder) Grow(nodes, edges int) {
	g := &b.g
	nodes, edges = max(nodes, 0), max(edges, 0)
	g.ids.names, g.types, b.declared = slices.Grow(g.ids.names, nodes), slices.Grow(g.types, nodes), slices.Grow(b.declared, nodes)
	g.ends = withRoom(g.ends, edges)
	if g.weights != nil {
		g.weights = slices.Grow(g.weights, edges)
	}
	if !g.plain {
		g.labels, g.places = slices.Grow(g.labels, nodes), slices.Grow(g.places, nodes)
		g.outs, g.ins = slices.Grow(g.outs, edges), slices.Grow(g.ins, edges)
	}
}

// SetOrigin records the graph's name and source text.
func (b *Builder) SetOrigin(o Origin) { b.g.origin = o }

// AddNode declares a node. In a plain graph its type may be empty, and [Builder.Node]
// may have mentioned it already.
func (b *Builder) AddNode(node Node) NodeID {
	n := b.intern(node.ID)
	if b.declared[n] && b.g.ID(n) != node.ID { // two spellings, declared as two nodes
		b.g.ids.respelled--
		n = b.added(b.g.ids.add(b.text.keep(node.ID)))
	}
	if b.declared[n] {
		b.fail(fmt.Errorf("two nodes have the id %q", node.ID))
		return n
	}
	b.declared[n] = true
	b.g.labels.set(int(n), b.text.keep(node.Label))
	b.g.places.set(int(n), place{int32(node.Line), int32(node.Col)})
	if b.g.plain {
		b.g.types[n] = b.nodeTypes.number(cmp.Or(node.Type, PlainNode), &b.text)
	} else if t, ok := b.g.schema.TypeIndex(node.Type); ok {
		b.g.types[n] = t
	} else {
		b.fail(fmt.Errorf("node %q has the type %q, which the schema lacks", node.ID, node.Type))
	}
	return n
}

// Node returns the node with an id. A plain graph gains the node if it is new; with a
// schema, it must have been declared. Ids that differ only in how their accents are
// encoded name one node, which keeps the first spelling.
func (b *Builder) Node(id string) NodeID {
	n := b.intern(id)
	if !b.g.plain && !b.declared[n] {
		b.fail(fmt.Errorf("no node has the id %q", id))
	}
	return n
}

// AppendNodes appends what [Builder.Node] returns for each id in turn. In a large graph it
// is much faster than a call for each.
func (b *Builder) AppendNodes(nodes []NodeID, ids []string) []NodeID {
	for chunk := range slices.Chunk(ids, lookAhead) {
		nodes = append(nodes, make([]NodeID, len(chunk))...)
		found := nodes[len(nodes)-len(chunk):]
		b.g.ids.guess(found, chunk)
		for i, n := range found {
			if n < 0 {
				found[i] = b.Node(chunk[i])
			}
		}
	}
	return nodes
}

// NumNodes returns the number of nodes so far.
func (b *Builder) NumNodes() int { return b.g.NumNodes() }

// Respellings returns how often an id or a type was matched to an earlier one that
// encodes its accents differently.
func (b *Builder) Respellings() int {
	return b.g.ids.respelled + b.nodeTypes.respelled + b.edgeTypes.respelled
}

const untyped = -1

func (b *Builder) intern(id string) NodeID {
	n := b.g.ids.number(id, &b.text)
	if int(n) == len(b.declared) {
		b.added(n)
	}
	return n
}

// added extends the nodes' columns to a new id.
func (b *Builder) added(n NodeID) NodeID {
	b.g.types = append(reserve(b.g.types), untyped)
	b.declared = append(reserve(b.declared), false)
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
		b.fail(&UnknownEdgeError{b.g.ID(source), b.g.typeOf(source).Name, b.text.keep(out), "out"})
	}
	inIndex, ok := b.g.schema.InIndex(b.g.types[target], in)
	if !ok {
		b.fail(&UnknownEdgeError{b.g.ID(target), b.g.typeOf(target).Name, b.text.keep(in), "in"})
	}
	return b.add(Pair{source, target}, outIndex, inIndex)
}

// Link adds a directed edge to a plain graph. An empty type means [PlainEdge].
func (b *Builder) Link(source NodeID, edgeType string, target NodeID) EdgeRef {
	if !b.g.plain {
		b.fail(errors.New("a graph with a schema needs in-edge types: add its edges with Connect"))
	}
	if !b.has(source, target) {
		return EdgeRef{b, -1}
	}
	if edgeType == "" {
		edgeType = PlainEdge
	}
	if len(b.g.ends) == 0 || edgeType != b.edgeTypes.names[b.lastEdgeType] {
		b.lastEdgeType = b.edgeTypes.number(edgeType, &b.text)
	}
	return b.add(Pair{source, target}, 2*b.lastEdgeType, 0)
}

// has reports whether the graph is sound so far and holds both nodes.
func (b *Builder) has(source, target NodeID) bool {
	if int(max(uint32(source), uint32(target))) >= len(b.declared) {
		b.failOutside(source, target)
	}
	return b.err == nil
}

func (b *Builder) failOutside(source, target NodeID) {
	b.fail(fmt.Errorf("the pair (%d, %d) is outside the graph's %d nodes", source, target, b.NumNodes()))
}

func (b *Builder) add(ends Pair, out, in int32) EdgeRef {
	g := &b.g
	i := len(g.ends)
	if i == cap(g.ends) {
		g.ends = reserve(g.ends)
	}
	g.ends = append(g.ends, ends)
	if out|in != 0 {
		if g.outs == nil {
			g.outs = make([]int32, 0, cap(g.ends))
		}
		g.outs.store(i, out)
		g.ins.set(i, in)
	}
	if g.weights != nil {
		g.weights = append(reserve(g.weights), 1)
	}
	return EdgeRef{b, i}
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
			g.weights = make([]float64, len(g.ends), cap(g.ends))
			for i := range g.weights {
				g.weights[i] = 1
			}
		}
		g.weights[r.i] = w
	default:
		e := g.ends[r.i]
		r.b.fail(fmt.Errorf("the edge from %q to %q has the weight %v: weights must be finite and not negative",
			g.ID(e[0]), g.ID(e[1]), w))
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
	slices.SortFunc(pairs, func(p, q Pair) int { return slices.Compare(p[:], q[:]) })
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
	*b = Builder{g: Graph{plain: true}, err: errors.New("the builder has already built its graph")}
	return &g, nil
}

func (b *Builder) plainSchema() (*Schema, error) {
	for n, t := range b.g.types {
		if t == untyped {
			b.g.types[n] = b.nodeTypes.number(PlainNode, &b.text)
		}
	}
	var moves []string
	for _, name := range b.edgeTypes.names {
		if _, clash := b.edgeTypes.find(Inverse(name)); clash {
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
