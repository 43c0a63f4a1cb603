package ragged

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// An axis is a validated [Dim], placed under a known number of rows.
type axis struct {
	splits []int // nil if the axis is uniform
	size   int   // the length of every row, if the axis is uniform
	items  int   // the sum of the row lengths
}

func uniformAxis(rows, size int) (axis, error) {
	if size < 0 {
		return axis{}, fmt.Errorf("%w %d", ErrNegative, size)
	}
	items, err := multiply(rows, size)
	return axis{size: size, items: items}, err
}

func raggedAxis(splits []int) axis { return axis{splits: splits, items: splits[len(splits)-1]} }

// axisOfLengths returns the ragged axis whose rows have the given lengths.
func axisOfLengths(lengths []int) (axis, error) {
	splits := make([]int, len(lengths)+1)
	for row, n := range lengths {
		if n < 0 {
			return axis{}, fmt.Errorf("%w %d in row %d", ErrNegative, n, row)
		}
		if n > math.MaxInt-splits[row] {
			return axis{}, fmt.Errorf("the sum of the row lengths is %w", tensor.ErrTooLarge)
		}
		splits[row+1] = splits[row] + n
	}
	return raggedAxis(splits), nil
}

func (a *axis) isRagged() bool { return a.splits != nil }

// stretches reports whether broadcasting may repeat the axis's items.
func (a *axis) stretches() bool { return !a.isRagged() && a.size == 1 }

// start returns the first item of a row, or the item count for the row after the last.
func (a *axis) start(row int) int {
	if a.isRagged() {
		return a.splits[row]
	}
	return row * a.size
}

func (a *axis) length(row int) int { return a.start(row+1) - a.start(row) }

// longest returns the greatest row length.
func (a *axis) longest() int {
	n := a.size
	for row := 1; row < len(a.splits); row++ {
		n = max(n, a.splits[row]-a.splits[row-1])
	}
	return n
}

// allRowsHold reports whether every row has n items.
func (a *axis) allRowsHold(n int) bool {
	for row := 1; row < len(a.splits); row++ {
		if a.splits[row]-a.splits[row-1] != n {
			return false
		}
	}
	return a.isRagged() || a.size == n
}

func (a axis) equal(b axis) bool { return a.size == b.size && slices.Equal(a.splits, b.splits) }

func (a *axis) dim() Dim {
	if !a.isRagged() {
		return Uniform(a.size)
	}
	lengths := make([]int, len(a.splits)-1)
	for row := range lengths {
		lengths[row] = a.length(row)
	}
	return Dim{Lengths: lengths}
}

// rowsOf returns the number of rows of axes[i]. For i = len(axes), that is the number of values.
func rowsOf(axes []axis, i int) int {
	if i == 0 {
		return 1
	}
	return axes[i-1].items
}

// descend follows a row of axes[0] down to its first item on the last axis.
func descend(axes []axis, row int) int {
	for i := range axes {
		row = axes[i].start(row)
	}
	return row
}

// multiply returns the product of two sizes that are not negative, refusing overflow.
func multiply(a, b int) (int, error) {
	if high, low := bits.Mul(uint(a), uint(b)); high != 0 || low > math.MaxInt {
		return 0, fmt.Errorf("%d × %d items is %w", a, b, tensor.ErrTooLarge)
	}
	return a * b, nil
}

// splitsFit returns an error if the splits of so many rows cannot be allocated.
func splitsFit(rows int) error { return tensor.Fits[int](rows) }

func onAxis(i int, err error) error { return fmt.Errorf("axis %d: %w", i, err) }
