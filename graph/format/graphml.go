package format

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"

	"github.com/gfsa-go/gfsa/graph"
)

// A graphMLReader flattens the nested graphs of a GraphML document into a draft.
type graphMLReader struct {
	*draft
	s      *xmlStream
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
	tag      xml.Name
	kind     string // the tag without its prefix, where it has GraphML's meaning
	offset   int
	directed string      // the default for edges inside it
	node     *draftNode  // that it is, or is part of
	key      *graphMLKey // of a key, default or data element
	verbatim bool        // white space around its content counts
}

func decodeGraphML(doc *document) (*graph.Graph, error) {
	r := graphMLReader{draft: newDraft(doc), s: newXMLStream(doc), open: make([]element, 1), keys: map[string]*graphMLKey{}}
	if err := r.s.each(r.start, r.end); err != nil {
		return nil, err
	}
	if last := len(r.open) - 1; last > 0 {
		return nil, errorAt(r.text, len(r.text),
			fmt.Errorf("invalid XML: the text ends where </%.40s> should be: is the file cut short?", spelled(r.open[last].tag)))
	}
	if r.graphs == 0 {
		return nil, errEmpty
	}
	return r.graph()
}

func (r *graphMLReader) start(tag xmlTag) (err error) {
	parent := &r.open[len(r.open)-1]
	e := element{tag: tag.Name, kind: tag.Name.Local, offset: r.s.offset, directed: parent.directed, node: parent.node, key: parent.key}
	if parent.kind == "NodeLabel" {
		r.setLabel(parent.node)
	}
	switch {
	case len(r.open) > maxNesting:
		return fmt.Errorf("elements are nested past the limit of %d", maxNesting)
	case len(r.open) == 1 && e.kind != "graphml":
		return fmt.Errorf("this is not GraphML: it begins with <%.40s>", spelled(tag.Name))
	case len(r.open) == 1, e.kind == "default" && parent.kind == "key", e.kind == "NodeLabel":
	case parent.kind == "" || parent.kind == "data":
		e.kind = "" // another vocabulary, such as yEd's pictures
	case e.kind == "data":
		id, _ := tag.attr("key")
		space, _ := tag.attr("xml:space")
		if e.key, e.verbatim = r.keys[id], space == "preserve"; e.key == nil {
			e.key = r.declare(id, id, "")
		}
	case e.kind == "edge":
		e.node, err = nil, r.startEdge(tag, e.directed)
	case e.kind == "node":
		e.node, err = r.startNode(tag)
	case e.kind == "key":
		id, _ := tag.attr("id")
		name, _ := tag.attr("attr.name")
		domain, _ := tag.attr("for")
		e.key = r.declare(id, cmp.Or(name, id), domain)
	case e.kind == "graph":
		if parent.kind == "graphml" {
			if r.graphs++; r.graphs > 1 {
				return errors.New("the file holds a second graph: save each in its own file")
			}
		}
		if mode, ok := tag.attr("edgedefault"); ok {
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

func (r *graphMLReader) startNode(tag xmlTag) (*draftNode, error) {
	id, ok := tag.attr("id")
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

func (r *graphMLReader) startEdge(tag xmlTag, directed string) error {
	r.openEdges = append(r.openEdges, r.edgeDefaults)
	edge := &r.openEdges[len(r.openEdges)-1]
	edge.offer(roleDirected, lowestRank, directed)
	if source, ok := tag.attr("source"); ok {
		edge.offer(roleSource, lowestRank, source)
	}
	if target, ok := tag.attr("target"); ok {
		edge.offer(roleTarget, lowestRank, target)
	}
	if own, ok := tag.attr("directed"); ok {
		edge.offer(roleDirected, 1, own)
	}
	return checkEnds(edge)
}

func (r *graphMLReader) end(name xml.Name) error {
	last := len(r.open) - 1
	e := &r.open[last]
	if last == 0 {
		return fmt.Errorf("invalid XML: </%.40s> closes nothing", spelled(name))
	}
	if e.tag != name {
		return fmt.Errorf("invalid XML: </%.40s> does not close the open element <%.40s>", spelled(name), spelled(e.tag))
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
	case e.kind == "NodeLabel":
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
	if text := string(bytes.TrimSpace(r.s.content)); text != "" && node != nil && !node.has(roleLabel) {
		r.nodes.set(&node.record, r.nodes.find("label"), text)
	}
}

// content returns the text at the end of the element that is closing.
func (r *graphMLReader) content(e *element) string {
	if e.verbatim {
		return string(r.s.content)
	}
	return string(bytes.TrimSpace(r.s.content))
}
