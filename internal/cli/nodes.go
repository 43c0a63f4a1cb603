package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
)

const (
	suggestions = 3 // for an unknown id
	// comparedBytes bounds the cost of comparing two ids, which grows with the square of it.
	comparedBytes = 128
)

// nodeNames returns what to call a graph's nodes in results, or nil for their ids.
// A node of source code is "name file:line:col", and " #id" is added where that is not unique.
func (in *graphInput) nodeNames(g *graph.Graph) []string {
	if !in.code {
		return nil
	}
	names, uses := make([]string, g.NumNodes()), map[string]int{}
	for i, place := range syntax.Places(g) {
		node := g.Node(graph.NodeID(i))
		names[i] = cmp.Or(node.Label, node.Type)
		if place.Line > 0 {
			names[i] += fmt.Sprintf(" %s:%d:%d", cmp.Or(g.Origin().File, in.name), place.Line, place.Col+1)
		}
		uses[names[i]]++
	}
	for i, name := range names {
		if uses[name] > 1 {
			names[i] += " #" + g.ID(graph.NodeID(i))
		}
	}
	return names
}

// findNode returns the node that a user means by an id, one of the names, or LINE:COL.
// Where several begin at one place, it prefers those of the given types.
func findNode(g *graph.Graph, names []string, text string, preferred []string) (graph.NodeID, error) {
	if node, ok := g.Lookup(text); ok {
		return node, nil
	}
	if i := slices.Index(names, text); i >= 0 {
		return graph.NodeID(i), nil
	}
	if _, line, col, ok := parsePlace(text); ok && hasPlaces(g) {
		return nodeAt(g, line, col, preferred)
	}
	err := fmt.Errorf("there is no node %q", text)
	if first, _, listed := strings.Cut(text, ","); listed {
		if _, ok := g.Lookup(first); ok {
			return 0, fmt.Errorf("%w: repeat --from for each start", err)
		}
	}
	if near := nearestNodes(g, names, text); len(near) > 0 {
		return 0, fmt.Errorf("%w: the nearest are %s", err, strings.Join(near, ", "))
	}
	return 0, err
}

// findPlace is findNode for one graph among many, where the file before LINE:COL matters.
func findPlace(g *graph.Graph, names []string, text string, preferred []string) (graph.NodeID, error) {
	place, _, _ := strings.Cut(text, " #")
	before, line, _, _ := parsePlace(place)
	// Either path may be the fuller, and a node's name may come first.
	file, given := filepath.ToSlash(g.Origin().File), filepath.ToSlash(before)
	if given != "" && file != "" && !strings.HasSuffix("/"+file, "/"+given) &&
		!strings.HasSuffix(given, "/"+file) && !strings.HasSuffix(given, " "+file) {
		return 0, fmt.Errorf("%w %d of %s", errEmptyLine, line, before)
	}
	if !hasPlaces(g) {
		return 0, fmt.Errorf("%w %d", errEmptyLine, line)
	}
	return findNode(g, names, text, preferred)
}

// isPlace reports whether a text is LINE:COL, or a name that has one, in a graph of source code.
func isPlace(g *graph.Graph, text string) bool {
	place, _, _ := strings.Cut(text, " #")
	_, _, _, ok := parsePlace(place)
	return ok && (hasPlaces(g) || g.Origin().File != "") // an empty file has no places
}

var errEmptyLine = errors.New("no node begins on line")

// parsePlace reads LINE:COL, which may follow a file's name.
func parsePlace(text string) (before string, line, col int, ok bool) {
	fields := strings.Split(text, ":")
	if len(fields) < 2 {
		return "", 0, 0, false
	}
	line, lineErr := strconv.Atoi(fields[len(fields)-2])
	col, colErr := strconv.Atoi(fields[len(fields)-1])
	return strings.Join(fields[:len(fields)-2], ":"), line, col, lineErr == nil && colErr == nil && line > 0
}

func hasPlaces(g *graph.Graph) bool {
	for n := range graph.NodeID(g.NumNodes()) {
		if g.Node(n).Line > 0 {
			return true
		}
	}
	return false
}

// nodeAt returns the node that begins at a column, from 1, or whose name covers it, or else
// one that begins just after it, as a column counted from 0 would mean. Among equals an
// identifier wins, and then the outermost node.
func nodeAt(g *graph.Graph, line, col int, preferred []string) (graph.NodeID, error) {
	const preferredType, identifier, begins, covers, follows = 2, 1, 12, 8, 4
	best, bestScore := graph.NodeID(0), 0
	var columns []int
	for n := range graph.NodeID(g.NumNodes()) {
		node, score := g.Node(n), 0
		if node.Line != line {
			continue
		}
		columns = append(columns, node.Col+1)
		switch offset := col - (node.Col + 1); {
		case offset == 0:
			score = begins
		case 0 < offset && offset < len(node.Label):
			score = covers
		case offset == -1:
			score = follows
		default:
			continue
		}
		if slices.Contains(preferred, node.Type) {
			score += preferredType
		}
		if node.Label != "" {
			score += identifier
		}
		if score > bestScore {
			best, bestScore = n, score
		}
	}
	switch slices.Sort(columns); {
	case bestScore > 0:
		return best, nil
	case len(columns) == 0:
		return 0, fmt.Errorf("%w %d", errEmptyLine, line)
	}
	return 0, fmt.Errorf("there is no node at %d:%d: those on that line begin at columns %v", line, col, slices.Compact(columns))
}

// nearestNodes describes the nodes whose ids or labels are most like a text.
func nearestNodes(g *graph.Graph, names []string, text string) (described []string) {
	type match struct {
		node     graph.NodeID
		distance int
	}
	fold := func(s string) string { return strings.ToLower(s[max(len(s)-comparedBytes, 0):]) }
	text = fold(text)
	var best []match
	for n := range graph.NodeID(g.NumNodes()) {
		distance := levenshtein.ComputeDistance(text, fold(g.ID(n)))
		if label := g.Label(n); label != "" {
			distance = min(distance, levenshtein.ComputeDistance(text, fold(label)))
		}
		at, _ := slices.BinarySearchFunc(best, distance+1, func(m match, d int) int { return m.distance - d })
		best = slices.Insert(best, at, match{n, distance})
		best = best[:min(len(best), suggestions)]
	}
	for _, m := range best {
		switch id, label := g.ID(m.node), g.Label(m.node); {
		case names != nil:
			described = append(described, strconv.Quote(names[m.node]))
		case label != "" && label != id:
			described = append(described, fmt.Sprintf("%q (%s)", id, label))
		default:
			described = append(described, strconv.Quote(id))
		}
	}
	return described
}
