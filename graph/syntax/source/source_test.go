package source

import (
	"context"
	"go/build"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/golang"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
)

func inFolderOf(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func needPython(t testing.TB) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
}

// outcomes lists each graph's name, or why there is none.
func outcomes(results iter.Seq2[syntax.Result, error]) (lines []string) {
	for r, err := range results {
		switch {
		case err != nil:
			lines = append(lines, "stopped: "+err.Error())
		case r.Skipped != nil:
			lines = append(lines, filepath.ToSlash(r.Skipped.Error()))
		default:
			lines = append(lines, filepath.ToSlash(r.Graph.Origin().Name))
		}
	}
	return lines
}

func TestFoldersAreConvertedInOrderPastBadFiles(t *testing.T) {
	needPython(t)
	const good = "def f(): pass\ndef g(): pass\n"
	inFolderOf(t, map[string]string{
		"a.py": good, "b/bad.py": "\n\nx = = 1", "b/c.PY": good, "notes.txt": "?", "script": good,
		".git/hook.py": good, "env/pyvenv.cfg": "", "env/lib.py": good,
	})
	for _, threads := range []int{1, 4} {
		assert.Equal(t, []string{"a.py", "b/bad.py:3: invalid syntax", "b/c.PY"},
			outcomes(Graphs(t.Context(), []string{".", "./a.py"}, Options{Threads: threads})))
	}
	assert.Equal(t, []string{"script:f", "script:g", "env/lib.py:f", "env/lib.py:g"},
		outcomes(Graphs(t.Context(), []string{"script", "env"}, Options{Schema: PythonPaper, PerFunction: true})))
}

func TestWhatStopsTheStream(t *testing.T) {
	inFolderOf(t, map[string]string{"a.go": "package a", "b.py": "", "docs/c.txt": ""})
	for want, results := range map[string]iter.Seq2[syntax.Result, error]{
		"different languages": Graphs(t.Context(), []string{"."}, Options{}),
		"found no go files":   Graphs(t.Context(), []string{"docs"}, Options{Schema: Go}),
		"neither .py nor .go": Graphs(t.Context(), []string{"docs/c.txt"}, Options{}),
		"absent.go":           Graphs(t.Context(), []string{"a.go", "absent.go"}, Options{}),
		`no schema "rust"`:    Graphs(t.Context(), []string{"."}, Options{Schema: "rust"}),
		"Python 3.9 or later": Graphs(t.Context(), []string{"b.py"}, Options{Interpreter: "gfsa-no-such-python"}),
	} {
		got := outcomes(results)
		require.Len(t, got, 1)
		assert.Regexp(t, "^stopped: .*"+want, got[0])
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, []string{"stopped: context canceled"}, outcomes(Graphs(ctx, []string{"a.go"}, Options{})))
	assert.Equal(t, []string{"big.go: the file is over 32 MiB: split it"},
		outcomes(FromText(t.Context(), "big.go", make([]byte, MaxFileBytes+1), Options{})))
}

func TestRelationOptions(t *testing.T) {
	relations := func(opts Options) (names []string) {
		for r, err := range FromText(t.Context(), "a.go", []byte("package a"), opts) {
			require.NoError(t, err)
			names = r.Graph.Relations()
		}
		return names
	}
	assert.Equal(t, []string{golang.Definition}, relations(Options{}))
	assert.Empty(t, relations(Options{NoRelations: true}))
	assert.Subset(t, relations(Options{Structure: true}), []string{golang.Definition, "SameIdentifier", "Edge:parent_out"})
}

func TestTreesShareOneSpec(t *testing.T) {
	inFolderOf(t, map[string]string{
		"a.jsonl": "{\"type\": \"A\"}\n{\"type\": \"A\", \"f\": {\"type\": \"B\"}}\n?",
		"b.json":  `{"type": "C", "line": 7}`,
	})
	assert.Equal(t, []string{"a.jsonl#1", "a.jsonl#2", "a.jsonl:3: bad JSON: invalid character '?' at start of value", "b.json#1"},
		outcomes(Graphs(t.Context(), []string{"."}, Options{Schema: Trees})))
	spec, err := InferSpec(t.Context(), []string{"a.jsonl"})
	require.NoError(t, err)
	assert.Equal(t, []string{`b.json:7: the schema has no node type "C"`}, outcomes(Graphs(t.Context(), []string{"b.json"}, Options{Spec: spec})))
}

func TestSchemaOfGoesByNames(t *testing.T) {
	for want, schema := range map[Schema]*graph.Schema{Python: python.Full.Schema(), PythonPaper: python.Paper.Schema(), Go: golang.Schema()} {
		types := slices.Clone(schema.Types())
		slices.Reverse(types)
		reordered, err := graph.NewSchema(types...)
		require.NoError(t, err)
		got, _ := SchemaOf(reordered)
		assert.Equal(t, want, got)

		partial, err := graph.NewSchema(types[1:]...)
		require.NoError(t, err)
		_, ok := SchemaOf(partial)
		assert.False(t, ok)
	}
}

func TestProgramsDoNotDependOnThreads(t *testing.T) {
	sources := func(threads int) (texts []string) {
		for g, err := range Programs(t.Context(), 5, 40, python.DefaultSize, threads) {
			require.NoError(t, err)
			texts = append(texts, g.Origin().Source)
		}
		return texts
	}
	assert.Equal(t, sources(1), sources(4))
	assert.Len(t, slices.Compact(sources(1)), 40)
}

func BenchmarkStandardLibrary(b *testing.B) {
	run := func(b *testing.B, schema Schema, paths ...string) {
		var files, labelled float64
		for b.Loop() {
			for r, err := range Graphs(b.Context(), paths, Options{Schema: schema}) {
				require.NoError(b, err)
				if files++; r.Skipped == nil && r.Unlabelled == nil {
					labelled++
				}
			}
		}
		b.ReportMetric(files/b.Elapsed().Seconds(), "files/s")
		b.ReportMetric(100*labelled/files, "%labelled")
	}
	b.Run("go", func(b *testing.B) { run(b, Go, filepath.Join(build.Default.GOROOT, "src")) })
	b.Run("python", func(b *testing.B) {
		needPython(b)
		root, err := exec.Command("python3", "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))").Output()
		require.NoError(b, err)
		paths, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "*"))
		require.NoError(b, err)
		run(b, Python, slices.DeleteFunc(paths, func(path string) bool {
			return filepath.Base(path) == "site-packages" || filepath.Ext(path) == ".txt"
		})...)
	})
}
