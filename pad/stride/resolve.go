package stride

import (
	"fmt"
	"slices"
)

// usualRank is how many axes are handled without allocating.
const usualRank = 6

// A Span is the items taken from one axis: Start, Start+Step, and so on, Count in all.
// Step is 1 if Count is below 2, and Start is 0 if Count is 0.
type Span struct{ Start, Step, Count int }

// A Selection is what a slice takes from a tensor of a known shape. Walking the spans in
// row-major order gives the values of the result in its row-major order.
type Selection struct {
	Spans []Span // one for each axis of the input; an index has Count 1
	Shape []int  // of the result
}

// Resolve works out what s selects from a tensor of the given shape. It needs no data,
// so the shape may be larger than memory.
func (s Slice) Resolve(shape ...int) (Selection, error) {
	if len(shape) > 0 && slices.Min(shape) < 0 {
		return Selection{}, fmt.Errorf("shape %v has a negative size", shape)
	}
	spans, out, err := s.resolve(shape, make([]Span, 0, len(shape)), []int{})
	return Selection{Spans: spans, Shape: out}, err
}

// resolve appends the parts of a Selection to spans and out, which start empty.
func (s Slice) resolve(shape []int, spans []Span, out []int) ([]Span, []int, error) {
	entries, err := s.appendExplicit(make(Slice, 0, usualRank), len(shape))
	if err != nil {
		return nil, nil, err
	}
	for _, e := range entries {
		axis := len(spans)
		switch e.Kind {
		case KindNewAxis:
			out = append(out, 1)
		case KindIndex:
			n := int64(shape[axis])
			if e.Begin < -n || e.Begin >= n {
				return nil, nil, fmt.Errorf("%w: %d on axis %d, which has size %d", ErrIndexRange, e.Begin, axis, n)
			}
			spans = append(spans, Span{Start: int(fromEnd(e.Begin, n)), Step: 1, Count: 1})
		default:
			span := e.span(int64(shape[axis]))
			spans, out = append(spans, span), append(out, span.Count)
		}
	}
	return spans, out, nil
}

// span resolves a range on an axis of n items.
func (e Entry) span(n int64) Span {
	begin, end := int64(0), n
	if e.Step < 0 {
		begin, end = n-1, -1 // -1 is before the first item here, not the last item
	}
	lowest, highest := min(begin, end), max(begin, end)
	if !e.OpenBegin {
		begin = min(max(fromEnd(e.Begin, n), lowest), highest)
	}
	if !e.OpenEnd {
		end = min(max(fromEnd(e.End, n), lowest), highest)
	}
	// The step is never negated or added to, as it may be at either end of int64.
	var further int64
	switch {
	case e.Step > 0 && begin < end:
		further = (end - begin - 1) / e.Step
	case e.Step < 0 && begin > end:
		further = (end - begin + 1) / e.Step
	default:
		return Span{Step: 1}
	}
	if further == 0 {
		return Span{Start: int(begin), Step: 1, Count: 1}
	}
	return Span{Start: int(begin), Step: int(e.Step), Count: int(further) + 1}
}

func fromEnd(i, n int64) int64 {
	if i < 0 {
		return i + n
	}
	return i
}
