package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/gfsa-go/gfsa/graph"
)

// A Link is a pair of a relation: a source node and a target node.
type Link [2]*Node

// Extras are what a graph carries besides its tree.
type Extras struct {
	Origin    graph.Origin
	Relations map[string][]Link // between nodes of the tree
	Structure bool              // add the structural relations
}

// Convert returns the graph of a tree. Nodes are numbered in preorder, each sequence
// helper just before its item. A tree that does not fit the grammar gives an [*Error].
//
// The structural relations are the edges that graph neural networks are usually given:
// "Edge:NAME" for each out-edge type in the graph, "Child:0" to "Child:31" from a node to
// the n-th helper of each of its sequences, and "SameIdentifier" between any two nodes
// with one label.
func (g *Grammar) Convert(tree *Node, extras Extras) (*graph.Graph, error) {
	if err := CheckDepth(extras.Origin.File, tree); err != nil {
		return nil, err
	}
	// Helpers add about a third to the nodes of a program.
	c := conversion{grammar: g, file: extras.Origin.File, slots: make([]slot, 0, size(tree)*3/2)}
	if err := c.place(tree, slot{parent: none}, 0); err != nil {
		return nil, err
	}
	b := graph.NewBuilder(g.schema)
	b.Grow(len(c.slots), edgesPerNode*len(c.slots))
	b.SetOrigin(extras.Origin)
	for id, s := range c.slots {
		n := graph.Node{ID: strconv.Itoa(id)}
		if s.node == nil {
			n.Type = s.field.helperType
		} else {
			n.Type, n.Label, n.Line, n.Col = s.node.Type, s.node.Label, s.node.Line, s.node.Col
		}
		b.AddNode(n)
	}
	c.edges(func(source graph.NodeID, out string, target graph.NodeID, in string) {
		b.Connect(source, out, target, in)
	})
	if err := c.relate(b, extras.Relations); err != nil {
		return nil, err
	}
	if extras.Structure {
		if err := c.relateStructure(b); err != nil {
			return nil, err
		}
	}
	return b.Build()
}

const none graph.NodeID = -1

const edgesPerNode = 4 // a little over what programs have

func size(n *Node) int {
	total := 1
	for _, child := range n.Children {
		total += size(child)
	}
	return total
}

// A slot is a graph node: a tree node, or a sequence helper.
type slot struct {
	node   *Node        // nil for a helper
	fields []fieldRule  // the node's own
	field  *fieldRule   // of the parent; nil for the root and for an item
	parent graph.NodeID // for an item, its helper
	prev   graph.NodeID // for a helper, the one before it
	end    graph.NodeID // one past its last descendant, which is its next sibling if it has one
}

type conversion struct {
	grammar *Grammar
	file    string
	slots   []slot
}

func (c *conversion) errorf(line int, format string, args ...any) error {
	return &Error{File: c.file, Line: line, Message: fmt.Sprintf(format, args...)}
}

// place checks n and appends the slots of its subtree. line is that of the nearest
// ancestor that has one.
func (c *conversion) place(n *Node, s slot, line int) error {
	line = cmp.Or(n.Line, line)
	r, known := c.grammar.rules[n.Type]
	switch {
	case !known:
		return c.errorf(line, "the schema has no node type %q", n.Type)
	case r.root && s.parent != none:
		return c.errorf(line, "the schema allows %q only at the root", n.Type)
	}
	id := graph.NodeID(len(c.slots))
	s.node, s.fields = n, r.fields
	c.slots = append(c.slots, s)
	placed := 0
	for i := range r.fields {
		count, err := c.placeField(id, &r.fields[i], line)
		if err != nil {
			return err
		}
		placed += count
	}
	if placed < len(n.Children) {
		stray := n.Children[slices.IndexFunc(n.Children, func(child *Node) bool {
			return !slices.ContainsFunc(r.fields, func(f fieldRule) bool { return f.Name == child.Field })
		})]
		return c.errorf(cmp.Or(stray.Line, line), "the schema has no field %q in %q", stray.Field, n.Type)
	}
	c.slots[id].end = graph.NodeID(len(c.slots))
	return nil
}

// placeField places the children in one field of a node, and counts them.
func (c *conversion) placeField(parent graph.NodeID, f *fieldRule, line int) (count int, err error) {
	n, helper := c.slots[parent].node, none
	for _, child := range n.Children {
		if child.Field != f.Name {
			continue
		}
		count++
		switch f.Kind {
		case One, Optional:
			err = c.place(child, slot{parent: parent, field: f}, line)
		case Sequence, NonEmpty:
			c.slots = append(c.slots, slot{parent: parent, field: f, prev: helper})
			helper = graph.NodeID(len(c.slots) - 1)
			err = c.place(child, slot{parent: helper}, line)
			c.slots[helper].end = graph.NodeID(len(c.slots))
		}
		if err != nil {
			return 0, err
		}
	}
	tooFew := count == 0 && (f.Kind == One || f.Kind == NonEmpty)
	tooMany := count > 1 && (f.Kind == One || f.Kind == Optional) || count > 0 && f.Kind == Empty
	if tooFew || tooMany {
		return 0, c.errorf(line, "the field %q of %q holds %d nodes, but its kind in the schema is %q",
			f.Name, n.Type, count, f.Kind)
	}
	return count, nil
}

// holds reports whether a slot is a child in one field of parent.
func (c *conversion) holds(parent graph.NodeID, f *fieldRule, id graph.NodeID) bool {
	return id < c.slots[parent].end && c.slots[id].field == f
}

type edgeFunc func(source graph.NodeID, out string, target graph.NodeID, in string)

// edges emits every edge, grouped by source and then by out-edge type.
func (c *conversion) edges(emit edgeFunc) {
	for i, s := range c.slots {
		id := graph.NodeID(i)
		if s.field != nil {
			emit(id, parentOut, s.parent, s.field.in)
		} else if s.parent != none {
			emit(id, parentOut, s.parent, "item_in")
		}
		if s.node == nil {
			c.helperEdges(id, emit)
		} else {
			c.fieldEdges(id, emit)
		}
	}
}

func (c *conversion) fieldEdges(id graph.NodeID, emit edgeFunc) {
	fields, child := c.slots[id].fields, id+1
	for i := range fields {
		f, first, last := &fields[i], child, none
		for ; c.holds(id, f, child); last, child = child, c.slots[child].end {
			emit(id, f.out[0], child, parentIn)
		}
		if last == none {
			for _, out := range f.out {
				emit(id, out, id, f.missing)
			}
		} else if f.Kind.isSequence() {
			emit(id, f.out[1], first, parentIn)
			emit(id, f.out[2], last, parentIn)
		}
	}
}

func (c *conversion) helperEdges(id graph.NodeID, emit edgeFunc) {
	s := c.slots[id]
	hasNext := c.holds(s.parent, s.field, s.end)
	emit(id, "item_out", id+1, parentIn)
	if s.prev != none {
		emit(id, "prev_out", s.prev, "next_in")
	}
	if hasNext {
		emit(id, "next_out", s.end, "prev_in")
	}
	if s.prev == none {
		emit(id, "prev_out", id, "prev_missing")
	}
	if !hasNext {
		emit(id, "next_out", id, "next_missing")
	}
}
