package format

import (
	"context"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/gfsa-go/gfsa/graph"
)

// ReadFile returns the one graph in a file.
func ReadFile(ctx context.Context, path string, opts Options) (*graph.Graph, error) {
	r, err := Open(path, opts)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.Graph(ctx)
}

// A Reader reads a graph, or a data set of graphs, once.
type Reader struct {
	name   string
	opts   Options
	format Format
	in     *input // nil once it has been read
	closer io.Closer
	notes  notes
}

// Open returns a reader of a file, which the caller must close.
func Open(path string, opts Options) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(file, path, opts)
	if err != nil {
		file.Close()
		return nil, err
	}
	r.closer = file
	return r, nil
}

// NewReader returns a reader of a stream, which may be gzipped. It reads enough to tell
// the format. The name is for messages, and its extension is a hint.
func NewReader(r io.Reader, name string, opts Options) (*Reader, error) {
	var err error
	if opts.Format, err = Parse(string(opts.Format)); err != nil {
		return nil, err
	}
	in, err := newInput(r)
	if err != nil {
		return nil, inFile(name, err)
	}
	format := opts.Format
	if format == "" {
		format = detect(in, name)
	}
	return &Reader{name: name, opts: opts, format: format, in: in}, nil
}

// Close closes the file that [Open] opened.
func (r *Reader) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Format returns the file's format. A table turns out to be [Triples] only as it is read.
func (r *Reader) Format() Format { return r.format }

// DataSet reports whether the file may hold more than one graph.
func (r *Reader) DataSet() bool { return r.format == JSONL }

// Notes returns what the user should know about the graphs read so far, such as how many
// edges were merged.
func (r *Reader) Notes() []string { return r.notes.list() }

// Graphs yields the file's graphs in order, and stops after an error. A data set is decoded
// in parallel, a little ahead of the loop, and its graphs share a schema where they can.
func (r *Reader) Graphs(ctx context.Context) iter.Seq2[*graph.Graph, error] {
	return func(yield func(*graph.Graph, error) bool) {
		in := r.in
		r.in = nil
		switch {
		case in == nil:
			yield(nil, inFile(r.name, errors.New("the reader has been read already")))
		case r.DataSet():
			if err := r.readDataSet(ctx, in, yield); err != nil {
				yield(nil, inFile(r.name, err))
			}
		default:
			g, err := r.readGraph(ctx, in)
			yield(g, inFile(r.name, err))
		}
	}
}

// Graph returns the file's graph. A data set must hold exactly one.
func (r *Reader) Graph(ctx context.Context) (*graph.Graph, error) {
	var only *graph.Graph
	for g, err := range r.Graphs(ctx) {
		if err != nil {
			return nil, err
		}
		if only != nil {
			return nil, inFile(r.name, errors.New("this is a data set of several graphs, where one graph is needed"))
		}
		only = g
	}
	if only == nil {
		return nil, inFile(r.name, errEmpty)
	}
	return only, nil
}

var errEmpty = errors.New("the file holds no graph")

func (r *Reader) readGraph(ctx context.Context, in *input) (*graph.Graph, error) {
	switch r.format {
	case EdgeList, CSV, TSV, Triples:
		return r.readEdgeList(ctx, in)
	case MatrixMarket:
		return r.readMatrix(ctx, in)
	}
	text, err := in.all(ctx)
	if err != nil {
		return nil, err
	}
	switch r.format {
	case DOT:
		return decodeDOT(text, r.opts, &r.notes)
	case Maze:
		return decodeMaze(text)
	case GraphML:
		return decodeGraphML(text, r.opts, &r.notes)
	}
	return decodeJSON(text, r.opts, new(schemaCache), &r.notes)
}
