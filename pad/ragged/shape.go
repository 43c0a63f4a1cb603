package ragged

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Dim describes one axis of a shape.
type Dim struct {
	Size    int   // the length of every row, if Lengths is nil
	Lengths []int // the length of each row of a ragged axis
}

// Uniform describes an axis whose rows all hold size items.
func Uniform(size int) Dim { return Dim{Size: size} }

// Ragged describes an axis by the length of each row. It is ragged even if they are equal.
func Ragged(lengths ...int) Dim { return Dim{Lengths: append([]int{}, lengths...)} }

// IsRagged reports whether d lists row lengths.
func (d Dim) IsRagged() bool { return d.Lengths != nil }

// String returns a size such as "3" or a list such as "[2, 1]".
func (d Dim) String() string {
	if !d.IsRagged() {
		return strconv.Itoa(d.Size)
	}
	return list(d.Lengths, strconv.Itoa)
}

// brief is String cut to a length that suits an error message.
func (d Dim) brief() string {
	const shown = 8
	if len(d.Lengths) <= shown {
		return d.String()
	}
	return fmt.Sprintf("%s and %d more rows", Ragged(d.Lengths[:shown]...), len(d.Lengths)-shown)
}

// below checks that d can be the axis after outer, and returns that axis.
func (d Dim) below(outer []axis) (axis, error) {
	rows := rowsOf(outer, len(outer))
	switch {
	case !d.IsRagged():
		return uniformAxis(rows, d.Size)
	case len(outer) == 0:
		return axis{}, ErrRaggedOutermost
	case len(d.Lengths) != rows:
		return axis{}, fmt.Errorf("%w: got %d for %d rows", ErrRowCount, len(d.Lengths), rows)
	}
	return axisOfLengths(d.Lengths)
}

// A Shape gives the length of every row of every axis. It is immutable. The zero Shape
// is that of a scalar.
type Shape struct{ axes []axis }

// NewShape returns the shape with the given axes, outermost first. A ragged axis needs
// one length for each item of the axis before it.
func NewShape(dims ...Dim) (Shape, error) {
	axes := make([]axis, len(dims))
	for i, d := range dims {
		var err error
		if axes[i], err = d.below(axes[:i]); err != nil {
			return Shape{}, onAxis(i, err)
		}
	}
	return Shape{axes}, nil
}

// appendUniform returns the shape that has uniform axes of the given sizes after outer.
func appendUniform(outer []axis, sizes []int) (Shape, error) {
	axes := slices.Grow(outer, len(sizes))
	for _, size := range sizes {
		a, err := Uniform(size).below(axes)
		if err != nil {
			return Shape{}, onAxis(len(axes), err)
		}
		axes = append(axes, a)
	}
	return Shape{axes}, nil
}

// Rank returns the number of axes.
func (s Shape) Rank() int { return len(s.axes) }

// Size returns the number of values in a tensor of this shape.
func (s Shape) Size() int { return rowsOf(s.axes, s.Rank()) }

// Dims returns a description of each axis.
func (s Shape) Dims() []Dim {
	return collect(s.axes, (*axis).dim)
}

// Partitioned returns the axes up to and including the last ragged one.
func (s Shape) Partitioned() []Dim { return s.Dims()[:s.partitionedRank()] }

// Inner returns the sizes of the axes after the last ragged one: all, if none is ragged.
func (s Shape) Inner() []int { return collect(s.axes[s.partitionedRank():], (*axis).longest) }

// Items returns, for each axis, the total number of items in its rows.
func (s Shape) Items() []int { return collect(s.axes, func(a *axis) int { return a.items }) }

// Bounding returns the smallest dense shape that holds every row.
func (s Shape) Bounding() []int { return collect(s.axes, (*axis).longest) }

// Equal reports whether two shapes have the same kinds of axis and the same lengths.
func (s Shape) Equal(other Shape) bool { return slices.EqualFunc(s.axes, other.axes, axis.equal) }

// String returns the axes as a list, such as "[2, [2, 1], 3]".
func (s Shape) String() string { return list(s.Dims(), Dim.String) }

func (s Shape) partitionedRank() int {
	n := s.Rank()
	for n > 0 && !s.axes[n-1].isRagged() {
		n--
	}
	return n
}

// collect returns one property of each axis.
func collect[T any](axes []axis, property func(*axis) T) []T {
	out := make([]T, len(axes))
	for i := range axes {
		out[i] = property(&axes[i])
	}
	return out
}

func list[T any](items []T, format func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = format(item)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
