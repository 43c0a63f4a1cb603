package bulk

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestRepeatMatchesALoopAndStaysInBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.SliceOfN(rapid.Int32Min(1), 1, 3).Draw(t, "pattern")
		n := len(pattern) * rapid.IntRange(0, 9000).Draw(t, "copies")
		offset := rapid.IntRange(0, 20).Draw(t, "offset")
		got := make([]int32, offset+n+20)
		want := slices.Clone(got)
		for i := range n {
			want[offset+i] = pattern[i%len(pattern)]
		}
		Repeat(got[offset:offset+n], pattern)
		require.Equal(t, want, got)
	})
}

func TestReserveReusesOnlySeparateMemory(t *testing.T) {
	memory := make([]int, 10)
	apart, err := Reserve(memory[:0], 5, memory[5:])
	require.NoError(t, err)
	require.Same(t, &memory[0], &apart[0])
	touching, err := Reserve(memory[:0], 6, memory[5:])
	require.NoError(t, err)
	require.NotSame(t, &memory[0], &touching[0])
}
