package pad_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/pad"
)

func drawSizes(t *rapid.T) []pad.Config {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) pad.Config {
		size := rapid.IntRange(0, 40)
		return pad.Config{Nodes: 1 + size.Draw(t, "nodes"), InTagged: size.Draw(t, "in-tagged"), Edges: size.Draw(t, "edges")}
	}), 1, 40).Draw(t, "sizes")
}

func TestCalibrateKeepsTheShare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes, keep := drawSizes(t), rapid.Float64Range(0.01, 1).Draw(t, "keep")
		cfg, err := pad.Calibrate(sizes, keep, false)
		require.NoError(t, err)
		kept := slices.DeleteFunc(slices.Clone(sizes), func(size pad.Config) bool { return cfg.Check(size) != nil })
		require.GreaterOrEqual(t, float64(len(kept))/float64(len(sizes)), keep)
		require.True(t, slices.ContainsFunc(kept, func(size pad.Config) bool { return size.Nodes == cfg.Nodes }), "the bound is tight")

		rounded, err := pad.Calibrate(sizes, keep, true)
		require.NoError(t, err)
		require.Equal(t, math.Exp2(math.Ceil(math.Log2(float64(cfg.Nodes)))), float64(rounded.Nodes))
	})
}

func TestCalibrateCutsAtTheQuantile(t *testing.T) {
	var sizes []pad.Config
	for n := 100; n > 0; n-- {
		sizes = append(sizes, pad.Config{Nodes: n, InTagged: 3 * n, Edges: 1000 * (n / 100)})
	}
	for keep, want := range map[float64]pad.Config{
		0.07: {Nodes: 7, InTagged: 21, Edges: 1}, 0.9: {Nodes: 90, InTagged: 270, Edges: 1}, 1: sizes[0],
	} {
		got, err := pad.Calibrate(sizes, keep, false)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for _, keep := range []float64{-1, 1.5, math.NaN()} {
		require.Error(t, pad.Plan{Keep: keep}.Validate())
	}
}

func TestArrangePlacesEveryExampleOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := drawSizes(t)
		plan := pad.Plan{
			Keep:    rapid.SampledFrom([]float64{1, 0.8, 0.3}).Draw(t, "keep"),
			Batch:   rapid.SliceOfN(rapid.IntRange(1, 3), 0, 2).Draw(t, "batch"),
			Shuffle: rapid.Bool().Draw(t, "shuffle"), PowersOfTwo: rapid.Bool().Draw(t, "powers"),
		}
		for _, nodes := range rapid.SliceOfN(rapid.IntRange(1, 45), 0, 3).Draw(t, "buckets") {
			plan.Configs = append(plan.Configs, pad.Config{Nodes: nodes})
		}
		a, err := plan.Arrange(sizes)
		require.NoError(t, err)

		seen, allowed := map[int]int{}, 0
		for i, b := range a.Buckets {
			perBatch := 1
			for _, size := range plan.Batch {
				perBatch *= size
			}
			require.Equal(t, append([]int{int(math.Ceil(float64(len(b.Examples)) / float64(perBatch)))}, plan.Batch...), b.Axes)
			require.True(t, plan.Shuffle || slices.IsSorted(b.Examples))
			for _, example := range b.Examples {
				seen[example]++
				require.NoError(t, b.Config.Check(sizes[example]))
				require.True(t, i == 0 || sizes[example].Nodes > a.Buckets[i-1].Config.Nodes, "a smaller bucket had room")
			}
		}
		for _, size := range sizes {
			if plan.Configs == nil || slices.ContainsFunc(plan.Configs, func(cfg pad.Config) bool { return size.Nodes <= cfg.Nodes }) {
				allowed++
			}
		}
		require.GreaterOrEqual(t, float64(len(seen)), plan.Keep*float64(allowed)-1e-9)
		for _, drop := range a.Dropped {
			seen[drop.Example]++
			require.Greater(t, drop.Size, drop.Limit)
		}
		for example := range sizes {
			require.Equal(t, 1, seen[example])
		}
	})
}

func TestShuffleFollowsTheSeed(t *testing.T) {
	order := func(seed uint64) []int {
		a, err := pad.Plan{Shuffle: true, Seed: seed}.Arrange(make([]pad.Config, 20))
		require.NoError(t, err)
		return a.Buckets[0].Examples
	}
	require.Equal(t, order(1), order(1))
	require.NotEqual(t, order(1), order(2))
}

func TestPaddingCountsFiller(t *testing.T) {
	a, err := pad.Plan{Batch: []int{4}}.Arrange([]pad.Config{{Nodes: 10}, {Nodes: 5}})
	require.NoError(t, err)
	require.Equal(t, 1-15./40, a.Padding)
}
