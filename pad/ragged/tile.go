package ragged

import (
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Tile replaces every row of axis i by multiples[i] copies of itself, end to end:
// [[1 2] [3]] tiled by 1, 2 is [[1 2 1 2] [3 3]]. The ragged rank is kept.
func (t Tensor[T]) Tile(multiples ...int) (Tensor[T], error) {
	var out Tensor[T]
	err := t.TileInto(&out, multiples...)
	return out, err
}

// TileInto is [Tensor.Tile], reusing the memory of dst's values.
func (t Tensor[T]) TileInto(dst *Tensor[T], multiples ...int) error {
	if err := t.checkTile(multiples); err != nil {
		return err
	}
	e := newExpansion(t.shape.axes)
	for i, m := range multiples {
		a, err := e.next()
		if err == nil {
			a, err = a.times(m)
		}
		if err != nil {
			return onAxis(i, err)
		}
		e.push(a, m != 1)
	}
	return expandInto(dst, t.data, e)
}

// checkTile validates multiples and the size of the result, allocating nothing.
func (t Tensor[T]) checkTile(multiples []int) error {
	if err := t.validate(); err != nil {
		return err
	}
	if len(multiples) != t.shape.Rank() {
		return fmt.Errorf("%w: got %d multiples for %d axes", ErrRank, len(multiples), t.shape.Rank())
	}
	if i := slices.IndexFunc(multiples, func(m int) bool { return m < 0 }); i >= 0 {
		return onAxis(i, fmt.Errorf("%w: cannot make %d copies", ErrNegative, multiples[i]))
	}
	copies, items := 1, 1
	for i, a := range t.shape.axes {
		var err error
		if a.isRagged() {
			err = splitsFit(items)
		}
		if a.items == 0 {
			copies = 0
		}
		if err == nil {
			copies, err = multiply(copies, multiples[i])
		}
		if err == nil {
			items, err = multiply(copies, a.items)
		}
		if err != nil {
			return onAxis(i, err)
		}
	}
	return tensor.Fits[T](items)
}

// times returns the axis with every row m times as long. The item count must not overflow.
func (a axis) times(m int) (axis, error) {
	if !a.isRagged() {
		size, err := multiply(a.size, m)
		return axis{size: size, items: a.items * m}, err
	}
	splits := make([]int, len(a.splits))
	for row, start := range a.splits {
		splits[row] = start * m
	}
	return raggedAxis(splits), nil
}

// TileAxis makes an axis ragged by repeating the single item in each of its rows, that of
// row i repeats[i] times. The axes between the first and this one become ragged too.
func (t Tensor[T]) TileAxis(axisIndex int, repeats []int) (Tensor[T], error) {
	if err := t.shape.checkAxis(axisIndex); err != nil {
		return Tensor[T]{}, err
	}
	a := t.shape.axes[axisIndex]
	if !a.allRowsHold(1) && rowsOf(t.shape.axes, axisIndex) > 0 {
		return Tensor[T]{}, onAxis(axisIndex, fmt.Errorf("%w: every row must hold one item, not %s", ErrMismatch, a.dim().brief()))
	}
	single := Shape{slices.Clone(t.shape.axes)}
	single.axes[axisIndex] = axis{size: 1, items: a.items}
	target, err := single.BroadcastDim(axisIndex, Ragged(repeats...))
	if err != nil {
		return Tensor[T]{}, err
	}
	return Tensor[T]{single, t.data}.BroadcastTo(target)
}
