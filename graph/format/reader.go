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

	table    *layout // of a table
	tableErr error   // why a table has no layout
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
	opts, err := opts.checked()
	if err != nil {
		return nil, err
	}
	in, err := newInput(r)
	if err != nil {
		return nil, inFile(name, err)
	}
	reader := &Reader{name: name, opts: opts, format: opts.Format, in: in}
	if reader.format == "" {
		if reader.format, err = detect(in, name); err != nil {
			return nil, inFile(name, err)
		}
	}
	if reader.format.isTable() {
		reader.table, reader.tableErr = findLayout(in, opts, false, &reader.notes)
		if reader.tableErr == nil && reader.table.isTriples() {
			reader.format = Triples
		}
	}
	return reader, nil
}

// Close closes the file that [Open] opened.
func (r *Reader) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Format returns the file's format.
func (r *Reader) Format() Format { return r.format }

// DataSet reports whether the file may hold more than one graph: it is [JSONL], or a table
// with a column that says which graph each edge is in.
func (r *Reader) DataSet() bool {
	return r.format == JSONL || r.table != nil && r.table.has(graphColumn)
}

// Notes returns what the user should know about the graphs read so far, such as how many
// edges were merged.
func (r *Reader) Notes() []string { return r.notes.list() }

// Graphs yields the file's graphs in order, and stops after an error. A data set is decoded
// in parallel, a little ahead of the loop, and its graphs share a schema where they can.
func (r *Reader) Graphs(ctx context.Context) iter.Seq2[*graph.Graph, error] {
	return func(yield func(*graph.Graph, error) bool) {
		in := r.in
		r.in = nil
		if err := r.read(ctx, in, func(g *graph.Graph) bool { return yield(g, nil) }); err != nil {
			yield(nil, inFile(r.name, err))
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

// read passes each graph to yield, until that returns false.
func (r *Reader) read(ctx context.Context, in *input, yield func(*graph.Graph) bool) error {
	switch {
	case in == nil:
		return errors.New("the reader has been read already")
	case r.tableErr != nil:
		return r.tableErr
	case r.table != nil:
		return r.readEdgeList(ctx, in, yield)
	case r.format == JSONL:
		return r.readDataSet(ctx, in, yield)
	}
	g, err := r.readGraph(ctx, in)
	if err == nil {
		yield(g)
	}
	return err
}

func (r *Reader) readGraph(ctx context.Context, in *input) (*graph.Graph, error) {
	if r.format == MatrixMarket {
		return r.readMatrix(ctx, in)
	}
	limit, tooLong := maxDocumentBytes, errDocumentSize
	if r.format == DOT {
		limit, tooLong = maxDOTBytes, errDOTSize
	}
	text, err := in.all(ctx, limit, tooLong)
	if err != nil {
		return nil, err
	}
	if trimJSONSpace(text) == "" {
		return nil, errEmpty
	}
	doc := newDocument(ctx, text, r.opts, new(schemaCache), &r.notes)
	switch r.format {
	case DOT:
		return decodeDOT(doc)
	case Maze:
		return decodeMaze(text)
	case GraphML:
		return decodeGraphML(doc)
	}
	return decodeJSON(doc)
}
