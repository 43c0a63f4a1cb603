package export_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/export"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/pad/stride"
	"github.com/gfsa-go/gfsa/sampling"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// An answer is a part with a row for each of its nodes.
type answer struct {
	export.Part
	rows []automaton.Row
}

func nodes(t require.TestingT, ids ...string) *graph.Graph {
	b := graph.NewBuilder(nil)
	for _, id := range ids {
		b.Node(id)
	}
	g, err := b.Build()
	require.NoError(t, err)
	return g
}

func drawAnswer(t *rapid.T) answer {
	ids := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-c][a-c,;"\t\né東 ]{0,3}`), 1, 6, rapid.ID).Draw(t, "ids")
	a := answer{Part: export.Part{Graph: nodes(t, ids...), Index: rapid.IntRange(0, 99).Draw(t, "index")}}
	a.Nodes = len(ids) + rapid.IntRange(0, 2).Draw(t, "padding")
	a.Starts = append([]graph.NodeID{}, rapid.SliceOfN(rapid.Int32Range(0, int32(len(ids)-1)), 0, 7).Draw(t, "starts")...)
	for start := range graph.NodeID(len(ids)) {
		row := automaton.Row{Start: start, Shares: automaton.Shares{Finished: 1}}
		for node := range graph.NodeID(len(ids)) {
			if rapid.Bool().Draw(t, "listed") {
				row.Nodes, row.Probs = append(row.Nodes, node), append(row.Probs, rapid.Float64Range(0, 1).Draw(t, "p"))
			}
		}
		a.rows = append(a.rows, row)
	}
	return a
}

func drawAnswers(t *rapid.T) (answers []answer, dataSet bool) {
	answers = rapid.SliceOfN(rapid.Custom(drawAnswer), 1, 3).Draw(t, "answers")
	return answers, len(answers) > 1
}

// write passes the rows two at a time.
func write(t require.TestingT, opts export.Options, answers ...answer) *bytes.Buffer {
	var out bytes.Buffer
	w, err := export.NewWriter(&out, opts)
	require.NoError(t, err)
	for _, a := range answers {
		starts, err := w.Begin(a.Part)
		require.NoError(t, err)
		for some := range slices.Chunk(starts, 2) {
			var rows []automaton.Row
			for _, start := range some {
				rows = append(rows, a.rows[start])
			}
			require.NoError(t, w.WriteRows(rows))
		}
	}
	require.NoError(t, w.Close())
	return &out
}

type edge struct {
	Graph          int
	Source, Target string
	Probability    float64
}

func TestTextReadsBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		answers, _ := drawAnswers(t)
		var want []edge
		for _, a := range answers {
			for _, start := range a.Starts {
				for node, p := range a.rows[start].All() {
					want = append(want, edge{a.Index, a.Graph.ID(start), a.Graph.ID(node), p})
				}
			}
		}
		for format, separator := range map[export.Format]rune{export.CSV: ',', export.TSV: '\t'} {
			reader := csv.NewReader(write(t, export.Options{Format: format, DataSet: true}, answers...))
			reader.Comma = separator
			records, err := reader.ReadAll()
			require.NoError(t, err)
			require.Equal(t, []string{"graph", "source", "target", "probability"}, records[0])
			var got []edge
			for _, record := range records[1:] {
				e := edge{Source: record[1], Target: record[2]}
				_, err := fmt.Sscan(record[0]+" "+record[3], &e.Graph, &e.Probability)
				require.NoError(t, err)
				got = append(got, e)
			}
			require.Equal(t, want, got)
		}
		var got []edge
		for line := range bytes.Lines(write(t, export.Options{Format: export.JSONL, DataSet: true}, answers...).Bytes()) {
			var e edge
			require.NoError(t, json.Unmarshal(line, &e))
			got = append(got, e)
		}
		require.Equal(t, want, got)
	})
}

func TestDenseIsASliceOfTheWholeArray(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		answers, dataSet := drawAnswers(t)
		starts, width := 0, 0
		for _, a := range answers {
			starts, width = max(starts, len(a.Starts)), max(width, a.Nodes)
		}
		whole, err := tensor.New[float64](len(answers), starts, width)
		require.NoError(t, err)
		for g, a := range answers {
			for i, start := range a.Starts {
				for node, p := range a.rows[start].All() {
					whole.At(g, i)[node] = p
				}
			}
		}
		if !dataSet {
			whole.Shape = whole.Shape[1:]
		}
		var slice stride.Slice
		if text := rapid.SampledFrom([]string{"", "::-1", "1:, ::2", "..., -1", "None, :0", "::-2, ..., 3:0:-1"}).Draw(t, "slice"); text != "" {
			slice, err = stride.Parse(text)
			require.NoError(t, err)
		}
		want, err := stride.Apply(whole, slice)
		require.NoError(t, err)

		got, err := npy.Read[float64](write(t, export.Options{Format: export.NPY, DataSet: dataSet, Slice: slice}, answers...))
		require.NoError(t, err)
		require.Equal(t, want.Shape, got.Shape)
		require.True(t, slices.Equal(want.Data, got.Data))
	})
}

func member[T npy.Element](t require.TestingT, file *bytes.Buffer, name string) []T {
	archive, err := npy.OpenArchive(bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	array, err := npy.Get[T](archive, name)
	require.NoError(t, err)
	return append([]T(nil), array.Data...)
}

func TestSparseIsBlockDiagonal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		answers, dataSet := drawAnswers(t)
		var starts, sources, targets []int
		var probs []float64
		indptr, ptr := []int{0}, []int{0}
		for g, a := range answers {
			for _, start := range a.Starts {
				for node, p := range a.rows[start].All() {
					sources, targets, probs = append(sources, ptr[g]+int(start)), append(targets, ptr[g]+int(node)), append(probs, p)
				}
				starts, indptr = append(starts, ptr[g]+int(start)), append(indptr, len(probs))
			}
			ptr = append(ptr, ptr[g]+a.Nodes)
		}
		file := write(t, export.Options{Format: export.NPZ, DataSet: dataSet}, answers...)
		want := map[string][]int{
			"shape": {len(starts), ptr[len(answers)]}, "indptr": indptr, "indices": targets,
			"starts": starts, "edge_index": slices.Concat(sources, targets),
		}
		if dataSet {
			want["ptr"] = ptr
		}
		for name, values := range want {
			require.Equal(t, values, member[int](t, file, name), name)
		}
		require.Equal(t, probs, member[float64](t, file, "data"))
		require.Equal(t, probs, member[float64](t, file, "edge_weight"))
		require.Len(t, member[float64](t, file, "unfinished"), len(starts))
	})
}

// full returns a row of n different probabilities for each of n nodes.
func full(t require.TestingT, n int) (a answer) {
	ids, all := make([]string, n), make([]graph.NodeID, n)
	for i := range n {
		ids[i], all[i] = "n"+strconv.Itoa(i), graph.NodeID(i)
	}
	a.Graph = nodes(t, ids...)
	for i := range n {
		row := automaton.Row{Start: all[i], Nodes: all, Probs: make([]float64, n), Shares: automaton.Shares{Finished: 1}}
		for j := range n {
			row.Probs[j] = float64(1+i*n+j) / float64(n*n*n)
		}
		a.rows = append(a.rows, row)
	}
	return a
}

func TestLargeSparseSpillsAndTidiesUp(t *testing.T) {
	a, dir := full(t, 800), t.TempDir()
	file := write(t, export.Options{Format: export.NPZ, TempDir: dir}, a)
	var want []float64
	for _, row := range a.rows {
		want = append(want, row.Probs...)
	}
	assert.True(t, slices.Equal(want, member[float64](t, file, "edge_weight")))
	for entry, source := range member[int](t, file, "edge_index")[:len(want)] {
		if source != entry/len(a.rows) {
			t.Fatalf("entry %d has the source %d", entry, source)
		}
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestManyNodeIDsComeBackFromTheirFile(t *testing.T) {
	ids := make([]string, 100_000)
	for i := range ids {
		ids[i] = "é-node-" + strconv.Itoa(i)
	}
	file := write(t, export.Options{Format: export.NPZ}, answer{Part: export.Part{Graph: nodes(t, ids...), Starts: []graph.NodeID{}}})
	var want bytes.Buffer
	require.NoError(t, npy.WriteStrings(&want, slices.Values(ids), len("e-node-99999"), len(ids)))
	assert.True(t, bytes.Contains(file.Bytes(), want.Bytes()))
}

func TestSciPyOpensTheArchive(t *testing.T) {
	if exec.Command("python3", "-c", "import scipy.sparse").Run() != nil {
		t.Skip("needs python3 with SciPy")
	}
	name := filepath.Join(t.TempDir(), "out.npz")
	require.NoError(t, os.WriteFile(name, write(t, export.Options{Format: export.NPZ}, full(t, 2)).Bytes(), 0o666))
	const script = `import sys, numpy, scipy.sparse
print(scipy.sparse.load_npz(sys.argv[1]).toarray().tolist(), numpy.load(sys.argv[1])["node_ids"].tolist())`
	out, err := exec.Command("python3", "-c", script, name).CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Equal(t, "[[0.125, 0.25], [0.375, 0.5]] ['n0', 'n1']", strings.TrimSpace(string(out)))
}

func TestTable(t *testing.T) {
	a := answer{Part: export.Part{Graph: nodes(t, "é", "\x1b[2J"), Starts: []graph.NodeID{0}}}
	a.rows = []automaton.Row{{Nodes: []graph.NodeID{0, 1}, Probs: []float64{2e-9, 0.25}, Shares: automaton.Shares{Finished: 0.25, Failed: 0.75, Unfinished: 1e-12}}}
	assert.Equal(t, `é  finished 0.25, failed 0.75, unfinished 1e-12
  \x1b[2J  0.25000  █████
  é        2.0e-09
`, write(t, export.Options{Format: export.Table}, a).String())
	assert.Contains(t, write(t, export.Options{Format: export.Table, Color: true}, a).String(), "\x1b[1mé\x1b[0m")
	assert.Contains(t, write(t, export.Options{Format: export.Table}, full(t, 12)).String(), "  and 2 more, with 0.001736 in all\n")
}

func TestMisuseIsAnError(t *testing.T) {
	a := full(t, 2)
	begun := func() *export.Writer {
		w, err := export.NewWriter(io.Discard, export.Options{Format: export.NPY})
		require.NoError(t, err)
		_, err = w.Begin(a.Part)
		require.NoError(t, err)
		return w
	}
	assert.ErrorContains(t, begun().Close(), "2 starts were never written")
	assert.ErrorContains(t, begun().WriteRows(a.rows[1:]), "not the next")
	assert.ErrorContains(t, begun().WriteRows(full(t, 3).rows), "does not fit")
	w := begun()
	require.NoError(t, w.WriteRows(a.rows))
	_, err := w.Begin(a.Part)
	assert.ErrorContains(t, err, "data set")
	_, err = export.NewWriter(io.Discard, export.Options{Format: export.CSV, Slice: stride.Slice{stride.Index(0)}})
	assert.ErrorContains(t, err, "sliced")
}

func TestWalksAsTextAndAsAnArray(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		paths := rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Range(0, 2), 1, 5), 0, 8).Draw(t, "walks")
		written := func(format export.Format) *bytes.Buffer {
			var out bytes.Buffer
			w, err := export.NewWalkWriter(&out, export.Part{Graph: nodes(t, "a", "b c", "5%")}, export.Options{Format: format})
			require.NoError(t, err)
			for some := range slices.Chunk(paths, 3) {
				var walks []sampling.Walk
				for _, path := range some {
					walks = append(walks, sampling.Walk{Nodes: path})
				}
				require.NoError(t, w.Write(walks))
			}
			require.NoError(t, w.Close())
			return &out
		}
		array, err := npy.Read[int32](written(export.NPY))
		require.NoError(t, err)
		require.Equal(t, len(paths), array.Shape[0])
		text := ""
		for i, path := range paths {
			require.Equal(t, slices.Concat(path, slices.Repeat([]int32{-1}, array.Shape[1]-len(path))), array.At(i))
			var words []string
			for _, node := range path {
				words = append(words, []string{"a", "b%20c", "5%25"}[node])
			}
			text += strings.Join(words, " ") + "\n"
		}
		require.Equal(t, text, written(export.Words).String())
	})
}

func BenchmarkWriter(b *testing.B) {
	a := full(b, 1000)
	for _, format := range []export.Format{export.TSV, export.JSONL, export.NPY, export.NPZ} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				w, err := export.NewWriter(io.Discard, export.Options{Format: format})
				require.NoError(b, err)
				_, err = w.Begin(a.Part)
				require.NoError(b, err)
				require.NoError(b, w.WriteRows(a.rows))
				require.NoError(b, w.Close())
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "Mentries/s")
		})
	}
}

func TestRowsInAnyOrderGiveTheSameFile(t *testing.T) {
	b := graph.NewBuilder(nil)
	b.Link(b.Node("a"), "", b.Node("b"))
	g, err := b.Build()
	require.NoError(t, err)
	rows := []automaton.Row{
		{Start: 0, Nodes: []graph.NodeID{0, 1}, Probs: []float64{0.25, 0.75}, Shares: automaton.Shares{Finished: 1}},
		{Start: 1, Nodes: []graph.NodeID{1}, Probs: []float64{0.5}, Shares: automaton.Shares{Finished: 0.5, Failed: 0.5}},
	}
	begin := func(dst io.Writer) *export.Writer {
		w, err := export.NewWriter(dst, export.Options{Format: export.NPY})
		require.NoError(t, err)
		_, err = w.Begin(export.Part{Graph: g})
		require.NoError(t, err)
		return w
	}
	var want bytes.Buffer
	ordered := begin(&want)
	require.False(t, ordered.AnyOrder())
	require.NoError(t, errors.Join(ordered.WriteRows(rows), ordered.Close()))

	file, err := os.Create(filepath.Join(t.TempDir(), "rows.npy"))
	require.NoError(t, err)
	defer file.Close()
	w := begin(file)
	require.True(t, w.AnyOrder())
	require.Error(t, w.WriteRowAt(0, rows[1]))
	require.NoError(t, errors.Join(w.WriteRowAt(1, rows[1]), w.WriteRowAt(0, rows[0]), w.Close()))
	got, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	require.Equal(t, want.Bytes(), got)
	require.Equal(t, ordered.Summary(), w.Summary())

	w = begin(file)
	require.True(t, w.AnyOrder())
	require.ErrorContains(t, w.Close(), "node 0 was never written")
}
