package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/graph"
)

func readAll(text string) (trees []*Node, _ error) {
	for tree, err := range ReadTrees(strings.NewReader(text), "t.json") {
		if err != nil {
			return trees, err
		}
		trees = append(trees, tree)
	}
	return trees, nil
}

func inferGrammar(trees ...*Node) (*Grammar, error) {
	var inference Inference
	for _, tree := range trees {
		inference.Add(tree)
	}
	return Compile(inference.Spec())
}

// outline writes a tree with its fields in order of name.
func outline(n *Node) string {
	text := fmt.Sprintf("%s %s %d:%d", n.Type, n.Label, n.Line, n.Col)
	for _, child := range slices.SortedStableFunc(slices.Values(n.Children), func(a, b *Node) int { return strings.Compare(a.Field, b.Field) }) {
		text += " " + child.Field + "(" + outline(child) + ")"
	}
	return text
}

func drawTree(t *rapid.T, depth int) *Node {
	n := &Node{
		Type: rapid.SampledFrom([]string{"A", "B", "C"}).Draw(t, "type"), Label: rapid.SampledFrom([]string{"", "x"}).Draw(t, "label"),
		Field: rapid.SampledFrom([]string{"f", "g", "item"}).Draw(t, "field"),
	}
	for range rapid.IntRange(0, depth).Draw(t, "children") {
		n.Children = append(n.Children, drawTree(t, depth-1))
	}
	return n
}

func TestInferredSpecConvertsItsCorpusWithoutLoss(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trees := []*Node{drawTree(t, 4), drawTree(t, 2)}
		grammar, err := inferGrammar(trees...)
		require.NoError(t, err)
		for _, tree := range trees {
			g, err := grammar.Convert(tree, Extras{})
			require.NoError(t, err)
			nodes, err := Nodes(g)
			require.NoError(t, err)
			require.Equal(t, outline(tree), outline(nodes[0]))

			moves := map[[2]int32]bool{}
			for move := range g.Moves() {
				moves[[2]int32{move.Source, move.Out}] = true
			}
			for n := range graph.NodeID(g.NumNodes()) {
				for out, name := range g.Schema().Types()[g.TypeIndex(n)].Out {
					require.Equal(t, n > 0 || name != parentOut, moves[[2]int32{n, int32(out)}], "%s at %d", name, n)
				}
			}
		}
	})
}

func TestInferenceFindsTheTightestKinds(t *testing.T) {
	trees, err := readAll(strings.ReplaceAll(`{"type": "R", "a": X, "b": X, "c": [X, X], "d": [X, X]} {"type": "R", "a": X, "c": X}`, "X", `{"type": "L"}`))
	require.NoError(t, err)
	var inference Inference
	inference.Add(trees[0])
	inference.Add(trees[1])
	want := Spec{
		{Name: "R", Root: true, Fields: []Field{{Name: "a", Kind: One}, {Name: "b", Kind: Optional}, {Name: "c", Kind: NonEmpty}, {Name: "d", Kind: Sequence}}},
		{Name: "L"},
	}
	assert.Equal(t, want, inference.Spec())

	saved, err := json.Marshal(want)
	require.NoError(t, err)
	got, err := ReadSpec(strings.NewReader("\ufeff"+string(saved)), "spec.json")
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestKindsAreEnforced(t *testing.T) {
	for kind, nodes := range map[Kind][3]int{ // in the graph with 0, 1 and 2 children; 0 if refused
		One: {0, 2, 0}, Optional: {1, 2, 0}, Sequence: {1, 3, 5}, NonEmpty: {0, 3, 5}, Empty: {1, 0, 0}, Ignored: {1, 1, 1},
	} {
		grammar, err := Compile(Spec{{Name: "R", Fields: []Field{{Name: "f", Kind: kind}}}, {Name: "L"}})
		require.NoError(t, err)
		tree := &Node{Type: "R", Line: 4}
		for _, want := range nodes {
			if g, err := grammar.Convert(tree, Extras{Origin: graph.Origin{File: "t"}}); want == 0 {
				assert.ErrorContains(t, err, `t:4: the field "f" of "R" holds`)
			} else {
				assert.Equal(t, want, g.NumNodes(), kind)
			}
			tree.Children = append(tree.Children, &Node{Type: "L", Field: "f"})
		}
	}
}

func TestStructuralRelations(t *testing.T) {
	trees, err := readAll(`{"type": "R", "f": [{"type": "L", "id": "x"}, {"type": "L", "id": "y"}, {"type": "L", "id": "x"}]}`)
	require.NoError(t, err)
	grammar, err := inferGrammar(trees...)
	require.NoError(t, err)
	g, err := grammar.Convert(trees[0], Extras{Structure: true})
	require.NoError(t, err)
	for name, want := range map[string][]graph.Pair{
		"SameIdentifier": {{2, 6}, {6, 2}}, "Child:0": {{0, 1}}, "Child:2": {{0, 5}}, "Child:3": nil,
		"Edge:next_out": {{1, 3}, {3, 5}, {5, 5}}, "Edge:f_out_last": {{0, 5}},
	} {
		got, _ := g.Relation(name)
		assert.Equal(t, want, got, name)
	}

	trees[0].Children = slices.Repeat(trees[0].Children, 2000)
	_, err = grammar.Convert(trees[0], Extras{Structure: true})
	assert.ErrorContains(t, err, "SameIdentifier has more than")
}

func TestTreesOfOtherParsers(t *testing.T) {
	for text, want := range map[string]string{
		`{"kind": "let", "type": "V", "id": {"type": "I", "name": "x", "loc": {"start": {"line": 2, "column": 4}, "end": {"line": 3}}}}`: "V  0:0 id(I x 2:4)",
		`[{"_type": "H", "type": {"_type": "Name", "id": "E"}, "lineno": 3.0, "col_offset": "1", "body": [null]}]`:                       "H  3:1 type(Name E 0:0)",
		"\ufeff{\"node_type\": \"A\",\r\n\"fields\": {\"x\": [[{\"node_type\": \"B\"}]]}}\r\n\r\n":                                       "A  0:0 fields.x(B  0:0)",
	} {
		trees, err := readAll(text)
		require.NoError(t, err)
		assert.Equal(t, want, outline(trees[0]))
	}
}

func TestBadJSONIsLocated(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "t.json:1: no tree here",
		"{\"type\": \"A\"}\n{\"a\": 1}\n\n": "t.json:2: no tree here",
		"[{\"type\": \"A\"},\n\n ?]\n\n":    "t.json:3: bad JSON",
		`{"f": {"type": "A"}}`:              "t.json:1: no tree here",
		"[{\"type\": \"A\"}":                "t.json:1: bad JSON",
		"{\"type\": \"A\",\n\"f\": [":       "t.json:2: bad JSON",
		strings.Repeat("[", 1e6):            "t.json:1: bad JSON: exceeded max depth",
	} {
		_, err := readAll(text)
		assert.ErrorContains(t, err, want)
	}
	for text, want := range map[string]string{
		`[{"type": "A", "fields": [{"name": "f", "kind": "many"}]}]`: `the field "f" has the kind "many"`,
		`[{"type": "A"}, {"type": "A"}]`:                             `"A" is listed twice`,
		"[\n{\"typo\": \"A\"}]":                                      "spec.json:2: ",
	} {
		_, err := ReadSpec(strings.NewReader(text), "spec.json")
		assert.ErrorContains(t, err, want)
	}
}

func FuzzReadTrees(f *testing.F) {
	f.Add(`[{"type": "A", "line": 1, "f": [{"type": "A", "name": "x"}], "o": {"g": {"kind": "B"}}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		trees, _ := readAll(text)
		grammar, err := inferGrammar(trees...)
		if err != nil {
			assert.ErrorContains(t, err, "listed twice") // a field called parent
			return
		}
		for _, tree := range trees {
			_, err := grammar.Convert(tree, Extras{Structure: true})
			assert.NoError(t, err)
		}
	})
}
