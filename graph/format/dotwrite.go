package format

import (
	"bytes"
	"errors"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

func appendDOT(dst []byte, g *graph.Graph) ([]byte, error) {
	start := len(dst)
	directed, keyword, arrow := hasDirectedEdge(g), "graph", " -- "
	if directed {
		keyword, arrow = "digraph", " -> "
	}
	dst = append(append(dst, keyword...), " {\n"...)
	if properties := graphProperties(g); len(properties) > 0 {
		dst = appendDOTList(append(dst, "graph"...), properties)
	}
	var scratch [8]property
	for n := range graph.NodeID(g.NumNodes()) {
		dst = appendDOTList(appendDOTString(dst, g.ID(n)), nodeProperties(scratch[:0], g, n))
	}
	for i := range g.NumEdges() {
		e := g.Edge(i)
		dst = appendDOTString(append(appendDOTString(dst, g.ID(e.Source)), arrow...), g.ID(e.Target))
		properties := edgeProperties(scratch[:0], g, e)
		if directed && e.Undirected {
			properties = append(properties, property{"directed", "false", textKind}, property{"dir", "none", textKind})
		}
		dst = appendDOTList(dst, properties)
	}
	if bytes.IndexByte(dst[start:], 0) >= 0 {
		return nil, errors.New("DOT cannot hold the character U+0000: write JSON instead")
	}
	return append(dst, "}\n"...), nil
}

// appendDOTList ends a statement with its attributes.
func appendDOTList(dst []byte, properties []property) []byte {
	before := " ["
	for _, p := range properties {
		if p.name == "label" { // or Graphviz would draw \n as a line break
			p.value = strings.ReplaceAll(p.value, `\`, `\\`)
		}
		dst = appendDOTString(append(append(append(dst, before...), p.name...), '='), p.value)
		before = ", "
	}
	if len(properties) > 0 {
		dst = append(dst, ']')
	}
	return append(dst, ";\n"...)
}

// appendDOTString quotes text so that Graphviz reads the same bytes. In quotes there is no
// way to write a lone backslash before a quote, a line break or the end, so such a one is
// joined on in angle brackets, where it has no meaning.
func appendDOTString(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			dst = append(dst, `\"`...)
		case c != '\\':
			dst = append(dst, c)
		case i+1 == len(text) || text[i+1] == '"' || text[i+1] == '\n':
			dst = append(dst, `"+<\>+"`...)
		default:
			dst = append(dst, c, text[i+1])
			i++
		}
	}
	return append(dst, '"')
}
