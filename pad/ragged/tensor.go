package ragged

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A Tensor is an array whose rows may differ in length. The zero Tensor holds nothing and
// serves only as the destination of an Into method.
type Tensor[T any] struct {
	shape Shape // every axis between the first and the last ragged one is ragged too
	data  []T
}

// FromDense returns d as a tensor of ragged rank 0.
func FromDense[T any](d tensor.Dense[T]) (Tensor[T], error) {
	if err := d.Validate(); err != nil {
		return Tensor[T]{}, err
	}
	shape, err := appendUniform(nil, d.Shape)
	if err != nil {
		return Tensor[T]{}, err
	}
	return Tensor[T]{shape, d.Data}, nil
}

// FromRows returns a copy of rows as a tensor with two axes.
func FromRows[T any](rows [][]T) Tensor[T] {
	splits := make([]int, len(rows)+1)
	for i, row := range rows {
		splits[i+1] = splits[i] + len(row)
	}
	axes := []axis{{size: len(rows), items: len(rows)}, raggedAxis(splits)}
	return Tensor[T]{Shape{axes}, slices.Concat(rows...)}
}

// FromRowSplits groups the items of values's first axis into rows, once for each level
// of splits, outermost first. A level starts at 0, never decreases, and ends at the
// number of items below it.
func FromRowSplits[T any](values tensor.Dense[T], splits ...[]int) (Tensor[T], error) {
	if len(splits) == 0 {
		return FromDense(values)
	}
	if err := values.Validate(); err != nil {
		return Tensor[T]{}, err
	}
	if values.Rank() == 0 {
		return Tensor[T]{}, fmt.Errorf("%w: a scalar cannot be cut into rows", ErrRank)
	}
	axes := make([]axis, 1+len(splits), len(splits)+values.Rank())
	items := values.Shape[0]
	for level, s := range slices.Backward(splits) {
		if err := checkSplits(s, items); err != nil {
			return Tensor[T]{}, onAxis(level+1, err)
		}
		axes[level+1], items = raggedAxis(s), len(s)-1
	}
	axes[0] = axis{size: items, items: items}
	shape, err := appendUniform(axes, values.Shape[1:])
	if err != nil {
		return Tensor[T]{}, err
	}
	return Tensor[T]{shape, values.Data}, nil
}

func checkSplits(splits []int, items int) error {
	if len(splits) == 0 || splits[0] != 0 {
		return fmt.Errorf("%w: row splits must start with 0", ErrPartition)
	}
	for i := 1; i < len(splits); i++ {
		if splits[i] < splits[i-1] {
			return fmt.Errorf("%w: row %d starts at %d but ends at %d", ErrPartition, i-1, splits[i-1], splits[i])
		}
	}
	if end := splits[len(splits)-1]; end != items {
		return fmt.Errorf("%w: the rows hold %d items, but there are %d", ErrPartition, end, items)
	}
	return nil
}

// FromRowLengths is [FromRowSplits] with each level given by the lengths of its rows.
func FromRowLengths[T any](values tensor.Dense[T], lengths ...[]int) (Tensor[T], error) {
	splits := make([][]int, len(lengths))
	for level := range lengths {
		a, err := axisOfLengths(lengths[level])
		if err != nil {
			return Tensor[T]{}, onAxis(level+1, fmt.Errorf("%w: %w", ErrPartition, err))
		}
		splits[level] = a.splits
	}
	return FromRowSplits(values, splits...)
}

// RowIDs describes one level of rows by the row that each item belongs to.
type RowIDs struct {
	IDs  []int // ascending, and below Rows
	Rows int   // counts empty rows at the end too
}

// FromRowIDs is [FromRowSplits] with each level given by row ids.
func FromRowIDs[T any](values tensor.Dense[T], levels ...RowIDs) (Tensor[T], error) {
	for level, r := range levels {
		if level > 0 && r.Rows != len(levels[level-1].IDs) {
			return Tensor[T]{}, onAxis(level+1, fmt.Errorf("%w: %d rows for the %d items of the axis before",
				ErrPartition, r.Rows, len(levels[level-1].IDs)))
		}
		if err := r.check(); err != nil {
			return Tensor[T]{}, onAxis(level+1, err)
		}
	}
	splits := make([][]int, len(levels))
	for level, r := range levels {
		splits[level] = r.splits()
	}
	return FromRowSplits(values, splits...)
}

func (r RowIDs) check() error {
	if r.Rows < 0 {
		return fmt.Errorf("%w: there cannot be %d rows", ErrPartition, r.Rows)
	}
	previous := 0
	for item, id := range r.IDs {
		if id < previous || id >= r.Rows {
			return fmt.Errorf("%w: item %d has row id %d, but ids must ascend from 0 and stay below %d",
				ErrPartition, item, id, r.Rows)
		}
		previous = id
	}
	return splitsFit(r.Rows)
}

func (r RowIDs) splits() []int {
	splits := make([]int, r.Rows+1)
	for _, id := range r.IDs {
		splits[id+1]++
	}
	for row := range r.Rows {
		splits[row+1] += splits[row]
	}
	return splits
}

// Shape returns the tensor's shape. Every level of splits is a ragged axis in it.
func (t Tensor[T]) Shape() Shape { return t.shape }

// RaggedRank returns the number of levels of row splits.
func (t Tensor[T]) RaggedRank() int { return max(0, t.shape.partitionedRank()-1) }

// RowSplits returns the splits of each level, outermost first.
func (t Tensor[T]) RowSplits() [][]int {
	splits := make([][]int, t.RaggedRank())
	for level := range splits {
		splits[level] = t.shape.axes[level+1].splits
	}
	return splits
}

// Values returns the elements stacked along one axis. For ragged rank 0, that is the
// whole tensor.
func (t Tensor[T]) Values() tensor.Dense[T] {
	axes := t.shape.axes[t.RaggedRank():]
	shape := collect(axes, func(a *axis) int { return a.size })
	if len(axes) > 0 {
		shape[0] = axes[0].items
	}
	return tensor.Of(t.data, shape...)
}

// At returns the values under the given leading indices: At(i) is all of row i.
// Like indexing a slice, it panics out of range.
func (t Tensor[T]) At(index ...int) []T {
	row := 0
	for i, position := range index {
		a := &t.shape.axes[i]
		if position < 0 || position >= a.length(row) {
			panic(fmt.Sprintf("ragged: index %v is out of range on axis %d", slices.Clone(index), i))
		}
		row = a.start(row) + position
	}
	below := t.shape.axes[len(index):]
	end := descend(below, row+1)
	return t.data[descend(below, row):end:end]
}

// String returns the values as nested lists, such as "[[1 2] [] [3]]".
func (t Tensor[T]) String() string {
	if t.validate() != nil {
		return "<nil>"
	}
	var text strings.Builder
	t.writeRow(&text, t.shape.axes, 0)
	return text.String()
}

func (t Tensor[T]) writeRow(text *strings.Builder, axes []axis, row int) {
	if len(axes) == 0 {
		fmt.Fprint(text, t.data[row])
		return
	}
	text.WriteByte('[')
	for i := range axes[0].length(row) {
		if i > 0 {
			text.WriteByte(' ')
		}
		t.writeRow(text, axes[1:], axes[0].start(row)+i)
	}
	text.WriteByte(']')
}

// validate refuses the zero Tensor, the only invalid one that a caller can make.
func (t Tensor[T]) validate() error {
	if len(t.data) != t.shape.Size() {
		return fmt.Errorf("%w: the zero Tensor has neither axes nor a value", ErrRank)
	}
	return nil
}
