package ragged

import (
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/pad/internal/bulk"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Float is a type that has gradients.
type Float interface{ ~float32 | ~float64 }

// A Gradient holds the derivatives of a loss by the two inputs of [Tensor.ToDense].
type Gradient[T Float] struct {
	Values  tensor.Dense[T] // shaped like [Tensor.Values]; zero for a cropped element
	Default tensor.Dense[T] // shaped like [Padding.Default]
}

// ToDenseGrad carries upstream, the gradient of a loss by t.ToDense(p), back to t's values
// and p's default. Sums are taken in float64, in an order that is the same on every machine.
func ToDenseGrad[T Float](t Tensor[T], p Padding[T], upstream tensor.Dense[T]) (Gradient[T], error) {
	var out Gradient[T]
	err := ToDenseGradInto(&out, t, p, upstream)
	return out, err
}

// ToDenseGradInto is [ToDenseGrad], reusing the memory of dst.Values.
func ToDenseGradInto[T Float](dst *Gradient[T], t Tensor[T], p Padding[T], upstream tensor.Dense[T]) error {
	l, fill, err := p.resolve(t.shape)
	if err != nil {
		return err
	}
	if !slices.Equal(upstream.Shape, l.shape) {
		return fmt.Errorf("%w: got %v, want %v", ErrGradShape, upstream.Shape, l.shape)
	}
	if err := upstream.Validate(); err != nil {
		return fmt.Errorf("%w: %w", ErrGradShape, err)
	}
	// Stretching the default's own indices tells which of its values lands where.
	indices := make([]int, len(fill.Data))
	for i := range indices {
		indices[i] = i
	}
	owners, err := stretchDefault(tensor.Of(indices, fill.Shape...), l)
	if err != nil {
		return err
	}
	values := t.Values()
	if values.Data, err = bulk.Reserve(dst.Values.Data, len(t.data), upstream.Data); err != nil {
		return err
	}
	if l.crops {
		clear(values.Data)
	}
	parts, width := bulk.Parts(upstream.Data, l.shape[0]), len(indices)
	sums := make([]float64, parts*width) // [part][value of the default]
	spread(l, parts, upstream.Data, values.Data, func(part int, kept, padding, elements []T) {
		copy(elements, kept)
		accumulate(sums[part*width:][:width], owners, padding)
	})
	byDefault := make([]T, width)
	for i := range byDefault {
		total := 0.0
		for part := range parts {
			total += sums[part*width+i]
		}
		byDefault[i] = T(total)
	}
	*dst = Gradient[T]{Values: values, Default: tensor.Of(byDefault, slices.Clone(fill.Shape)...)}
	return nil
}

// accumulate adds values[i] to sums[owners[i mod len(owners)]].
func accumulate[T Float](sums []float64, owners []int, values []T) {
	if len(sums) == 1 {
		sums[0] += sum(values)
		return
	}
	for element := range slices.Chunk(values, len(owners)) {
		for i, v := range element {
			sums[owners[i]] += float64(v)
		}
	}
}

// sum keeps four totals, so that no addition waits for the one before.
func sum[T Float](values []T) float64 {
	var a, b, c, d float64
	for ; len(values) >= 4; values = values[4:] {
		a += float64(values[0])
		b += float64(values[1])
		c += float64(values[2])
		d += float64(values[3])
	}
	for _, v := range values {
		a += float64(v)
	}
	return a + b + c + d
}
