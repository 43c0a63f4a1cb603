package sampling

import (
	"math"
	"math/bits"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/internal/kernel"
)

// firstDraw returns the least draw that falls in slot i of a table.
func firstDraw(i, width int) uint64 {
	draw, rest := bits.Div64(uint64(i), 0, uint64(width))
	return draw + min(rest, 1)
}

func TestNoDrawGivesAnOutcomeOfNoWeight(t *testing.T) {
	table := new(aliaser).appendIndices(nil, []float64{0.7, 0.2, 0.1, 0})
	for i := range table {
		// Before the first slot's first draw comes the largest of all.
		for _, draw := range []uint64{firstDraw(i, 4), firstDraw(i, 4) - 1} {
			require.Less(t, kernel.Pick(table, draw), uint32(3))
		}
	}
}

func TestAliasTablesKeepEveryWeight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		weight := rapid.OneOf(rapid.Float64Range(0, 1), rapid.SampledFrom([]float64{0, 1, 1e-20, 5e-324}))
		weights := append(rapid.SliceOfN(weight, 0, 40).Draw(t, "weights"), 0.5)
		table := new(aliaser).appendIndices(nil, weights)
		chances, drawn := make([]float64, len(weights)), map[uint32]bool{}
		for i, slot := range table {
			below := math.Ldexp(float64(slot.Threshold), -64)
			chances[slot.Below] += below / float64(len(table))
			chances[slot.Above] += (1 - below) / float64(len(table))
			drawn[kernel.Pick(table, firstDraw(i, len(table)))] = true
			drawn[kernel.Pick(table, firstDraw((i+1)%len(table), len(table))-1)] = true
		}
		for i, weight := range weights {
			require.InDelta(t, weight/floats.Sum(weights), chances[i], 1e-14)
			require.Equal(t, weight > 0, drawn[uint32(i)], "outcome %d", i)
		}
	})
}
