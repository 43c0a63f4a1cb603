package path_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/graph"
)

func mistake(t *testing.T, g *graph.Graph, text string) *path.Error {
	t.Helper()
	expr, err := path.Parse(text)
	if err == nil {
		_, err = expr.Compile(g.Schema(), path.DefaultContinue)
	}
	var found *path.Error
	require.ErrorAs(t, err, &found, text)
	return found
}

func TestMistakesArePlaced(t *testing.T) {
	g := triples(t, "s,a,x", "s,works,x", "s,_hypernym,x", "s,/people/person/nationality,x")
	// § marks the place.
	for marked, problem := range map[string]string{
		"§":                             "expected a step, found the end",
		"a/§":                           "expected a step, found the end",
		"a|§|a":                         `expected a step, found "|"`,
		"a/(a|§)":                       `expected a step, found ")"`,
		"§*a":                           `expected a step, found "*"`,
		"^§":                            "expected a step",
		"!§[node]":                      "expected a step",
		"§/people/person":               "in angle brackets",
		"a §a":                          `unexpected "a": join steps with /`,
		"(a §a)":                        `unexpected "a"`,
		"a§[node]":                      `unexpected "["`,
		"(a§]":                          `unexpected "]"`,
		"a/§(a|(a)":                     "this ( is never closed",
		"a§)":                           "this ) closes nothing",
		"a/§<b c":                       "this < is never closed",
		"§<>":                           "cannot be empty",
		"§[node":                        "this [ is never closed",
		"[§]":                           "expected a node type",
		"[node|§!node]":                 "expected a node type",
		"[node§,node]":                  "expected | or ]",
		"a§{1,2":                        "this { is never closed",
		"a§{}":                          "need counts",
		"a{§-1}":                        "expected counts",
		"a{1,§x}":                       "expected counts",
		"a{1,2§,3}":                     "expected counts",
		"a§{3,1}":                       "write {1,3}",
		"a{§1001}":                      "limit of 1000",
		"a{§99999999999999999999,}":     "limit of 1000",
		"a/§wroks":                      "unknown edge type wroks: did you mean works?",
		"§Works{0}":                     "did you mean works?",
		"§hypernym*":                    "did you mean _hypernym?",
		"§nationality":                  "did you mean </people/person/nationality>?",
		"a/[§Node]":                     "unknown node type Node: did you mean node?",
		"a/§node":                       "tested as [node]",
		"[§works]":                      "it is an edge type",
		"§(a{100}){100}":                "limit of 1024 points",
		"§(a?){1000}":                   "limit of 65536 choices",
		"§a{0}{1000}{1000}{1000}":       "limit of 65536 choices",
		"§[node]{300}":                  "limit of 256 tests",
		"§a" + strings.Repeat("*", 101): "deeper than the limit of 100",
		strings.Repeat("(", 100) + "§" + strings.Repeat("(", 100_000): "deeper than the limit of 100",
		strings.Repeat(" ", path.MaxLength) + "§a":                    "longer than the limit",
	} {
		err := mistake(t, g, strings.Replace(marked, "§", "", 1))
		require.Contains(t, err.Problem, problem, marked)
		require.Equal(t, strings.Index(marked, "§"), err.Offset, marked)
		require.Less(t, len(err.Error()), 500)
	}
}

func TestCaretFollowsDisplayWidth(t *testing.T) {
	err := mistake(t, triples(t, "s,a,x"), "部分/e\u0301\t/)")
	require.Equal(t, "path expression, column 8: expected a step, found \")\"\n    部分/e\u0301 /)\n            ^", err.Error())
}

func TestCompileRefuses(t *testing.T) {
	err := mistake(t, schemaGraph(t), "left/^left")
	require.Contains(t, err.Problem, "^ needs a plain graph")
	require.Equal(t, 5, err.Offset)

	g := manyTypes(t, 237)
	long, parseErr := path.Parse(".{1,1000}")
	require.NoError(t, parseErr)
	for goOn, want := range map[float64]string{0.5: "too large for this graph", -1: "from 0 to 1", 2: "from 0 to 1", math.NaN(): "from 0 to 1"} {
		_, err := long.Compile(g.Schema(), goOn)
		require.ErrorContains(t, err, want)
	}
}

// FuzzParse checks that any text gives a placed error, or distributions that sum to 1.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a/b*", "^(a|<b>){1,3}", "([node]|[!same]|.)+", "!(a|^b)?", "a{,2}/(", `<a\>`, "\xff\x00"} {
		f.Add(seed)
	}
	schema := triples(f, "s,a,x", "s,b,x").Schema()
	f.Fuzz(func(t *testing.T, text string) {
		expr, err := path.Parse(text)
		if err != nil {
			require.IsType(t, &path.Error{}, err)
			require.Equal(t, 2, strings.Count(err.Error(), "\n"))
			return
		}
		compiler := path.NewCompiler(expr, path.DefaultContinue)
		model, err := compiler.Compile(schema)
		require.NoError(t, err)
		require.NoError(t, model.Validate())
		for _, sum := range model.Params.Sum().Data {
			require.InDelta(t, 1, sum, 1e-9)
		}
		if err := compiler.Check(); err != nil {
			require.Contains(t, err.Error(), "unknown")
		}
	})
}
