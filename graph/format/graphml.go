package format

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// An element is an open XML element, with the node or edge that it stands for.
type element struct {
	xml.StartElement
	owner    *collection
	record   int
	directed string // the default for edges inside it
}

func (e *element) attr(name string) (string, bool) {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value, true
		}
	}
	return "", false
}

type graphMLReader struct {
	*draft
	open     []element
	keys     map[string]string // attribute names by key id
	defaults map[*collection]*record
	graphs   int
}

func decodeGraphML(text string, opts Options, notes *notes) (*graph.Graph, error) {
	r := graphMLReader{draft: newDraft(text, opts), open: make([]element, 1), keys: map[string]string{}}
	r.defaults = map[*collection]*record{&r.nodes: {}, &r.edges: {}}
	dec := xml.NewDecoder(strings.NewReader(text))
	// Byte-order marks are dealt with, and the decoder refuses what is still not UTF-8.
	dec.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var content []byte
	for {
		offset := int(dec.InputOffset())
		token, err := dec.Token()
		switch t := token.(type) {
		case xml.StartElement:
			content, err = content[:0], r.start(element{StartElement: t}, offset)
		case xml.CharData:
			content = append(content, t...)
		case xml.EndElement:
			err = r.end(string(content))
		}
		if err == io.EOF && r.graphs > 0 {
			return r.build(opts, notes)
		} else if err == io.EOF {
			return nil, errEmpty
		} else if err != nil {
			return nil, errorAt(text, offset, err)
		}
	}
}

func (r *graphMLReader) start(e element, offset int) error {
	parent := r.open[len(r.open)-1]
	e.directed = parent.directed
	begin := func(c *collection, names ...string) *record {
		e.owner, e.record = c, len(c.records)
		rec := c.add(offset)
		*rec = *r.defaults[c]
		rec.offset = offset
		for role, name := range names {
			if value, ok := e.attr(name); ok {
				rec.values[role], rec.ranks[role] = value, lowestRank
			}
		}
		return rec
	}
	switch path := parent.Name.Local + "/" + e.Name.Local; {
	case len(r.open) > maxNesting:
		return fmt.Errorf("elements are nested past the limit of %d", maxNesting)
	case len(r.open) == 1 && path != "/graphml":
		return fmt.Errorf("this is not GraphML: it begins with <%s>", e.Name.Local)
	case path == "graph/hyperedge":
		return errors.New("hyperedges cannot be walked: replace each with a node and edges")
	case path == "graphml/key":
		id, _ := e.attr("id")
		r.keys[id], _ = e.attr("attr.name")
	case e.Name.Local == "graph":
		if path == "graphml/graph" {
			if r.graphs++; r.graphs > 1 {
				return errors.New("the file holds a second graph: save each in its own file")
			}
		}
		if mode, ok := e.attr("edgedefault"); ok {
			e.directed = fmt.Sprint(mode != "undirected")
		}
	case path == "graph/node":
		if !begin(&r.nodes, "id").has(roleID) {
			return errors.New("the node has no id")
		}
	case path == "graph/edge":
		own, _ := e.attr("directed")
		begin(&r.edges, "source", "target").values[roleDirected] = cmp.Or(own, e.directed)
	}
	r.open = append(r.open, e)
	return nil
}

func (r *graphMLReader) end(content string) error {
	e, parent := r.open[len(r.open)-1], r.open[len(r.open)-2]
	r.open = r.open[:len(r.open)-1]
	if space, _ := e.attr("space"); space != "preserve" {
		content = strings.TrimSpace(content)
	}
	key, _ := e.attr("key")
	switch name := cmp.Or(r.keys[key], key); {
	case e.Name.Local == "default" && parent.Name.Local == "key":
		id, _ := parent.attr("id")
		domain, _ := parent.attr("for")
		for kind, c := range map[string]*collection{"node": &r.nodes, "edge": &r.edges} {
			if slices.Contains([]string{"", "all", kind}, domain) {
				c.set(r.defaults[c], cmp.Or(r.keys[id], id), content)
			}
		}
	case e.Name.Local != "data":
	case parent.owner != nil:
		parent.owner.set(&parent.owner.records[parent.record], name, content)
	case len(r.open) == 3:
		return r.setText(name, content)
	}
	return nil
}

func appendGraphML(dst []byte, g *graph.Graph) (_ []byte, err error) {
	var body, keys strings.Builder
	escape := func(text string) string {
		if strings.ContainsFunc(text, func(c rune) bool { return c < ' ' && !strings.ContainsRune("\t\r\n", c) }) {
			err = fmt.Errorf("XML cannot hold the control character in %.40q: write JSON instead", text)
		}
		var out strings.Builder
		_ = xml.EscapeText(&out, []byte(text)) // a Builder never fails
		return out.String()
	}
	declared := map[string]bool{}
	data := func(domain string, list []property) {
		for _, p := range list {
			id, space := domain+"_"+p.name, ""
			if !declared[id] {
				declared[id] = true
				kind := [...]string{textKind: "string", integerKind: "int", realKind: "double", jsonKind: "string"}[p.kind]
				fmt.Fprintf(&keys, "<key id=%q for=%q attr.name=%q attr.type=%q/>\n", id, domain, p.name, kind)
			}
			if strings.TrimSpace(p.value) != p.value {
				space = ` xml:space="preserve"`
			}
			fmt.Fprintf(&body, "<data key=%q%s>%s</data>", id, space, escape(p.value))
		}
	}
	directed, mode := hasDirectedEdge(g), "undirected"
	if directed {
		mode = "directed"
	}
	data("graph", graphProperties(g))
	for n := range graph.NodeID(g.NumNodes()) {
		fmt.Fprintf(&body, "\n<node id=\"%s\">", escape(g.ID(n)))
		data("node", nodeProperties(nil, g, n))
		body.WriteString("</node>")
	}
	for i := range g.NumEdges() {
		e := g.Edge(i)
		fmt.Fprintf(&body, "\n<edge source=\"%s\" target=\"%s\">", escape(g.ID(e.Source)), escape(g.ID(e.Target)))
		data("edge", edgeProperties(nil, g, e))
		if directed && e.Undirected { // as data, because NetworkX refuses mixed directions
			data("edge", []property{{"directed", "false", textKind}})
		}
		body.WriteString("</edge>")
	}
	return fmt.Appendf(dst, "%s<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n%s<graph edgedefault=%q>%s\n</graph>\n</graphml>\n",
		xml.Header, keys.String(), mode, body.String()), err
}
