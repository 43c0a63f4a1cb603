package path_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/graph"
)

// triples builds a plain graph from "source,type,target" and lone "node" items.
func triples(t require.TestingT, items ...string) *graph.Graph {
	b := graph.NewBuilder(nil)
	for _, item := range items {
		fields := strings.Split(item, ",")
		if source := b.Node(fields[0]); len(fields) == 3 {
			b.Link(source, fields[1], b.Node(fields[2]))
		}
	}
	g, err := b.Build()
	require.NoError(t, err)
	return g
}

func compile(t require.TestingT, g *graph.Graph, text string, goOn float64) *automaton.Model {
	expr, err := path.Parse(text)
	require.NoError(t, err)
	model, err := expr.Compile(g.Schema(), goOn)
	require.NoError(t, err)
	return model
}

func solve(t require.TestingT, g *graph.Graph, model *automaton.Model) []automaton.Row {
	chain, err := automaton.Compile(g, model)
	require.NoError(t, err)
	result, err := chain.Solve(context.Background(), automaton.Options{})
	require.NoError(t, err)
	return result.Rows
}

// answers returns the positive probabilities from the first node.
func answers(t require.TestingT, g *graph.Graph, model *automaton.Model) map[string]float64 {
	byID := map[string]float64{}
	for node, p := range solve(t, g, model)[0].All() {
		byID[g.ID(node)] = p
	}
	return byID
}

func TestPositiveExactlyWhereAPathMatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		g, err := w.build()
		require.NoError(t, err)
		for range 5 {
			p := drawPattern(t, 4)
			for start, row := range solve(t, g, compile(t, g, p.format(0), path.DefaultContinue)) {
				got := map[int]bool{}
				for node := range row.All() {
					got[int(node)] = true
				}
				require.Equal(t, w.match(p, false, start, map[int]bool{start: true}), got, "%s from %d", p.format(0), start)
			}
		}
	})
}

func TestProbabilitiesEqualAnEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, p := drawWorld(t), drawPattern(t, 4)
		goOn := rapid.SampledFrom([]float64{0.85, 0.3, 0}).Draw(t, "continue")
		g, err := w.build()
		require.NoError(t, err)
		model := compile(t, g, p.format(0), goOn)
		model.BacktrackFails = 1
		for start, row := range solve(t, g, model) {
			want, moving := w.enumerate(p, start, goOn)
			for node, chance := range want {
				// The solver's tolerance, and what the enumeration left undecided.
				require.InDelta(t, chance, row.At(graph.NodeID(node)), automaton.DefaultTolerance+moving, "%s from %d to %d", p.format(0), start, node)
			}
		}
	})
}

// pageRank is the power iteration in which sinks hand their mass to the start.
func (w *world) pageRank(start int, damping float64) []float64 {
	out, rank := make([]float64, len(w.types)), make([]float64, len(w.types))
	for _, e := range w.edges {
		out[e.from] += e.weight
	}
	rank[start] = 1
	for range 300 {
		next := make([]float64, len(rank))
		next[start] = 1 - damping
		for _, e := range w.edges {
			next[e.to] += damping * rank[e.from] * e.weight / out[e.from]
		}
		for node, total := range out {
			if total == 0 {
				next[start] += damping * rank[node]
			}
		}
		rank = next
	}
	return rank
}

func TestStarIsPersonalisedPageRank(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, damping := drawWorld(t), rapid.Float64Range(0.05, 0.9).Draw(t, "damping")
		for i := range w.edges {
			w.edges[i].name = "edge"
		}
		g, err := w.build()
		require.NoError(t, err)
		for start, row := range solve(t, g, compile(t, g, "edge*", damping)) {
			distance := 0.0
			for node, rank := range w.pageRank(start, damping) {
				distance += math.Abs(rank - row.At(graph.NodeID(node)))
			}
			require.Less(t, distance, 1e-8)
		}
	})
}

func TestADeadEndFailsAndIsNotSpreadAbout(t *testing.T) {
	g := triples(t, "u,works,c1", "u,works,c2", "c1,makes,p1", "p2")
	model := compile(t, g, "works/makes", path.DefaultContinue)
	require.Equal(t, map[string]float64{"p1": 1}, answers(t, g, model))
	model.BacktrackFails = 1
	require.Equal(t, map[string]float64{"p1": 0.5}, answers(t, g, model))
	require.Equal(t, automaton.Shares{Finished: 0.5, Failed: 0.5}, solve(t, g, model)[0].Shares)
}

func TestDocumentedChances(t *testing.T) {
	g := triples(t, "s,a,x", "s,b,y", "x,a,z", "w,c,s")
	for text, want := range map[string]map[string]float64{
		".":          {"x": 1. / 3, "y": 1. / 3},
		".|^c":       {"x": 1. / 6, "y": 1. / 6, "w": 0.5},
		"!(a|^a)":    {"y": 0.25, "w": 0.25},
		"a|a|b":      {"x": 2. / 3, "y": 1. / 3},
		"a|(a|b)":    {"x": 2. / 3, "y": 1. / 3},
		"a|a/a":      {"x": 0.5, "z": 0.5},
		"a{1,2}":     {"x": 0.2, "z": 0.8},
		"a*":         {"s": 0.2, "x": 0.16, "z": 0.128},
		"(a*)*":      {"s": 0.2, "x": 0.16, "z": 0.128},
		"a*/[node]":  {"s": 0.5, "x": 0.25, "z": 0.125},
		"[node]*":    {"s": 1},
		"a{0}":       {"s": 1},
		"a/^(c/a)":   {"w": 1},
		"[same]|a":   {"x": 0.5},
		" a /\n\ta ": {"z": 1},
	} {
		model := compile(t, g, text, 0.8)
		model.BacktrackFails = 1
		require.InDeltaMapValues(t, want, answers(t, g, model), 1e-12, text)
	}
}

func TestEndlessTestsFail(t *testing.T) {
	g := triples(t, "s,a,x")
	require.Equal(t, automaton.Shares{Finished: 0.5, Failed: 0.5}, solve(t, g, compile(t, g, "a|[node]+", 1))[0].Shares)
}

func TestFewStatesAndVariants(t *testing.T) {
	g := triples(t, "s,a,x", "s,b,y", "s,c,y")
	for text, states := range map[string]int{
		"a*": 1, "(a|b|^c)*": 1, "(a*)*": 1, "(a*/b*)*": 1, "(a|a)*": 1, "([node]/a)*": 1, "[node]": 1, "a*/[!same]": 1,
		"a": 2, "a+": 2, "a/b*": 2, "a/a*": 2, "(a/b)*": 2, "a/b*|c/b*": 2, "a/b|c/b": 3, "a{80}": 81, ".{1,40}": 41,
	} {
		model := compile(t, g, text, path.DefaultContinue)
		require.Equal(t, states, model.Params.States(), text)
		require.Equal(t, strings.Contains(text, "same"), model.Variants == automaton.SameLabel, text)
		require.Zero(t, model.BacktrackFails)
	}
}

func TestHasWildcard(t *testing.T) {
	for text, want := range map[string]bool{"a/.": true, "!a": true, "a.b/[!A]/<.>": false} {
		expr, err := path.Parse(text)
		require.NoError(t, err)
		require.Equal(t, want, expr.HasWildcard(), text)
	}
}

func TestNamesOfKnowledgeGraphs(t *testing.T) {
	for name, text := range map[string]string{
		"_has_part": "_has_part", "P31": "P31", "12": "12", "rdf:type": "rdf:type", "part-of.v2": "part-of.v2",
		"/film/actor./film": "</film/actor./film>", "part of": "<part of>", "a->b": `<a-\>b>`, `a\b`: `<a\b>`,
		".": "<.>", "same": "same", "*": "<*>", "部分": "部分", "cafe\u0301": "caf\u00e9", "na\u00efve": "nai\u0308ve",
		"<http://x.org/a#b>": "<http://x.org/a#b>", "http://x.org/a": "<http://x.org/a>", "^up": "<^up>",
	} {
		g := triples(t, "s,other,y", "s,"+name+",x")
		require.Equal(t, map[string]float64{"x": 1}, answers(t, g, compile(t, g, text, path.DefaultContinue)), text)
	}
}

func schemaGraph(t *testing.T) *graph.Graph {
	schema, err := graph.NewSchema(
		graph.NodeType{Name: "Root", In: []string{"below"}, Out: []string{"left", "right"}},
		graph.NodeType{Name: "Leaf", In: []string{"above", "beside"}, Out: []string{"up"}},
		graph.NodeType{Name: "same", In: []string{"above"}},
	)
	require.NoError(t, err)
	b := graph.NewBuilder(schema)
	root, leaf := b.AddNode(graph.Node{ID: "root", Type: "Root"}), b.AddNode(graph.Node{ID: "leaf", Type: "Leaf"})
	b.Connect(root, "left", leaf, "above")
	b.Connect(root, "right", b.AddNode(graph.Node{ID: "end", Type: "same"}), "above")
	b.Connect(leaf, "up", root, "below")
	g, err := b.Build()
	require.NoError(t, err)
	return g
}

func TestGraphWithASchema(t *testing.T) {
	g := schemaGraph(t)
	for text, want := range map[string]map[string]float64{
		"./.": {"root": 0.5}, "left|up": {"leaf": 0.5}, "./[<same>]": {"end": 0.5}, "!left": {"end": 1},
	} {
		model := compile(t, g, text, path.DefaultContinue)
		model.BacktrackFails = 1
		require.InDeltaMapValues(t, want, answers(t, g, model), 1e-12, text)
	}
}

func TestCompilerAllowsANameThatSomeGraphHas(t *testing.T) {
	expr, err := path.Parse("a|b")
	require.NoError(t, err)
	compiler := path.NewCompiler(expr, path.DefaultContinue)
	for _, g := range []*graph.Graph{triples(t, "s"), triples(t, "s,a,x"), triples(t, "s,a,x"), triples(t, "s,b,x")} {
		require.ErrorContains(t, compiler.Check(), "unknown edge type")
		model, err := compiler.Compile(g.Schema())
		require.NoError(t, err)
		require.Zero(t, model.BacktrackFails)
		model.BacktrackFails = 1
		require.Equal(t, 0.5*float64(g.NumEdges()), solve(t, g, model)[0].Finished)
	}
	require.NoError(t, compiler.Check())

	_, err = path.NewCompiler(expr, path.DefaultContinue).Compile(schemaGraph(t).Schema())
	require.ErrorContains(t, err, "unknown edge type a")
}

func manyTypes(t require.TestingT, n int) *graph.Graph {
	var items []string
	for i := range n {
		items = append(items, fmt.Sprintf("s,r%d,x", i))
	}
	return triples(t, items...)
}

func TestOnlyTheRoutesThatAreTakenCountTowardTheLimit(t *testing.T) {
	g := manyTypes(t, 100)
	require.Equal(t, 301, compile(t, g, "r0{1,300}", path.DefaultContinue).Params.States())
	expr, err := path.Parse(".{1,300}")
	require.NoError(t, err)
	_, err = expr.Compile(g.Schema(), path.DefaultContinue)
	require.ErrorContains(t, err, "301 states on the 200 routes that it takes")
}

func BenchmarkCompile(b *testing.B) {
	g := manyTypes(b, 237)
	for _, text := range []string{strings.Repeat("^", path.MaxLength-2) + "r0", "r0*", "r1/r2*", "r0{80}", ".{1,40}", "(r0?){300}", "([node]?/r0?){100}"} {
		b.Run(text[:min(len(text), 20)], func(b *testing.B) {
			for b.Loop() {
				compile(b, g, text, path.DefaultContinue)
			}
		})
	}
}
