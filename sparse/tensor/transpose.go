package tensor

import "fmt"

// Transpose returns a copy of d whose axis i is d's axis order[i], as in NumPy.
func (d Dense[T]) Transpose(order ...int) (Dense[T], error) {
	if err := d.Validate(); err != nil {
		return Dense[T]{}, err
	}
	if err := CheckOrder(order, d.Rank()); err != nil {
		return Dense[T]{}, err
	}
	strides := Strides(d.Shape)
	out := Dense[T]{Shape: make([]int, len(order)), Data: make([]T, len(d.Data))}
	for i, axis := range order {
		out.Shape[i] = d.Shape[axis]
	}
	index := make([]int, len(order))
	from := 0
	for to := range out.Data {
		out.Data[to] = d.Data[from]
		for i := len(order) - 1; i >= 0; i-- {
			from += strides[order[i]]
			if index[i]++; index[i] < out.Shape[i] {
				break
			}
			from -= index[i] * strides[order[i]]
			index[i] = 0
		}
	}
	return out, nil
}

// CheckOrder returns an error unless order names each axis below rank exactly once.
func CheckOrder(order []int, rank int) error {
	seen := make([]bool, rank)
	distinct := 0
	for _, axis := range order {
		if axis >= 0 && axis < rank && !seen[axis] {
			seen[axis] = true
			distinct++
		}
	}
	if distinct != rank || len(order) != rank {
		return fmt.Errorf("axis order %v must name each of %d axes once, counting from 0", order, rank)
	}
	return nil
}

// Strides returns, for each axis of a shape, how far apart its items lie in Data.
func Strides(shape []int) []int {
	strides := make([]int, len(shape))
	step := 1
	for axis := len(shape) - 1; axis >= 0; axis-- {
		strides[axis] = step
		step *= shape[axis]
	}
	return strides
}
