package view

import (
	"bytes"
	"encoding/xml"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
)

// plain builds a graph from pairs of ids, with true pairs by position if there are any.
func plain(t require.TestingT, truth []graph.Pair, ids ...string) *graph.Graph {
	b := graph.NewBuilder(nil)
	for i := 0; i < len(ids); i += 2 {
		b.Link(b.Node(ids[i]), "", b.Node(ids[i+1]))
	}
	if truth != nil {
		b.SetRelation("Truth", truth)
	}
	g, err := b.Build()
	require.NoError(t, err)
	return g
}

// chainOf returns the graph 0 → 1 → … → n−1.
func chainOf(t require.TestingT, n int) *graph.Graph {
	var ids []string
	for i := range n - 1 {
		ids = append(ids, strconv.Itoa(i), strconv.Itoa(i+1))
	}
	return plain(t, nil, ids...)
}

func program(t require.TestingT, size int) *graph.Graph {
	g, err := python.Generate(1, 0, size)
	require.NoError(t, err)
	return g
}

func pathModel(t require.TestingT, g *graph.Graph, text string) *automaton.Model {
	expr, err := path.Parse(text)
	require.NoError(t, err)
	m, err := path.NewCompiler(expr, path.DefaultContinue).Compile(g.Schema())
	require.NoError(t, err)
	return m
}

func randomModel(t require.TestingT, g *graph.Graph, states int, seed uint64) *automaton.Model {
	builder, err := automaton.NewBuilder(g.Schema())
	require.NoError(t, err)
	init := automaton.Init{Variants: 2, States: states, StateChange: 0.2 * float64(min(states-1, 1)), Noise: 0.02, Seed: seed}
	params, err := builder.InitRoutingParams(init)
	require.NoError(t, err)
	return &automaton.Model{Params: params, Setup: automaton.Setup{Variants: automaton.SameLabel, BacktrackFails: 0.3}}
}

func newView(t testing.TB, g *graph.Graph, m *automaton.Model, opts Options) *View {
	v, err := New(t.Context(), g, m, opts)
	require.NoError(t, err)
	return v
}

func pageOf(t testing.TB, v *View) string {
	var out bytes.Buffer
	require.NoError(t, v.WriteHTML(t.Context(), &out))
	return out.String()
}

// textsOf checks that a figure is XML with nothing but shapes and text, and returns the texts.
func textsOf(t testing.TB, v *View, figure Figure) []string {
	var out bytes.Buffer
	require.NoError(t, v.WriteSVG(t.Context(), &out, figure))
	return svgTexts(t, &out)
}

func svgTexts(t require.TestingT, svg io.Reader) (texts []string) {
	for decoder := xml.NewDecoder(svg); ; {
		item, err := decoder.Token()
		if err == io.EOF {
			return texts
		}
		require.NoError(t, err)
		switch item := item.(type) {
		case xml.StartElement:
			require.Contains(t, []string{"svg", "g", "path", "text", "title"}, item.Name.Local)
			for _, attribute := range item.Attr {
				if attribute.Name.Local != "aria-label" {
					require.False(t, strings.Contains(attribute.Value, "NaN") || strings.Contains(attribute.Value, "Inf"), attribute)
				}
			}
		case xml.CharData:
			if text := strings.TrimSpace(string(item)); text != "" {
				texts = append(texts, text)
			}
		}
	}
}
