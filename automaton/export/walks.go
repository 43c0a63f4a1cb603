package export

import (
	"bufio"
	"fmt"
	"io"
	"net/url"
	"slices"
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

// paddedValues is about how much of an array of walks is padded at a time.
const paddedValues = 256 << 10

// A WalkWriter writes the walks on one graph, as [sampling.Walks] gives them.
type WalkWriter struct {
	out  *bufio.Writer
	opts Options
	part Part

	separator byte
	names     cells

	// An array is as wide as the longest walk, so its walks are held until the end:
	// for each call of Write, their lengths and then their nodes.
	held                  spool.Spool
	calls, count, longest int
	lengths, joined       []int32
}

// NewWalkWriter returns a writer of [Words], [CSV], [TSV] or [NPY]. The last is an int32
// array of node numbers, [walks, longest walk], padded with -1.
// End the writer with [WalkWriter.Close] or [WalkWriter.Abort].
func NewWalkWriter(w io.Writer, part Part, opts Options) (*WalkWriter, error) {
	if err := part.complete(); err != nil {
		return nil, err
	}
	ww := &WalkWriter{out: bufio.NewWriterSize(w, bufferBytes), opts: opts, part: part, held: spool.Spool{Dir: opts.TempDir}}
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
	w.lengths, w.joined = w.lengths[:0], w.joined[:0]
	for _, walk := range walks {
		if w.real(walk) {
			w.lengths, w.joined = append(w.lengths, int32(len(walk.Nodes))), append(w.joined, walk.Nodes...)
			w.longest = max(w.longest, len(walk.Nodes))
		}
	}
	w.calls, w.count = w.calls+1, w.count+len(w.lengths)
	if err := npy.Write(&w.held, tensor.Of(w.lengths, len(w.lengths))); err != nil {
		return err
	}
	return npy.Write(&w.held, tensor.Of(w.joined, len(w.joined)))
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
func (w *WalkWriter) Abort() { w.held.Close() }

func (w *WalkWriter) writeArray() error {
	if err := npy.WriteHeader[int32](w.out, w.count, w.longest); err != nil {
		return err
	}
	held := w.held.Section(0, w.held.Size())
	padding := ragged.Padding[int32]{Default: tensor.Scalar[int32](-1), Shape: []int{ragged.Unknown, w.longest}}
	var padded tensor.Dense[int32]
	for range w.calls {
		lengths, err := npy.Read[int](held)
		if err != nil {
			return err
		}
		nodes, err := npy.Read[int32](held)
		if err != nil {
			return err
		}
		rest := nodes.Data
		for some := range slices.Chunk(lengths.Data, 1+paddedValues/max(w.longest, 1)) {
			total := 0
			for _, length := range some {
				total += length
			}
			walks, err := ragged.FromRowLengths(tensor.Of(rest[:total], total), some)
			if err != nil {
				return err
			}
			if err := walks.ToDenseInto(&padded, padding); err != nil {
				return err
			}
			if err := npy.WriteValues(w.out, padded.Data); err != nil {
				return err
			}
			rest = rest[total:]
		}
	}
	return nil
}
