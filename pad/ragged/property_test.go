package ragged_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/pad/ragged"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

type floats = ragged.Tensor[float64]

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// ramp returns small whole numbers, so that every sum and product in a test is exact.
func ramp(first int, shape ...int) tensor.Dense[float64] {
	d := must(tensor.New[float64](shape...))
	for i := range d.Data {
		d.Data[i] = float64(first + i%1009)
	}
	return d
}

func drawTensor(t *rapid.T) floats {
	size := rapid.SampledFrom([]int{1, 2, 1, 3, 0})
	items := size.Draw(t, "rows")
	lengths := make([][]int, rapid.IntRange(0, 3).Draw(t, "ragged rank"))
	for level := range lengths {
		lengths[level] = rapid.SliceOfN(size, items, items).Draw(t, "lengths")
		items = 0
		for _, n := range lengths[level] {
			items += n
		}
	}
	inner := rapid.SliceOfN(size, 0, 2).Draw(t, "inner")
	return must(ragged.FromRowLengths(ramp(1, append([]int{items}, inner...)...), lengths...))
}

// A tree is the plain twin of a tensor: nested lists, with a value at each leaf.
type tree struct {
	value float64
	items []tree
}

func treeOf(x floats) tree {
	dims, values := x.Shape().Dims(), x.Values().Data
	rows := make([]int, len(dims))
	var build func(axis int) tree
	build = func(axis int) (node tree) {
		if axis == len(dims) {
			node.value, values = values[0], values[1:]
			return node
		}
		n := dims[axis].Size
		if dims[axis].IsRagged() {
			n = dims[axis].Lengths[rows[axis]]
		}
		rows[axis]++
		for range n {
			node.items = append(node.items, build(axis+1))
		}
		return node
	}
	return build(0)
}

func (n tree) tile(multiples []int) tree {
	out := tree{value: n.value}
	for i := 0; len(multiples) > 0 && i < multiples[0]; i++ {
		for _, item := range n.items {
			out.items = append(out.items, item.tile(multiples[1:]))
		}
	}
	return out
}

// stretch gives n the row lengths of like, repeating the item of any row that has one.
func (n tree) stretch(like tree) tree {
	out := tree{value: n.value}
	for i, item := range like.items {
		source := i
		if len(n.items) == 1 {
			source = 0
		}
		out.items = append(out.items, n.items[source].stretch(item))
	}
	return out
}

func (n tree) appendPadded(out []float64, shape []int, fill float64) []float64 {
	if len(shape) == 0 {
		return append(out, n.value)
	}
	for i := range shape[0] {
		item := tree{value: fill}
		if i < len(n.items) {
			item = n.items[i]
		}
		out = item.appendPadded(out, shape[1:], fill)
	}
	return out
}

func drawDenseShape(t *rapid.T, x floats) []int {
	shape := slices.Repeat([]int{ragged.Unknown}, x.Shape().Rank())
	for i := range x.RaggedRank() + 1 {
		shape[i] = rapid.IntRange(-1, 4).Draw(t, "size")
	}
	return shape
}

func TestToDenseMatchesNestedLists(t *testing.T) {
	var got tensor.Dense[float64] // reused, so that stale values would show
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t)
		require.NoError(t, x.ToDenseInto(&got, ragged.Padding[float64]{Default: tensor.Scalar(-1.0), Shape: drawDenseShape(t, x)}))
		require.Equal(t, treeOf(x).appendPadded([]float64{}, got.Shape, -1), got.Data)
	})
}

func TestPaddingRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t)
		shape := x.Shape().Bounding()
		for i := range x.RaggedRank() + 1 {
			shape[i] += rapid.IntRange(0, 2).Draw(t, "spare")
		}
		padded := must(x.ToDense(ragged.Padding[float64]{Shape: shape}))
		require.Equal(t, x, must(ragged.FromPadded(padded, x.Shape())))
	})
}

func dot(a, b tensor.Dense[float64]) (total float64) {
	for i, v := range a.Data {
		total += v * b.Data[i]
	}
	return total
}

func requireAdjoint(t require.TestingT, grad *ragged.Gradient[float64], x floats, p ragged.Padding[float64]) {
	dense := must(x.ToDense(p))
	upstream := ramp(7, dense.Shape...)
	require.NoError(t, ragged.ToDenseGradInto(grad, x, p, upstream))
	require.Equal(t, dot(dense, upstream), dot(x.Values(), grad.Values)+dot(p.Default, grad.Default))
}

func TestGradientIsTheAdjointOfToDense(t *testing.T) {
	var grad ragged.Gradient[float64]
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t)
		inner := x.Values().Shape[1:]
		inner = inner[rapid.IntRange(0, len(inner)).Draw(t, "missing axes"):]
		for i := range inner {
			inner[i] = rapid.SampledFrom([]int{inner[i], 1}).Draw(t, "default size")
		}
		requireAdjoint(t, &grad, x, ragged.Padding[float64]{Default: ramp(-50, inner...), Shape: drawDenseShape(t, x)})
	})
}

func TestTileMatchesNestedLists(t *testing.T) {
	var got floats
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t)
		rank := x.Shape().Rank()
		multiples := rapid.SliceOfN(rapid.SampledFrom([]int{1, 2, 1, 3, 0}), rank, rank).Draw(t, "multiples")
		require.NoError(t, x.TileInto(&got, multiples...))
		require.Equal(t, treeOf(x).tile(multiples), treeOf(got))
	})
}

// drawStretched returns a shape that s broadcasts to.
func drawStretched(t *rapid.T, s ragged.Shape) ragged.Shape {
	s = must(s.BroadcastToRank(s.Rank() + rapid.IntRange(0, 2).Draw(t, "new axes")))
	for i := range s.Rank() {
		d := ragged.Uniform(rapid.IntRange(0, 3).Draw(t, "size"))
		if i > 0 && rapid.Bool().Draw(t, "ragged") {
			rows := s.Items()[i-1]
			d = ragged.Ragged(rapid.SliceOfN(rapid.IntRange(0, 3), rows, rows).Draw(t, "lengths")...)
		}
		if s.Dims()[i].Size == 1 {
			s = must(s.BroadcastDim(i, d))
		}
	}
	return s
}

func TestBroadcastShapesIsSymmetricAndDescribesTheData(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t)
		other, related := drawTensor(t).Shape(), rapid.Bool().Draw(t, "related")
		if related {
			other = drawStretched(t, x.Shape())
		}
		both, err := ragged.BroadcastShapes(x.Shape(), other)
		swapped, swappedErr := ragged.BroadcastShapes(other, x.Shape())
		if err != nil && !related {
			require.ErrorIs(t, swappedErr, ragged.ErrMismatch)
			return
		}
		require.NoError(t, err)
		require.True(t, both.Equal(swapped), "%v and %v", both, swapped)

		zeros := must(must(ragged.FromDense(tensor.Scalar(0.0))).BroadcastTo(both))
		want := treeOf(x)
		for range both.Rank() - x.Shape().Rank() {
			want = tree{items: []tree{want}}
		}
		got := must(x.BroadcastTo(both))
		require.Equal(t, both.Items(), got.Shape().Items())
		require.Equal(t, want.stretch(treeOf(zeros)), treeOf(got))
	})
}

// Long rows reach the vector kernels, which must leave no stale value and spoil no other row.
func TestBroadcastToLongRows(t *testing.T) {
	var got floats
	rapid.Check(t, func(t *rapid.T) {
		blocks, rows := rapid.IntRange(1, 3).Draw(t, "blocks"), rapid.IntRange(1, 5).Draw(t, "rows")
		lengths := rapid.SliceOfN(rapid.IntRange(0, 90), blocks*rows, blocks*rows).Draw(t, "lengths")
		target := must(ragged.NewShape(ragged.Uniform(blocks), ragged.Uniform(rows), ragged.Ragged(lengths...)))
		outer := rapid.SampledFrom([]int{blocks, 1}).Draw(t, "source blocks")
		inner := rapid.SampledFrom([]int{rows, 1}).Draw(t, "source rows")
		source := ramp(rapid.IntRange(1, 1000).Draw(t, "first"), outer, inner, 1)
		require.NoError(t, must(ragged.FromDense(source)).BroadcastInto(&got, target))
		for i, n := range lengths {
			block, row := i/rows, i%rows
			require.True(t, slices.Equal(slices.Repeat(source.At(block%outer, row%inner), n), got.At(block, row)), "row %d", i)
		}
	})
}

func TestResultsLargeEnoughForEveryCore(t *testing.T) {
	const rows = 1201
	lengths, total := make([]int, rows), 0
	for i := range lengths {
		lengths[i] = i * 37 % 500
		total += lengths[i]
	}
	x := must(ragged.FromRowLengths(ramp(1, total), lengths))
	p := ragged.Padding[float64]{Default: tensor.Scalar(-1.0), Shape: []int{rows + 300, 400}}
	require.True(t, slices.Equal(treeOf(x).appendPadded(nil, p.Shape, -1), must(x.ToDense(p)).Data))
	requireAdjoint(t, new(ragged.Gradient[float64]), x, p)

	column := must(ragged.FromDense(ramp(1, rows, 1)))
	tiled, stretched := must(x.Tile(2, 2)), must(column.BroadcastTo(x.Shape()))
	for i := range 2 * rows {
		row := i % rows
		require.True(t, slices.Equal(slices.Repeat(x.At(row), 2), tiled.At(i)), "row %d", i)
		require.True(t, slices.Equal(slices.Repeat(column.At(row), lengths[row]), stretched.At(row)), "row %d", row)
	}
}
