package path

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"github.com/gfsa-go/gfsa/graph"
)

// isPlain reports whether a schema has the form of a plain graph's: one way in, and every
// move beside its inverse.
func isPlain(schema *graph.Schema) bool {
	for i, t := range schema.Types() {
		if !slices.Equal(t.In, []string{graph.PlainIn}) || !slices.Equal(t.Out, schema.Types()[0].Out) {
			return false
		}
		if i == 0 && 2*len(forwardMoves(schema, 0, true)) != len(t.Out) {
			return false
		}
	}
	return true
}

// A move is an edge type of one node type, with the positions of its two directions in the Out list.
type move struct {
	name              string // as expressions write it
	forward, backward int32  // only a plain graph has the second
}

func forwardMoves(schema *graph.Schema, nodeType int32, plain bool) []move {
	var moves []move
	for i, name := range schema.Types()[nodeType].Out {
		if backward, ok := schema.OutIndex(nodeType, graph.Inverse(name)); ok || !plain {
			moves = append(moves, move{norm.NFC.String(name), int32(i), backward})
		}
	}
	return moves
}

// written reports whether names, which is sorted, has a name from a schema. RDF files keep
// the brackets of <http://…> in theirs.
func written(names []string, name string) bool {
	_, found := slices.BinarySearch(names, name)
	if !found {
		_, found = slices.BinarySearch(names, unbracketed(name))
	}
	return found
}

func unbracketed(name string) string {
	if len(name) > 2 && name[0] == '<' && name[len(name)-1] == '>' {
		return name[1 : len(name)-1]
	}
	return name
}

// A vocabulary collects the names in schemas.
type vocabulary struct{ edges, nodes map[string]bool }

func newVocabulary() vocabulary { return vocabulary{map[string]bool{}, map[string]bool{}} }

func (v vocabulary) add(schema *graph.Schema) {
	plain := isPlain(schema)
	for i, t := range schema.Types() {
		v.nodes[norm.NFC.String(t.Name)] = true
		if i == 0 || !plain {
			for _, m := range forwardMoves(schema, int32(i), plain) {
				v.edges[m.name] = true
			}
		}
	}
}

func (v vocabulary) has(name string, test bool) bool {
	return v.of(test)[name] || v.of(test)["<"+name+">"]
}

func (v vocabulary) of(test bool) map[string]bool {
	if test {
		return v.nodes
	}
	return v.edges
}

// check reports the first name in e that v lacks.
func (v vocabulary) check(e *Expr) error {
	for _, m := range e.mentions {
		if v.has(m.name, m.test) {
			continue
		}
		kind := m.kind("edge type", "node type")
		advice := "the graph has no " + kind + "s"
		switch known := slices.Sorted(maps.Keys(v.of(m.test))); {
		case v.has(m.name, !m.test):
			advice = m.kind("it is a node type, which is tested as ["+spell(m.name)+"]", "it is an edge type, which is written without [ ]")
		case len(known) > 0:
			advice = "did you mean " + nearest(m.name, known) + "?"
		}
		return e.errorAt(m.offset, "unknown %s %s: %s", kind, clip(spell(m.name)), advice)
	}
	return nil
}

// clip shortens a name that is too long to show, or to compare quickly.
func clip(name string) string {
	const most = 200
	if len(name) > most {
		return strings.ToValidUTF8(name[:most], "") + "..."
	}
	return name
}

// nearest lists the few known names that are most like a mistaken one.
func nearest(name string, known []string) string {
	name = strings.ToLower(clip(name))
	distance := make(map[string]int, len(known))
	for _, candidate := range known {
		lower := strings.ToLower(clip(candidate))
		distance[candidate] = levenshtein.ComputeDistance(name, lower)
		if strings.Contains(lower, name) {
			// The last part of a long URI is as near as a slip of the finger.
			distance[candidate] = min(distance[candidate], 2)
		}
	}
	slices.SortStableFunc(known, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(len(a), len(b)))
	})
	var best []string
	for _, candidate := range known[:min(3, len(known))] {
		if distance[candidate] <= distance[known[0]]+1 {
			best = append(best, clip(spell(unbracketed(candidate))))
		}
	}
	return strings.Join(best, " or ")
}
