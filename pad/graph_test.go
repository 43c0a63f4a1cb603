package pad_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/pad"
	"github.com/gfsa-go/gfsa/sparse"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// drawGraph returns a plain graph with some of a few node types, edge types and relations.
func drawGraph(t *rapid.T) *graph.Graph {
	b := graph.NewBuilder(nil)
	n := rapid.IntRange(1, 6).Draw(t, "nodes")
	pick := func(names ...string) string { return rapid.SampledFrom(names).Draw(t, "name") }
	for i := range n {
		b.AddNode(graph.Node{ID: fmt.Sprint("n", i), Type: pick("B", "A", "C"), Label: pick("", "x", "y")})
	}
	node := func() graph.NodeID { return rapid.Int32Range(0, int32(n-1)).Draw(t, "node") }
	for range rapid.IntRange(0, 10).Draw(t, "edges") {
		b.Link(node(), pick("s", "r", "t"), node()).Weight(float64(rapid.IntRange(1, 3).Draw(t, "weight")))
	}
	for _, name := range []string{"Far", "Near"} {
		if rapid.Bool().Draw(t, name) {
			b.SetRelation(name, []graph.Pair{{node(), node()}, {node(), node()}})
		}
	}
	g, err := b.Build()
	require.NoError(t, err)
	return g
}

func builderOf(t require.TestingT, schema *graph.Schema) *automaton.Builder {
	b, err := automaton.NewBuilder(schema)
	require.NoError(t, err)
	return b
}

func exampleOf(t require.TestingT, g *graph.Graph) *pad.Example {
	e, err := pad.NewExample(g, builderOf(t, g.Schema()), g.Relations()...)
	require.NoError(t, err)
	return e
}

func noisyModel(t require.TestingT, b *automaton.Builder, states int) *automaton.Model {
	params, err := b.InitRoutingParams(automaton.Init{Variants: 2, States: states, Stop: 0.3, StateChange: 0.2, Noise: 0.05, Seed: 1})
	require.NoError(t, err)
	return &automaton.Model{Params: params, Setup: automaton.Setup{Variants: automaton.SameLabel, BacktrackFails: 0.1}}
}

// drawRoomFor returns a config that fits some sizes, with some bounds left open.
func drawRoomFor(t *rapid.T, sizes pad.Config) pad.Config {
	for _, bound := range []*int{&sizes.Nodes, &sizes.InTagged, &sizes.InitialTransitions, &sizes.InTaggedTransitions, &sizes.Edges} {
		if *bound += rapid.IntRange(0, 5).Draw(t, "room"); rapid.IntRange(0, 4).Draw(t, "open") == 4 {
			*bound = 0
		}
	}
	return sizes
}

func TestPaddingChangesNoSolveOrGradient(t *testing.T) {
	const rounding = 1e-11
	rapid.Check(t, func(t *rapid.T) {
		e := exampleOf(t, drawGraph(t))
		model := noisyModel(t, e.Builder, rapid.IntRange(1, 3).Draw(t, "states"))
		opts := automaton.Options{Tolerance: 1e-13, Engine: rapid.SampledFrom([]automaton.Engine{automaton.Auto, automaton.Iteration}).Draw(t, "engine")}
		if opts.Engine == automaton.Auto {
			opts.Steps = rapid.SampledFrom([]int{0, 3}).Draw(t, "steps")
		}
		run := func(enc *automaton.EncodedGraph) ([]automaton.Row, []float64) {
			chain, err := model.Chain(enc)
			require.NoError(t, err)
			result, err := chain.Solve(context.Background(), opts)
			require.NoError(t, err)
			var grad automaton.Gradient
			require.NoError(t, chain.Differentiate(context.Background(), opts, func(start int, _ automaton.Row, cotangent []float64) {
				for node := range cotangent { // padded nodes and starts too
					cotangent[node] = math.Sin(float64(1 + 7*start + node))
				}
			}, &grad))
			return result.Rows, grad.Logits.Values()
		}
		padded, err := pad.Graph(e.Graph, drawRoomFor(t, e.Sizes))
		require.NoError(t, err)
		want, wantGrad := run(e.Graph)
		got, gotGrad := run(padded)
		require.InDeltaSlice(t, wantGrad, gotGrad, rounding)
		require.Len(t, got, len(padded.Labels))
		for start, row := range got {
			for node := range graph.NodeID(len(got)) {
				if start < e.Sizes.Nodes && int(node) < e.Sizes.Nodes {
					require.InDelta(t, want[start].At(node), row.At(node), rounding)
				} else {
					require.Zero(t, row.At(node))
				}
			}
		}
	})
}

func TestPaddingChangesNoApplyAdd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := exampleOf(t, drawGraph(t))
		cfg := drawRoomFor(t, e.Sizes)
		padded, err := e.Pad(cfg)
		require.NoError(t, err)
		require.Equal(t, e.Sizes, padded.Sizes)
		require.Len(t, padded.NodeTypes, max(cfg.Nodes, e.Sizes.Nodes))
		require.Equal(t, max(cfg.Edges, e.Sizes.Edges), padded.Edges.Len())

		apply := func(op sparse.COO, inputs int) []float64 {
			src, _ := tensor.New[float64](inputs, 2)
			dst, _ := tensor.New[float64](12, 2, 12)
			for i := range src.Data {
				src.Data[i] = float64(i + 1)
			}
			require.NoError(t, op.ApplyAdd(dst, []int{0, 2}, src, []int{0}))
			return dst.Data
		}
		routes := e.Builder.NumRoutes()
		require.Equal(t, apply(e.Graph.InitialToInTagged, routes), apply(padded.Graph.InitialToInTagged, routes))
		require.Equal(t, apply(e.Graph.InTaggedToInTagged, routes), apply(padded.Graph.InTaggedToInTagged, routes))
		require.Equal(t, apply(e.Edges, len(e.Relations)), apply(padded.Edges, len(e.Relations)))

		alone, err := pad.Graph(e.Graph, cfg)
		require.NoError(t, err)
		require.EqualExportedValues(t, alone, padded.Graph)
	})
}

// line returns the example of a path of n nodes, in which each has an edge to the next.
func line(t require.TestingT, n int) *pad.Example {
	b := graph.NewBuilder(nil)
	var pairs []graph.Pair
	for i := range n - 1 {
		pairs = append(pairs, graph.Pair{b.Node(fmt.Sprint(i)), b.Node(fmt.Sprint(i + 1))})
		b.Link(pairs[i][0], "next", pairs[i][1])
	}
	b.SetRelation("Next", pairs)
	g, err := b.Build()
	require.NoError(t, err)
	return exampleOf(t, g)
}

func TestTooLargeNamesTheBound(t *testing.T) {
	e := line(t, 4)
	for want, cfg := range map[pad.TooLargeError]pad.Config{
		{Bound: pad.Nodes, Size: 4, Limit: 3}:               {Nodes: 3},
		{Bound: pad.InTagged, Size: 4, Limit: 1}:            {Nodes: 4, InTagged: 1},
		{Bound: pad.InitialTransitions, Size: 6, Limit: 5}:  {InitialTransitions: 5},
		{Bound: pad.InTaggedTransitions, Size: 6, Limit: 2}: {InTaggedTransitions: 2},
		{Bound: pad.Edges, Size: 3, Limit: 2}:               {Edges: 2},
	} {
		_, err := e.Pad(cfg)
		require.Equal(t, &want, err)
		require.ErrorContains(t, err, fmt.Sprintf("%d %v", want.Size, want.Bound))
	}
	_, err := pad.Graph(e.Graph, pad.Config{Nodes: -1})
	require.ErrorContains(t, err, "negative")
}

func TestHugeSizesAreRefusedBeforeAllocating(t *testing.T) {
	e := line(t, 4)
	var set pad.Set
	defer set.Close()
	require.NoError(t, set.Add(e))
	model := noisyModel(t, e.Builder, 1)
	write := func(plan pad.Plan, derived *pad.Derived) error {
		_, err := set.Write(context.Background(), io.Discard, pad.WriteOptions{Plan: plan, Model: model, Derived: derived})
		return err
	}
	second := func(_ any, err error) error { return err }

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i, err := range []error{
		second(pad.Graph(e.Graph, pad.Config{Nodes: math.MaxInt})),
		second(e.Pad(pad.Config{Nodes: 1 << 20, Edges: pad.MaxBound + 1})),
		second(pad.Stack([]*pad.Example{e}, pad.Config{Edges: 1 << 20}, 1<<20)),
		write(pad.Plan{Configs: []pad.Config{{Edges: 1 << 20}}, Batch: []int{1 << 20}}, nil),
		write(pad.Plan{Configs: []pad.Config{{Nodes: 1 << 20}}}, &pad.Derived{}),
		write(pad.Plan{}, &pad.Derived{Top: math.MaxInt}),
	} {
		require.ErrorIs(t, err, tensor.ErrTooLarge, "case %d", i)
	}
	require.ErrorContains(t, write(pad.Plan{Batch: []int{math.MaxInt, math.MaxInt}}, nil), "a batch must have")
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}
