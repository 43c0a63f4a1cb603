package sparse

import (
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A COO is a sparse linear operator in coordinate form. Entry k takes the input element
// at (In[0][k], In[1][k], …), multiplies it by Values[k], and adds it to the output
// element at (Out[0][k], Out[1][k], …). Repeated entries add up, and an entry whose value
// is 0 does nothing, whatever its indices.
type COO struct {
	In, Out [][]int32 // [axis][entry]
	Values  []float64
}

// Len returns the number of entries, padding included.
func (op COO) Len() int { return len(op.Values) }

// Transpose returns the adjoint operator, which shares op's memory.
func (op COO) Transpose() COO { return COO{In: op.Out, Out: op.In, Values: op.Values} }

// PadNonzeros returns a copy of op with n entries, the new ones all zeros.
func (op COO) PadNonzeros(n int) (COO, error) {
	if n < op.Len() {
		return COO{}, fmt.Errorf("cannot pad %d nonzeros to %d", op.Len(), n)
	}
	if _, err := tensor.Size(n, len(op.In)+len(op.Out)+2); err != nil {
		return COO{}, fmt.Errorf("padding to %d nonzeros: %w", n, err)
	}
	padAxes := func(axes [][]int32) [][]int32 {
		padded := make([][]int32, len(axes))
		for i, indices := range axes {
			padded[i] = extend(indices, n)
		}
		return padded
	}
	return COO{In: padAxes(op.In), Out: padAxes(op.Out), Values: extend(op.Values, n)}, nil
}

func extend[T any](values []T, n int) []T {
	longer := make([]T, n)
	copy(longer, values)
	return longer
}

// Validate reports whether op maps a tensor of shape in to one of shape out.
func (op COO) Validate(in, out []int) error {
	if err := op.validateSide("input", op.In, in); err != nil {
		return err
	}
	return op.validateSide("output", op.Out, out)
}

func (op COO) validateSide(side string, axes [][]int32, shape []int) error {
	if len(axes) != len(shape) {
		return fmt.Errorf("the operator has %d %s axes, not %d", len(axes), side, len(shape))
	}
	for axis, indices := range axes {
		if len(indices) != op.Len() {
			return fmt.Errorf("%s axis %d has %d indices for %d values", side, axis, len(indices), op.Len())
		}
		for k, i := range indices {
			if uint(i) >= uint(shape[axis]) && op.Values[k] != 0 {
				return fmt.Errorf("entry %d has the index %d on %s axis %d, whose size is %d", k, i, side, axis, shape[axis])
			}
		}
	}
	return nil
}

// ApplyAdd adds op applied to src into dst, which must not overlap it. The operator reads
// along srcAxes and writes along dstAxes. The other axes are a batch: they must have the
// same sizes, in the same order, in both tensors. On an error dst is unchanged.
func (op COO) ApplyAdd(dst tensor.Dense[float64], dstAxes []int, src tensor.Dense[float64], srcAxes []int) error {
	from, err := splitAxes(src, srcAxes)
	if err != nil {
		return fmt.Errorf("input: %w", err)
	}
	to, err := splitAxes(dst, dstAxes)
	if err != nil {
		return fmt.Errorf("output: %w", err)
	}
	if !slices.Equal(from.batch.sizes, to.batch.sizes) {
		return fmt.Errorf("the batch axes differ: %v in the input and %v in the output", from.batch.sizes, to.batch.sizes)
	}
	if err := op.Validate(from.chosen.sizes, to.chosen.sizes); err != nil {
		return err
	}
	if len(dst.Data) == 0 || len(src.Data) == 0 {
		return nil
	}

	// Batch axes that end both tensors form one contiguous run.
	outer, run := len(from.batch.sizes), 1
	for outer > 0 && from.batch.strides[outer-1] == run && to.batch.strides[outer-1] == run {
		outer--
		run *= from.batch.sizes[outer]
	}
	var apply func(axis int, dst, src []float64)
	apply = func(axis int, dst, src []float64) {
		if axis < outer {
			for i := range from.batch.sizes[axis] {
				apply(axis+1, dst[i*to.batch.strides[axis]:], src[i*from.batch.strides[axis]:])
			}
			return
		}
		for k, value := range op.Values {
			if value == 0 {
				continue
			}
			out := dst[to.chosen.offset(op.Out, k):][:run]
			for i, x := range src[from.chosen.offset(op.In, k):][:run] {
				out[i] += value * x
			}
		}
	}
	apply(0, dst.Data, src.Data)
	return nil
}

type axisList struct{ sizes, strides []int }

func (a *axisList) offset(indices [][]int32, entry int) (at int) {
	for axis, stride := range a.strides {
		at += int(indices[axis][entry]) * stride
	}
	return at
}

type axisSplit struct{ chosen, batch axisList }

func splitAxes(t tensor.Dense[float64], chosen []int) (split axisSplit, err error) {
	if err := t.Validate(); err != nil {
		return split, err
	}
	add := func(list *axisList, axis int) {
		stride := 1
		for _, size := range t.Shape[axis+1:] {
			stride *= size
		}
		list.sizes, list.strides = append(list.sizes, t.Shape[axis]), append(list.strides, stride)
	}
	for i, axis := range chosen {
		if axis < 0 || axis >= t.Rank() || slices.Contains(chosen[:i], axis) {
			return split, fmt.Errorf("%v are not distinct axes of the shape %v", chosen, t.Shape)
		}
		add(&split.chosen, axis)
	}
	for axis := range t.Rank() {
		if !slices.Contains(chosen, axis) {
			add(&split.batch, axis)
		}
	}
	return split, nil
}
