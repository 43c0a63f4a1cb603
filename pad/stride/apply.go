package stride

import (
	"slices"

	"github.com/gfsa-go/gfsa/pad/internal/bulk"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Apply returns a copy of what s selects from t. Large results are written by every core.
func Apply[T any](t tensor.Dense[T], s Slice) (tensor.Dense[T], error) {
	var out tensor.Dense[T]
	err := ApplyInto(&out, t, s)
	return out, err
}

// ApplyInto is [Apply], reusing the memory of dst unless t shares it.
func ApplyInto[T any](dst *tensor.Dense[T], t tensor.Dense[T], s Slice) error {
	if err := t.Validate(); err != nil {
		return err
	}
	spans, shape, err := s.resolve(t.Shape, make([]Span, 0, usualRank), make([]int, 0, usualRank))
	if err != nil {
		return err
	}
	size := 1
	for _, span := range spans {
		size *= span.Count
	}
	data, err := bulk.Reserve(dst.Data, size, t.Data)
	if err != nil {
		return err
	}
	if size > 0 {
		start, loops := plan(spans, t.Shape, make([]loop, 0, usualRank))
		gatherAll(data, t.Data, start, loops)
	}
	if dst.Data = data; dst.Shape == nil || !slices.Equal(dst.Shape, shape) {
		dst.Shape = make([]int, len(shape))
		copy(dst.Shape, shape)
	}
	return nil
}

// A loop visits count places that lie step values apart.
type loop struct{ count, step int }

// plan appends the fewest nested loops, innermost first, that visit the spans, and returns
// them with the place to start at. There is always at least one.
func plan(spans []Span, shape []int, loops []loop) (int, []loop) {
	start, stride := 0, 1
	inner := loop{count: 1, step: 1}
	for axis, span := range slices.Backward(spans) {
		start += span.Start * stride
		outer := loop{span.Count, span.Step * stride}
		stride *= shape[axis]
		switch {
		case outer.count == 1:
		case inner.count == 1:
			inner = outer
		case outer.step == inner.count*inner.step:
			inner.count *= outer.count
		default:
			loops, inner = append(loops, inner), outer
		}
	}
	return start, append(loops, inner)
}

// gatherAll is gather, with the outermost loop shared among the cores if dst is large.
func gatherAll[T any](dst, src []T, start int, loops []loop) {
	outer := loops[len(loops)-1]
	parts := bulk.Parts(dst, outer.count)
	if parts == 1 {
		gather(dst, src, start, loops)
		return
	}
	shared, block := slices.Clone(loops), len(dst)/outer.count // the clone keeps loops on the stack
	bulk.Spread(parts, outer.count, func(_, lo, hi int) {
		gather(dst[lo*block:hi*block], src, start+lo*outer.step, shared)
	})
}

// gather runs the outermost loop until dst is full.
func gather[T any](dst, src []T, start int, loops []loop) {
	inner, step := loops[:len(loops)-1], loops[len(loops)-1].step
	switch len(inner) {
	case 0:
		bulk.Gather(dst, src, bulk.Grid{Start: start, Width: len(dst), Step: step})
	case 1:
		bulk.Gather(dst, src, bulk.Grid{Start: start, Width: inner[0].count, Step: inner[0].step, RowStep: step})
	default:
		block := 1
		for _, l := range inner {
			block *= l.count
		}
		for ; len(dst) > 0; dst, start = dst[block:], start+step {
			gather(dst[:block], src, start, inner)
		}
	}
}
