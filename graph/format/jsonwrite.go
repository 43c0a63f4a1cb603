package format

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gfsa-go/gfsa/graph"
)

// appendJSON writes a graph as one line of node-link JSON.
func appendJSON(dst []byte, g *graph.Graph) ([]byte, error) {
	directed := hasDirectedEdge(g)
	dst = strconv.AppendBool(append(dst, `{"directed":`...), directed)
	dst = append(dst, `,"multigraph":true,"graph":{`...)
	for _, p := range graphProperties(g) {
		dst = appendMember(dst, p)
	}
	var scratch [8]property
	dst = append(dst, `},"nodes":[`...)
	for n := range graph.NodeID(g.NumNodes()) {
		dst = appendJSONString(append(separate(dst), `{"id":`...), g.ID(n))
		for _, p := range nodeProperties(scratch[:0], g, n) {
			dst = appendMember(dst, p)
		}
		dst = append(dst, '}')
	}
	dst = append(dst, `],"edges":[`...)
	for i := range g.NumEdges() {
		e := g.Edge(i)
		dst = appendJSONString(append(separate(dst), `{"source":`...), g.ID(e.Source))
		dst = appendJSONString(append(dst, `,"target":`...), g.ID(e.Target))
		for _, p := range edgeProperties(scratch[:0], g, e) {
			dst = appendMember(dst, p)
		}
		if directed && e.Undirected {
			dst = append(dst, `,"directed":false`...)
		}
		dst = append(dst, '}')
	}
	return append(dst, "]}\n"...), nil
}

func appendMember(dst []byte, p property) []byte {
	dst = append(append(append(separate(dst), '"'), p.name...), `":`...)
	if p.kind == textKind {
		return appendJSONString(dst, p.value)
	}
	return append(dst, p.value...)
}

// separate adds a comma, unless an object or array has just begun.
func separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}

// appendJSONString quotes text, with U+FFFD in place of any byte that is not UTF-8.
func appendJSONString(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

func schemaJSON(schema *graph.Schema) string {
	dst := []byte{'['}
	names := func(opening string, list []string) {
		dst = append(dst, opening...)
		for _, name := range list {
			dst = appendJSONString(separate(dst), name)
		}
	}
	for _, t := range schema.Types() {
		dst = appendJSONString(append(separate(dst), `{"type":`...), t.Name)
		names(`,"in":[`, t.In)
		names(`],"out":[`, t.Out)
		dst = append(dst, "]}"...)
	}
	return view(append(dst, ']'))
}

func relationsJSON(g *graph.Graph) string {
	dst := []byte{'{'}
	for _, name := range g.Relations() {
		dst = append(appendJSONString(separate(dst), name), ":["...)
		pairs, _ := g.Relation(name)
		for _, p := range pairs {
			dst = strconv.AppendInt(append(separate(dst), '['), int64(p[0]), 10)
			dst = append(strconv.AppendInt(append(dst, ','), int64(p[1]), 10), ']')
		}
		dst = append(dst, ']')
	}
	return view(append(dst, '}'))
}
