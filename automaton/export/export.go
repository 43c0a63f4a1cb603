package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/pad/stride"
)

// A Format is a way to write results.
type Format string

// The formats. Each but Table is named by its extension.
const (
	CSV   Format = "csv"
	TSV   Format = "tsv"
	JSONL Format = "jsonl"
	NPY   Format = "npy"
	NPZ   Format = "npz"
	Table Format = "table"
)

// FormatOf returns the format that a file's extension stands for, in any letter case.
func FormatOf(name string) (Format, error) {
	f := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(name), ".")))
	if !slices.Contains([]Format{CSV, TSV, JSONL, NPY, NPZ}, f) {
		return "", fmt.Errorf("cannot tell the format of %s: end its name with .csv, .tsv, .jsonl, .npy or .npz", name)
	}
	return f, nil
}

func (f Format) separator() byte {
	if f == TSV {
		return '\t'
	}
	return ','
}

// Options say how to write. Only the format is required.
type Options struct {
	Format  Format
	DataSet bool // there may be any number of graphs, where otherwise there is exactly one

	Ranked  bool         // text lists each start's targets likeliest first, not in node order
	StdErrs bool         // add the rows' standard errors, except to NPY
	Slice   stride.Slice // write only this part of an NPY array
	Color   bool         // a Table may use a terminal's colours

	Threads int    // by default every core; the bytes written never depend on it
	TempDir string // where a large NPZ, or a data set's NPY, waits for its header
}

// A Part is one graph's share of the output.
type Part struct {
	Graph  *graph.Graph
	Index  int            // its position in the data set
	Starts []graph.NodeID // those of the rows to come; nil means every node, padding included
	Nodes  int            // the padded number of nodes, if that is more than the graph has
	Names  []string       // what to call each node; by default its id
}

// complete checks the part, and gives Nodes its default.
func (p *Part) complete() error {
	if p.Graph == nil {
		return errors.New("the part has no graph")
	}
	if p.Names != nil && len(p.Names) != p.Graph.NumNodes() {
		return fmt.Errorf("there are %d names for %d nodes", len(p.Names), p.Graph.NumNodes())
	}
	p.Nodes = max(p.Nodes, p.Graph.NumNodes())
	return nil
}

// name is empty for a padded node.
func (p *Part) name(node graph.NodeID) string {
	switch {
	case !p.real(node):
		return ""
	case p.Names != nil:
		return p.Names[node]
	}
	return p.Graph.ID(node)
}

func (p *Part) real(node graph.NodeID) bool { return int(node) < p.Graph.NumNodes() }

// An encoder writes one format. The Writer has checked what it is given.
type encoder interface {
	begin(*Part) error // may narrow the part's Starts
	write([]automaton.Row) error
	end() error
	release()
}

// bufferBytes is small because touching fresh memory costs a short run more than writes do.
const bufferBytes = 64 << 10

// A Writer writes the rows of one graph or of a data set.
type Writer struct {
	opts    Options
	dst     io.Writer
	out     *bufio.Writer
	encoder encoder
	part    *Part
	due     []graph.NodeID // the starts whose rows the part still lacks
	summary Summary

	unordered *unordered // nil while rows come in order
}

// NewWriter returns a writer to w. End it with [Writer.Close] or [Writer.Abort].
func NewWriter(w io.Writer, opts Options) (*Writer, error) {
	if opts.Slice != nil && opts.Format != NPY {
		return nil, errors.New("only a dense .npy array can be sliced")
	}
	writer := &Writer{opts: opts, dst: w, out: bufio.NewWriterSize(w, bufferBytes)}
	switch opts.Format {
	case CSV, TSV, JSONL:
		writer.encoder = newTextEncoder(writer.out, opts)
	case Table:
		writer.encoder = &tableEncoder{out: writer.out, opts: opts}
	case NPZ:
		writer.encoder = newSparseEncoder(writer.out, opts)
	case NPY:
		writer.encoder = newDenseEncoder(writer.out, opts)
	default:
		return nil, fmt.Errorf("there is no format %q", opts.Format)
	}
	return writer, nil
}

// Begin starts a graph's rows. It returns the starts to answer, in order. They are the
// part's own, unless a slice of a single graph's array picks among them.
func (w *Writer) Begin(part Part) ([]graph.NodeID, error) {
	if err := w.checkComplete(); err != nil {
		return nil, err
	}
	if w.part != nil && !w.opts.DataSet {
		return nil, errors.New("a second graph needs a writer for a data set")
	}
	if err := part.complete(); err != nil {
		return nil, err
	}
	if part.Starts == nil {
		part.Starts = make([]graph.NodeID, part.Nodes)
		for i := range part.Starts {
			part.Starts[i] = graph.NodeID(i)
		}
	}
	if err := w.encoder.begin(&part); err != nil {
		return nil, err
	}
	w.part, w.due = &part, part.Starts
	return part.Starts, nil
}

// WriteRows writes the next rows of the current graph, and does not keep them.
func (w *Writer) WriteRows(rows []automaton.Row) error {
	if w.unordered != nil {
		return errors.New("this output takes its rows through WriteRowAt")
	}
	for _, row := range rows {
		if err := w.check(0, row); err != nil {
			return err
		}
		w.count(row.Shares)
	}
	if len(rows) == 0 {
		return nil
	}
	return w.encoder.write(rows)
}

// count takes the next start off those that are due.
func (w *Writer) count(shares automaton.Shares) {
	if w.part.real(w.due[0]) {
		w.summary.add(shares)
	}
	w.due = w.due[1:]
}

// check reports whether a row is the index-th of those that are due.
func (w *Writer) check(index int, row automaton.Row) error {
	n := len(row.Nodes)
	switch {
	case uint(index) >= uint(len(w.due)) || w.due[index] != row.Start:
		return fmt.Errorf("the row of node %d is not the next of the starts that Begin returned", row.Start)
	case row.Start < 0 || int(row.Start) >= w.part.Nodes || n > 0 && (row.Nodes[0] < 0 || int(row.Nodes[n-1]) >= w.part.Nodes):
		return fmt.Errorf("the row of node %d does not fit a graph of %d nodes", row.Start, w.part.Nodes)
	case len(row.Probs) != n || w.opts.StdErrs && len(row.StdErrs) != n:
		return fmt.Errorf("the row of node %d lacks probabilities or standard errors", row.Start)
	}
	return nil
}

func (w *Writer) checkComplete() error {
	if len(w.due) > 0 {
		return fmt.Errorf("the rows of %d starts were never written", len(w.due))
	}
	return nil
}

// Summary describes the rows so far, apart from those of padded nodes.
func (w *Writer) Summary() Summary { return w.summary }

// Close completes the output. It leaves the underlying writer open.
func (w *Writer) Close() error {
	defer w.Abort()
	if w.part == nil && !w.opts.DataSet {
		return errors.New("no graph was written")
	}
	if w.unordered != nil {
		if err := w.endUnordered(); err != nil {
			return err
		}
	}
	if err := w.checkComplete(); err != nil {
		return err
	}
	if err := w.encoder.end(); err != nil {
		return err
	}
	return w.out.Flush()
}

// Abort frees temporary files without completing the output. It can be deferred.
func (w *Writer) Abort() { w.encoder.release() }
