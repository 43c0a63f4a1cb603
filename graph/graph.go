package graph

import (
	"iter"
	"maps"
	"slices"
)

// A NodeID is a node's position in its graph, from 0.
type NodeID = int32

// The names that a plain graph uses where it is given none.
const (
	PlainNode = "node" // the default node type
	PlainEdge = "edge" // the default edge type
	PlainIn   = "any"  // the only in-edge type
)

// Inverse returns the name of the move against a plain graph's edges of one type.
func Inverse(edgeType string) string { return "^" + edgeType }

// A Node describes one node.
type Node struct {
	ID        string // unique in the graph
	Type      string
	Label     string // optional; what same-label variants compare
	Line, Col int    // optional place in the source text: Line from 1, Col in bytes from 0
}

// An Edge describes one edge as it was added.
type Edge struct {
	Source, Target NodeID
	Out, In        string // in a plain graph, the edge's type and PlainIn
	Weight         float64
	Undirected     bool // only in a plain graph
}

// A Move is one way for a walker to cross an edge.
type Move struct {
	Source, Target NodeID
	Out            int32 // position in the Out list of the source's type
	In             int32 // position in the In list of the target's type
}

// A Pair is a source node and a target node.
type Pair [2]NodeID

// An Origin says where a graph came from. Every field is optional.
type Origin struct {
	Name   string
	File   string // the source file that it was parsed from
	Source string // the program text that Line and Col refer to
}

// A Graph is a validated, immutable set of typed nodes and edges. Like slices, its
// accessors panic on an index out of range.
type Graph struct {
	origin    Origin
	schema    *Schema
	plain     bool
	relations map[string][]Pair

	ids    nameTable
	types  []int32
	labels optional[string]
	places optional[place]

	ends       []Pair
	outs, ins  optional[int32]
	weights    []float64 // nil while every weight is 1
	undirected optional[bool]
}

type place struct{ line, col int32 }

// An optional is a column that takes no room after its last non-zero value.
type optional[T comparable] []T

func (o optional[T]) at(i int) (value T) {
	if i < len(o) {
		return o[i]
	}
	return value
}

func (o *optional[T]) set(i int, value T) {
	if value != o.at(i) {
		o.store(i, value)
	}
}

func (o *optional[T]) store(i int, value T) {
	for len(*o) <= i {
		var zero T
		*o = append(reserve(*o), zero)
	}
	(*o)[i] = value
}

// reserve makes room for one more element by doubling. On its own, append grows a large
// slice by a quarter, and so copies it five times over.
func reserve[S ~[]T, T any](s S) S {
	if len(s) < cap(s) {
		return s
	}
	return withRoom(s, max(len(s), 32))
}

// withRoom is slices.Grow, except that it leaves the new memory untouched until it is used.
func withRoom[S ~[]T, T any](s S, n int) S {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(make(S, 0, len(s)+max(n, len(s)/4)), s...)
}

// Origin returns the graph's name and source text.
func (g *Graph) Origin() Origin { return g.origin }

// Schema returns the schema that the graph was built with, or derived for a plain one.
func (g *Graph) Schema() *Schema { return g.schema }

// Plain reports whether the graph was built without a schema.
func (g *Graph) Plain() bool { return g.plain }

// NumNodes returns the number of nodes.
func (g *Graph) NumNodes() int { return len(g.ids.names) }

// NumEdges returns the number of edges as they were added: an undirected one counts once.
func (g *Graph) NumEdges() int { return len(g.ends) }

// Weighted reports whether an edge was given a weight other than 1.
func (g *Graph) Weighted() bool { return g.weights != nil }

// Lookup finds a node by its id, whichever way the accents in that are encoded.
func (g *Graph) Lookup(id string) (NodeID, bool) { return g.ids.lookup(id) }

// ID returns a node's id.
func (g *Graph) ID(n NodeID) string { return g.ids.names[n] }

// Label returns a node's label, which may be empty.
func (g *Graph) Label(n NodeID) string { return g.labels.at(int(n)) }

// TypeIndex returns the position of a node's type in the schema.
func (g *Graph) TypeIndex(n NodeID) int32 { return g.types[n] }

// Node describes a node.
func (g *Graph) Node(n NodeID) Node {
	at := g.places.at(int(n))
	return Node{ID: g.ids.names[n], Type: g.typeOf(n).Name, Label: g.Label(n), Line: int(at.line), Col: int(at.col)}
}

// Edge describes the i-th edge.
func (g *Graph) Edge(i int) Edge {
	source, target := g.ends[i][0], g.ends[i][1]
	return Edge{
		Source: source, Out: g.typeOf(source).Out[g.outs.at(i)],
		Target: target, In: g.typeOf(target).In[g.ins.at(i)],
		Weight: g.weight(i), Undirected: g.undirected.at(i),
	}
}

// Moves yields every move that the edges allow, with its edge's weight, in the order of the edges.
func (g *Graph) Moves() iter.Seq2[Move, float64] {
	return func(yield func(Move, float64) bool) {
		for i, e := range g.ends {
			along, weight := Move{e[0], e[1], g.outs.at(i), g.ins.at(i)}, g.weight(i)
			if !yield(along, weight) {
				return
			}
			if !g.plain {
				continue
			}
			// A plain schema lists "^r" straight after "r".
			against := Move{e[1], e[0], along.Out + 1, along.In}
			if !yield(against, weight) {
				return
			}
			if g.undirected.at(i) && e[0] != e[1] {
				along.Out, against.Out = against.Out, along.Out
				if !yield(along, weight) || !yield(against, weight) {
					return
				}
			}
		}
	}
}

// Relations returns the names of the graph's relations, sorted. A relation is a set of
// example pairs to learn or to score against; walkers never see it.
func (g *Graph) Relations() []string { return slices.Sorted(maps.Keys(g.relations)) }

// Relation returns the sorted, distinct pairs of a relation. The caller must not change them.
func (g *Graph) Relation(name string) ([]Pair, bool) {
	pairs, ok := g.relations[name]
	return pairs, ok
}

func (g *Graph) typeOf(n NodeID) *NodeType { return &g.schema.types[g.types[n]] }

func (g *Graph) weight(i int) float64 {
	if g.weights == nil {
		return 1
	}
	return g.weights[i]
}
