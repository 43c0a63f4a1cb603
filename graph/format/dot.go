package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/gfsa-go/gfsa/graph"
)

// A dotReader applies the statements of a DOT document to a draft.
type dotReader struct {
	*draft
	strict      map[[2]int32]int // the edge between two nodes, if the graph allows only one
	spent       int              // memberships and edges so far
	offset, end int              // of the last id that was taken
	err         error            // the first
}

// A subgraph keeps what it must remember in case it is opened again.
type subgraph struct {
	members    map[int32]bool
	node, edge record // the defaults that it sets itself
	named      map[string]*subgraph
}

// A scope is a subgraph, or the whole graph, while it is open.
type scope struct {
	*subgraph
	parent                     *scope
	nodeDefaults, edgeDefaults record
}

// An operand is a node, or else a subgraph, in a statement.
type operand struct {
	node   int32
	group  *subgraph
	offset int
}

func decodeDOT(doc *document) (*graph.Graph, error) {
	top, err := parseDOT(doc.text)
	if err != nil {
		return nil, err
	}
	r := dotReader{draft: newDraft(doc)}
	if r.undirected = !top.Directed; top.Strict {
		r.strict = map[[2]int32]int{}
	}
	r.take(top.ID)
	if r.apply(top.Stmts, &scope{subgraph: new(subgraph)}); r.err != nil {
		return nil, r.err
	}
	return r.graph()
}

// take returns the text of an id, and moves to its place. The syntax tree has no places, so
// every id must be taken, in the order of the document.
func (r *dotReader) take(id string) string {
	if id == "" {
		return ""
	}
	for piece := ""; r.end < len(r.text); {
		piece, r.end = nextDOTPiece(r.text, r.end)
		// The tree drops the continuations from a string.
		if piece == strings.TrimPrefix(id, "-") || id[0] == '"' && strings.HasPrefix(piece, `"`) {
			r.offset = r.end - len(piece)
			break
		}
	}
	switch id[0] {
	case '"':
		return strings.ReplaceAll(id[1:len(id)-1], `\"`, `"`)
	case '<':
		return id[1 : len(id)-1]
	}
	return id
}

// fail records err, if that is not nil, at the last id.
func (r *dotReader) fail(err error) {
	if err != nil && r.err == nil {
		r.err = errorAt(r.text, r.offset, err)
	}
}

func (r *dotReader) apply(statements []ast.Stmt, in *scope) {
	for _, statement := range statements {
		if r.fail(r.step()); r.err != nil {
			return
		}
		switch s := statement.(type) {
		case *ast.NodeStmt:
			node, own := r.addMember(s.Node, in), record{}
			r.set(&r.nodes, &own, s.Attrs)
			r.nodeList[node].overlay(&own)
		case *ast.EdgeStmt:
			r.applyEdges(s, in)
		case *ast.Subgraph:
			r.applySubgraph(s, in)
		case *ast.Attr:
			r.setGraph(in, s)
		case *ast.AttrStmt:
			r.setDefaults(s, in)
		}
	}
}

func (r *dotReader) setDefaults(s *ast.AttrStmt, in *scope) {
	switch s.Kind {
	case ast.NodeKind:
		r.set(&r.nodes, &in.node, s.Attrs)
		in.nodeDefaults.overlay(&in.node)
	case ast.EdgeKind:
		r.set(&r.edges, &in.edge, s.Attrs)
		in.edgeDefaults.overlay(&in.edge)
	default:
		r.setGraph(in, s.Attrs...)
	}
}

func (r *dotReader) set(v *vocabulary, to *record, attrs []*ast.Attr) {
	for _, a := range attrs {
		key, value := r.takeAttribute(a)
		v.set(to, v.find(key), value)
	}
}

func (r *dotReader) setGraph(in *scope, attrs ...*ast.Attr) {
	for _, a := range attrs {
		if key, value := r.takeAttribute(a); in.parent == nil {
			r.fail(r.setAttribute(key, value))
		}
	}
}

func (r *dotReader) takeAttribute(a *ast.Attr) (key, value string) {
	key, value = r.take(a.Key), r.take(a.Val)
	if key == "label" && value == `\N` { // Graphviz's default: the node's id
		return key, ""
	}
	if doublesBackslashes(key) {
		value = strings.ReplaceAll(value, `\\`, `\`)
	}
	return key, value
}

// doublesBackslashes knows the attributes in which \\ stands for \: labels, as in Graphviz, and
// our own that hold code or JSON, which DOT's strings could not carry otherwise.
func doublesBackslashes(key string) bool {
	return key == "label" || key == "source" || key == "schema" || key == "relations"
}

// addMember returns a node, and puts it in every open subgraph.
func (r *dotReader) addMember(node *ast.Node, in *scope) int32 {
	id := r.take(node.ID)
	n, isNew := r.mention(id, r.offset)
	if isNew {
		r.nodeList[n].declared = true
		r.nodeList[n].overlay(&in.nodeDefaults)
	}
	for ; in.parent != nil && !in.members[n]; in = in.parent {
		in.members[n] = true
		r.spend(1)
	}
	if node.Port != nil {
		r.take(node.Port.ID)
	}
	return n
}

// spend counts memberships and edges, which a short text can multiply.
func (r *dotReader) spend(n int) bool {
	if r.spent += n; r.spent > maxImplied+r.end {
		r.fail(fmt.Errorf("subgraphs multiply out past the limit of %d members and edges: list the edges one by one", maxImplied))
	}
	return r.err == nil
}

func (r *dotReader) applySubgraph(s *ast.Subgraph, in *scope) *subgraph {
	name := r.take(s.ID)
	group := in.named[name]
	if group == nil {
		group = &subgraph{members: map[int32]bool{}}
	}
	if name != "" {
		if in.named == nil {
			in.named = map[string]*subgraph{}
		}
		in.named[name] = group
	}
	inner := scope{group, in, in.nodeDefaults, in.edgeDefaults}
	inner.nodeDefaults.overlay(&group.node)
	inner.edgeDefaults.overlay(&group.edge)
	r.apply(s.Stmts, &inner)
	return group
}

func (r *dotReader) applyVertex(vertex ast.Vertex, in *scope) (o operand) {
	switch v := vertex.(type) {
	case *ast.Node:
		o.node = r.addMember(v, in)
	case *ast.Subgraph:
		o.group = r.applySubgraph(v, in)
	}
	o.offset = r.offset
	return o
}

// applyEdges adds an edge from each node before an arrow to each node after it.
func (r *dotReader) applyEdges(s *ast.EdgeStmt, in *scope) {
	operands := append(make([]operand, 0, 2), r.applyVertex(s.From, in))
	for to := s.To; to != nil; to = to.To {
		operands = append(operands, r.applyVertex(to.Vertex, in))
	}
	edge, own := in.edgeDefaults, record{}
	r.set(&r.edges, &own, s.Attrs)
	edge.overlay(&own)
	var sources []int32
	for _, o := range operands {
		targets := []int32{o.node}
		if o.group != nil {
			targets = slices.Sorted(maps.Keys(o.group.members))
			r.spend(len(targets))
		}
		if !r.spend(len(sources) * len(targets)) {
			return
		}
		for _, source := range sources {
			for _, target := range targets {
				r.join([2]int32{source, target}, &edge, &own, o.offset)
			}
		}
		sources = targets
	}
}

// join adds an edge. In a strict graph, a repeat only adds its own attributes to the first.
func (r *dotReader) join(ends [2]int32, edge, own *record, offset int) {
	if r.strict != nil {
		key := ends
		if r.undirected {
			slices.Sort(key[:])
		}
		if i, known := r.strict[key]; known {
			merged := *r.edgeList[i].record
			if merged.overlay(own); merged != *r.edgeList[i].record {
				r.edgeList[i].record = r.edgeStore.keep(&merged)
			}
			return
		}
		r.strict[key] = len(r.edgeList)
	}
	r.link(ends, *edge, offset)
}
