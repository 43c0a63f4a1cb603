package export

import (
	"bufio"
	"io"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/internal/spool"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A sparseEncoder writes a CSR matrix as scipy.sparse.save_npz does, with further arrays.
// An archive's members follow one another, so each is held until the last row is in.
// The graphs of a data set lie along the diagonal, their nodes numbered on from one another.
type sparseEncoder struct {
	out  *bufio.Writer
	opts Options

	sources, targets             column[int64] // for each entry
	probs, stdErrs               column[float64]
	starts, rowEnds              column[int64] // for each row
	finished, failed, unfinished column[float64]
	graphs, nodeEnds, startEnds  column[int64] // for each graph

	names     []string
	firstNode int64 // of the current graph
}

func newSparseEncoder(out *bufio.Writer, opts Options) *sparseEncoder {
	e := &sparseEncoder{out: out, opts: opts}
	for _, c := range e.columns() {
		c.store().Dir = opts.TempDir
	}
	e.rowEnds.add(0)
	e.nodeEnds.add(0)
	e.startEnds.add(0)
	return e
}

func (e *sparseEncoder) columns() []heldColumn {
	return []heldColumn{&e.sources, &e.targets, &e.probs, &e.stdErrs, &e.starts, &e.rowEnds,
		&e.finished, &e.failed, &e.unfinished, &e.graphs, &e.nodeEnds, &e.startEnds}
}

func (e *sparseEncoder) begin(part *Part) error {
	e.firstNode = int64(len(e.names))
	for node := range graph.NodeID(part.Nodes) {
		e.names = append(e.names, part.name(node))
	}
	e.graphs.add(int64(part.Index))
	e.nodeEnds.add(int64(len(e.names)))
	e.startEnds.add(int64(e.starts.length + len(part.Starts)))
	return nil
}

func (e *sparseEncoder) write(rows []automaton.Row) error {
	for _, row := range rows {
		start := e.firstNode + int64(row.Start)
		for i, p := range row.Probs {
			if p > 0 {
				e.sources.add(start)
				e.targets.add(e.firstNode + int64(row.Nodes[i]))
				e.probs.add(p)
				if e.opts.StdErrs {
					e.stdErrs.add(row.StdErrs[i])
				}
			}
		}
		e.starts.add(start)
		e.rowEnds.add(int64(e.probs.length))
		e.finished.add(row.Finished)
		e.failed.add(row.Failed)
		e.unfinished.add(row.Unfinished)
	}
	for _, c := range e.columns() {
		if err := c.flush(); err != nil {
			return err
		}
	}
	return nil
}

func (e *sparseEncoder) end() error {
	a := archive{ArchiveWriter: npy.NewArchiveWriter(e.out)}
	a.put("format", func(w io.Writer) error { return npy.WriteStrings(w, nil, []string{"csr"}) })
	a.put("shape", func(w io.Writer) error {
		return npy.Write(w, tensor.Of([]int64{int64(e.starts.length), int64(len(e.names))}, 2))
	})
	a.put("data", e.probs.writeArray)
	a.put("indices", e.targets.writeArray)
	a.put("indptr", e.rowEnds.writeArray)
	a.put("node_ids", func(w io.Writer) error { return npy.WriteStrings(w, []int{len(e.names)}, e.names) })
	a.put("starts", e.starts.writeArray)
	a.put("finished", e.finished.writeArray)
	a.put("failed", e.failed.writeArray)
	a.put("unfinished", e.unfinished.writeArray)
	a.put("edge_index", func(w io.Writer) error {
		return writeColumns(w, []int{2, e.probs.length}, &e.sources, &e.targets)
	})
	a.put("edge_weight", e.probs.writeArray)
	if e.opts.StdErrs {
		a.put("standard_error", e.stdErrs.writeArray)
	}
	if e.opts.DataSet {
		a.put("graphs", e.graphs.writeArray)
		a.put("ptr", e.nodeEnds.writeArray)
		a.put("start_ptr", e.startEnds.writeArray)
	}
	if a.err != nil {
		return a.err
	}
	return a.Close()
}

func (e *sparseEncoder) release() {
	for _, c := range e.columns() {
		c.store().Close()
	}
}

// An archive remembers its first error, and writes nothing after it.
type archive struct {
	*npy.ArchiveWriter
	err error
}

func (a *archive) put(name string, write func(io.Writer) error) {
	if a.err != nil {
		return
	}
	var w io.Writer
	if w, a.err = a.Create(name); a.err == nil {
		a.err = write(w)
	}
}

// columnBatch is how many values a column gathers before it passes them to its spool.
const columnBatch = 8 << 10

// A column is an array that grows at its end, in bounded memory.
type column[T npy.Element] struct {
	length int
	recent []T
	held   spool.Spool
	err    error // the first
}

// heldColumn is a column of any type.
type heldColumn interface {
	flush() error
	store() *spool.Spool
}

func (c *column[T]) add(value T) {
	c.length++
	if c.recent = append(c.recent, value); len(c.recent) == columnBatch {
		c.flush() // a later call reports the error
	}
}

func (c *column[T]) flush() error {
	if c.err == nil {
		c.err = npy.WriteValues(&c.held, c.recent)
	}
	c.recent = c.recent[:0]
	return c.err
}

func (c *column[T]) store() *spool.Spool { return &c.held }

func (c *column[T]) writeArray(w io.Writer) error { return writeColumns(w, []int{c.length}, c) }

// writeColumns writes columns end to end as one array.
func writeColumns[T npy.Element](w io.Writer, shape []int, columns ...*column[T]) error {
	if err := npy.WriteHeader[T](w, shape...); err != nil {
		return err
	}
	for _, c := range columns {
		if err := c.flush(); err != nil {
			return err
		}
		if _, err := c.held.WriteTo(w); err != nil {
			return err
		}
	}
	return nil
}
