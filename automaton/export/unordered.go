package export

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/internal/scratch"
)

// A file can be written at any place.
type file interface {
	io.WriterAt
	io.Seeker
}

// unordered is the state of a [Writer] whose rows each go straight to their place in a file.
type unordered struct {
	file    file
	offset  int64 // of the first row
	shares  []automaton.Shares
	written []atomic.Bool
}

// AnyOrder reports whether the rows that are due may come in any order, and if so expects
// them all through [Writer.WriteRowAt]. They may for one graph's whole NPY array in a file.
func (w *Writer) AnyOrder() bool {
	f, ok := w.dst.(file)
	if w.unordered != nil || !ok || w.opts.Format != NPY || w.opts.DataSet || w.opts.Slice != nil || w.out.Flush() != nil {
		return w.unordered != nil
	}
	offset, err := f.Seek(0, io.SeekCurrent)
	if err == nil { // a pipe cannot seek
		w.unordered = &unordered{f, offset, make([]automaton.Shares, len(w.due)), make([]atomic.Bool, len(w.due))}
	}
	return err == nil
}

// WriteRowAt writes the row of the index-th start, as [automaton.Chain.Each] gives it.
// Goroutines may call it at once.
func (w *Writer) WriteRowAt(index int, row automaton.Row) error {
	u := w.unordered
	if u == nil {
		return errors.New("this output takes its rows in order")
	}
	if err := w.check(index, row); err != nil {
		return err
	}
	u.shares[index] = row.Shares
	u.written[index].Store(true)
	whole := scratch.Floats(w.part.Nodes)
	defer scratch.Release(whole)
	return npy.WriteValues(io.NewOffsetWriter(u.file, u.offset+8*int64(index)*int64(len(whole))), spread(whole, row))
}

// endUnordered counts the rows in the order of their starts, so that the summary always rounds alike.
func (w *Writer) endUnordered() error {
	u := w.unordered
	for i, shares := range u.shares {
		if !u.written[i].Load() {
			return fmt.Errorf("the row of node %d was never written", w.due[0])
		}
		w.count(shares)
	}
	_, err := u.file.Seek(u.offset+8*int64(len(u.shares))*int64(w.part.Nodes), io.SeekStart)
	w.unordered = nil
	return err
}
