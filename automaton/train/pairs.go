package train

import (
	"maps"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
)

// PairsOf finds the nodes of the examples of one relation, and returns apart the examples that
// name a node which the graph lacks. An example without a relation belongs to any. The
// relation "^r" takes the examples of r, reversed.
func PairsOf(g *graph.Graph, examples []format.Example, relation string) (pairs []graph.Pair, absent []format.Example) {
	pairs = []graph.Pair{}
	for _, e := range examples {
		reversed := e.Relation != "" && graph.Inverse(e.Relation) == relation
		if e.Relation != "" && e.Relation != relation && !reversed {
			continue
		}
		source, hasSource := g.Lookup(e.Source)
		target, hasTarget := g.Lookup(e.Target)
		switch {
		case !hasSource || !hasTarget:
			absent = append(absent, e)
		case reversed:
			pairs = append(pairs, graph.Pair{target, source})
		default:
			pairs = append(pairs, graph.Pair{source, target})
		}
	}
	return pairs, absent
}

// RelationsOf returns the sorted names of the relations that some examples give.
func RelationsOf(examples []format.Example) []string {
	names := map[string]bool{}
	for _, e := range examples {
		names[e.Relation] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}
