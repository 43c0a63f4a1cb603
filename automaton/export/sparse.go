package export

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A sparseEncoder writes a CSR matrix as scipy.sparse.save_npz does, with further arrays.
// An archive's members follow one another, so each is held until the last row is in.
// The graphs of a data set lie along the diagonal, their nodes numbered on from one another.
type sparseEncoder struct {
	out  *bufio.Writer
	opts Options

	targets                      column[int32] // for each entry
	probs, stdErrs               column[float64]
	starts, rowEnds              column[int64] // for each row
	finished, failed, unfinished column[float64]
	graphs, nodeEnds, startEnds  column[int64] // for each graph

	names     textColumn // for each node
	firstNode int32      // of the current graph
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
	return []heldColumn{&e.targets, &e.probs, &e.stdErrs, &e.starts, &e.rowEnds,
		&e.finished, &e.failed, &e.unfinished, &e.graphs, &e.nodeEnds, &e.startEnds, &e.names}
}

func (e *sparseEncoder) begin(part *Part) error {
	if e.names.count+part.Nodes > math.MaxInt32 {
		return fmt.Errorf("an .npz file holds at most %d nodes: write the data set in shards", math.MaxInt32)
	}
	e.firstNode = int32(e.names.count)
	for node := range graph.NodeID(part.Nodes) {
		e.names.add(part.name(node))
	}
	e.graphs.add(int64(part.Index))
	e.nodeEnds.add(int64(e.names.count))
	e.startEnds.add(int64(e.starts.length + len(part.Starts)))
	return nil
}

func (e *sparseEncoder) write(rows []automaton.Row) error {
	for _, row := range rows {
		addPositive(&e.targets, row.Nodes, e.firstNode, row.Probs)
		addPositive(&e.probs, row.Probs, 0, row.Probs)
		if e.opts.StdErrs {
			addPositive(&e.stdErrs, row.StdErrs, 0, row.Probs)
		}
		e.starts.add(int64(e.firstNode + row.Start))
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
	a.put("format", func(w io.Writer) error { return npy.WriteStrings(w, slices.Values([]string{"csr"}), len("csr")) })
	a.put("shape", func(w io.Writer) error {
		return npy.Write(w, tensor.Of([]int64{int64(e.starts.length), int64(e.names.count)}, 2))
	})
	a.put("data", e.probs.writeArray)
	a.put("indices", e.targets.writeArray)
	a.put("indptr", e.rowEnds.writeArray)
	a.put("node_ids", e.names.writeArray)
	a.put("starts", e.starts.writeArray)
	a.put("finished", e.finished.writeArray)
	a.put("failed", e.failed.writeArray)
	a.put("unfinished", e.unfinished.writeArray)
	a.put("edge_index", e.writeEdgeIndex)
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

// writeEdgeIndex repeats each row's start, and widens the targets to the int64 that PyTorch wants.
func (e *sparseEncoder) writeEdgeIndex(w io.Writer) error {
	if err := npy.WriteHeader[int64](w, 2, e.probs.length); err != nil {
		return err
	}
	wide := make([]int64, min(columnBatch, e.probs.length))
	if err := e.writeSources(w, wide); err != nil {
		return err
	}
	return e.targets.each(func(targets []int32) error {
		for i, target := range targets {
			wide[i] = int64(target)
		}
		return npy.WriteValues(w, wide[:len(targets)])
	})
}

// writeSources writes the start of each entry's row, by way of a buffer.
func (e *sparseEncoder) writeSources(w io.Writer, buffer []int64) error {
	if err := e.rowEnds.flush(); err != nil {
		return err
	}
	const endBytes = 8
	held := e.rowEnds.held.Section(endBytes, endBytes*int64(e.starts.length)) // after the leading 0
	ends, sources, entry := make([]int64, min(columnBatch, e.starts.length)), buffer[:0], int64(0)
	err := e.starts.each(func(starts []int64) error {
		err := npy.ReadValues(held, ends[:len(starts)])
		for row, start := range starts {
			for ; entry < ends[row] && err == nil; entry++ {
				if sources = append(sources, start); len(sources) == len(buffer) {
					sources, err = sources[:0], npy.WriteValues(w, sources)
				}
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return npy.WriteValues(w, sources)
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
