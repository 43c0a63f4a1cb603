package pad_test

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/pad"
	"github.com/gfsa-go/gfsa/pad/stride"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

const firstVersion = "../testdata/v1/batch.npz"

func array[T pad.Element](t require.TestingT, b *pad.Batch, name string) tensor.Dense[T] {
	values, err := pad.Array[T](b, name)
	require.NoError(t, err)
	return values
}

func drawSet(t *rapid.T) (*pad.Set, []*graph.Graph) {
	set, graphs := new(pad.Set), rapid.SliceOfN(rapid.Custom(drawGraph), 1, 5).Draw(t, "graphs")
	t.Cleanup(set.Close)
	for i, g := range graphs {
		e := exampleOf(t, g)
		e.Index = i
		require.NoError(t, set.Add(e))
	}
	return set, graphs
}

func writeAndRead(t require.TestingT, set *pad.Set, opts pad.WriteOptions) (*pad.File, *pad.Arrangement) {
	var file bytes.Buffer
	arrangement, err := set.Write(context.Background(), &file, opts)
	require.NoError(t, err)
	f, err := pad.Read(bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	return f, arrangement
}

func requireSameArrays(t require.TestingT, want, got *pad.Batch) {
	require.Equal(t, want.Arrays(), got.Arrays())
	for _, name := range want.Arrays() {
		switch {
		case strings.HasSuffix(name, "mask"):
			require.Equal(t, array[bool](t, want, name), array[bool](t, got, name), name)
		case strings.HasSuffix(name, "value"):
			requireSameTensor(t, array[float64](t, want, name), array[float64](t, got, name), name)
		default:
			requireSameTensor(t, array[int32](t, want, name), array[int32](t, got, name), name)
		}
	}
}

// requireSameTensor does not tell nil data from empty data.
func requireSameTensor[T comparable](t require.TestingT, want, got tensor.Dense[T], name string) {
	require.True(t, slices.Equal(want.Shape, got.Shape) && slices.Equal(want.Data, got.Data), "%s: want %v, got %v", name, want, got)
}

func TestStackPadsAndMarksFiller(t *testing.T) {
	examples := []*pad.Example{line(t, 3), line(t, 2), line(t, 2)}
	examples[1].Index, examples[2].Index = 1, 2
	b, err := pad.Stack(examples, pad.Config{Nodes: 4}, 2, 1)
	require.NoError(t, err)
	require.Equal(t, tensor.Of([]bool{true, true, true, false}, 2, 2, 1), array[bool](t, b, "mask"))
	require.Equal(t, []int32{0, 1, 2, -1}, array[int32](t, b, "graph_index").Data)
	require.Equal(t, []int32{3, 2, 2, 0}, array[int32](t, b, "num_nodes").Data)
	require.Equal(t, []int{2, 2, 1, 4}, array[int32](t, b, "node_type").Shape)
	require.Equal(t, tensor.Of([]int32{1, 2, 1, 0, 1, 0, 0, 0}, 2, 2, 1, 2), array[int32](t, b, "edge_target"))
	require.Equal(t, []float64{1, 1, 1, 0, 1, 0, 0, 0}, array[float64](t, b, "edge_value").Data)

	back, err := b.Examples()
	require.NoError(t, err)
	require.EqualExportedValues(t, examples, back)

	_, err = pad.Array[bool](b, "node_type")
	require.ErrorContains(t, err, `no array "node_type" of bool`)
	_, err = pad.Stack(examples, pad.Config{Nodes: 2})
	require.ErrorAs(t, err, new(*pad.TooLargeError))
	examples[2].Relations = []string{"Other"}
	_, err = pad.Stack(examples, pad.Config{})
	require.ErrorContains(t, err, "example 2 differs")
}

// The plain twin of a set encodes every graph for the final schema, and stacks in memory.
func TestFileEqualsStack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, graphs := drawSet(t)
		plan := pad.Plan{Shuffle: rapid.Bool().Draw(t, "shuffle"), Batch: rapid.SliceOfN(rapid.IntRange(1, 3), 0, 2).Draw(t, "batch")}
		if rapid.Bool().Draw(t, "buckets") {
			plan.Configs = []pad.Config{{Nodes: 8}, {Nodes: 3, Edges: 2}}
		}
		f, arrangement := writeAndRead(t, set, pad.WriteOptions{Plan: plan})
		require.Len(t, f.Buckets, len(arrangement.Buckets))
		for i, bucket := range arrangement.Buckets {
			var examples []*pad.Example
			for _, index := range bucket.Examples {
				require.Subset(t, f.Relations, graphs[index].Relations())
				e, err := pad.NewExample(graphs[index], f.Builder, f.Relations...)
				require.NoError(t, err)
				e.Index, examples = index, append(examples, e)
			}
			if examples == nil {
				require.Zero(t, f.Buckets[i].Len())
				continue
			}
			want, err := pad.Stack(examples, bucket.Config, plan.Batch...)
			require.NoError(t, err)
			require.Equal(t, want.Names, f.Buckets[i].Names)
			requireSameArrays(t, want, f.Buckets[i])
		}
	})
}

func TestPlannedBytesGrowAsTheFileDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, _ := drawSet(t)
		schema, err := set.Schema()
		require.NoError(t, err)
		model, derived := noisyModel(t, builderOf(t, schema), 2), &pad.Derived{Top: rapid.IntRange(0, 2).Draw(t, "top")}
		unplanned := func(nodes int) (rest int64) {
			var file bytes.Buffer
			_, err := set.Write(context.Background(), &file, pad.WriteOptions{
				Plan: pad.Plan{Configs: []pad.Config{{Nodes: nodes}}}, Model: model, Derived: derived,
				Planned: func(a *pad.Arrangement) { rest = -a.ExampleBytes - a.DerivedBytes },
			})
			require.NoError(t, err)
			return rest + int64(file.Len())
		}
		require.Equal(t, unplanned(10), unplanned(20)) // as many digits, so the headers are as long
	})
}

func TestDerivedEqualsASliceOfTheSolve(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const nodes, rounding = 7, 1e-12
		set, graphs := drawSet(t)
		schema, err := set.Schema()
		require.NoError(t, err)
		model := noisyModel(t, builderOf(t, schema), 2)
		slice, err := stride.Parse(rapid.SampledFrom([]string{
			"[...]", "[..., :4]", "[::-1, 1, ::-2, 1::3]", "[0, 0, 0, 0]", "[-1, None, :, 5:1:-1]", "[..., 3:3, :]", "[..., -1]",
		}).Draw(t, "slice"))
		require.NoError(t, err)
		derived := &pad.Derived{Slice: slice, Threads: rapid.IntRange(1, 3).Draw(t, "threads")}
		f, _ := writeAndRead(t, set, pad.WriteOptions{Plan: pad.Plan{Configs: []pad.Config{{Nodes: nodes}}, Batch: []int{2}}, Model: model, Derived: derived})
		require.Equal(t, model.Params.Values(), f.Model.Params.Values())

		whole, err := tensor.New[float64]((len(graphs)+1)/2, 2, nodes, nodes)
		require.NoError(t, err)
		for i, g := range graphs {
			chain, err := automaton.Compile(g, model)
			require.NoError(t, err)
			result, err := chain.Solve(context.Background(), automaton.Options{})
			require.NoError(t, err)
			for start, row := range result.Rows {
				for node, p := range row.All() {
					whole.At(i/2, i%2, start)[node] = p
				}
			}
		}
		want, err := stride.Apply(whole, slice)
		require.NoError(t, err)
		got := array[float64](t, f.Buckets[0], "derived")
		require.True(t, slices.Equal(want.Shape, got.Shape))
		require.InDeltaSlice(t, want.Data, got.Data, rounding)
	})
}

func TestTopIsRankedAndSharesAddUp(t *testing.T) {
	e := line(t, 5)
	var set pad.Set
	defer set.Close()
	require.NoError(t, set.Add(e))
	opts := pad.WriteOptions{Plan: pad.Plan{Configs: []pad.Config{{Nodes: 6}}}, Model: noisyModel(t, e.Builder, 1), Derived: &pad.Derived{}}
	dense, _ := writeAndRead(t, &set, opts)
	opts.Derived.Top = 3
	top, _ := writeAndRead(t, &set, opts)
	for start := range 6 {
		row, total := array[float64](t, dense.Buckets[0], "derived").At(0, start), 0.0
		for _, p := range row {
			total += p
		}
		shares := array[float64](t, top.Buckets[0], "derived_shares").At(0, start)
		require.InDelta(t, total, shares[0], 1e-12)
		require.InDelta(t, 1-start/5, shares[0]+shares[1]+shares[2], 1e-12)
		ascending := slices.Sorted(slices.Values(row))
		for rank, p := range array[float64](t, top.Buckets[0], "derived").At(0, start) {
			require.InDelta(t, ascending[5-rank], p, 1e-12)
			require.InDelta(t, p, row[array[int32](t, top.Buckets[0], "derived_target").At(0, start)[rank]], 1e-12)
		}
	}
}

func TestWriteRefuses(t *testing.T) {
	var set pad.Set
	defer set.Close()
	_, err := set.Write(context.Background(), io.Discard, pad.WriteOptions{})
	require.ErrorContains(t, err, "no examples")
	e := line(t, 3)
	require.NoError(t, set.Add(e))
	for want, opts := range map[string]pad.WriteOptions{
		"no example fits: the graph has 3 nodes": {Plan: pad.Plan{Configs: []pad.Config{{Nodes: 2}}}},
		"need a model":                           {Derived: &pad.Derived{}},
		"schema is not that of the examples":     {Model: noisyModel(t, builderOf(t, python.Paper.Schema()), 1)},
		"index out of range":                     {Model: noisyModel(t, e.Builder, 1), Derived: &pad.Derived{Slice: stride.Slice{stride.Index(1)}}},
	} {
		var file bytes.Buffer
		_, err := set.Write(context.Background(), &file, opts)
		require.ErrorContains(t, err, want)
		require.Zero(t, file.Len())
	}
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_, err = set.Write(ctx, io.Discard, pad.WriteOptions{})
	require.ErrorIs(t, err, context.Canceled)
}

// The file is never made again: it stands for those that users have kept.
func TestFirstVersionOpensWhole(t *testing.T) {
	f, err := pad.Load(firstVersion)
	require.NoError(t, err)
	require.Equal(t, []string{python.JumpsOutOf, python.NextControlFlow}, f.Relations)
	require.Len(t, f.Buckets, 2)

	count := 0
	for _, b := range f.Buckets {
		require.Len(t, b.Arrays(), 38)
		examples, err := b.Examples()
		require.NoError(t, err)
		probs, targets := array[float64](t, b, "derived"), array[int32](t, b, "derived_target")
		for slot, e := range examples {
			count++
			require.Len(t, e.Names.Nodes, e.Sizes.Nodes)
			require.Equal(t, e.Misuse.Bug != pad.NoBug, slices.Contains(e.Misuse.Repairs, true))
			chain, err := f.Model.Chain(e.Graph)
			require.NoError(t, err)
			result, err := chain.Solve(context.Background(), automaton.Options{})
			require.NoError(t, err)
			for start, row := range result.Rows {
				require.InDelta(t, row.At(targets.At(slot/2, slot%2, start)[0]), probs.At(slot/2, slot%2, start)[0], 1e-12)
			}
		}
		require.Positive(t, slices.Max(probs.Data))
	}
	require.Equal(t, 3, count)
}

// withMeta returns the first version's file with another "meta".
func withMeta(t testing.TB, meta string) *bytes.Reader {
	original, err := os.ReadFile(firstVersion)
	require.NoError(t, err)
	from, err := zip.NewReader(bytes.NewReader(original), int64(len(original)))
	require.NoError(t, err)
	var file bytes.Buffer
	to := zip.NewWriter(&file)
	for _, member := range from.File {
		if member.Name != "meta.npy" {
			require.NoError(t, to.Copy(member))
		}
	}
	w, err := to.Create("meta.npy")
	require.NoError(t, err)
	require.NoError(t, npy.Write(w, tensor.Of([]byte(meta), len(meta))))
	require.NoError(t, to.Close())
	return bytes.NewReader(file.Bytes())
}

func TestReadRefuses(t *testing.T) {
	_, err := pad.Load("../testdata/v1/model.npz")
	require.ErrorContains(t, err, "model.npz: this is not a batch file")
	for meta, want := range map[string]string{
		`{"format": "gfsa batch", "version": 2, "buckets": "anew"}`:                           "upgrade gfsa",
		`{"format": "gfsa batch", "version": 1, "buckets": [{"prefix": "0/", "axes": [99]}]}`: `array "0/num_nodes" has the shape`,
		`{"format": "gfsa batch", "version": 1, "buckets": [{"prefix": "7/"}]}`:               `no array "7/num_nodes"`,
	} {
		file := withMeta(t, meta)
		_, err := pad.Read(file, file.Size())
		require.ErrorContains(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	original, err := os.ReadFile(firstVersion)
	require.NoError(f, err)
	archive, err := npy.OpenArchive(bytes.NewReader(original), int64(len(original)))
	require.NoError(f, err)
	meta, err := npy.Get[uint8](archive, "meta")
	require.NoError(f, err)
	f.Add(string(meta.Data))
	f.Fuzz(func(t *testing.T, meta string) {
		data := withMeta(t, meta)
		file, err := pad.Read(data, data.Size())
		if err != nil {
			return
		}
		for _, b := range file.Buckets {
			examples, err := b.Examples()
			require.NoError(t, err)
			require.LessOrEqual(t, len(examples), b.Len())
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	builder := builderOf(b, python.Paper.Schema())
	var graphs []*graph.Graph
	for i := range 200 {
		g, err := python.Generate(1, i, python.DefaultSize)
		require.NoError(b, err)
		graphs = append(graphs, g)
	}
	for b.Loop() {
		var set pad.Set
		for _, g := range graphs {
			e, err := pad.NewExample(g, builder, g.Relations()...)
			require.NoError(b, err)
			require.NoError(b, set.Add(e))
		}
		_, err := set.Write(context.Background(), io.Discard, pad.WriteOptions{})
		require.NoError(b, err)
		set.Close()
	}
}
