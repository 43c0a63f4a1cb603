package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// WriteOptions adjust a [Writer]. The zero value suits most files.
type WriteOptions struct {
	Format  Format // by default, told from the name's extension
	Threads int    // by default, every core; the bytes written never depend on it
}

// A Writer writes a graph or a data set. It holds nothing back, so it needs no closing.
type Writer struct {
	w       io.Writer
	name    string
	opts    WriteOptions
	gzipped bool
	encode  func([]byte, *graph.Graph) ([]byte, error)
	written int // graphs
	spaces  sync.Pool
}

// NewWriter returns a writer of the format that a name's extension stands for: .json,
// .jsonl, .graphml or .dot, each with or without .gz. It writes nothing yet.
func NewWriter(w io.Writer, name string, opts WriteOptions) (*Writer, error) {
	f, gzipped := byExtension(name)
	opts.Format = cmp.Or(opts.Format, f)
	writer := &Writer{w: w, name: name, opts: opts, gzipped: gzipped}
	writer.spaces.New = func() any { return new(workspace) }
	switch opts.Format {
	case JSON, JSONL:
		writer.encode = appendJSON
	case GraphML:
		writer.encode = appendGraphML
	case DOT:
		writer.encode = appendDOT
	default:
		return nil, fmt.Errorf("%s: graphs are written as .json, .jsonl, .graphml or .dot, with or without .gz", name)
	}
	return writer, nil
}

// DataSet reports whether the format can hold more than one graph.
func (w *Writer) DataSet() bool { return w.opts.Format == JSONL }

// Write writes one graph. [Writer.WriteAll] is faster for many.
func (w *Writer) Write(ctx context.Context, g *graph.Graph) error {
	return w.WriteAll(ctx, func(yield func(*graph.Graph, error) bool) { yield(g, nil) })
}

// WriteAll writes a stream of graphs in order, encoding and compressing them in parallel.
// It returns the first error, whether the stream's or its own.
func (w *Writer) WriteAll(ctx context.Context, graphs iter.Seq2[*graph.Graph, error]) error {
	for space, err := range parallel.Map(w.opts.Threads, w.groups(ctx, graphs), w.pack) {
		if err != nil {
			return err
		}
		if _, err := w.w.Write(space.out); err != nil {
			return err
		}
		w.spaces.Put(space)
	}
	if w.written == 0 && !w.DataSet() {
		return inFile(w.name, errors.New("there is no graph to write"))
	}
	return nil
}

// groupSize is the number of nodes and edges that makes a task worth handing out.
const groupSize = 8192

// groups gathers graphs into tasks, by their sizes alone.
func (w *Writer) groups(ctx context.Context, graphs iter.Seq2[*graph.Graph, error]) iter.Seq2[[]*graph.Graph, error] {
	return func(yield func([]*graph.Graph, error) bool) {
		var group []*graph.Graph
		size := 0
		for g, err := range graphs {
			if err = cmp.Or(err, ctx.Err()); err == nil && w.written > 0 && !w.DataSet() {
				err = inFile(w.name, fmt.Errorf("a %s file holds one graph: write several to .jsonl or .jsonl.gz", w.opts.Format))
			}
			if err != nil {
				yield(nil, err)
				return
			}
			w.written++
			group = append(group, g)
			if size += 1 + g.NumNodes() + g.NumEdges(); size >= groupSize {
				if !yield(group, nil) {
					return
				}
				group, size = nil, 0
			}
		}
		if len(group) > 0 || w.written == 0 && w.DataSet() { // an empty gzip file still has a header
			yield(group, nil)
		}
	}
}

// A workspace is the reusable memory of one task.
type workspace struct {
	text       []byte
	packed     bytes.Buffer
	compressor *gzip.Writer
	out        []byte // text, or the content of packed
}

// pack encodes a group. Compressed, it is one member of a gzip file, which may have many.
func (w *Writer) pack(group []*graph.Graph) (_ *workspace, err error) {
	s := w.spaces.Get().(*workspace)
	s.text = s.text[:0]
	for _, g := range group {
		if s.text, err = w.encode(s.text, g); err != nil {
			return nil, inFile(w.name, err)
		}
	}
	if s.out = s.text; !w.gzipped {
		return s, nil
	}
	if s.compressor == nil {
		s.compressor = gzip.NewWriter(nil)
	}
	s.packed.Reset()
	s.compressor.Reset(&s.packed)
	_, err = s.compressor.Write(s.text)
	err = errors.Join(err, s.compressor.Close())
	s.out = s.packed.Bytes()
	return s, err
}
