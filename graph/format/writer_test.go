package format

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/graph"
)

// contents returns everything that a graph holds.
func contents(g *graph.Graph) []any {
	all := []any{g.Origin(), g.Plain()}
	for n := range graph.NodeID(g.NumNodes()) {
		all = append(all, g.Node(n))
	}
	for i := range g.NumEdges() {
		all = append(all, g.Edge(i))
	}
	for _, name := range g.Relations() {
		pairs, _ := g.Relation(name)
		all = append(all, name, fmt.Sprint(pairs))
	}
	if !g.Plain() {
		all = append(all, fmt.Sprintf("%q", g.Schema().Types()))
	}
	return all
}

// fitsDOT reports whether every name in a graph can stand in quotes or in angle brackets.
func fitsDOT(g *graph.Graph) bool {
	names := []string{g.Origin().Name, g.Origin().File}
	for n := range graph.NodeID(g.NumNodes()) {
		names = append(names, g.ID(n), g.Node(n).Type)
	}
	for i := range g.NumEdges() {
		names = append(names, g.Edge(i).Out, g.Edge(i).In)
	}
	loneBackslash := regexp.MustCompile(`(^|[^\\])(\\\\)*\\("|\n|$)`)
	return !slices.ContainsFunc(names, func(name string) bool {
		return strings.ContainsAny(name, "<>") && loneBackslash.MatchString(name)
	})
}

func requireRoundTrip(t rapid.TB, g *graph.Graph, file string) {
	var out strings.Builder
	w, err := NewWriter(&out, file, WriteOptions{})
	require.NoError(t, err)
	if err = w.Write(context.Background(), g); file == "g.dot" && !fitsDOT(g) {
		require.ErrorContains(t, err, "both an angle bracket and a backslash")
		return
	}
	require.NoError(t, err)
	r, err := NewReader(strings.NewReader(out.String()), "in", Options{})
	require.NoError(t, err)
	back, err := r.Graph(context.Background())
	require.NoError(t, err, out.String())
	require.Equal(t, contents(g), contents(back), out.String())
}

func drawGraph(t *rapid.T) *graph.Graph {
	name := func() string { return hostileName().Draw(t, "name") }
	kind := graph.NodeType{Name: name(), In: []string{name()}, Out: []string{name()}}
	var schema *graph.Schema
	if rapid.Bool().Draw(t, "typed") {
		schema, _ = graph.NewSchema(kind)
	}
	b := graph.NewBuilder(schema)
	b.SetOrigin(graph.Origin{Name: name(), Source: name()})
	ids := rapid.SliceOfNDistinct(hostileName(), 1, 4, rapid.ID).Draw(t, "ids")
	for i, id := range ids {
		b.AddNode(graph.Node{ID: id, Type: kind.Name, Label: name(), Line: i, Col: 2 * i})
	}
	node := func() graph.NodeID { return rapid.Int32Range(0, int32(len(ids)-1)).Draw(t, "node") }
	for range rapid.IntRange(0, 5).Draw(t, "edges") {
		weight := rapid.Float64Min(0).Draw(t, "weight")
		if schema != nil {
			b.Connect(node(), kind.Out[0], node(), kind.In[0]).Weight(weight)
		} else if edge := b.Link(node(), name(), node()).Weight(weight); rapid.Bool().Draw(t, "undirected") {
			edge.Undirected()
		}
	}
	b.SetRelation(name(), []graph.Pair{{node(), node()}})
	g, err := b.Build()
	require.NoError(t, err)
	return g
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawGraph(t)
		for _, file := range []string{"g.json", "g.jsonl.gz", "g.graphml", "g.dot"} {
			requireRoundTrip(t, g, file)
		}
	})
}

func TestDataSetIsTheSameAtAnyThreadCount(t *testing.T) {
	var text strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&text, `{"directed":true,"multigraph":true,"graph":{"name":"g%d","schema":[{"type":"T%d","in":["i"],"out":["o"]}]},`+
			`"nodes":[{"id":"n%[1]d","type":"T%[2]d"}],"edges":[{"source":"n%[1]d","target":"n%[1]d","out":"o","in":"i"}]}`+"\n", i, i/100)
	}
	convert := func(text, file string, threads int) string {
		r, err := NewReader(strings.NewReader(text), "in", Options{Threads: threads})
		require.NoError(t, err)
		var out strings.Builder
		w, err := NewWriter(&out, file, WriteOptions{Threads: threads})
		require.NoError(t, err)
		require.NoError(t, w.WriteAll(t.Context(), r.Graphs(t.Context())))
		return out.String()
	}
	packed := convert(text.String(), "d.jsonl.gz", 1)
	require.True(t, packed == convert(text.String(), "d.jsonl.gz", 7))
	require.True(t, text.String() == convert(packed, "d.jsonl", 3))
}

func TestWriterRefusals(t *testing.T) {
	g, err := read(t, `{"nodes":[{"id":"\u0000"}],"edges":[]}`, Options{})
	require.NoError(t, err)
	for file, want := range map[string]string{"g.csv": "written as", "g.dot": "U+0000", "g.graphml": "U+0000", "g.json": "holds one graph"} {
		w, err := NewWriter(new(strings.Builder), file, WriteOptions{})
		for i := 0; i < 2 && err == nil; i++ {
			err = w.Write(t.Context(), g)
		}
		require.ErrorContains(t, err, want)
	}
}
