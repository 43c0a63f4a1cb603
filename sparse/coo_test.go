package sparse_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/sparse"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func drawRand(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

// A side is a tensor in which an operator's axes are scattered among the batch axes.
type side struct {
	tensor.Dense[float64]
	axes, batch []int
	indices     [][]int32
}

// Small whole numbers make every sum exact.
func randomSide(r *rand.Rand, batch []int, entries int) (s side) {
	order := r.Perm(len(batch) + r.IntN(3))
	s.batch, s.axes = order[:len(batch)], order[len(batch):]
	slices.Sort(s.batch)
	shape := make([]int, len(order))
	for i, axis := range s.batch {
		shape[axis] = batch[i]
	}
	for _, axis := range s.axes {
		shape[axis] = 1 + r.IntN(3)
		indices := make([]int32, entries)
		for k := range indices {
			indices[k] = int32(r.IntN(shape[axis]))
		}
		s.indices = append(s.indices, indices)
	}
	s.Dense = must(tensor.New[float64](shape...))
	for i := range s.Data {
		s.Data[i] = float64(r.IntN(9))
	}
	return s
}

// matrix returns the tensor with a row for each of the operator's elements, and a column for each of the batch.
func (s side) matrix() (m *mat.Dense, shape []int) {
	moved := must(s.Transpose(slices.Concat(s.axes, s.batch)...))
	shape = moved.Shape[:len(s.axes)]
	rows := must(tensor.Size(shape...))
	return mat.NewDense(rows, len(s.Data)/rows, slices.Clone(moved.Data)), shape
}

func TestApplyAddIsAMatrixProduct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, batch := drawRand(t), rapid.SliceOfN(rapid.IntRange(1, 3), 0, 2).Draw(t, "batch")
		entries := r.IntN(8)
		in, out := randomSide(r, batch, entries), randomSide(r, batch, entries)
		op := sparse.COO{In: in.indices, Out: out.indices, Values: make([]float64, entries)}
		for k := range op.Values {
			op.Values[k] = float64(r.IntN(7) - 3)
		}
		x, inShape := in.matrix()
		before, outShape := out.matrix()
		var want mat.Dense
		want.Mul(must(op.Dense(inShape, outShape)), x)

		back := must(tensor.New[float64](in.Shape...))
		require.NoError(t, op.Transpose().ApplyAdd(back, in.axes, out.Dense, out.axes))
		require.Equal(t, floats.Dot(before.RawMatrix().Data, want.RawMatrix().Data), floats.Dot(back.Data, in.Data), "the adjoint")

		require.NoError(t, must(op.PadNonzeros(entries+r.IntN(3))).ApplyAdd(out.Dense, out.axes, in.Dense, in.axes))
		got, _ := out.matrix()
		want.Add(&want, before)
		require.True(t, mat.Equal(&want, got))
	})
}

func TestPaddingNeverReadsTheInput(t *testing.T) {
	op, sum := must(sparse.FromMatrix(mat.NewDense(1, 2, []float64{0, 3})).PadNonzeros(4)), tensor.Of([]float64{0}, 1)
	require.NoError(t, op.ApplyAdd(sum, []int{0}, tensor.Of([]float64{math.Inf(1), 2}, 2), []int{0}))
	require.Equal(t, []float64{6}, sum.Data)
}

func TestCOORefusesWhatDoesNotFit(t *testing.T) {
	op := sparse.COO{In: [][]int32{{0, 2}}, Out: [][]int32{{0, 0}}, Values: []float64{1, 1}}
	zeros := func(shape ...int) tensor.Dense[float64] { return must(tensor.New[float64](shape...)) }
	first := []int{0}
	require.ErrorContains(t, op.ApplyAdd(zeros(1), first, zeros(2), first), "entry 1 has the index 2 on input axis 0")
	require.ErrorContains(t, op.ApplyAdd(zeros(1, 2), first, zeros(3, 4), first), "batch axes differ")
	require.ErrorContains(t, op.ApplyAdd(zeros(1), first, zeros(3), []int{1}), "not distinct axes")
	require.ErrorContains(t, op.ApplyAdd(zeros(1), first, zeros(3, 3), []int{0, 1}), "has 1 input axes, not 2")
	_, err := op.PadNonzeros(1)
	require.ErrorContains(t, err, "cannot pad 2 nonzeros to 1")
	_, err = op.PadNonzeros(math.MaxInt)
	require.ErrorIs(t, err, tensor.ErrTooLarge)
}
