package conformance

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/pad"
	"github.com/gfsa-go/gfsa/pad/ragged"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func TestRagged(t *testing.T) {
	replayTensorCases(t, "ragged", map[string]tensorOp[raggedCase]{
		"to_dense":      raggedOnInput(raggedToDense),
		"to_dense_grad": raggedOnInput(raggedToDenseGrad),
		"tile": raggedOnInput(func(c raggedCase, in raggedTensor) (any, error) {
			return raggedResult(in.Tile(c.Multiples...))
		}),
		"tile_axis": raggedOnInput(func(c raggedCase, in raggedTensor) (any, error) {
			return raggedResult(in.TileAxis(c.Axis, c.Repeats))
		}),
		"shape_from_tensor": raggedOnInput(func(_ raggedCase, in raggedTensor) (any, error) {
			return raggedShapeResult(in.Shape(), nil)
		}),
		"broadcast_to": raggedOnInput(func(c raggedCase, in raggedTensor) (any, error) {
			target, err := c.Dims.shape()
			if err != nil {
				return nil, err
			}
			return raggedResult(in.BroadcastTo(target))
		}),
		"shape_from_dims": raggedOnDims(func(_ raggedCase, s ragged.Shape) (any, error) {
			return map[string]any{"partitioned": raggedDimsOf(s.Partitioned()), "inner": s.Inner(), "slices": s.Items()}, nil
		}),
		"broadcast_to_rank": raggedOnDims(func(c raggedCase, s ragged.Shape) (any, error) {
			return raggedShapeResult(s.BroadcastToRank(c.Rank))
		}),
		"broadcast_dimension": raggedOnDims(func(c raggedCase, s ragged.Shape) (any, error) {
			return raggedShapeResult(s.BroadcastDim(c.Axis, ragged.Dim(c.Lengths)))
		}),
		"broadcast_shapes": raggedBroadcastShapes,
		"pad_to": func(_ *testing.T, c raggedCase) (any, error) {
			out, err := pad.To(c.Input.dense(), c.Size, c.Axis)
			return tensorDenseOf(out), err
		},
	}, map[string]error{
		"bad_partition":    ragged.ErrPartition,
		"rank":             ragged.ErrRank,
		"axis":             ragged.ErrAxis,
		"negative":         ragged.ErrNegative,
		"row_count":        ragged.ErrRowCount,
		"ragged_outermost": ragged.ErrRaggedOutermost,
		"mismatch":         ragged.ErrMismatch,
		"inner_shape":      ragged.ErrInnerShape,
		"default_shape":    ragged.ErrDefaultShape,
		"grad_shape":       ragged.ErrGradShape,
		"axis (pad_to)":    pad.ErrAxis,
		"too_small":        pad.ErrTooSmall,
	})
}

type raggedTensor = ragged.Tensor[float64]

// raggedCase holds the inputs of every operation.
type raggedCase struct {
	Input                     raggedInput
	Default                   tensorDense
	OutputGrad                tensorDense `json:"output_grad"`
	Shape, Multiples, Repeats []int
	Axis, Rank, Size          int
	Dims, X, Y                raggedDims
	Lengths                   raggedDim
}

func (c raggedCase) padding() ragged.Padding[float64] {
	return ragged.Padding[float64]{Default: c.Default.dense(), Shape: c.Shape}
}

func raggedOnInput(op func(raggedCase, raggedTensor) (any, error)) tensorOp[raggedCase] {
	return func(_ *testing.T, c raggedCase) (any, error) {
		in, err := c.Input.build()
		if err != nil {
			return nil, err
		}
		return op(c, in)
	}
}

func raggedOnDims(op func(raggedCase, ragged.Shape) (any, error)) tensorOp[raggedCase] {
	return func(_ *testing.T, c raggedCase) (any, error) {
		s, err := c.Dims.shape()
		if err != nil {
			return nil, err
		}
		return op(c, s)
	}
}

func raggedToDense(c raggedCase, in raggedTensor) (any, error) {
	out, err := in.ToDense(c.padding())
	return tensorDenseOf(out), err
}

func raggedToDenseGrad(c raggedCase, in raggedTensor) (any, error) {
	grad, err := ragged.ToDenseGrad(in, c.padding(), c.OutputGrad.dense())
	if err != nil {
		return nil, err
	}
	kept, err := in.KeptElements(c.padding())
	return map[string]any{
		"values_grad":  tensorDenseOf(grad.Values),
		"default_grad": tensorDenseOf(grad.Default),
		"kept_rows":    kept,
	}, err
}

func raggedBroadcastShapes(t *testing.T, c raggedCase) (any, error) {
	x, err := c.X.shape()
	if err != nil {
		return nil, err
	}
	y, err := c.Y.shape()
	if err != nil {
		return nil, err
	}
	both, err := ragged.BroadcastShapes(x, y)
	swapped, _ := ragged.BroadcastShapes(y, x)
	require.Equal(t, both.String(), swapped.String())
	return raggedShapeResult(both, err)
}

// raggedInput is a tensor in any of the three forms that the cases use.
type raggedInput struct {
	tensorDense
	RowSplits  [][]int `json:"row_splits"`
	RowIDs     [][]int `json:"value_rowids"`
	Rows       []int   `json:"nrows"`
	InnerShape []int   `json:"inner_shape"`
}

func (in raggedInput) build() (raggedTensor, error) {
	if in.Shape != nil {
		return ragged.FromDense(in.dense())
	}
	elementSize, err := tensor.Size(in.InnerShape...)
	if err != nil {
		return raggedTensor{}, err
	}
	// Empty elements can be counted only from the last level.
	elements := 0
	for _, splits := range in.RowSplits {
		for _, end := range splits {
			elements = max(0, end)
		}
	}
	levels := make([]ragged.RowIDs, len(in.RowIDs))
	for level, ids := range in.RowIDs {
		levels[level], elements = ragged.RowIDs{IDs: ids, Rows: in.Rows[level]}, len(ids)
	}
	if elementSize > 0 {
		elements = len(in.Values) / elementSize
	}
	values := tensor.Of(in.Values, append([]int{elements}, in.InnerShape...)...)
	if in.RowIDs != nil {
		return ragged.FromRowIDs(values, levels...)
	}
	return ragged.FromRowSplits(values, in.RowSplits...)
}

func raggedResult(t raggedTensor, err error) (any, error) {
	values := tensorDenseOf(t.Values())
	if t.RaggedRank() == 0 {
		return values, err
	}
	return map[string]any{"row_splits": t.RowSplits(), "inner_shape": t.Shape().Inner(), "values": values.Values}, err
}

// A raggedDim is written as a number or a list.
type raggedDim ragged.Dim

func (d *raggedDim) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		return json.Unmarshal(text, &d.Lengths)
	}
	return json.Unmarshal(text, &d.Size)
}

type raggedDims []raggedDim

func (ds raggedDims) shape() (ragged.Shape, error) {
	dims := make([]ragged.Dim, len(ds))
	for i, d := range ds {
		dims[i] = ragged.Dim(d)
	}
	return ragged.NewShape(dims...)
}

func raggedDimsOf(dims []ragged.Dim) []json.RawMessage {
	out := make([]json.RawMessage, len(dims))
	for i, d := range dims {
		out[i] = json.RawMessage(d.String())
	}
	return out
}

func raggedShapeResult(s ragged.Shape, err error) (any, error) {
	return json.RawMessage(s.String()), err
}
