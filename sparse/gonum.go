package sparse

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// FromMatrix returns the operator x ↦ a·x: its input index is a's column, and its output
// index a's row.
func FromMatrix(a mat.Matrix) COO {
	op := COO{In: make([][]int32, 1), Out: make([][]int32, 1)}
	rows, cols := a.Dims()
	for i := range rows {
		for j := range cols {
			if value := a.At(i, j); value != 0 {
				op.In[0], op.Out[0] = append(op.In[0], int32(j)), append(op.Out[0], int32(i))
				op.Values = append(op.Values, value)
			}
		}
	}
	return op
}

// Dense returns the matrix of op between tensors of the given shapes, flattened in
// row-major order. It has a row for each output element and a column for each input element.
func (op COO) Dense(in, out []int) (*mat.Dense, error) {
	if err := op.Validate(in, out); err != nil {
		return nil, err
	}
	rows, rowErr := tensor.Size(out...)
	cols, colErr := tensor.Size(in...)
	if err := errors.Join(rowErr, colErr); err != nil {
		return nil, err
	}
	dense, err := newDense(rows, cols)
	if err != nil {
		return nil, err
	}
	flat := func(axes [][]int32, shape []int, k int) (at int) {
		for axis, size := range shape {
			at = at*size + int(axes[axis][k])
		}
		return at
	}
	for k, value := range op.Values {
		if value != 0 {
			dense.RawRowView(flat(op.Out, out, k))[flat(op.In, in, k)] += value
		}
	}
	return dense, nil
}

// Dense returns one layer of m as a matrix of single states.
func (m *BlockMatrix) Dense(layer int) (*mat.Dense, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	if layer < 0 || layer >= len(m.Tables) {
		return nil, fmt.Errorf("layer %d is not among the matrix's %d", layer, len(m.Tables))
	}
	dense, err := newDense(m.Rows()*m.Size, m.Cols*m.Size)
	if err != nil {
		return nil, err
	}
	for r := range m.Rows() {
		for _, e := range m.Row(int32(r)) {
			for at, value := range m.Block(layer, e.Block) {
				dense.RawRowView(r*m.Size + at/m.Size)[int(e.Col)*m.Size+at%m.Size] += e.Scale * value
			}
		}
	}
	return dense, nil
}

func newDense(rows, cols int) (*mat.Dense, error) {
	n, err := tensor.Size(rows, cols)
	if err != nil {
		return nil, err
	}
	if n == 0 {
		return nil, mat.ErrZeroLength
	}
	return mat.NewDense(rows, cols, nil), nil
}
