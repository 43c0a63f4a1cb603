package export

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/internal/spool"
	"github.com/gfsa-go/gfsa/pad/stride"
)

// MaxDenseValues is the most values in an NPY array of results, which then takes 256 GiB.
const MaxDenseValues = 1 << 35

func newDenseEncoder(out *bufio.Writer, opts Options) encoder {
	if opts.DataSet {
		return &stackEncoder{out: out, slice: opts.Slice, held: spool.Spool{Dir: opts.TempDir}}
	}
	return &matrixEncoder{out: out, slice: opts.Slice}
}

// beginArray writes the header of a slice of an array, and returns what it takes from each axis.
func beginArray(out io.Writer, slice stride.Slice, shape ...int) ([]stride.Span, error) {
	selection, err := slice.Resolve(shape...)
	if err != nil {
		return nil, fmt.Errorf("slice %v of an array of shape %v: %w", slice, shape, err)
	}
	if err := checkDense(selection.Shape...); err != nil {
		return nil, err
	}
	return selection.Spans, npy.WriteHeader[float64](out, selection.Shape...)
}

func checkDense(shape ...int) error {
	values := 1.0
	for _, size := range shape {
		values *= float64(size)
	}
	if values > MaxDenseValues {
		return fmt.Errorf("a dense array of shape %v would take %.0f GiB, and the limit is %d: write a sparse .npz, or choose fewer starts",
			shape, 8*values/(1<<30), 8*MaxDenseValues>>30)
	}
	return nil
}

// pick appends the items of a span.
func pick[T any](dst, items []T, span stride.Span) []T {
	for i := range span.Count {
		dst = append(dst, items[span.Start+i*span.Step])
	}
	return dst
}

// spread returns a probability for every node, using scratch, which has that length, if it must.
func spread(scratch []float64, row automaton.Row) []float64 {
	if len(row.Probs) == len(scratch) {
		return row.Probs
	}
	clear(scratch)
	for i, node := range row.Nodes {
		scratch[node] = row.Probs[i]
	}
	return scratch
}

// A matrixEncoder streams one graph's [starts, nodes] array.
type matrixEncoder struct {
	out           *bufio.Writer
	slice         stride.Slice
	columns       stride.Span
	whole, picked []float64
}

func (e *matrixEncoder) begin(part *Part) error {
	spans, err := beginArray(e.out, e.slice, len(part.Starts), part.Nodes)
	if err != nil {
		return err
	}
	part.Starts = pick(make([]graph.NodeID, 0, spans[0].Count), part.Starts, spans[0])
	e.columns, e.whole = spans[1], make([]float64, part.Nodes)
	return nil
}

func (e *matrixEncoder) write(rows []automaton.Row) error {
	for _, row := range rows {
		values := spread(e.whole, row)
		if e.slice != nil {
			e.picked = pick(e.picked[:0], values, e.columns)
			values = e.picked
		}
		if err := npy.WriteValues(e.out, values); err != nil {
			return err
		}
	}
	return nil
}

func (e *matrixEncoder) end() error { return nil }
func (e *matrixEncoder) release()   {}

// A stackEncoder writes a data set's [graphs, starts, nodes] array. Each graph's matrix is
// padded to the largest, so all are held until that is known.
type stackEncoder struct {
	out      *bufio.Writer
	slice    stride.Slice
	held     spool.Spool
	matrices []heldMatrix
	scratch  []float64

	starts, nodes int // the most so far
	rowsLeft      int // to hold of the current matrix
}

// A heldMatrix lacks the rows and columns of padding at its ends, which are zeros.
type heldMatrix struct {
	offset        int64
	starts, nodes int
}

func (e *stackEncoder) begin(part *Part) error {
	m := heldMatrix{e.held.Size(), len(part.Starts), part.Graph.NumNodes()}
	for m.starts > 0 && int(part.Starts[m.starts-1]) >= m.nodes {
		m.starts--
	}
	e.matrices, e.rowsLeft = append(e.matrices, m), m.starts
	e.starts, e.nodes = max(e.starts, len(part.Starts)), max(e.nodes, part.Nodes)
	e.scratch = slices.Grow(e.scratch[:0], part.Nodes)[:part.Nodes]
	if e.slice != nil { // what it selects is known only at the end
		return nil
	}
	return checkDense(len(e.matrices), e.starts, e.nodes)
}

func (e *stackEncoder) write(rows []automaton.Row) error {
	rows = rows[:min(len(rows), e.rowsLeft)]
	e.rowsLeft -= len(rows)
	for _, row := range rows {
		if err := npy.WriteValues(&e.held, spread(e.scratch, row)[:e.matrices[len(e.matrices)-1].nodes]); err != nil {
			return err
		}
	}
	return nil
}

func (e *stackEncoder) end() error {
	spans, err := beginArray(e.out, e.slice, len(e.matrices), e.starts, e.nodes)
	if err != nil {
		return err
	}
	whole, picked := make([]float64, e.nodes), []float64(nil)
	for _, m := range pick(nil, e.matrices, spans[0]) {
		for i := range spans[1].Count {
			clear(whole)
			if row, size := spans[1].Start+i*spans[1].Step, 8*int64(m.nodes); row < m.starts {
				if err := npy.ReadValues(e.held.Section(m.offset+int64(row)*size, size), whole[:m.nodes]); err != nil {
					return err
				}
			}
			picked = pick(picked[:0], whole, spans[2])
			if err := npy.WriteValues(e.out, picked); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *stackEncoder) release() { e.held.Close() }
