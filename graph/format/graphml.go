package format

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// A graphMLReader flattens the nested graphs of a GraphML document into a draft.
type graphMLReader struct {
	*draft
	s      xmlScanner
	open   []element // beneath them is one that stands for the document
	keys   map[string]*graphMLKey
	graphs int

	nodeDefaults, edgeDefaults record
	openEdges                  []record
}

// A graphMLKey declares an attribute.
type graphMLKey struct {
	name, domain string
	node, edge   match
}

// An element is an open XML element.
type element struct {
	tag      string
	kind     string // the tag without its prefix, where it has GraphML's meaning
	offset   int
	directed string      // the default for edges inside it
	node     *draftNode  // that it is, or is part of
	key      *graphMLKey // of a key, default or data element
	verbatim bool        // white space around its content counts
}

func decodeGraphML(doc *document) (_ *graph.Graph, err error) {
	if doc.text, err = decodeXML(doc.text); err != nil {
		return nil, err
	}
	r := graphMLReader{draft: newDraft(doc), open: make([]element, 1), keys: map[string]*graphMLKey{}}
	s := &r.s
	for s.text = doc.text; s.next(); {
		if s.opens {
			s.failAt(s.offset, r.start())
		}
		if s.closes && s.err == nil {
			s.failAt(s.offset, r.end())
		}
	}
	if len(r.open) > 1 {
		s.pos = len(s.text)
		s.expected("</" + r.open[len(r.open)-1].tag + ">")
	}
	if s.err != nil || r.graphs == 0 {
		return nil, cmp.Or(s.err, errEmpty)
	}
	return r.graph()
}

func (r *graphMLReader) start() (err error) {
	s, parent := &r.s, &r.open[len(r.open)-1]
	e := element{tag: s.name, offset: s.offset, directed: parent.directed, node: parent.node, key: parent.key}
	e.kind = s.name[strings.IndexByte(s.name, ':')+1:]
	if parent.kind == "NodeLabel" {
		r.setLabel(parent.node)
	}
	switch {
	case len(r.open) > maxNesting:
		return fmt.Errorf("elements are nested past the limit of %d", maxNesting)
	case len(r.open) == 1 && e.kind != "graphml":
		return fmt.Errorf("this is not GraphML: it begins with <%.40s>", s.name)
	case len(r.open) == 1, e.kind == "default" && parent.kind == "key", e.kind == "NodeLabel":
	case parent.kind == "" || parent.kind == "data":
		e.kind = "" // another vocabulary, such as yEd's pictures
	case e.kind == "data":
		id, _ := s.attr("key")
		space, _ := s.attr("xml:space")
		if e.key, e.verbatim = r.keys[id], space == "preserve"; e.key == nil {
			e.key = r.declare(id, id, "")
		}
	case e.kind == "edge":
		e.node, err = nil, r.startEdge(e.directed)
	case e.kind == "node":
		e.node, err = r.startNode()
	case e.kind == "key":
		id, _ := s.attr("id")
		name, _ := s.attr("attr.name")
		domain, _ := s.attr("for")
		e.key = r.declare(id, cmp.Or(name, id), domain)
	case e.kind == "graph":
		if parent.kind == "graphml" {
			if r.graphs++; r.graphs > 1 {
				return errors.New("the file holds a second graph: save each in its own file")
			}
		}
		if mode, ok := s.attr("edgedefault"); ok {
			e.directed = mode
		}
	case e.kind == "hyperedge":
		return errors.New("hyperedges cannot be walked: replace each with a node and edges")
	}
	if err != nil {
		return err
	}
	r.open = append(r.open, e)
	return r.step()
}

func (r *graphMLReader) declare(id, name, domain string) *graphMLKey {
	r.keys[id] = &graphMLKey{name, domain, r.nodes.find(name), r.edges.find(name)}
	return r.keys[id]
}

func (r *graphMLReader) startNode() (*draftNode, error) {
	id, ok := r.s.attr("id")
	if !ok {
		return nil, errors.New("the node has no id")
	}
	n, _ := r.mention(id, r.s.offset)
	node := r.nodeList[n]
	if node.declared {
		return nil, fmt.Errorf("two nodes have the id %q", id)
	}
	node.declared, node.offset = true, r.s.offset
	node.overlay(&r.nodeDefaults)
	return node, nil
}

func (r *graphMLReader) startEdge(directed string) error {
	r.openEdges = append(r.openEdges, r.edgeDefaults)
	edge := &r.openEdges[len(r.openEdges)-1]
	edge.offer(roleDirected, lowestRank, directed)
	for _, a := range r.s.attrs {
		switch a.name {
		case "source":
			edge.offer(roleSource, lowestRank, a.value)
		case "target":
			edge.offer(roleTarget, lowestRank, a.value)
		case "directed":
			edge.offer(roleDirected, 1, a.value)
		}
	}
	return checkEnds(edge)
}

func (r *graphMLReader) end() error {
	last := len(r.open) - 1
	e := &r.open[last]
	if e.tag != r.s.name {
		return fmt.Errorf("invalid XML: </%.40s> does not close the open element <%.40s>", r.s.name, e.tag)
	}
	r.open = r.open[:last]
	switch parent := &r.open[last-1]; {
	case e.kind == "edge":
		n := len(r.openEdges) - 1
		r.link([2]int32{}, r.openEdges[n], e.offset)
		r.openEdges = r.openEdges[:n]
	case e.kind == "default" && parent.kind == "key":
		if e.key.domain != "edge" && e.key.domain != "graph" {
			r.nodes.set(&r.nodeDefaults, e.key.node, r.content(e))
		}
		if e.key.domain != "node" && e.key.domain != "graph" {
			r.edges.set(&r.edgeDefaults, e.key.edge, r.content(e))
		}
	case e.kind == "NodeLabel" && !r.s.opens:
		r.setLabel(e.node)
	case e.kind != "data":
	case parent.kind == "node":
		r.nodes.set(&e.node.record, e.key.node, r.content(e))
	case parent.kind == "edge":
		r.edges.set(&r.openEdges[len(r.openEdges)-1], e.key.edge, r.content(e))
	case parent.kind == "graph" && r.open[last-2].kind == "graphml":
		return r.setAttribute(e.key.name, r.content(e))
	}
	return nil
}

// setLabel takes the text of yEd's NodeLabel. A group's second one is for when it is folded.
func (r *graphMLReader) setLabel(node *draftNode) {
	if text := strings.TrimSpace(r.s.content); text != "" && node != nil && !node.has(roleLabel) {
		r.nodes.set(&node.record, r.nodes.find("label"), text)
	}
}

// content returns the text at the end of the element that is closing.
func (r *graphMLReader) content(e *element) string {
	switch {
	case r.s.opens:
		return ""
	case e.verbatim:
		return r.s.content
	}
	return strings.TrimSpace(r.s.content)
}
