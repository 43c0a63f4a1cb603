package scratch

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestLiveBuffersStartAtZeroAndNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var live [][]float64
		for mark, n := range rapid.SliceOf(rapid.IntRange(0, 70)).Draw(t, "lengths") {
			buffer := Zeros(n)
			require.Equal(t, make([]float64, n), buffer)
			copy(buffer, slices.Repeat([]float64{float64(mark)}, n))
			live = append(live, buffer)
			if i := rapid.IntRange(0, mark).Draw(t, "released"); i < mark {
				Release(live[i], nil, make([]float64, 5))
				live[i] = nil
			}
		}
		for mark, buffer := range live {
			for _, value := range buffer {
				require.EqualValues(t, mark, value)
			}
		}
	})
}

func TestAHugeBufferIsNotRoundedUp(t *testing.T) {
	const n = 1<<(len(pools)-1) + 1
	require.Equal(t, n, cap(Floats(n)))
}
