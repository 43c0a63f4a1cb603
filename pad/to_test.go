package pad_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/pad"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func TestToAppendsZeros(t *testing.T) {
	square := tensor.Of([]int{1, 2, 3, 4}, 2, 2)
	for axis, want := range []tensor.Dense[int]{
		tensor.Of([]int{1, 2, 3, 4, 0, 0}, 3, 2),
		tensor.Of([]int{1, 2, 0, 3, 4, 0}, 2, 3),
	} {
		got, err := pad.To(square, 3, axis)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestToRefuses(t *testing.T) {
	square := tensor.Of([]int{1, 2, 3, 4}, 2, 2)
	for want, c := range map[error]struct{ size, axis int }{
		pad.ErrTooSmall:    {1, 0},
		pad.ErrAxis:        {3, 2},
		tensor.ErrTooLarge: {math.MaxInt, 1},
	} {
		_, err := pad.To(square, c.size, c.axis)
		require.ErrorIs(t, err, want)
	}
}
