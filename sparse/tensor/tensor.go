// Package tensor holds the dense N-dimensional array that the rest of gfsa shares.
//
// A [Dense] is a shape and a flat slice in row-major order, as in NumPy. It has no
// views or strides: packages that compute on one index the slice themselves.
package tensor

import (
	"errors"
	"fmt"
	"slices"
)

// MaxElements is the most elements that one tensor may hold.
const MaxElements = 1<<31 - 1

// ErrTooLarge is wrapped by the error for more than [MaxElements] elements, or more than
// memory can hold.
var ErrTooLarge = errors.New("too large")

// Dense is an array in row-major order. A scalar has no axes and one element.
type Dense[T any] struct {
	Shape []int
	Data  []T
}

// New returns a tensor of zeros.
func New[T any](shape ...int) (Dense[T], error) {
	n, err := Size(shape...)
	if err == nil {
		err = Fits[T](n)
	}
	if err != nil {
		return Dense[T]{}, err
	}
	return Dense[T]{Shape: slices.Clone(shape), Data: make([]T, n)}, nil
}

// Of gives data a shape, without copying it.
func Of[T any](data []T, shape ...int) Dense[T] {
	return Dense[T]{Shape: shape, Data: data}
}

// Scalar returns the tensor with no axes that holds v.
func Scalar[T any](v T) Dense[T] { return Dense[T]{Data: []T{v}} }

// Size returns the number of elements in a shape, refusing a negative axis or more
// than [MaxElements].
func Size(shape ...int) (int, error) {
	// The errors format a copy, so that a caller's shape can stay on the stack.
	if len(shape) > 0 && slices.Min(shape) < 0 {
		return 0, fmt.Errorf("shape %v has a negative size", slices.Clone(shape))
	}
	if slices.Contains(shape, 0) {
		return 0, nil
	}
	n := 1
	for _, size := range shape {
		if size > MaxElements/n {
			return 0, fmt.Errorf("shape %v is %w: the limit is %d elements", slices.Clone(shape), ErrTooLarge, MaxElements)
		}
		n *= size
	}
	return n, nil
}

// Validate reports whether Data has as many elements as Shape describes.
func (d Dense[T]) Validate() error {
	n, err := Size(d.Shape...)
	if err == nil && n != len(d.Data) {
		return fmt.Errorf("shape %v needs %d values, not %d", d.Shape, n, len(d.Data))
	}
	return err
}

// Rank returns the number of axes.
func (d Dense[T]) Rank() int { return len(d.Shape) }

// At returns the part of Data that has the given leading indices: one element if every
// axis is indexed. Like indexing a slice, it panics out of range.
func (d Dense[T]) At(index ...int) []T {
	part := d.Data
	for axis, i := range index {
		n := len(part) / d.Shape[axis]
		part = part[i*n : (i+1)*n : len(part)]
	}
	return part
}
