package train

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
)

// couples returns a graph in which an edge "knows" joins the nodes 2i and 2i+1, and nothing else does.
func couples(t *testing.T, undirected bool) (g *graph.Graph, pairs []graph.Pair) {
	b := graph.NewBuilder(nil)
	for i := range 30 {
		pair := graph.Pair{b.Node(fmt.Sprint(2 * i)), b.Node(fmt.Sprint(2*i + 1))}
		b.Link(pair[0], "knows", pair[1])
		pairs = append(pairs, pair)
	}
	if undirected {
		b.MakeUndirected()
	}
	g, err := b.Build()
	require.NoError(t, err)
	return g, pairs
}

func TestNoQueryCanWalkItsOwnEdge(t *testing.T) {
	for _, undirected := range []bool{false, true} {
		g, pairs := couples(t, undirected)
		expr, err := path.Parse("(knows|^knows)*")
		require.NoError(t, err)
		anywhere, err := path.NewCompiler(expr, 0.5).Compile(g.Schema())
		require.NoError(t, err)
		anywhere.Threshold = 1e-9
		for _, links := range []Links{
			{Graph: g, Relation: "knows"},
			{Graph: g, Relation: "^knows"},
			{Graph: g, Relation: "knows", Pairs: pairs[:5]},
			{Graph: g, Relation: "unnamed", Pairs: pairs[:20]},
		} {
			s, err := Rank(t.Context(), anywhere, links, 1)
			require.NoError(t, err)
			assert.Zero(t, s.Found, links.Relation)
			assert.Equal(t, 31.0, slices.Min(s.Ranks), "behind the start, and tied with 58 others")

			result, err := OnLinks(t.Context(), links, Options{Updates: 2, States: 1})
			require.NoError(t, err)
			assert.Zero(t, result.Validation.Found, links.Relation)
		}
	}
}

func TestTrainingQueriesSeeNeitherTheirOwnNorValidationEdges(t *testing.T) {
	g, pairs := couples(t, false)
	l, err := Links{Graph: g, Relation: "knows"}.resolve()
	require.NoError(t, err)
	b, err := automaton.NewBuilder(g.Schema())
	require.NoError(t, err)
	enc, err := l.example(b, pairs[:3], pairs[3:5]).encoded()
	require.NoError(t, err)
	assert.Len(t, enc.InTaggedNodes, 50)
	assert.Equal(t, graph.NodeID(10), slices.Min(enc.InTaggedNodes))
}

func TestLearnsToRankFromASampleOfPairs(t *testing.T) {
	g := familyTree(t, 3, 80, "likes")
	pairs, _ := g.Relation("grandparent")
	half := len(pairs) / 2
	result, err := OnLinks(t.Context(), Links{Graph: g, Relation: "grandparent", Pairs: pairs[:half]}, Options{Updates: 600})
	require.NoError(t, err)
	s, err := Rank(t.Context(), result.Model, Links{Graph: g, Relation: "grandparent", Pairs: pairs[half:]}, 0)
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 1}, []float64{s.MRR(), s.F1()})
}

func TestBadLinks(t *testing.T) {
	g, _ := couples(t, false)
	_, err := OnLinks(t.Context(), Links{Graph: g, Relation: "likes"}, Options{})
	assert.EqualError(t, err, `the data has no relation "likes": it has knows`)
	_, err = OnLinks(t.Context(), Links{Graph: g, Pairs: []graph.Pair{{0, 60}}}, Options{})
	assert.ErrorContains(t, err, "outside the graph")
	_, err = OnLinks(t.Context(), Links{Graph: g, Pairs: []graph.Pair{{0, 5}}}, Options{})
	assert.ErrorContains(t, err, "at least 2 pairs")
}

func TestPairsOf(t *testing.T) {
	g, _ := couples(t, false)
	examples := []format.Example{{Source: "1", Relation: "r", Target: "2"}, {Source: "3", Relation: "s", Target: "4"}, {Source: "x", Relation: "r", Target: "2"}}
	pairs, absent := PairsOf(g, examples, "^r")
	assert.Equal(t, []graph.Pair{{2, 1}}, pairs)
	assert.Equal(t, examples[2:], absent)
	assert.Equal(t, []string{"r", "s"}, RelationsOf(examples))
}
