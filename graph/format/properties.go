package format

import (
	"slices"
	"strconv"

	"github.com/gfsa-go/gfsa/graph"
)

// A property is an attribute that every writer stores. Defaults are left out.
type property struct {
	name, value string
	kind        propertyKind
}

type propertyKind uint8

const (
	textKind propertyKind = iota
	integerKind
	realKind
	jsonKind // a structure, which other formats keep as JSON text
)

func graphProperties(g *graph.Graph) []property {
	origin := g.Origin()
	list := []property{{"name", origin.Name, textKind}, {"file", origin.File, textKind}}
	if !g.Plain() {
		list = append(list, property{"schema", schemaJSON(g.Schema()), jsonKind})
	}
	if len(g.Relations()) > 0 {
		list = append(list, property{"relations", relationsJSON(g), jsonKind})
	}
	list = append(list, property{"source", origin.Source, textKind})
	return slices.DeleteFunc(list, func(p property) bool { return p.value == "" })
}

func nodeProperties(list []property, g *graph.Graph, n graph.NodeID) []property {
	node := g.Node(n)
	if !g.Plain() || node.Type != graph.PlainNode {
		list = append(list, property{"type", node.Type, textKind})
	}
	if node.Label != "" {
		list = append(list, property{"label", node.Label, textKind})
	}
	if node.Line != 0 || node.Col != 0 {
		list = append(list,
			property{"line", strconv.Itoa(node.Line), integerKind}, property{"col", strconv.Itoa(node.Col), integerKind})
	}
	return list
}

func edgeProperties(list []property, g *graph.Graph, e graph.Edge) []property {
	if !g.Plain() {
		list = append(list, property{"out", e.Out, textKind}, property{"in", e.In, textKind})
	} else if e.Out != graph.PlainEdge {
		list = append(list, property{"relation", e.Out, textKind})
	}
	if e.Weight != 1 {
		list = append(list, property{"weight", strconv.FormatFloat(e.Weight, 'g', -1, 64), realKind})
	}
	return list
}

// hasDirectedEdge is false only for a graph with edges that are all undirected.
func hasDirectedEdge(g *graph.Graph) bool {
	for i := range g.NumEdges() {
		if !g.Edge(i).Undirected {
			return true
		}
	}
	return g.NumEdges() == 0
}
