package python

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/graph"
)

// describe lists a relation's pairs by the places of their nodes.
func describe(g *graph.Graph, relation string) (described []string) {
	pairs, _ := g.Relation(relation)
	for _, p := range pairs {
		s, t := g.Node(p[0]), g.Node(p[1])
		described = append(described, fmt.Sprintf("%d:%d>%d:%d", s.Line, s.Col, t.Line, t.Col))
	}
	return described
}

// marked makes a test of source in which ? precedes one occurrence of a variable, and !
// precedes each that it must be linked to. It returns the clean source and the pairs.
func marked(source string) (clean, from string, want []string) {
	var targets []string
	for i, line := range strings.Split(source, "\n") {
		for col := strings.IndexAny(line, "?!"); col >= 0; col = strings.IndexAny(line, "?!") {
			if place := fmt.Sprintf("%d:%d", i+1, col); line[col] == '?' {
				from = place + ">"
			} else {
				targets = append(targets, place)
			}
			line = line[:col] + line[col+1:]
		}
		clean += line + "\n"
	}
	for _, target := range targets {
		want = append(want, from+target)
	}
	return clean, from, want
}

func checkMarked(t *testing.T, relation string, cases map[string]string) {
	p := newParser(t, Full)
	for name, source := range cases {
		t.Run(name, func(t *testing.T) {
			clean, from, want := marked(source)
			if strings.Contains(clean, "except*") && result(t, p, clean).Skipped != nil {
				t.Skip("needs Python 3.11")
			}
			got := slices.DeleteFunc(describe(labelled(t, p, clean), relation), func(pair string) bool {
				return !strings.HasPrefix(pair, from)
			})
			assert.ElementsMatch(t, want, got)
		})
	}
}

func TestLastWrite(t *testing.T) {
	checkMarked(t, LastWrite, map[string]string{
		"match with wildcard":    "def f(a):\n x = 0\n match a:\n  case 1: !x = 1\n  case _: !x = 2\n return ?x",
		"match may fail":         "!x = 0\nmatch a:\n case [!x]: pass\n case {**!x}: pass\n case 1 as !x: pass\n?x",
		"guard keeps captures":   "x = 0\nmatch a:\n case !x if b: pass\n case _: ?x",
		"alternatives":           "x = 0\nmatch a:\n case [*!x] | C(k=!x): ?x",
		"with":                   "with a as !x: y = ?x",
		"with body":              "y = 0\nwith a as x: !y = x\n?y",
		"async":                  "async def f(x):\n async with a as (!x, b):\n  async for c in ?x: x = 1",
		"augmented":              "!x = 0\nwhile a: ?!x += 1",
		"annotated":              "!x: int = 0\nx: int\n?x",
		"unpacking":              "x = 0\n[a, (b, *!x)] = c\nx.y = x[0] = 1\n?x",
		"deleted":                "x = 0\ndel !x\n?x = 1",
		"loop else":              "x = 0\nfor a in b:\n !x = 1\n if c: break\n x = 2\nelse: !x = 3\n?x",
		"break in loop else":     "while a:\n while b: pass\n else:\n  !x = 1\n  break\n !x = 2\n?x",
		"handler":                "!x = 0\ntry:\n !x = 1\n !x = 2\nexcept A: x = 3\nexcept B: ?x\nelse: x = 4",
		"after try":              "x = 0\ntry: x = 1\nexcept E as !x: pass\nelse: !x = 2\n?x",
		"outer handler":          "!x = 0\ntry:\n try: f()\n except A: !x = 1\nexcept B: ?x",
		"in finally":             "!x = 0\ntry: !x = 1\nfinally: ?x",
		"after finally":          "x = 0\ntry: !x = 1\nfinally: f()\n?x",
		"break through finally":  "!x = 0\nwhile a:\n try:\n  x = 1\n  break\n finally: !x = 2\n?x",
		"return through finally": "def f(!x):\n if a:\n  try: return\n  finally: x = 1\n ?x",
		"exception groups":       "!x = 0\ntry: f()\nexcept* A: !x = 1\nexcept* B: ?x",
		"raise":                  "!x = 0\nif a:\n x = 1\n raise E\n?x",
		"imports":                "if a: import !x.y\nelif b: import y as !x\nelse: from z import !x\n?x",
		"definitions":            "if a:\n def !x(): x = 1\nelse:\n class !x: x = 2\n?x",
		"default is outside":     "!x = 0\ndef f(x=?x): pass",
		"function is closed":     "x = 0\ndef f(): ?x",
		"class body":             "x = 0\nclass C:\n !x = 1\n ?x",
		"lambda":                 "x = 0\nf = lambda *!x: ?x",
		"comprehension target":   "x = 0\n[?x for !x in x]",
		"first iterable":         "!x = 0\n[x for x in ?x]",
		"no leak":                "!x = 0\n[x for x in a]\n?x",
		"fresh each run":         "while a: [0 for b in c for ?!x in b]",
		"walrus leaks":           "!x = 0\n[(!x := b) for b in a]\n?x",
		"walrus may not run":     "!x = 0\na and (!x := 1) and b\n?x",
		"walrus runs first":      "x = 0\n(!x := 1) or b\n?x",
		"conditional":            "x = 0\n(!x := 1) if a else (!x := 2)\n?x",
	})
}

func TestLastRead(t *testing.T) {
	checkMarked(t, LastRead, map[string]string{
		"value before target": "?x[x] = !x",
		"dictionary order":    "{x: !x, ?x: x}",
		"conditional":         "?x if !x else x",
		"branches":            "!x if x else !x\n?x",
		"augmented":           "!x += ?x",
		"comprehension":       "f(!x)\n[!x for a in b if !x]\n?x",
		"assert message":      "assert !x, x\n?x",
		"pattern":             "match x:\n case !x.A: pass\n case ?x.B: pass",
		"not attributes":      "f(!x)\nf(a.x, x=1)\n?x",
		"not annotations":     "f(!x)\ndef g(a: x) -> x: pass\n?x",
	})
}

func TestNextControlFlow(t *testing.T) {
	checkMarked(t, NextControlFlow, map[string]string{
		"with":         "with a: ?f()\nif !a: pass",
		"try":          "try:\n ?f()\n !g()\n!except A: pass\nexcept B: pass",
		"handlers":     "try: f()\n?except A: !g()\n!except B: pass",
		"finally":      "def f():\n try: ?return\n finally: !g()\n h()",
		"case":         "match a:\n case ?1 if !b: pass\n case !_: pass\nf()",
		"loop else":    "for ?a in b: !f()\nelse: !g()\nh()",
		"definition":   "?def f(): g()\n!h()",
		"declarations": "?f()\nglobal x\npass\n!g()",
	})
}

func TestSchemasAgreeOnThePaperSubset(t *testing.T) {
	p := newParser(t, Full)
	for _, want := range paperGraphs(t) {
		got := labelled(t, p, want.Origin().Source)
		for _, relation := range allRelations {
			assert.ElementsMatch(t, describe(want, relation), describe(got, relation))
		}
	}
}

func TestWhatIsNotAnalysedHasNoRelations(t *testing.T) {
	nested := ""
	for depth := range 40 {
		nested += fmt.Sprintf("%[1]stry: f()\n%[1]sfinally:\n", strings.Repeat(" ", depth))
	}
	p := newParser(t, Full)
	for source, want := range map[string]string{
		"def f(): return\nclass C: return":        "t.py:2: C is not labelled: return is outside a function",
		nested + strings.Repeat(" ", 40) + "pass": "finally blocks are nested too deeply",
		strings.Repeat("if a: x = 1\n", 2000):     "too large to analyse",
	} {
		r := result(t, p, source)
		assert.ErrorContains(t, r.Unlabelled, want)
		assert.Empty(t, r.Graph.Relations())
	}
}

// Running the code is an oracle that shares nothing with the analysis.
func TestLastWriteCoversWhatReallyHappens(t *testing.T) {
	p := newParser(t, Full)
	output, err := exec.Command(p.Interpreter, "-I", "-W", "ignore", "testdata/observe.py").Output()
	require.NoError(t, err)
	observed := 0
	for line := range bytes.Lines(output) {
		var run struct {
			Source string
			Seen   [][2]int
		}
		require.NoError(t, json.Unmarshal(line, &run))
		g := labelled(t, p, run.Source)
		pairs, _ := g.Relation(LastWrite)
		var lines [][2]int
		for _, pair := range pairs {
			lines = append(lines, [2]int{g.Node(pair[0]).Line, g.Node(pair[1]).Line})
		}
		require.Subset(t, lines, run.Seen, run.Source)
		observed += len(run.Seen)
	}
	assert.Greater(t, observed, 500)
}
