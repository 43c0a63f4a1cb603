package python

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
	"github.com/gfsa-go/gfsa/graph/syntax"
)

var allRelations = []string{JumpsOutOf, LastRead, LastWrite, NextControlFlow}

func newParser(t testing.TB, dialect Dialect) *Parser {
	t.Helper()
	p := &Parser{Dialect: dialect, Interpreter: cmp.Or(os.Getenv("GFSA_TEST_PYTHON"), "python3")}
	if _, err := exec.LookPath(p.Interpreter); err != nil {
		t.Skip(err)
	}
	t.Cleanup(p.Close)
	return p
}

func result(t testing.TB, p *Parser, source string) syntax.Result {
	t.Helper()
	results, err := p.Graphs(t.Context(), "t.py", []byte(source), syntax.Options{})
	require.NoError(t, err)
	require.Len(t, results, 1)
	return results[0]
}

func labelled(t testing.TB, p *Parser, source string) *graph.Graph {
	t.Helper()
	r := result(t, p, source)
	require.NoError(t, r.Skipped)
	require.NoError(t, r.Unlabelled)
	return r.Graph
}

func requireSameGraph(t *testing.T, want, got *graph.Graph) {
	t.Helper()
	contents := func(g *graph.Graph) (nodes []graph.Node, relations [][]graph.Pair) {
		for n := range g.NumNodes() {
			nodes = append(nodes, g.Node(graph.NodeID(n)))
		}
		for _, name := range allRelations {
			pairs, _ := g.Relation(name)
			relations = append(relations, append([]graph.Pair{}, pairs...))
		}
		return nodes, relations
	}
	wantNodes, wantRelations := contents(want)
	gotNodes, gotRelations := contents(got)
	require.True(t, want.Schema().Equal(got.Schema()))
	require.Equal(t, want.Origin().Source, got.Origin().Source)
	require.Equal(t, wantNodes, gotNodes)
	require.Equal(t, want.NumEdges(), got.NumEdges())
	for i := range want.NumEdges() {
		if want.Edge(i) != got.Edge(i) {
			require.Equal(t, want.Edge(i), got.Edge(i), "edge %d", i)
		}
	}
	require.Equal(t, allRelations, got.Relations())
	require.Equal(t, wantRelations, gotRelations, want.Origin().Source)
}

func paperGraphs(t *testing.T) (graphs []*graph.Graph) {
	t.Helper()
	r, err := format.Open(cmp.Or(os.Getenv("GFSA_PROGRAMS"), "testdata/paper.jsonl.gz"), format.Options{})
	require.NoError(t, err)
	defer r.Close()
	for g, err := range r.Graphs(t.Context()) {
		require.NoError(t, err)
		graphs = append(graphs, g)
	}
	require.NotEmpty(t, graphs)
	return graphs
}

func TestPaperGraphsMatchTheAuthors(t *testing.T) {
	p := newParser(t, Paper)
	for _, want := range paperGraphs(t) {
		requireSameGraph(t, want, labelled(t, p, want.Origin().Source))
	}
}

func TestWholeGrammarConvertsWithTruePlaces(t *testing.T) {
	source, err := os.ReadFile("testdata/grammar.py")
	require.NoError(t, err)
	g := labelled(t, newParser(t, Full), string(source))
	lines, used := strings.Split(string(source), "\n"), map[string]bool{}
	for id := range g.NumNodes() {
		n := g.Node(graph.NodeID(id))
		used[n.Type] = true
		if strings.HasPrefix(n.Type, "Name") || strings.HasSuffix(n.Type, "arg") {
			assert.True(t, strings.HasPrefix(lines[n.Line-1][n.Col:], n.Label), "%+v", n)
		}
	}
	var unused []string
	for _, nodeType := range Full.Schema().Types() {
		if !used[nodeType.Name] {
			unused = append(unused, nodeType.Name)
		}
	}
	assert.ElementsMatch(t, []string{ // those of Python 3.11 to 3.14
		"TryStar", "TypeAlias", "TypeVar", "ParamSpec", "TypeVarTuple", "type_params-seq-helper", "TemplateStr", "Interpolation",
	}, unused)
}

func TestEncodingsAndLineEnds(t *testing.T) {
	p := newParser(t, Full)
	const clean = "# coding: utf-8\né = 'é'; x = é\n"
	want := labelled(t, p, clean)
	for _, source := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r")} {
		requireSameGraph(t, want, labelled(t, p, source))
	}
	latin := labelled(t, p, "# coding: latin-1\n\xe9 = '\xe9'; x = \xe9\n")
	assert.Equal(t, describe(want, LastWrite), describe(latin, LastWrite))
	assert.Contains(t, latin.Origin().Source, "é = 'é'")
	assert.Equal(t, 1, labelled(t, p, "").NumNodes())
}

func TestBadFilesAreNamedAndTheParserGoesOn(t *testing.T) {
	p := newParser(t, Paper)
	for source, want := range map[string]string{
		"x = 1\ndef (:\n":              "t.py:2: invalid syntax",
		"x = 1\n\ny = '\xff'\n":        "t.py:3: the text is not utf-8",
		"x = 1\n\x00":                  "t.py:2: the text holds a null byte",
		"# coding: nonsense\n":         "t.py:1: unknown encoding",
		"x = 1\nx.y = 2\n":             `t.py:2: the schema has no node type "Attribute" (python-paper is a small subset`,
		"f(x,\n  y=1)\n":               `t.py:2: the schema has no field "keywords" in "Call"`,
		strings.Repeat("(", 1e4):       "t.py:1: too many nested parentheses",
		strings.Repeat("-", 1e5) + "1": "nested too deeply",
	} {
		assert.ErrorContains(t, result(t, p, source).Skipped, want)
	}
	labelled(t, p, "x = 1\n")
}

func TestLongExpressionWorksOrIsRefused(t *testing.T) {
	const terms = 5000
	r := result(t, newParser(t, Full), "x = a"+strings.Repeat(" + a", terms-1))
	if r.Skipped != nil { // some interpreters have a fixed limit
		assert.ErrorContains(t, r.Skipped, "nested too deeply")
		return
	}
	reads, _ := r.Graph.Relation(LastRead)
	assert.Len(t, reads, terms-1)
}

func TestWorkerIsIsolatedAndRunsNothing(t *testing.T) {
	p := newParser(t, Full)
	t.Chdir(t.TempDir())
	t.Setenv("PYTHONPATH", ".")
	const code = "open('ran', 'w')\n"
	for _, name := range []string{"ast.py", "re.py", "sitecustomize.py"} {
		require.NoError(t, os.WriteFile(name, []byte(code), 0o600))
	}
	labelled(t, p, code)
	assert.NoFileExists(t, "ran")
}

func TestCrashCostsOneFile(t *testing.T) {
	p := newParser(t, Full)
	labelled(t, p, "x = 1")
	p.idle[0].kill()
	assert.ErrorContains(t, result(t, p, "x = 1").Skipped, "t.py: Python stopped while parsing it")
	labelled(t, p, "x = 1")
}

func TestMissingInterpreterAndCancellation(t *testing.T) {
	missing := &Parser{Interpreter: "gfsa-no-such-python"}
	_, err := missing.Graphs(t.Context(), "t.py", nil, syntax.Options{})
	assert.ErrorIs(t, err, ErrNoInterpreter)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = newParser(t, Full).Graphs(ctx, "t.py", nil, syntax.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestPerFunction(t *testing.T) {
	const source = "x = 1\nclass C:\n    @d\n    def m(self):\n        def inner(): return\n        return x\ndef bad():\n    break\n"
	results, err := newParser(t, Full).Graphs(t.Context(), "t.py", []byte(source), syntax.Options{PerFunction: true})
	require.NoError(t, err)
	require.Len(t, results, 3)
	assert.Equal(t, graph.Origin{
		Name: "t.py:C.m", File: "t.py",
		Source: "\n\n    @d\n    def m(self):\n        def inner(): return\n        return x\n",
	}, results[0].Graph.Origin())
	assert.Empty(t, describe(results[0].Graph, LastWrite))
	assert.Equal(t, "t.py:C.m.inner", results[1].Graph.Origin().Name)
	assert.Equal(t, allRelations, results[1].Graph.Relations())
	assert.EqualError(t, results[2].Unlabelled, "t.py:8: bad is not labelled: break is outside a loop")
	assert.Empty(t, results[2].Graph.Relations())
}

func TestVariables(t *testing.T) {
	g := labelled(t, newParser(t, Full), "def f(a):\n    global g\n    g = [a for a in a]\n    a += len(g)\n")
	variables, err := Variables(g)
	require.NoError(t, err)
	var got []string
	for _, v := range variables {
		got = append(got, fmt.Sprintf("%s in %s %v %d/%d", v.Name, g.Node(v.Scope).Type, v.Local, len(v.Uses), len(v.Writes)))
		for _, n := range slices.Concat(v.Uses, v.Writes) {
			assert.Equal(t, v.Name, g.Label(n))
		}
	}
	assert.Equal(t, []string{
		"f in Module true 0/1", "a in FunctionDef true 2/2", "g in FunctionDef false 1/1",
		"a in ListComp true 1/1", "len in FunctionDef false 1/0",
	}, got)
}

func FuzzGraphs(f *testing.F) {
	source, err := os.ReadFile("testdata/grammar.py")
	require.NoError(f, err)
	f.Add(string(source))
	f.Add("try:\n x = [a for a.b in c]\nexcept E as e: del x\nfinally: x += (y := 1) or 2\n")
	p := newParser(f, Full)
	f.Fuzz(func(t *testing.T, source string) {
		r := result(t, p, source)
		if r.Skipped != nil {
			assert.NotContains(t, r.Skipped.Error(), "Python stopped")
			assert.NotContains(t, r.Skipped.Error(), "the schema")
		} else if r.Unlabelled == nil {
			_, err := Variables(r.Graph)
			assert.NoError(t, err)
		}
	})
}
