package export

import (
	"bufio"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/internal/spool"
	"github.com/gfsa-go/gfsa/pad/ragged"
	"github.com/gfsa-go/gfsa/sampling"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Words is the format of walks that word2vec-style tools read: one a line, with spaces
// between the nodes. If any name holds white space, that and % are percent-encoded in all.
const Words Format = "words"

// paddedBytes is about how much of an array of walks is padded at a time.
const paddedBytes = 256 << 10

// A WalkWriter writes the walks on one graph, as [sampling.Walks] gives them.
type WalkWriter struct {
	out  *bufio.Writer
	opts Options
	part Part

	separator byte
	names     cells

	// An array is as wide as the longest walk, so its walks are held until the end.
	nodes   spool.Spool
	lengths column[uint32]
	longest int
}

// NewWalkWriter returns a writer of [Words], [CSV], [TSV] or [NPY]. The last is an int32
// array of node numbers, [walks, longest walk], padded with -1.
// End the writer with [WalkWriter.Close] or [WalkWriter.Abort].
func NewWalkWriter(w io.Writer, part Part, opts Options) (*WalkWriter, error) {
	if err := part.complete(); err != nil {
		return nil, err
	}
	ww := &WalkWriter{out: bufio.NewWriterSize(w, bufferBytes), opts: opts, part: part}
	ww.nodes.Dir, ww.lengths.held.Dir = opts.TempDir, opts.TempDir
	switch opts.Format {
	case NPY:
	case Words:
		ww.separator = ' '
		ww.names.fill(&part, wordQuoter(&part))
	case CSV, TSV:
		ww.separator = opts.Format.separator()
		ww.names.fill(&part, func(dst []byte, name string) []byte { return format.AppendCell(dst, name, ww.separator) })
	default:
		return nil, fmt.Errorf("walks cannot be written as %s: choose text, .csv, .tsv or .npy", opts.Format)
	}
	return ww, nil
}

func wordQuoter(part *Part) func(dst []byte, name string) []byte {
	breaksWord := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	encode := false
	for node := range graph.NodeID(part.Nodes) {
		encode = encode || strings.ContainsFunc(part.name(node), breaksWord)
	}
	return func(dst []byte, name string) []byte {
		if !encode {
			return append(dst, name...)
		}
		for _, r := range name {
			if r == '%' || breaksWord(r) {
				dst = append(dst, url.PathEscape(string(r))...)
			} else {
				dst = append(dst, string(r)...)
			}
		}
		return dst
	}
}

// Write writes some walks, and does not keep them. It passes over those from padded nodes.
func (w *WalkWriter) Write(walks []sampling.Walk) error {
	if w.opts.Format != NPY {
		size := func(walk sampling.Walk) int { return len(walk.Nodes) }
		return writeBatches(w.out, w.opts.Threads, walks, size, w.appendLines)
	}
	for _, walk := range walks {
		if w.real(walk) {
			w.lengths.add(uint32(len(walk.Nodes)))
			w.longest = max(w.longest, len(walk.Nodes))
			if err := npy.WriteValues(&w.nodes, walk.Nodes); err != nil {
				return err
			}
		}
	}
	return w.lengths.flush()
}

func (w *WalkWriter) real(walk sampling.Walk) bool {
	return len(walk.Nodes) > 0 && w.part.real(walk.Nodes[0])
}

func (w *WalkWriter) appendLines(dst []byte, walks []sampling.Walk) []byte {
	for _, walk := range walks {
		if w.real(walk) {
			for _, node := range walk.Nodes {
				dst = append(append(dst, w.names.at(node)...), w.separator)
			}
			dst[len(dst)-1] = '\n'
		}
	}
	return dst
}

// Close completes the output. It leaves the underlying writer open.
func (w *WalkWriter) Close() error {
	defer w.Abort()
	if w.opts.Format == NPY {
		if err := w.writeArray(); err != nil {
			return err
		}
	}
	return w.out.Flush()
}

// Abort frees temporary files without completing the output. It can be deferred.
func (w *WalkWriter) Abort() {
	w.nodes.Close()
	w.lengths.held.Close()
}

// writeArray pads the walks as the bytes that they are held as: -1 is 0xFF in each.
func (w *WalkWriter) writeArray() error {
	const int32Bytes = 4
	if err := npy.WriteHeader[int32](w.out, w.lengths.length, w.longest); err != nil {
		return err
	}
	width := int32Bytes * w.longest
	padding := ragged.Padding[byte]{Default: tensor.Scalar[byte](0xFF), Shape: []int{ragged.Unknown, width}}
	heldNodes, heldLengths := w.nodes.Reader(), w.lengths.held.Reader()
	batch := 1 + paddedBytes/max(width, 1)
	lengths, splits, nodes := make([]uint32, batch), make([]int, batch+1), make([]byte, batch*width)
	var padded tensor.Dense[byte]
	for left := w.lengths.length; left > 0; left -= batch {
		batch = min(batch, left)
		if err := npy.ReadValues(heldLengths, lengths[:batch]); err != nil {
			return err
		}
		for i, length := range lengths[:batch] {
			splits[i+1] = splits[i] + int32Bytes*int(length)
		}
		values := tensor.Of(nodes[:splits[batch]], splits[batch])
		if _, err := io.ReadFull(heldNodes, values.Data); err != nil {
			return err
		}
		walks, err := ragged.FromRowSplits(values, splits[:batch+1])
		if err != nil {
			return err
		}
		if err := walks.ToDenseInto(&padded, padding); err != nil {
			return err
		}
		if _, err := w.out.Write(padded.Data); err != nil {
			return err
		}
	}
	return nil
}
