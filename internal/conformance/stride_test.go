package conformance

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/pad/stride"
)

func TestStride(t *testing.T) {
	replayTensorCases(t, "stride", map[string]tensorOp[strideCase]{
		"strided_slice": strideSlice,
		"extend_mask": func(_ *testing.T, c strideCase) (any, error) {
			return stride.ExtendMask(c.Mask, c.Fill, c.EllipsisMask.items, c.ShrinkAxisMask.items, c.OutputRank)
		},
		"permute_array": func(_ *testing.T, c strideCase) (any, error) {
			return stride.PermuteArray(c.Array, c.ShrinkAxisMask.items, c.InputRank, c.OutputRank)
		},
		"permute_masks": stridePermuteMasks,
	}, map[string]error{
		"length":            stride.ErrLength,
		"multiple_ellipses": stride.ErrMultipleEllipses,
		"too_many_indices":  stride.ErrTooManyIndices,
		"zero_stride":       stride.ErrZeroStride,
		"shrink_stride":     stride.ErrShrinkStride,
		"index_range":       stride.ErrIndexRange,
		"too_short":         stride.ErrTooShort,
	})
}

// strideCase holds the inputs of every operation.
type strideCase struct {
	Input               tensorDense
	Begin, End, Strides []int64
	Mask, Array         []int64
	Fill                int64
	Masks               map[string][]int
	NumPy, Attr         string

	BeginMask      int64      `json:"begin_mask"`
	EndMask        int64      `json:"end_mask"`
	NewAxisMask    int64      `json:"new_axis_mask"`
	EllipsisMask   strideMask `json:"ellipsis_mask"`
	ShrinkAxisMask strideMask `json:"shrink_axis_mask"`
	InputRank      int        `json:"input_rank"`
	OutputRank     int        `json:"output_rank"`
}

// A strideMask is written as TensorFlow's bits or as OpenVINO's list.
type strideMask struct {
	bits  int64
	items []int
}

func (m *strideMask) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		return json.Unmarshal(text, &m.items)
	}
	return json.Unmarshal(text, &m.bits)
}

// strideSlice also requires the same result from the NumPy text and OpenVINO's form.
func strideSlice(t *testing.T, c strideCase) (any, error) {
	s, err := stride.TensorFlow{
		Begin: c.Begin, End: c.End, Strides: c.Strides,
		BeginMask: c.BeginMask, EndMask: c.EndMask, NewAxisMask: c.NewAxisMask,
		EllipsisMask: c.EllipsisMask.bits, ShrinkAxisMask: c.ShrinkAxisMask.bits,
	}.Slice()
	if err != nil {
		return nil, err
	}
	out, err := stride.Apply(c.Input.dense(), s)
	if err != nil {
		return nil, err
	}
	requireSame := func(other stride.Slice, err error) {
		require.NoError(t, err)
		again, err := stride.Apply(c.Input.dense(), other)
		require.NoError(t, err)
		require.Equal(t, out, again, "slice %s", other)
	}
	requireSame(s.OpenVINO().Slice())
	if c.NumPy != "" {
		requireSame(stride.Parse(c.NumPy))
	}
	return tensorDenseOf(out), nil
}

func stridePermuteMasks(_ *testing.T, c strideCase) (any, error) {
	names := []string{
		stride.BeginMask:      "begin_mask",
		stride.EndMask:        "end_mask",
		stride.EllipsisMask:   "ellipsis_mask",
		stride.NewAxisMask:    "new_axis_mask",
		stride.ShrinkAxisMask: "shrink_axis_mask",
	}
	var masks stride.Masks
	for m, name := range names {
		masks[m] = c.Masks[name]
	}
	err := masks.Permute(stride.Mask(slices.Index(names, c.Attr)), c.InputRank, c.OutputRank)
	out := map[string][]int{}
	for m, name := range names {
		out[name] = masks[m]
	}
	return out, err
}
