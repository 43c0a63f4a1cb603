package ragged_test

import (
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gfsa-go/gfsa/pad/ragged"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

type padding = ragged.Padding[float64]

func errOf[T any](_ T, err error) error { return err }

func TestErrorsNameTheBrokenRule(t *testing.T) {
	x := must(ragged.FromRowLengths(ramp(1, 3, 2), []int{1, 2}))
	for i, c := range []struct{ want, got error }{
		{ragged.ErrPartition, errOf(ragged.FromRowSplits(ramp(1, 3), []int{0, 2}))},
		{ragged.ErrPartition, errOf(ragged.FromRowSplits(ramp(1, 3), []int{}))},
		{ragged.ErrPartition, errOf(ragged.FromRowLengths(ramp(1, 3), []int{4, -1}))},
		{ragged.ErrPartition, errOf(ragged.FromRowIDs(ramp(1, 2), ragged.RowIDs{IDs: []int{1, 0}, Rows: 2}))},
		{ragged.ErrRank, errOf(x.Tile(1))},
		{ragged.ErrRank, errOf(floats{}.Tile())},
		{ragged.ErrAxis, errOf(x.TileAxis(3, nil))},
		{ragged.ErrNegative, errOf(x.ToDense(padding{Shape: []int{-2, 1, 2}}))},
		{ragged.ErrRowCount, errOf(ragged.NewShape(ragged.Uniform(2), ragged.Ragged(1)))},
		{ragged.ErrRaggedOutermost, errOf(ragged.NewShape(ragged.Ragged(1)))},
		{ragged.ErrMismatch, errOf(x.TileAxis(1, []int{1, 1}))},
		{ragged.ErrMismatch, errOf(ragged.FromPadded(ramp(1, 2, 1, 2), x.Shape()))},
		{ragged.ErrInnerShape, errOf(x.ToDense(padding{Shape: []int{2, 2, 3}}))},
		{ragged.ErrDefaultShape, errOf(x.ToDense(padding{Default: ramp(1, 3)}))},
		{ragged.ErrGradShape, errOf(ragged.ToDenseGrad(x, padding{}, ramp(1, 2, 2)))},
	} {
		assert.ErrorIs(t, c.got, c.want, "case %d", i)
	}
}

func TestHugeResultsAreRefusedBeforeAllocating(t *testing.T) {
	const many = 1 << 28
	x := must(ragged.FromRowLengths(ramp(1, 100), []int{100}))
	deep := must(ragged.NewShape(ragged.Uniform(1), ragged.Ragged(9), ragged.Ragged(make([]int, 9)...)))
	wide := must(ragged.NewShape(ragged.Uniform(many), ragged.Uniform(100)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i, err := range []error{
		errOf(x.Tile(many, 1)),
		errOf(x.Tile(math.MaxInt, math.MaxInt)),
		errOf(x.ToDense(padding{Shape: []int{math.MaxInt, math.MaxInt}})),
		errOf(x.BroadcastTo(wide)),
		errOf(deep.BroadcastDim(0, ragged.Uniform(many))),
		errOf(deep.BroadcastToRank(math.MaxInt)),
		errOf(ragged.NewShape(ragged.Uniform(2), ragged.Ragged(math.MaxInt, 1))),
		errOf(ragged.NewShape(ragged.Uniform(2), ragged.Uniform(math.MaxInt))),
		errOf(ragged.FromRowIDs(ramp(1, 0), ragged.RowIDs{Rows: math.MaxInt})),
	} {
		assert.ErrorIs(t, err, tensor.ErrTooLarge, "case %d", i)
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func TestDestinationMayBeTheInput(t *testing.T) {
	column := must(ragged.FromDense(tensor.Of([]int{1, 2, 3}, 3, 1)))
	target := must(ragged.NewShape(ragged.Uniform(3), ragged.Ragged(2, 1, 0)))
	assert.NoError(t, column.BroadcastInto(&column, target))
	assert.Equal(t, "[[1 1] [2] []]", column.String())
}
