package format

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// A dotWriter appends statements, and keeps the first error.
type dotWriter struct {
	text []byte
	err  error
}

func appendDOT(dst []byte, g *graph.Graph) ([]byte, error) {
	directed, keyword, arrow := hasDirectedEdge(g), "graph", " -- "
	if directed {
		keyword, arrow = "digraph", " -> "
	}
	w := dotWriter{text: dst}
	w.write(keyword + " {\n")
	if properties := graphProperties(g); len(properties) > 0 {
		w.write("graph")
		w.writeList(properties)
	}
	var scratch [8]property
	for n := range graph.NodeID(g.NumNodes()) {
		w.writeString(g.ID(n))
		w.writeList(nodeProperties(scratch[:0], g, n))
	}
	for i := range g.NumEdges() {
		e := g.Edge(i)
		w.writeString(g.ID(e.Source))
		w.write(arrow)
		w.writeString(g.ID(e.Target))
		properties := edgeProperties(scratch[:0], g, e)
		if directed && e.Undirected {
			properties = append(properties, property{"directed", "false", textKind}, property{"dir", "none", textKind})
		}
		w.writeList(properties)
	}
	w.write("}\n")
	if bytes.IndexByte(w.text[len(dst):], 0) >= 0 {
		return nil, errors.New("DOT cannot hold the character U+0000: write JSON instead")
	}
	return w.text, w.err
}

func (w *dotWriter) write(text string) { w.text = append(w.text, text...) }

// writeList ends a statement with its attributes.
func (w *dotWriter) writeList(properties []property) {
	before := " ["
	for _, p := range properties {
		if doublesBackslashes(p.name) {
			p.value = strings.ReplaceAll(p.value, `\`, `\\`)
		}
		w.write(before)
		w.write(p.name)
		w.write("=")
		w.writeString(p.value)
		before = ", "
	}
	if len(properties) > 0 {
		w.write("]")
	}
	w.write(";\n")
}

// writeString quotes text so that Graphviz and gonum both read the same bytes.
func (w *dotWriter) writeString(text string) {
	start := len(w.text)
	w.write(`"`)
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] == '"':
			w.write(`\"`)
		case rest[0] != '\\':
			w.write(rest[:1])
		case len(rest) == 1 || rest[1] == '"' || rest[1] == '\n':
			w.text = w.text[:start]
			w.writeBracketed(text)
			return
		default:
			w.write(rest[:2])
			if i++; strings.HasPrefix(rest, "\\\\\n") {
				w.write("\\\n") // a continuation, which keeps gonum from taking the pair for one
			}
		}
	}
	w.write(`"`)
}

// writeBracketed writes text that quotes cannot hold: it has a lone backslash before a quote,
// a line break or its end.
func (w *dotWriter) writeBracketed(text string) {
	if strings.ContainsAny(text, "<>") && w.err == nil {
		w.err = fmt.Errorf("DOT cannot hold %.40q, which has both an angle bracket and a backslash "+
			"before a quote, a line break or its end: write JSON or GraphML instead", text)
	}
	w.write("<" + text + ">")
}
