package view

import (
	"bytes"
	"context"
	"html"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/maze"
)

const markup = `</script><img src=x onerror=alert(1)>`

func TestNamesStayText(t *testing.T) {
	g := plain(t, nil, markup, `a\N"&lt;`, `a\N"&lt;`, "bell\a\uffff")
	v := newView(t, g, pathModel(t, g, "edge*"), Options{Title: markup, Starts: []graph.NodeID{0}})
	for _, figure := range []Figure{Graph, HeatMap} {
		require.Subset(t, textsOf(t, v, figure), []string{markup, `a\N"&lt;`, `bell\a\uffff`})
	}
	page := pageOf(t, v)
	require.NotContains(t, page, "<img")
	require.Equal(t, 1, strings.Count(page, "</script>"))
	require.Contains(t, page, html.EscapeString(markup))

	var dot bytes.Buffer
	require.NoError(t, v.WriteDOT(t.Context(), &dot))
	require.Contains(t, dot.String(), `[label="`+markup+`"`)
	require.Contains(t, dot.String(), `[label="a\\N\"&amp;lt;"`)
}

func TestVerdicts(t *testing.T) {
	g := plain(t, []graph.Pair{{0, 1}, {0, 3}}, "a", "b", "a", "c", "c", "d")
	v := newView(t, g, pathModel(t, g, "edge"), Options{})
	answers, err := v.solve(t.Context(), []graph.NodeID{0}, 0, 10)
	require.NoError(t, err)
	require.Equal(t, []target{{1, 0.5, right}, {2, 0.5, wrong}, {3, 0, missed}}, answers[0].targets)
	require.Subset(t, textsOf(t, v, Graph), []string{"1 right", "1 missed", "2 false"})

	strict := newView(t, g, pathModel(t, g, "edge"), Options{Threshold: 0.6})
	require.Subset(t, textsOf(t, strict, HeatMap), []string{"0 right", "2 missed", "1 false"})
}

func TestRelationIsTheOneThatWalkersFollow(t *testing.T) {
	b := graph.NewBuilder(nil)
	b.Link(b.Node("a"), "", b.Node("b"))
	b.Link(b.Node("b"), "", b.Node("c"))
	b.SetRelation("Child", []graph.Pair{{0, 1}, {1, 2}})
	b.SetRelation("Grandchild", []graph.Pair{{0, 2}})
	g, err := b.Build()
	require.NoError(t, err)
	for expr, want := range map[string]string{"edge": "Child", "edge/edge": "Grandchild", "^edge": ""} {
		require.Equal(t, want, newView(t, g, pathModel(t, g, expr), Options{}).relation)
	}
}

func TestLargeGraphShowsWhatTheWalkReaches(t *testing.T) {
	g := chainOf(t, 1000)
	v := newView(t, g, pathModel(t, g, "edge{3,3}"), Options{Starts: []graph.NodeID{500}})
	require.Equal(t, []graph.NodeID{500, 501, 502, 503}, v.stage.nodes())
	const note = "4 of 1,000 nodes are drawn. Of the walkers from 500, 0.0% finish at the 996 left out."
	require.Contains(t, textsOf(t, v, Graph), note)
	require.Contains(t, pageOf(t, v), note)
}

func TestCrowdedGraphShowsTheEdgesThatAreTaken(t *testing.T) {
	b := graph.NewBuilder(nil)
	for i := range 12 * 12 {
		b.Link(b.Node(strconv.Itoa(i/12)), "idle", b.Node(strconv.Itoa(i%12)))
	}
	b.Link(0, "taken", 1)
	g, err := b.Build()
	require.NoError(t, err)
	v := newView(t, g, pathModel(t, g, "taken"), Options{})
	require.Equal(t, 2, strings.Count(v.stage.Shapes[0].D, "M")) // between 0 and 1, both ways
	require.Contains(t, textsOf(t, v, Graph), "Edges that the walker never takes are not drawn.")
}

func TestNamesAreUnique(t *testing.T) {
	g := program(t, 150)
	v, seen := newView(t, g, randomModel(t, g, 1, 1), Options{}), map[string]bool{}
	for _, n := range v.allNodes() {
		seen[v.name(n)] = true
	}
	require.Len(t, seen, g.NumNodes())
}

func TestMazes(t *testing.T) {
	for size, whole := range map[int]bool{9: true, 101: false} {
		drawn, err := maze.Generate(size, 1, 0)
		require.NoError(t, err)
		g, err := drawn.Graph("maze")
		require.NoError(t, err)
		m := randomModel(t, g, 2, 1)
		m.StartStates = []int{0, 1}
		v := newView(t, g, m, Options{Steps: 6})
		require.Equal(t, gridForm, v.stage.form)
		require.Equal(t, whole, len(v.stage.Marks) == g.NumNodes())
		require.Regexp(t, "Option 0 .*Option 1 ", strings.Join(textsOf(t, v, Graph), " "))
	}
}

func TestStateDiagram(t *testing.T) {
	g := chainOf(t, 4)
	v := newView(t, g, pathModel(t, g, "edge/^edge"), Options{})
	require.Subset(t, textsOf(t, v, Automaton), []string{"edge", "^edge", "finish"})
	d, err := v.diagram(t.Context())
	require.NoError(t, err)
	require.Len(t, d.Rules, 3)
	require.Contains(t, d.Caption, "100% of the choices of the walks that finish")
}

func TestAnySmallGraphCanBeDrawn(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		pairs := rapid.IntRange(1, 8).Draw(t, "edges")
		g := plain(t, nil, rapid.SliceOfN(rapid.StringMatching("[a-f]"), 2*pairs, 2*pairs).Draw(t, "ids")...)
		m := pathModel(t, g, rapid.SampledFrom([]string{"edge*", "edge{9,9}", "(edge|^edge)+"}).Draw(t, "path"))
		v, err := New(ctx, g, m, Options{Steps: rapid.IntRange(automaton.NoMoves, 2).Draw(t, "steps")})
		require.NoError(t, err)
		for i, m := range v.stage.Marks {
			for _, other := range v.stage.Marks[:i] {
				require.Greater(t, m.centre.minus(other.centre).length(), 2*nodeRadius)
			}
		}
		for _, figure := range []Figure{Graph, HeatMap, Automaton} {
			var out bytes.Buffer
			require.NoError(t, v.WriteSVG(ctx, &out, figure))
			require.NotEmpty(t, svgTexts(t, &out))
		}
		require.NoError(t, v.WriteHTML(ctx, io.Discard))
	})
}

func TestPageAndFiguresShareTheScale(t *testing.T) {
	for at := range levels {
		require.Equal(t, at, level(shadeAt(at).From*1.001))
	}
	require.Equal(t, levels-1, level(1))
	require.Negative(t, level(0))
}

func TestBadInput(t *testing.T) {
	g := chainOf(t, 3)
	m := pathModel(t, g, "edge")
	for want, opts := range map[string]Options{
		"no relation": {Relation: "Absent"},
		"threshold":   {Threshold: 2},
		"limit":       {Starts: make([]graph.NodeID, MaxStarts+1)},
		"7":           {Starts: []graph.NodeID{7}},
		"output":      {Output: 1},
	} {
		_, err := New(t.Context(), g, m, opts)
		require.ErrorContains(t, err, want)
	}
	v := newView(t, g, m, Options{})
	require.ErrorContains(t, v.WriteSVG(t.Context(), io.Discard, "pie"), `no figure "pie"`)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, v.WriteHTML(cancelled, io.Discard), context.Canceled)
}
