package graph

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestIDsAreNumberedLikeAMap(t *testing.T) {
	// Numbers lie on both sides of the array's reach, which grows as they are added.
	number := rapid.Map(rapid.OneOf(rapid.IntRange(0, 40), rapid.IntRange(16_000, 20_000), rapid.Int()), strconv.Itoa)
	id := rapid.OneOf(number, rapid.StringOfN(rapid.RuneFrom([]rune("07aé")), 0, 3, -1))
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfN(id, 100, 300).Draw(t, "ids")
		ids = append(ids, ids...)
		numbers, one, many := map[string]NodeID{}, NewBuilder(nil), NewBuilder(nil)
		var want, got []NodeID
		for _, id := range ids {
			if _, known := numbers[id]; !known {
				numbers[id] = NodeID(len(numbers))
			}
			want, got = append(want, numbers[id]), append(got, one.Node(id))
		}
		require.Equal(t, want, got)
		require.Equal(t, want, many.AppendNodes(nil, ids))
		g, err := many.Build()
		require.NoError(t, err)
		for id, n := range numbers {
			if found, ok := g.Lookup(id); !ok || found != n || g.ID(n) != id {
				t.Fatalf("%q is node %d, but was found at %d (%t)", id, n, found, ok)
			}
		}
	})
}

func TestAccents(t *testing.T) {
	b := NewBuilder(nil)
	assert.Equal(t, b.Node("e\u0301"), b.Node("\u00e9"))
	assert.NotEqual(t, b.Node("\u2126"), b.Node("\u03a9"), "the ohm sign is not omega")
	assert.NotEqual(t, b.AddNode(Node{ID: "\u00e0"}), b.AddNode(Node{ID: "a\u0300"}), "both were declared")
	assert.Equal(t, 1, b.Respellings())
}

func TestMakeUndirectedMatchesPlainSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := NewBuilder(nil)
		node := rapid.SampledFrom(b.AppendNodes(nil, []string{"a", "b", "c"}))
		var want []Edge
		merges := 0
		for range rapid.IntRange(0, 30).Draw(t, "edges") {
			e := Edge{
				Source: node.Draw(t, "source"), Target: node.Draw(t, "target"), In: PlainIn,
				Out:    rapid.SampledFrom([]string{"r", "s"}).Draw(t, "type"),
				Weight: float64(rapid.IntRange(1, 2).Draw(t, "weight")), Undirected: rapid.Bool().Draw(t, "undirected"),
			}
			if ref := b.Link(e.Source, e.Out, e.Target).Weight(e.Weight); e.Undirected {
				ref.Undirected()
			}
			i := slices.IndexFunc(want, func(f Edge) bool {
				return !e.Undirected && !f.Undirected && e.Out == f.Out && e.Source != e.Target && e.Source == f.Target && e.Target == f.Source
			})
			if i < 0 {
				want = append(want, e)
				continue
			}
			want[i].Weight, want[i].Undirected = (want[i].Weight+e.Weight)/2, true
			merges++
		}
		merged, _ := b.MakeUndirected()
		g, err := b.Build()
		require.NoError(t, err)
		require.Equal(t, []int{merges, len(want)}, []int{merged, g.NumEdges()})
		for i, e := range want {
			e.Undirected = true
			require.Equal(t, e, g.Edge(i))
		}
	})
}

func TestMovesOfAPlainGraph(t *testing.T) {
	b := NewBuilder(nil)
	u, v := b.Node("u"), b.Node("v")
	b.Link(u, "r", v).Weight(2)
	b.Link(u, "s", v).Undirected()
	b.Link(v, "s", v).Undirected()
	g, err := b.Build()
	require.NoError(t, err)
	var moves []string
	for m := range g.Moves() {
		moves = append(moves, g.ID(m.Source)+g.Schema().Types()[0].Out[m.Out]+g.ID(m.Target))
	}
	assert.ElementsMatch(t, []string{"urv", "v^ru", "usv", "vsu", "u^sv", "v^su", "vsv", "v^sv"}, moves)
}

func TestMistakes(t *testing.T) {
	schema, err := NewSchema(NodeType{Name: "T", In: []string{"i"}, Out: []string{"o"}})
	require.NoError(t, err)
	for want, c := range map[string]struct {
		schema  *Schema
		mistake func(*Builder)
	}{
		"two nodes":          {nil, func(b *Builder) { b.AddNode(Node{ID: "a"}) }},
		"outside":            {nil, func(b *Builder) { b.Link(0, "", -1) }},
		`relation "r"`:       {nil, func(b *Builder) { b.SetRelation("r", []Pair{{0, 1}}) }},
		"finite":             {nil, func(b *Builder) { b.Link(0, "", 0).Weight(math.NaN()) }},
		"going against":      {nil, func(b *Builder) { b.Link(0, "r", 0); b.Link(0, "^r", 0) }},
		"with Link":          {nil, func(b *Builder) { b.Connect(0, "o", 0, "i") }},
		"with Connect":       {schema, func(b *Builder) { b.Link(0, "o", 0) }},
		"schema lacks":       {schema, func(b *Builder) { b.AddNode(Node{ID: "b", Type: "U"}) }},
		"no node has":        {schema, func(b *Builder) { b.AppendNodes(nil, []string{"a", "b"}) }},
		`in-edge "x"`:        {schema, func(b *Builder) { b.Connect(0, "o", 0, "x") }},
		"be made undirected": {schema, func(b *Builder) { b.MakeUndirected() }},
	} {
		b := NewBuilder(c.schema)
		b.AddNode(Node{ID: "a", Type: "T"})
		c.mistake(b)
		_, err := b.Build()
		assert.ErrorContains(t, err, want)
	}
	_, err = NewSchema(NodeType{Name: "T", Out: []string{"o", "o"}})
	assert.ErrorContains(t, err, "listed twice")
}
