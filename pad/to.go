package pad

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// The errors of [To] wrap one of these, or [tensor.ErrTooLarge].
var (
	ErrAxis     = errors.New("no such axis")
	ErrTooSmall = errors.New("padded size too small")
)

// To returns a copy of t with zeros appended along axis until it has size entries.
// It never crops: a smaller size is an error.
func To[T any](t tensor.Dense[T], size, axis int) (tensor.Dense[T], error) {
	if err := t.Validate(); err != nil {
		return tensor.Dense[T]{}, err
	}
	if axis < 0 || axis >= t.Rank() {
		return tensor.Dense[T]{}, fmt.Errorf("%w: cannot pad axis %d of shape %v", ErrAxis, axis, t.Shape)
	}
	if size < t.Shape[axis] {
		return tensor.Dense[T]{}, fmt.Errorf("%w: axis %d of shape %v does not fit in %d entries", ErrTooSmall, axis, t.Shape, size)
	}
	shape := slices.Clone(t.Shape)
	shape[axis] = size
	out, err := tensor.New[T](shape...)
	if err != nil || len(t.Data) == 0 {
		return out, err
	}
	item := tensor.Strides(shape)[axis]
	rest := out.Data
	for block := range slices.Chunk(t.Data, t.Shape[axis]*item) {
		copy(rest, block)
		rest = rest[size*item:]
	}
	return out, nil
}
