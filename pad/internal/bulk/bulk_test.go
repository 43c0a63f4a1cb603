package bulk

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// guard is how many cells on each side of a destination must stay zero.
const guard = 64

func TestRepeatMatchesALoopAndStaysInBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.SliceOfN(rapid.Int32Min(1), 1, 3).Draw(t, "pattern")
		n := len(pattern) * rapid.IntRange(0, 9000).Draw(t, "copies")
		offset := rapid.IntRange(0, 20).Draw(t, "offset")
		got := make([]int32, offset+n+guard)
		want := slices.Clone(got)
		for i := range n {
			want[offset+i] = pattern[i%len(pattern)]
		}
		Repeat(got[offset:offset+n], pattern)
		require.Equal(t, want, got)
	})
}

type number interface{ int16 | float32 | float64 }

// distinct returns n values, none zero. Thirds fill every byte of a float.
func distinct[T number](n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(3*i+4) / 3
	}
	return values
}

func TestFillRunsMatchesALoopAndStaysInBounds(t *testing.T) {
	t.Run("no kernel", rapid.MakeCheck(checkFillRuns[int16]))
	t.Run("4 bytes", rapid.MakeCheck(checkFillRuns[float32]))
	t.Run("8 bytes", rapid.MakeCheck(checkFillRuns[float64]))
}

func checkFillRuns[T number](t *rapid.T) {
	lengths := rapid.SliceOf(rapid.IntRange(0, 150)).Draw(t, "lengths")
	values := distinct[T](len(lengths))
	want := make([]T, guard+rapid.IntRange(0, 8).Draw(t, "offset"))
	splits := []int{len(want)}
	for i, n := range lengths {
		want = append(want, slices.Repeat(values[i:i+1], n)...)
		splits = append(splits, len(want))
	}
	want = append(want, make([]T, guard)...)
	got := make([]T, len(want))
	FillRuns(got, values, splits)
	require.Equal(t, want, got)
}

func TestGatherMatchesALoopAndStaysInBounds(t *testing.T) {
	t.Run("no kernel", rapid.MakeCheck(checkGather[int16]))
	t.Run("4 bytes", rapid.MakeCheck(checkGather[float32]))
	t.Run("8 bytes", rapid.MakeCheck(checkGather[float64]))
}

func checkGather[T number](t *rapid.T) {
	rows := rapid.IntRange(1, 5).Draw(t, "rows")
	g := Grid{
		Start:   1000 + rapid.IntRange(0, 8).Draw(t, "offset"),
		Width:   rapid.IntRange(1, 100).Draw(t, "width"),
		Step:    rapid.SampledFrom([]int{2, 1, -1, 3}).Draw(t, "step"),
		RowStep: rapid.IntRange(-200, 200).Draw(t, "row step"),
	}
	src := distinct[T](2200)
	want := make([]T, guard+rows*g.Width+guard)
	for i := range rows * g.Width {
		want[guard+i] = src[g.Start+i/g.Width*g.RowStep+i%g.Width*g.Step]
	}
	got := make([]T, len(want))
	Gather(got[guard:len(got)-guard], src, g)
	require.Equal(t, want, got)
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

func TestUnclearedMemoryOutlivesACollection(t *testing.T) {
	want := distinct[float64](unclearedBytes)
	got, err := Reserve[float64](nil, len(want), nil)
	require.NoError(t, err)
	require.Equal(t, len(want), cap(got), "append must not expose old contents")
	copy(got, want)
	for range 4 {
		runtime.GC()
		other, err := Reserve[float64](nil, len(want), nil)
		require.NoError(t, err)
		clear(other)
	}
	require.Equal(t, want, got)
}

func TestValuesWithPointersAreNotNumbers(t *testing.T) {
	require.Zero(t, numberSize[*int]())
	require.Zero(t, numberSize[string]())
	require.Zero(t, numberSize[any]())
	require.Zero(t, numberSize[struct{ p *int }]())
}
