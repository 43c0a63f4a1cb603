package ragged

import (
	"fmt"

	"github.com/gfsa-go/gfsa/pad/internal/bulk"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A layout places the elements of a ragged tensor in a dense one.
type layout struct {
	outer   []axis // the axes that may be cropped or padded
	shape   []int  // of the dense tensor
	strides []int  // of the outer axes of shape, in elements
	size    int    // values in the dense tensor
	element int    // values in one element, if size is not 0
	crops   bool   // whether some row is longer than its room
}

// A run is a stretch of the dense tensor: some consecutive elements of the ragged one,
// followed by padding. All four numbers count elements.
type run struct {
	dense, ragged int // where the run starts in each tensor
	kept, padding int
}

// newLayout resolves a requested dense shape, as [Padding] describes it.
func newLayout(s Shape, requested []int) (*layout, error) {
	if s.Rank() == 0 {
		return nil, fmt.Errorf("%w: a scalar has no rows to pad", ErrRank)
	}
	if requested != nil && len(requested) != s.Rank() {
		return nil, fmt.Errorf("%w: shape %v for a tensor with %d axes", ErrRank, requested, s.Rank())
	}
	l := &layout{outer: s.axes[:max(1, s.partitionedRank())], shape: s.Bounding(), element: 1}
	for i, size := range requested {
		switch {
		case size == Unknown || size == l.shape[i]:
		case size < 0:
			return nil, onAxis(i, fmt.Errorf("%w %d: use -1 for the longest row", ErrNegative, size))
		case i >= len(l.outer):
			return nil, onAxis(i, fmt.Errorf("%w: its size is %d, not %d", ErrInnerShape, l.shape[i], size))
		default:
			l.crops = l.crops || size < l.shape[i]
			l.shape[i] = size
		}
	}
	for _, size := range l.inner() {
		l.element *= size
	}
	l.strides = tensor.Strides(l.shape[:len(l.outer)])
	var err error
	l.size, err = tensor.Size(l.shape...)
	return l, err
}

// inner returns the shape of an element.
func (l *layout) inner() []int { return l.shape[len(l.outer):] }

// runs visits, in order, the runs that make up rows lo up to hi of the dense tensor.
func (l *layout) runs(lo, hi int, visit func(run)) {
	rows := l.outer[0].items
	first := min(lo, rows)
	l.visitRow(0, first, rows-first, lo*l.strides[0], hi-lo, visit)
}

// visitRow places the count items from first, on axis i, in room slots that start at dense.
func (l *layout) visitRow(i, first, count, dense, room int, visit func(run)) {
	kept := min(count, room)
	if i == len(l.outer)-1 {
		visit(run{dense, first, kept, room - kept})
		return
	}
	splits := l.outer[i+1].splits
	for item := first; item < first+kept; item++ {
		l.visitRow(i+1, splits[item], splits[item+1]-splits[item], dense, l.shape[i+1], visit)
		dense += l.strides[i]
	}
	if kept < room {
		visit(run{dense: dense, padding: (room - kept) * l.strides[i]})
	}
}

// spread shares the runs out among parts that are visited at the same time. It gives each
// run as the values that it covers: kept and padding in dense, and elements in ragged.
func spread[T any](l *layout, parts int, dense, ragged []T, visit func(part int, kept, padding, elements []T)) {
	if l.size == 0 {
		return
	}
	bulk.Spread(parts, l.shape[0], func(part, lo, hi int) {
		l.runs(lo, hi, func(r run) {
			stretch, kept := dense[r.dense*l.element:], r.kept*l.element
			visit(part, stretch[:kept], stretch[kept:kept+r.padding*l.element], ragged[r.ragged*l.element:][:kept])
		})
	})
}
