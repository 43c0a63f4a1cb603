package ragged

import (
	"fmt"
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// MaxRank is the highest rank that [Shape.BroadcastToRank] adds axes to reach.
const MaxRank = 1 << 10

// BroadcastToRank puts uniform axes of size 1 in front until there are rank axes.
func (s Shape) BroadcastToRank(rank int) (Shape, error) {
	switch {
	case rank == s.Rank():
		return s, nil
	case rank < s.Rank():
		return Shape{}, fmt.Errorf("%w: cannot broadcast %d axes to %d", ErrRank, s.Rank(), rank)
	case rank > MaxRank:
		return Shape{}, fmt.Errorf("rank %d is %w: the limit is %d", rank, tensor.ErrTooLarge, MaxRank)
	}
	ones := slices.Repeat([]axis{{size: 1, items: 1}}, rank-s.Rank())
	return Shape{append(ones, s.axes...)}, nil
}

// BroadcastDim broadcasts one axis against d. A uniform axis of size 1 becomes d: each of
// its items is copied in place with all that lies under it. Any other axis stays as it
// is, and d must equal it or be a uniform 1.
func (s Shape) BroadcastDim(axisIndex int, d Dim) (Shape, error) {
	if err := s.checkAxis(axisIndex); err != nil {
		return Shape{}, err
	}
	a, err := d.below(s.axes[:axisIndex])
	if err != nil {
		return Shape{}, onAxis(axisIndex, err)
	}
	return s.broadcastAxis(axisIndex, a)
}

// BroadcastShapes returns the shape that both x and y broadcast to. Their last axes are
// lined up, as in NumPy, and their order does not matter.
func BroadcastShapes(x, y Shape) (Shape, error) {
	if x.Rank() < y.Rank() {
		x, y = y, x
	}
	y, err := y.BroadcastToRank(x.Rank())
	for i := 0; err == nil && i < x.Rank(); i++ {
		if x, err = x.broadcastAxis(i, y.axes[i]); err != nil {
			return Shape{}, err
		}
		y, err = y.broadcastAxis(i, x.axes[i])
	}
	return y, err
}

func (s Shape) checkAxis(i int) error {
	if i < 0 || i >= s.Rank() {
		return fmt.Errorf("%w: axis %d of a shape with %d axes", ErrAxis, i, s.Rank())
	}
	return nil
}

func (s Shape) broadcastAxis(i int, target axis) (Shape, error) {
	if target.stretches() || s.axes[i].equal(target) {
		return s, nil
	}
	if !s.axes[i].stretches() {
		return Shape{}, mismatch(i, s.axes[i], target)
	}
	if err := s.checkStretch(i, target); err != nil {
		return Shape{}, err
	}
	e := newExpansion(s.axes)
	e.to = append(e.to, s.axes[:i]...)
	e.push(target, true)
	for len(e.to) < s.Rank() {
		a, err := e.next()
		if err != nil {
			return Shape{}, onAxis(len(e.to), err)
		}
		e.push(a, false)
	}
	return Shape{e.to}, nil
}

// checkStretch sizes up the axes after i, once that is stretched to target, allocating nothing.
func (s Shape) checkStretch(i int, target axis) error {
	items := target.items
	for j := i + 1; j < s.Rank(); j++ {
		var err error
		if s.axes[j].isRagged() {
			err = splitsFit(items)
		}
		if err == nil {
			items, err = stretchedItems(target, s.axes[i+1:j+1])
		}
		if err != nil {
			return onAxis(j, err)
		}
	}
	return nil
}

// stretchedItems counts the items on the last axis of below, once each row of its first
// axis has been copied as many times as the same row of target is long.
func stretchedItems(target axis, below []axis) (int, error) {
	if !target.isRagged() {
		return multiply(target.size, rowsOf(below, len(below)))
	}
	total := 0
	for row := range len(target.splits) - 1 {
		n, err := multiply(target.length(row), descend(below, row+1)-descend(below, row))
		if err != nil || n > math.MaxInt-total {
			return 0, fmt.Errorf("the number of items is %w", tensor.ErrTooLarge)
		}
		total += n
	}
	return total, nil
}

// BroadcastTo stretches the uniform axes of size 1, and any missing leading axes, so that
// t has the target's row lengths. The target itself never stretches. In the result, every
// axis after the first is ragged up to the target's last ragged one.
func (t Tensor[T]) BroadcastTo(target Shape) (Tensor[T], error) {
	var out Tensor[T]
	err := t.BroadcastInto(&out, target)
	return out, err
}

// BroadcastInto is [Tensor.BroadcastTo], reusing the memory of dst's values.
func (t Tensor[T]) BroadcastInto(dst *Tensor[T], target Shape) error {
	if err := t.validate(); err != nil {
		return err
	}
	source, err := t.shape.BroadcastToRank(target.Rank())
	if err != nil {
		return err
	}
	partitioned := target.partitionedRank()
	for i := 1; i < partitioned; i++ {
		if err := splitsFit(rowsOf(target.axes, i)); err != nil {
			return onAxis(i, err)
		}
	}
	if err := tensor.Fits[T](target.Size()); err != nil {
		return err
	}
	e := newExpansion(source.axes)
	for i, want := range target.axes {
		have, err := e.next()
		if err != nil {
			return onAxis(i, err)
		}
		fits := have.equal(want) || have.isRagged() && !want.isRagged() && i < partitioned && have.allRowsHold(want.size)
		if !fits && !have.stretches() {
			return mismatch(i, have, want)
		}
		e.push(want, !fits)
	}
	for i := 1; i < partitioned; i++ {
		e.to[i] = e.to[i].withSplits(rowsOf(e.to, i))
	}
	return expandInto(dst, t.data, e)
}

// withSplits returns the axis, which has so many rows, in ragged form.
func (a axis) withSplits(rows int) axis {
	if a.isRagged() {
		return a
	}
	splits := make([]int, rows+1)
	for row := range splits {
		splits[row] = a.start(row)
	}
	return raggedAxis(splits)
}

func mismatch(i int, have, want axis) error {
	return onAxis(i, fmt.Errorf("%w: cannot broadcast %s to %s; only a uniform size of 1 stretches",
		ErrMismatch, have.dim().brief(), want.dim().brief()))
}
