package format

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gfsa-go/gfsa/graph"
)

// A graphMLWriter writes a graph's body, and learns on the way which keys it must declare.
type graphMLWriter struct {
	out  []byte
	keys []declaredKey
	err  error
}

type declaredKey struct {
	domain, name string
	kind         propertyKind
}

func appendGraphML(dst []byte, g *graph.Graph) ([]byte, error) {
	w := graphMLWriter{out: dst}
	w.markup(xml.Header, `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">`, "\n")
	keysAt := len(w.out)
	directed, mode := hasDirectedEdge(g), "undirected"
	if directed {
		mode = "directed"
	}
	w.markup(`<graph edgedefault="`, mode, `">`)
	w.data("graph", graphProperties(g))
	var scratch [8]property
	for n := range graph.NodeID(g.NumNodes()) {
		w.markup("\n<node")
		w.attribute(` id="`, g.ID(n))
		w.finishElement("node", nodeProperties(scratch[:0], g, n))
	}
	for i := range g.NumEdges() {
		e := g.Edge(i)
		w.markup("\n<edge")
		w.attribute(` source="`, g.ID(e.Source))
		w.attribute(` target="`, g.ID(e.Target))
		properties := edgeProperties(scratch[:0], g, e)
		if directed && e.Undirected { // as data, because NetworkX refuses mixed directions
			properties = append(properties, property{"directed", "false", textKind})
		}
		w.finishElement("edge", properties)
	}
	w.markup("\n</graph>\n</graphml>\n")
	var keys []byte
	for _, k := range w.keys {
		kind := [...]string{textKind: "string", integerKind: "int", realKind: "double", jsonKind: "string"}[k.kind]
		keys = fmt.Appendf(keys, "<key id=\"%s_%s\" for=%[1]q attr.name=%[2]q attr.type=%q/>\n", k.domain, k.name, kind)
	}
	return slices.Insert(w.out, keysAt, keys...), w.err
}

func (w *graphMLWriter) markup(parts ...string) {
	for _, part := range parts {
		w.out = append(w.out, part...)
	}
}

func (w *graphMLWriter) attribute(opening, value string) {
	w.markup(opening)
	w.text(value)
	w.markup(`"`)
}

func (w *graphMLWriter) finishElement(name string, properties []property) {
	if len(properties) == 0 {
		w.markup("/>")
		return
	}
	w.markup(">")
	w.data(name, properties)
	w.markup("</", name, ">")
}

func (w *graphMLWriter) data(domain string, properties []property) {
	for _, p := range properties {
		if key := (declaredKey{domain, p.name, p.kind}); !slices.Contains(w.keys, key) {
			w.keys = append(w.keys, key)
		}
		w.markup(`<data key="`, domain, "_", p.name, `"`)
		if strings.TrimSpace(p.value) != p.value {
			w.markup(` xml:space="preserve"`)
		}
		w.markup(">")
		w.text(p.value)
		w.markup("</data>")
	}
}

func (w *graphMLWriter) text(text string) {
	for _, c := range text {
		switch {
		case c == '"' || c == '&' || c == '<' || c == '>' || c == '\t' || c == '\n' || c == '\r':
			w.out = fmt.Appendf(w.out, "&#%d;", c)
		case c < ' ' || c == 0xFFFE || c == 0xFFFF:
			w.err = fmt.Errorf("XML cannot hold the character %U in %.40q: write JSON instead", c, text)
		default:
			w.out = utf8.AppendRune(w.out, c)
		}
	}
}
