package ragged

import (
	"slices"

	"github.com/gfsa-go/gfsa/pad/internal/bulk"
)

// An expansion turns one shape into another by replacing rows with whole copies of
// themselves, laid end to end. Tiling does that to any row, and broadcasting to rows of
// one item. The new shape is built an axis at a time, from the outermost.
type expansion struct {
	from, to []axis
	depth    int // no row is repeated on this axis or after it
}

func newExpansion(from []axis) expansion {
	return expansion{from: from, to: make([]axis, 0, len(from))}
}

// next returns the next axis of the old shape as the copying so far has left it.
func (e *expansion) next() (axis, error) {
	i := len(e.to)
	a, rows := e.from[i], rowsOf(e.to, i)
	if !a.isRagged() {
		return uniformAxis(rows, a.size)
	}
	if e.depth == 0 {
		return a, nil
	}
	// The row lengths of an axis are a tensor over the axes before it, and expand as one.
	lengths, err := bulk.Reserve[int](nil, rows, nil)
	if err != nil {
		return axis{}, err
	}
	expand(lengths, a.dim().Lengths, expansion{from: e.from[:i], to: e.to, depth: e.depth})
	return axisOfLengths(lengths)
}

// push adds an axis to the new shape. Unless repeated, it has the lengths that next gave.
func (e *expansion) push(a axis, repeated bool) {
	e.to = append(e.to, a)
	if repeated {
		e.depth = len(e.to)
	}
}

// expandInto makes dst the tensor that a finished expansion makes of src.
func expandInto[T any](dst *Tensor[T], src []T, e expansion) error {
	shape := Shape{e.to}
	data, err := bulk.Reserve(dst.data, shape.Size(), src)
	if err != nil {
		return err
	}
	expand(data, src, e)
	*dst = Tensor[T]{shape, data}
	return nil
}

// expand overwrites dst, of shape e.to, with copies from src, of shape e.from.
func expand[T any](dst, src []T, e expansion) {
	if len(dst) == 0 || e.depth <= 1 {
		bulk.Repeat(dst, src)
		return
	}
	c := copier[T]{e, dst, src, !slices.ContainsFunc(e.from[e.depth-1:], func(a axis) bool { return !a.stretches() })}
	items := e.to[0].items
	if parts := bulk.Parts(dst, items); parts > 1 {
		shared := c // only this copy escapes to the heap
		bulk.Spread(parts, items, func(_, lo, hi int) { shared.copyRow(0, 0, 0, lo, hi) })
		return
	}
	c.copyRow(0, 0, 0, 0, items)
}

// A copier moves the values of an expansion.
type copier[T any] struct {
	expansion
	dst, src     []T
	oneValueRows bool // whether each old row of the last repeated axis is a single value
}

// copyRow writes positions lo up to hi of a new row of axis i, cycling through the items
// of the old row that it is made from.
func (c *copier[T]) copyRow(i, oldRow, newRow, lo, hi int) {
	if lo == hi {
		return
	}
	oldStart, oldEnd := c.from[i].start(oldRow), c.from[i].start(oldRow+1)
	oldItem := oldStart + lo%(oldEnd-oldStart)
	newStart := c.to[i].start(newRow)
	if i+2 == c.depth {
		c.repeatRows(newStart+lo, newStart+hi, oldItem, oldStart, oldEnd)
		return
	}
	for item := newStart + lo; item < newStart+hi; item++ {
		c.copyRow(i+1, oldItem, item, 0, c.to[i+1].length(item))
		if oldItem++; oldItem == oldEnd {
			oldItem = oldStart
		}
	}
}

// repeatRows writes rows lo up to hi of the last repeated axis, where a row is one run of
// values. Their sources start at oldRow, and cycle from oldStart up to oldEnd.
func (c *copier[T]) repeatRows(lo, hi, oldRow, oldStart, oldEnd int) {
	from, to := c.from[c.depth-1:], c.to[c.depth-1:]
	if c.oneValueRows && len(to) == 1 && to[0].isRagged() && hi-lo <= oldEnd-oldRow {
		bulk.FillRuns(c.dst, c.src[oldRow:][:hi-lo], to[0].splits[lo:hi+1])
		return
	}
	start := descend(to, lo)
	for row := lo; row < hi; row++ {
		end := descend(to, row+1)
		if c.oneValueRows {
			bulk.Fill(c.dst[start:end], c.src[oldRow])
		} else {
			bulk.Repeat(c.dst[start:end], c.src[descend(from, oldRow):descend(from, oldRow+1)])
		}
		start = end
		if oldRow++; oldRow == oldEnd {
			oldRow = oldStart
		}
	}
}
