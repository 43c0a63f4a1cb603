package format

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// A dotReader applies the statements of a DOT document to a draft.
type dotReader struct {
	*draft
	s        dotScanner
	arrow    string
	strict   map[[2]int32]int // the edge between two nodes, if the graph allows only one
	operands []operand        // of the statements being read, as a stack
	spent    int              // memberships and edges so far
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
	depth                      int
	nodeDefaults, edgeDefaults record
}

// An operand is a node, or else a subgraph, in a statement.
type operand struct {
	node   int32
	group  *subgraph
	offset int
	arrow  bool // comes before it, and not a comma
}

func decodeDOT(doc *document) (*graph.Graph, error) {
	if err := checkUTF8(doc.text); err != nil {
		return nil, err
	}
	r := dotReader{draft: newDraft(doc), s: dotScanner{cursor{text: doc.text}}, arrow: "--"}
	strict, directed := r.s.opening()
	if r.undirected = !directed; directed {
		r.arrow = "->"
	}
	if strict {
		r.strict = map[[2]int32]int{}
	}
	r.readBody(&scope{subgraph: new(subgraph)})
	if r.s.look(); r.s.pos < len(r.text) {
		r.s.failAt(r.s.pos, errors.New("more text follows the graph: save each graph in its own file"))
	}
	if r.s.err != nil {
		return nil, r.s.err
	}
	return r.graph()
}

// readBody reads statements up to a closing brace.
func (r *dotReader) readBody(in *scope) {
	for s := &r.s; s.err == nil && !s.symbol('}'); s.failAt(s.pos, r.step()) {
		switch {
		case s.pos == len(s.text):
			s.expected("}")
		case s.symbol(';'):
		case s.keyword("node"):
			r.readList(func(key, value string) { setDOT(&r.nodes, &in.node, key, value) })
			in.nodeDefaults.overlay(&in.node)
		case s.keyword("edge"):
			r.readList(func(key, value string) { setDOT(&r.edges, &in.edge, key, value) })
			in.edgeDefaults.overlay(&in.edge)
		case s.keyword("graph"):
			r.readList(func(key, value string) { r.setGraph(in, key, value) })
		default:
			r.readStatement(in)
		}
	}
}

// readList reads any lists of attributes in square brackets.
func (r *dotReader) readList(set func(key, value string)) {
	for s := &r.s; s.symbol('['); {
		for s.err == nil && !s.symbol(']') {
			key := s.id("an attribute or ]")
			if !s.symbol('=') {
				s.expected("=")
			}
			set(key, s.id("a value"))
			if !s.symbol(',') {
				s.symbol(';')
			}
		}
	}
}

func setDOT(v *vocabulary, r *record, key, value string) {
	if key == "label" { // in which Graphviz gives backslashes a meaning
		if value == `\N` {
			value = ""
		}
		value = strings.ReplaceAll(value, `\\`, `\`)
	}
	v.set(r, v.find(key), value)
}

func (r *dotReader) setGraph(in *scope, key, value string) {
	if in.parent == nil {
		r.s.failAt(r.s.pos, r.setAttribute(key, value))
	}
}

// readStatement reads nodes, subgraphs and the edges between them, or key=value.
func (r *dotReader) readStatement(in *scope) {
	s, base, hasEdges := &r.s, len(r.operands), false
	defer func() { r.operands = r.operands[:base] }()
	for arrow := true; s.err == nil; hasEdges = hasEdges || arrow {
		s.look()
		o := operand{offset: s.pos, arrow: arrow}
		if s.keyword("subgraph") || s.look() == '{' {
			o.group = r.readSubgraph(in)
		} else if id := s.id("a node"); len(r.operands) == base && s.symbol('=') {
			r.setGraph(in, id, s.id("a value"))
			return
		} else {
			o.node = r.addMember(in, id, o.offset)
		}
		for s.symbol(':') {
			s.id("a port")
		}
		if r.operands = append(r.operands, o); len(r.operands) > maxChain {
			s.failAt(o.offset, fmt.Errorf("the statement names more than the limit of %d nodes: split it up", maxChain))
		}
		if arrow = s.accept(r.arrow); !arrow && !s.symbol(',') {
			break
		}
	}
	if rest := s.rest(); strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "->") {
		s.failAt(s.pos, errors.New("invalid DOT: a digraph's edges are written ->, and a graph's --"))
	}
	var own record
	words := &r.nodes
	if hasEdges {
		words = &r.edges
	}
	r.readList(func(key, value string) { setDOT(words, &own, key, value) })
	if hasEdges {
		r.joinAll(r.operands[base:], &in.edgeDefaults, &own)
		return
	}
	for _, o := range r.operands[base:] {
		if o.group == nil {
			r.nodeList[o.node].overlay(&own)
		}
	}
}

// addMember returns a node, and puts it in every open subgraph.
func (r *dotReader) addMember(in *scope, id string, offset int) int32 {
	n, isNew := r.mention(id, offset)
	if isNew {
		r.nodeList[n].declared = true
		r.nodeList[n].overlay(&in.nodeDefaults)
	}
	for ; in.parent != nil && !in.members[n]; in = in.parent {
		in.members[n] = true
		r.spend(1, offset)
	}
	return n
}

// spend counts memberships and edges, which a short text can multiply.
func (r *dotReader) spend(n, offset int) {
	if r.spent += n; r.spent > maxImplied+r.s.pos {
		r.s.failAt(offset, fmt.Errorf("subgraphs multiply out past the limit of %d members and edges: list the edges one by one", maxImplied))
	}
}

func (r *dotReader) readSubgraph(in *scope) *subgraph {
	s, name := &r.s, ""
	if s.look() != '{' {
		name = s.id("the subgraph's name")
	}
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
	if !s.symbol('{') {
		s.expected("{")
	}
	if in.depth == maxNesting {
		s.failAt(s.pos, fmt.Errorf("subgraphs are nested past the limit of %d", maxNesting))
	}
	inner := scope{group, in, in.depth + 1, in.nodeDefaults, in.edgeDefaults}
	inner.nodeDefaults.overlay(&group.node)
	inner.edgeDefaults.overlay(&group.edge)
	r.readBody(&inner)
	return group
}

// joinAll adds an edge from each node before an arrow to each node after it.
func (r *dotReader) joinAll(operands []operand, defaults, own *record) {
	edge := *defaults
	edge.overlay(own)
	var buffers [2][4]int32
	sources, targets := buffers[0][:0], buffers[1][:0]
	for i, o := range operands {
		if o.group == nil {
			targets = append(targets, o.node)
		} else if r.spend(len(o.group.members), o.offset); r.s.err == nil {
			targets = append(targets, slices.Sorted(maps.Keys(o.group.members))...)
		}
		if i+1 < len(operands) && !operands[i+1].arrow {
			continue
		}
		if r.spend(len(sources)*len(targets), o.offset); r.s.err != nil {
			return
		}
		for _, source := range sources {
			for _, target := range targets {
				r.join([2]int32{source, target}, &edge, own, o.offset)
			}
		}
		sources, targets = targets, sources[:0]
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
