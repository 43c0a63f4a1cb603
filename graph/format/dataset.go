package format

import (
	"context"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// A graphBatch is the graphs in one block of a data set, up to the first bad one.
type graphBatch struct {
	block  []byte
	graphs []*graph.Graph
	lines  int // that were read without error
	notes  notes
}

func (r *Reader) readDataSet(ctx context.Context, in *input, yield func(*graph.Graph) bool) error {
	var schemas schemaCache
	decode := func(block []byte) (graphBatch, error) {
		batch := graphBatch{block: block}
		for line := range strings.Lines(view(block)) {
			// Joining files leaves their byte-order marks between the graphs.
			if line = strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), jsonSpace); line != "" {
				g, err := decodeJSON(newDocument(ctx, line, r.opts, &schemas, &batch.notes))
				if err != nil {
					return batch, err
				}
				batch.graphs = append(batch.graphs, g)
			}
			batch.lines++
		}
		return batch, nil
	}
	in.stride = longStride
	lines := 0
	for batch, err := range parallel.Map(r.opts.Threads, in.blocks(ctx, wholeLines, maxDocumentBytes, errDocumentSize), decode) {
		r.notes.add(&batch.notes)
		for _, g := range batch.graphs {
			if err := ctx.Err(); err != nil || !yield(g) {
				return err
			}
		}
		if lines += batch.lines; err != nil {
			return belowLine(lines, err)
		}
		in.recycle(batch.block)
	}
	return nil
}

// wholeLines returns the length of the complete lines in text. They are long, and only a
// forward search is vectorised.
func wholeLines(text string) (n int) {
	for {
		i := strings.IndexByte(text[n:], '\n')
		if i < 0 {
			return n
		}
		n += i + 1
	}
}
