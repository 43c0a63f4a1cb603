package golang

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
)

func convertFile(t testing.TB, source string) *graph.Graph {
	t.Helper()
	results := Graphs("t.go", []byte(source), syntax.Options{})
	require.NoError(t, results[0].Skipped)
	return results[0].Graph
}

func definitionsIn(g *graph.Graph) (described []string) {
	pairs, _ := g.Relation(Definition)
	for _, p := range pairs {
		use, declaration := g.Node(p[0]), g.Node(p[1])
		described = append(described, fmt.Sprintf("%s %d:%d>%d:%d", use.Label, use.Line, use.Col, declaration.Line, declaration.Col))
	}
	return described
}

const sample = `package p
import "other"
var top int
func (r *T[E]) f(x int) (err error) {
y, err := other.F(x, top)
if x := x; x > 0 { _ = other.S{y: r.x} }
switch v := y.(type) { case E: go func() { _ = v }() }
L: for i := range missing { i++; break L }
_ = map[other.K]func(){other.A: func() { z := x; _ = make(other.T, z) }}
}
`

func TestDefinition(t *testing.T) {
	want := []string{
		"err 5:3>4:25", "x 5:18>4:17", "x 6:8>4:17", "x 6:11>6:3", "r 6:34>4:6",
		"y 7:12>5:0", "E 7:28>4:11", "v 7:47>7:7", "i 8:28>8:7", "L: 8:39>8:0", "x 9:46>4:17", "z 9:67>9:41",
	}
	for _, source := range []string{sample, "\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		assert.Equal(t, want, definitionsIn(convertFile(t, source)))
	}
	results := Graphs("t.go", []byte(sample), syntax.Options{PerFunction: true})
	require.Len(t, results, 1)
	assert.Equal(t, want, definitionsIn(results[0].Graph))
	assert.Equal(t, "t.go:T.f", results[0].Graph.Origin().Name)
	assert.Equal(t, "\n\n\n"+sample[strings.Index(sample, "func"):], results[0].Graph.Origin().Source)
}

// The parser's own resolution, by scopes alone, is independent of go/types. It is not to be
// trusted on the keys of literals. GFSA_GO_SOURCE names other code to check than this module's.
func TestDefinitionAgreesWithTheParser(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(cmp.Or(os.Getenv("GFSA_GO_SOURCE"), ".."), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.Contains(path, "testdata") {
			return err
		}
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, path, source, 0)
		require.NoError(t, err)
		got := map[string]bool{}
		for _, link := range definitionsIn(convertFile(t, string(source))) {
			got[strings.Fields(link)[1]] = true
		}
		for _, decl := range file.Decls {
			if _, ok := decl.(*ast.FuncDecl); !ok {
				continue
			}
			keys := map[ast.Node]bool{}
			for n := range ast.Preorder(decl) {
				if pair, ok := n.(*ast.KeyValueExpr); ok {
					keys[pair.Key] = true
				}
				ident, ok := n.(*ast.Ident)
				if !ok || ident.Obj == nil || ident.Obj.Kind == ast.Fun || keys[n] || ident.Name == "_" {
					continue
				}
				if at := ident.Obj.Pos(); at != ident.Pos() && decl.Pos() <= at && at < decl.End() {
					use, declaration := fset.PositionFor(ident.Pos(), false), fset.PositionFor(at, false)
					link := fmt.Sprintf("%d:%d>%d:%d", use.Line, use.Column-1, declaration.Line, declaration.Column-1)
					assert.True(t, got[link], "%s lacks %s %s", path, ident.Name, link)
					checked++
				}
			}
		}
		return nil
	})
	require.NoError(t, err)
	assert.Greater(t, checked, 1000)
}

func TestSyntaxErrorNamesItsLine(t *testing.T) {
	results := Graphs("t.go", []byte("package p\n//line other.go:90\nfunc {"), syntax.Options{})
	assert.ErrorContains(t, results[0].Skipped, "t.go:3: expected")
}

func TestLongExpression(t *testing.T) {
	long := func(terms int) string {
		return "package p\nfunc f(a int) int { return a" + strings.Repeat("+a", terms-1) + " }"
	}
	assert.Len(t, definitionsIn(convertFile(t, long(5000))), 5000)
	assert.ErrorContains(t, Graphs("t.go", []byte(long(3*syntax.MaxDepth)), syntax.Options{})[0].Skipped, "nested too deeply")
	for _, opening := range []string{"(", "!", "-(", "[]T{"} { // never closed, so the parser would say something else
		source := "package p\nvar x = " + strings.Repeat(opening, syntax.MaxDepth+1)
		assert.ErrorContains(t, Graphs("t.go", []byte(source), syntax.Options{})[0].Skipped, "t.go:2: the code is nested too deeply")
	}
}

func FuzzGraphs(f *testing.F) {
	f.Add(sample, true)
	f.Add("package p\ntype T[P ~int|any] struct{ a, b chan<- []P `t` }\nfunc f(a ...int) { select { case x := <-c: goto L } }", false)
	f.Fuzz(func(t *testing.T, source string, perFunction bool) {
		for _, r := range Graphs("t.go", []byte(source), syntax.Options{PerFunction: perFunction}) {
			if r.Skipped != nil {
				assert.NotContains(t, r.Skipped.Error(), "schema")
				assert.NotContains(t, r.Skipped.Error(), "relation")
			}
		}
	})
}
