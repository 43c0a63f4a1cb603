package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/graph"
)

func read(t testing.TB, text string, opts Options) (*graph.Graph, error) {
	r, err := NewReader(strings.NewReader(text), "in", opts)
	if err != nil {
		return nil, err
	}
	return r.Graph(t.Context())
}

// describe lists a graph's edges, as in "a>b a-c:knows*2": directed or not, type and weight.
func describe(g *graph.Graph) string {
	var list []string
	for i := range g.NumEdges() {
		e := g.Edge(i)
		text := g.ID(e.Source) + map[bool]string{false: ">", true: "-"}[e.Undirected] + g.ID(e.Target)
		if e.Out != graph.PlainEdge {
			text += ":" + e.Out
		}
		if e.Weight != 1 {
			text += fmt.Sprint("*", e.Weight)
		}
		list = append(list, text)
	}
	return strings.Join(list, " ")
}

// describeNodes lists a graph's nodes, as in "a b:person=Bob": type and label.
func describeNodes(g *graph.Graph) string {
	var list []string
	for n := range graph.NodeID(g.NumNodes()) {
		node := g.Node(n)
		list = append(list, strings.TrimSuffix(node.ID+strings.TrimSuffix(":"+node.Type, ":node")+"="+node.Label, "="))
	}
	return strings.Join(list, " ")
}

// A readCase gives the edges that a text holds, or part of its error. Graphs are set apart by |.
type readCase struct {
	text, edges, nodes, note, err string
	quiet                         bool // there are no notes
	opts                          Options
}

func runCases(t *testing.T, cases map[string]readCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var edges, nodes []string
			r, err := NewReader(iotest.HalfReader(strings.NewReader(c.text)), "in", c.opts)
			if err == nil {
				for g, readErr := range r.Graphs(t.Context()) {
					if err = readErr; err == nil {
						edges, nodes = append(edges, describe(g)), append(nodes, describeNodes(g))
					}
				}
			}
			if c.err != "" {
				require.ErrorContains(t, err, c.err, edges)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.edges, strings.Join(edges, "|"))
			assert.Equal(t, cmp.Or(c.nodes, strings.Join(nodes, "|")), strings.Join(nodes, "|"))
			assert.Contains(t, strings.Join(r.Notes(), "\n"), c.note)
			assert.False(t, c.quiet && len(r.Notes()) > 0, r.Notes())
		})
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	io.WriteString(w, text)
	w.Close()
	return out.String()
}

func TestInput(t *testing.T) {
	runCases(t, map[string]readCase{
		"gzip":             {text: gzipped("a b\n") + gzipped("b c\n"), edges: "a>b b>c"},
		"cut gzip":         {text: gzipped(strings.Repeat("a b\n", 99))[:25], err: "cut short"},
		"gzip bomb":        {text: gzipped(`{"edges":[`) + strings.Repeat(gzipped(strings.Repeat("{},", 1<<20)), 12), err: "limit of 400 times"},
		"UTF-16":           {text: "\xff\xfea\x00,\x00\xe9\x00", edges: "a>é"},
		"gzipped UTF-16":   {text: gzipped("\xfe\xff\x00a\x00,\x00\xe9"), edges: "a>é"},
		"bad after a mark": {text: "\ufeffa,b\nb,\xe9", err: "in:2: this is not UTF-8"},
		"empty":            {err: "in: the file holds no graph"},
		"workbook":         {text: "PK\x03\x04", err: "workbook"},
		"Pajek":            {text: "*Vertices 2\n1 a\n2 b", err: "Pajek"},
		"bad format":       {opts: Options{Format: "xls"}, err: "unknown graph format"},
		"bad header":       {opts: Options{Header: "maybe"}, err: `"yes" or "no"`},
	})
}

func TestSamplesAgree(t *testing.T) {
	for file, format := range map[string]Format{"csv": CSV, "json": JSON, "graphml": GraphML, "dot": DOT} {
		r, err := Open("testdata/firms."+file, Options{})
		require.NoError(t, err)
		g, err := r.Graph(t.Context())
		require.NoError(t, errors.Join(err, r.Close()))
		assert.Equal(t, format, r.Format())
		assert.Equal(t, "Ann>007:works*1.5 José>007:works 007>Tea, green:makes*1234.5", describe(g), file)
		assert.Equal(t, "Ann:person 007:firm José:person Tea, green:good", describeNodes(g), file)
		_, err = r.Graph(t.Context())
		assert.ErrorContains(t, err, "read already")
	}
}

func TestReciprocalEdges(t *testing.T) {
	for _, text := range []string{
		"1 2\n2 1\n1 3",
		"digraph { 1 -> 2 -> 1 -> 3 }",
		"%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n2 1\n1 3\n",
		`<graphml><graph><edge source="1" target="2"/><edge source="2" target="1"/><edge source="1" target="3"/></graph></graphml>`,
		`{"links":[{"source":1,"target":2},{"source":2,"target":1},{"source":1,"target":3}]}`,
	} {
		runCases(t, map[string]readCase{
			"directed":   {text: text, edges: "1>2 2>1 1>3"},
			"undirected": {text: text, opts: Options{Undirected: true}, edges: "1-2 1-3", note: "merged 1 reciprocal pair"},
		})
	}
}

func TestCancelledReadStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, file := range []string{"csv", "json", "graphml", "dot"} {
		_, err := ReadFile(ctx, "testdata/firms."+file, Options{})
		assert.ErrorIs(t, err, context.Canceled, file)
	}
}

func TestVersion1Opens(t *testing.T) {
	g, err := ReadFile(t.Context(), "../../testdata/v1/graph.json", Options{})
	require.NoError(t, err)
	assert.Equal(t, graph.Origin{Name: "assign", File: "assign.py", Source: "x = x\n"}, g.Origin())
	assert.Equal(t, []graph.NodeType{
		{Name: "Assign", In: []string{"child"}, Out: []string{"target", "value"}},
		{Name: "Name", In: []string{"parent"}, Out: []string{"up"}},
	}, g.Schema().Types())
	assert.Equal(t, "0:Assign 1:Name=x 2:Name=x", describeNodes(g))
	assert.Equal(t, graph.Node{ID: "2", Type: "Name", Label: "x", Line: 1, Col: 4}, g.Node(2))
	assert.Equal(t, "0>1:target 0>2:value*2.5 1>0:up 2>0:up", describe(g))
	assert.Equal(t, []string{"parent", "child"}, []string{g.Edge(1).In, g.Edge(2).In})
	pairs, _ := g.Relation("LastRead")
	assert.Equal(t, []graph.Pair{{1, 2}}, pairs)
}

// fuzzCases checks that any text gives an Error, or graphs that survive being written.
func fuzzCases(f *testing.F, cases map[string]readCase, format Format) {
	for _, c := range cases {
		if len(c.text) < 1000 {
			f.Add(c.text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		g, err := read(t, text, Options{Format: format, Threads: 1})
		if err != nil {
			require.ErrorAs(t, err, new(*Error))
		} else if g.NumNodes() < 1000 {
			requireRoundTrip(t, g, "g.json")
		}
	})
}

func FuzzTable(f *testing.F)   { fuzzCases(f, tableCases(), "") }
func FuzzJSON(f *testing.F)    { fuzzCases(f, jsonCases(), JSONL) }
func FuzzGraphML(f *testing.F) { fuzzCases(f, graphMLCases(), GraphML) }
func FuzzDOT(f *testing.F)     { fuzzCases(f, dotCases(), DOT) }
func FuzzMatrix(f *testing.F)  { fuzzCases(f, matrixCases(), MatrixMarket) }
