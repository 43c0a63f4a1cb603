package syntax

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// A Node is one node of a syntax tree.
type Node struct {
	Type      string
	Label     string  // optional; usually an identifier
	Line, Col int     // optional; Line from 1, Col in bytes from 0
	Field     string  // the field of its parent that holds it
	Children  []*Node // of all fields; those of one field are in order
}

// Child returns the first child in a field, or nil.
func (n *Node) Child(field string) *Node {
	for child := range n.Each(field) {
		return child
	}
	return nil
}

// Each yields the children in a field.
func (n *Node) Each(field string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, child := range n.Children {
			if child.Field == field && !yield(child) {
				return
			}
		}
	}
}

// Preorder yields n and everything beneath it, parents first. The loop's body may change
// the children of the node that it is given.
func (n *Node) Preorder() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for stack := []*Node{n}; len(stack) > 0; {
			top := len(stack) - 1
			next := stack[top]
			if !yield(next) {
				return
			}
			stack = append(stack[:top], next.Children...)
			slices.Reverse(stack[top:])
		}
	}
}

// CheckDepth returns an [*Error] if a tree from the named file has more than [MaxDepth] levels.
func CheckDepth(file string, tree *Node) error {
	if n := tooDeep(tree, MaxDepth); n != nil {
		return NewDepthError(file, n.Line)
	}
	return nil
}

// NewDepthError returns the [*Error] for code that passes [MaxDepth] at a line.
func NewDepthError(file string, line int) error {
	return &Error{File: file, Line: line, Message: fmt.Sprintf("the code is nested too deeply, over %d levels", MaxDepth)}
}

// tooDeep returns a node that is more than so many levels down, or nil.
func tooDeep(n *Node, levels int) *Node {
	if levels == 0 {
		return n
	}
	for _, child := range n.Children {
		if deep := tooDeep(child, levels-1); deep != nil {
			return deep
		}
	}
	return nil
}

// Nodes recovers the tree that a graph was converted from. The result is indexed by
// graph node, with the root first and nil for each sequence helper.
func Nodes(g *graph.Graph) ([]*Node, error) {
	nodes := make([]*Node, g.NumNodes())
	for id := range nodes {
		if n := g.Node(graph.NodeID(id)); !strings.HasSuffix(n.Type, helperSuffix) {
			nodes[id] = &Node{Type: n.Type, Label: n.Label, Line: n.Line, Col: n.Col}
		}
	}
	up := make([]graph.Edge, len(nodes))
	for i := range g.NumEdges() {
		if e := g.Edge(i); e.Out == parentOut && e.Target < e.Source {
			up[e.Source] = e
		}
	}
	if len(nodes) == 0 || nodes[0] == nil {
		return nil, fmt.Errorf("graph %q is not a syntax tree: it has no root", g.Origin().Name)
	}
	for i, n := range nodes[1:] {
		if n == nil {
			continue
		}
		e := up[i+1]
		if nodes[e.Target] == nil {
			e = up[e.Target]
		}
		if e.Out == "" || nodes[e.Target] == nil {
			return nil, fmt.Errorf("graph %q is not a syntax tree: node %q does not follow a parent",
				g.Origin().Name, g.ID(graph.NodeID(i+1)))
		}
		n.Field = strings.TrimSuffix(e.In, "_in")
		nodes[e.Target].Children = append(nodes[e.Target].Children, n)
	}
	if err := CheckDepth(g.Origin().File, nodes[0]); err != nil {
		return nil, err
	}
	return nodes, nil
}
