package tensor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func TestTransposeMovesEveryValue(t *testing.T) {
	in, err := tensor.New[int](2, 3, 4)
	require.NoError(t, err)
	for i := range in.Data {
		in.Data[i] = i
	}
	out, err := in.Transpose(2, 0, 1)
	require.NoError(t, err)
	require.Equal(t, []int{4, 2, 3}, out.Shape)
	for v := range in.Data {
		require.Equal(t, []int{v}, out.At(v%4, v/12, v/4%3))
	}
	for _, order := range [][]int{{0, 1}, {0, 1, 1}, {0, 1, 3}, {-1, 0, 1}, {0, 1, 2, 2}} {
		_, err := in.Transpose(order...)
		require.ErrorContains(t, err, "each of 3 axes once")
	}
}
