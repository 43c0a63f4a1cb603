package ragged

import (
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/pad/internal/bulk"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Unknown, as a size in [Padding.Shape], stands for the length of the longest row.
const Unknown = -1

// Padding says how a ragged tensor becomes dense. The zero Padding fills the bounding
// shape with zeros.
type Padding[T any] struct {
	// Default stands in for every missing element, and is broadcast to an element's shape.
	// If it is left unset, it is a scalar zero.
	Default tensor.Dense[T]
	// Shape has a size or [Unknown] for each axis, or is nil. Longer rows are cropped.
	// The axes of an element keep their sizes.
	Shape []int
}

// ToDense returns t with every row padded or cropped to the same length.
func (t Tensor[T]) ToDense(p Padding[T]) (tensor.Dense[T], error) {
	var out tensor.Dense[T]
	err := t.ToDenseInto(&out, p)
	return out, err
}

// ToDenseInto is [Tensor.ToDense], reusing the memory of dst.
func (t Tensor[T]) ToDenseInto(dst *tensor.Dense[T], p Padding[T]) error {
	l, fill, err := p.resolve(t.shape)
	if err != nil {
		return err
	}
	pattern, err := stretchDefault(fill, l)
	if err != nil {
		return err
	}
	data, err := bulk.Reserve(dst.Data, l.size, t.data)
	if err != nil {
		return err
	}
	spread(l, bulk.Parts(data, l.shape[0]), data, t.data, func(_ int, kept, padding, elements []T) {
		copy(kept, elements)
		bulk.Repeat(padding, pattern)
	})
	*dst = tensor.Of(data, l.shape...)
	return nil
}

// resolve checks p against a shape, and returns the layout and the default.
func (p Padding[T]) resolve(s Shape) (*layout, tensor.Dense[T], error) {
	fill := p.Default
	if fill.Rank() == 0 && fill.Data == nil {
		fill.Data = make([]T, 1)
	}
	l, err := newLayout(s, p.Shape)
	if err != nil {
		return nil, fill, err
	}
	if err := fill.Validate(); err != nil {
		return nil, fill, fmt.Errorf("%w: %w", ErrDefaultShape, err)
	}
	inner := l.inner()
	stretches := func(size, to int) bool { return size == 1 || size == to }
	if fill.Rank() > len(inner) || !slices.EqualFunc(fill.Shape, inner[len(inner)-fill.Rank():], stretches) {
		return nil, fill, fmt.Errorf("%w: shape %v does not broadcast to %v", ErrDefaultShape, fill.Shape, inner)
	}
	return l, fill, nil
}

// stretchDefault returns values that, repeated, fill an element with the default.
func stretchDefault[T any](fill tensor.Dense[T], l *layout) ([]T, error) {
	if len(fill.Data) == 1 || l.size == 0 {
		return slices.Clone(fill.Data), nil
	}
	t, err := FromDense(fill)
	if err != nil {
		return nil, err
	}
	element, err := appendUniform(nil, l.inner())
	if err != nil {
		return nil, err
	}
	t, err = t.BroadcastTo(element)
	return t.data, err
}

// FromPadded undoes [Tensor.ToDense]: it returns the tensor of the given shape whose rows
// are the beginnings of padded's rows.
func FromPadded[T any](padded tensor.Dense[T], shape Shape) (Tensor[T], error) {
	if err := padded.Validate(); err != nil {
		return Tensor[T]{}, err
	}
	if padded.Rank() != shape.Rank() {
		return Tensor[T]{}, fmt.Errorf("%w: shape %v for rows with %d axes", ErrRank, padded.Shape, shape.Rank())
	}
	l, err := newLayout(shape, padded.Shape)
	if err != nil {
		return Tensor[T]{}, err
	}
	if l.crops {
		return Tensor[T]{}, fmt.Errorf("%w: the rows need shape %v or more, not %v", ErrMismatch, shape.Bounding(), padded.Shape)
	}
	out, err := Tensor[T]{data: make([]T, 1)}.BroadcastTo(shape) // zeros, with splits on every outer axis
	if err != nil {
		return Tensor[T]{}, err
	}
	l.outer = out.shape.axes[:len(l.outer)]
	spread(l, bulk.Parts(out.data, l.shape[0]), padded.Data, out.data, func(_ int, kept, _, elements []T) {
		copy(elements, kept)
	})
	return out, nil
}

// KeptElements returns the indices, ascending, of the elements that [Tensor.ToDense] does
// not crop. They are the rows of [Gradient.Values] that can differ from zero.
func (t Tensor[T]) KeptElements(p Padding[T]) ([]int, error) {
	l, _, err := p.resolve(t.shape)
	if err != nil {
		return nil, err
	}
	count := 0
	l.runs(0, l.shape[0], func(r run) { count += r.kept })
	if err := tensor.Fits[int](count); err != nil {
		return nil, err
	}
	kept := make([]int, 0, count)
	l.runs(0, l.shape[0], func(r run) {
		for i := range r.kept {
			kept = append(kept, r.ragged+i)
		}
	})
	return kept, nil
}
