package view

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/explain"
	"github.com/gfsa-go/gfsa/graph"
)

func TestFollowerAgreesWithUnroll(t *testing.T) {
	g, ctx := program(t, 20), t.Context()
	rapid.Check(t, func(t *rapid.T) {
		states := rapid.SampledFrom([]int{1, 2, 3, 4, 9}).Draw(t, "states")
		chain, err := automaton.Compile(g, randomModel(t, g, states, rapid.Uint64().Draw(t, "seed")))
		require.NoError(t, err)
		f := newFollower(chain)
		for range 2 { // the second start finds what the first left behind
			const steps, rounding = 5, 1e-13
			start := rapid.Int32Range(0, int32(g.NumNodes()-1)).Draw(t, "start")
			want, err := chain.Unroll(ctx, start, 0, steps)
			require.NoError(t, err)
			f.begin(start, 0)
			for step := range steps {
				f.step(0)
				moving := want.InTaggedStates.At(step)
				require.InDeltaSlice(t, moving, f.now.mass[:len(moving)], rounding)
			}
			perNode := want.PerNode()
			for n := range g.NumNodes() {
				require.InDelta(t, perNode.At(steps, n)[states+int(automaton.Finish)], f.finished.mass[n], rounding)
			}
		}
	})
}

func TestRecordingAgreesWithTheEngine(t *testing.T) {
	g := program(t, 60)
	v := newView(t, g, randomModel(t, g, 3, 1), Options{})
	r, err := v.record(t.Context())
	require.NoError(t, err)
	solve := func(steps int) []automaton.Row {
		result, err := v.chain.Solve(t.Context(), automaton.Options{Starts: r.Starts, Steps: steps})
		require.NoError(t, err)
		return result.Rows
	}
	for i, row := range solve(0) {
		take := r.Outputs[0][i]
		require.InDeltaSlice(t, []float64{row.Finished, row.Failed, row.Unfinished}, take.Shares[:], automaton.DefaultTolerance)
		require.True(t, slices.IsSortedFunc(take.Targets, likelierFirst))
		require.Equal(t, len(row.Trim(0, 0).Nodes), len(take.Targets)+take.Others)
		for _, target := range take.Targets {
			require.InDelta(t, row.At(target.Node), target.Prob, automaton.DefaultTolerance)
		}
		likeliest := take.Targets[0].Node
		want, err := explain.Likeliest(t.Context(), v.chain, row.Start, likeliest, 0)
		require.NoError(t, err)
		require.InDelta(t, want.LogProbability/math.Ln10, take.Walks[likeliest].Log10, 1e-5)
		require.Len(t, take.Walks[likeliest].Steps, 3*len(want.Steps))
	}
	for moves, steps := range map[int]int{0: automaton.NoMoves, 1: 1, 7: 7, 25: 25} {
		for i, row := range solve(steps) {
			f := r.Outputs[0][i].Frames[moves]
			slack := float64(1 + f.Shares[3]) // rounding, and the walkers that were dropped
			require.InDeltaSlice(t, []float64{row.Finished * quanta, row.Failed * quanta, row.Unfinished * quanta}, f.Shares[:3], slack)
			require.InDelta(t, slices.Max(row.Probs)*quanta, f.Targets[1], slack)
			for pair := range slices.Chunk(f.Targets, 2) {
				require.InDelta(t, row.At(graph.NodeID(pair[0]))*quanta, pair[1], slack)
			}
		}
	}
}

func TestFilmShowsTheWalkersAndEnds(t *testing.T) {
	g := chainOf(t, 5)
	for _, c := range []struct {
		steps, numbers, frames int
		short                  bool
	}{{0, 1000, 4, false}, {2, 1000, 3, false}, {automaton.NoMoves, 1000, 1, false}, {0, 10, 2, true}} {
		v := newView(t, g, pathModel(t, g, "edge{3,3}"), Options{})
		frames, short := v.newCamera().film(t.Context(), 0, 0, c.steps, allowance{c.numbers, 1e6})
		require.Len(t, frames, c.frames)
		require.Equal(t, c.short, short)
		for moves, f := range frames {
			require.Len(t, f.Walkers, 3)
			require.Equal(t, v.stage.markOf[graph.NodeID(moves)], f.Walkers[0])
		}
	}
}

func TestLargeProgramKeepsToItsBudget(t *testing.T) {
	g := program(t, 760)
	require.Greater(t, g.NumNodes(), 1000)
	require.Less(t, len(pageOf(t, newView(t, g, randomModel(t, g, 4, 1), Options{Relation: "LastRead", Threshold: 1e-9}))), 3_000_000)
}

func TestPageIsTheSameAtAnyThreadCount(t *testing.T) {
	g := program(t, 30)
	m := randomModel(t, g, 2, 1)
	require.True(t, pageOf(t, newView(t, g, m, Options{Threads: 1})) == pageOf(t, newView(t, g, m, Options{Threads: 3})))
}

func BenchmarkPageOfAThousandNodes(b *testing.B) {
	g := program(b, 760)
	m := randomModel(b, g, 4, 1)
	for b.Loop() {
		b.ReportMetric(float64(len(pageOf(b, newView(b, g, m, Options{})))), "bytes")
	}
}
