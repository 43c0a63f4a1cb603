package view

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax/source"
)

func goGraph(t *testing.T, text string, opts source.Options) (last *graph.Graph) {
	for result, err := range source.FromText(t.Context(), "a.go", []byte(text), opts) {
		require.NoError(t, err)
		require.NoError(t, result.Skipped)
		last = result.Graph
	}
	return last
}

func TestIdentifiersLieOnTheirTokens(t *testing.T) {
	const text = "package a\r\n\r\n// f is <b>.\r\nfunc f(größe int) string {\r\n\ts := `日本\r\n  x` + \"é\"; t := größe\r\n\treturn s[t:]\r\n}\r\n"
	for _, g := range []*graph.Graph{
		program(t, 100),
		goGraph(t, text, source.Options{}),
		goGraph(t, "\ufeff"+text, source.Options{}),
		goGraph(t, text, source.Options{PerFunction: true}),
	} {
		s := newView(t, g, randomModel(t, g, 1, 1), Options{}).stage
		require.Len(t, s.markOf, g.NumNodes())
		words := map[int]string{}
		for _, l := range s.Labels {
			words[l.Mark-1] = l.Text
		}
		for n, at := range s.markOf {
			if label := g.Label(n); label != "" && g.Node(n).Line > 0 {
				require.Equal(t, label, words[at])
			}
		}
		for i, m := range s.Marks[1:] {
			require.True(t, m.centre.Y > s.Marks[i].centre.Y || m.centre.X > s.Marks[i].centre.X)
		}
	}
}

func TestFunctionBeginsAtItsOwnLine(t *testing.T) {
	g := goGraph(t, "package a\n"+strings.Repeat("\n", 98)+"func f(x int) int { return x }\n", source.Options{PerFunction: true})
	s := newView(t, g, randomModel(t, g, 1, 1), Options{}).stage
	require.Equal(t, "100", s.Labels[0].Text)
	require.Less(t, s.Height, 3.0*codeLine)
}

func TestLongFileShowsTheLinesThatAreReached(t *testing.T) {
	text := "package a\n"
	for i := range 400 {
		text += fmt.Sprintf("func f%d(x int) int {\n\treturn x\n}\n", i)
	}
	g := goGraph(t, text, source.Options{})
	start := graph.NodeID(g.NumNodes() / 2)
	v := newView(t, g, randomModel(t, g, 1, 1), Options{Starts: []graph.NodeID{start}, Steps: 4})
	require.Contains(t, v.stage.markOf, start)
	require.Less(t, v.stage.Height, 40.0*codeLine)
	require.Regexp(t, "nodes are drawn", textsOf(t, v, Graph))
}

func TestEndlessLineIsLaidOutInstead(t *testing.T) {
	g := goGraph(t, "package a;"+strings.Repeat(" ", mostColumns)+"var x int\n", source.Options{})
	require.Equal(t, networkForm, newView(t, g, randomModel(t, g, 1, 1), Options{}).stage.form)
}

func FuzzTokenise(f *testing.F) {
	f.Add("def f(a):\n\t'''x\n  y''' # z\n", false)
	f.Add("/* a\n*/ `b\n\n` \"c\\\n\xff", true)
	f.Fuzz(func(t *testing.T, text string, isGo bool) {
		lines := strings.Split(text, "\n")
		for _, token := range tokenise(text, isGo) {
			require.NotEmpty(t, token.text)
			require.True(t, strings.HasPrefix(lines[token.line-1][token.col:], token.text))
		}
	})
}
