package format

import (
	"context"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// A batch is the graphs in one block of a data set, up to the first bad one.
type batch struct {
	graphs []*graph.Graph
	notes  notes
}

func (r *Reader) readDataSet(ctx context.Context, in *input, yield func(*graph.Graph, error) bool) error {
	var schemas schemaCache
	decode := func(b block) (out batch, err error) {
		for text := range strings.Lines(b.text) {
			if text = strings.TrimRight(text, jsonSpace); text != "" {
				g, err := decodeJSON(text, r.opts, &schemas, &out.notes)
				if err != nil {
					e := located(err)
					e.Line = b.line
					return out, e
				}
				out.graphs = append(out.graphs, g)
			}
			b.line++
		}
		return out, nil
	}
	for b, err := range parallel.Map(r.opts.Threads, in.blocks(ctx, maxDocumentBytes-1, wholeLines), decode) {
		r.notes.add(b.notes)
		for _, g := range b.graphs {
			if err := ctx.Err(); err != nil {
				return err
			}
			if !yield(g, nil) {
				return nil
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
