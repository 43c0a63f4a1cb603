package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// An Example is one row of a table of edges.
type Example struct {
	Source, Relation, Target string // Relation may be empty
	Graph                    string // the row's graph, if the table has a column for that
	Weight                   float64
	Line                     int
}

// ReadPairs reads a table of example pairs or triples, by the rules for an edge list. It leaves
// out the rows that a label or a weight marks as wrong. The remarks are as in [Reader.Notes].
func ReadPairs(ctx context.Context, r io.Reader, name string, opts Options) (examples []Example, remarks []string, err error) {
	if opts, err = opts.checked(); err != nil {
		return nil, nil, err
	}
	var n notes
	if examples, err = readPairs(ctx, r, name, opts, &n); err != nil {
		return nil, nil, inFile(name, err)
	}
	return examples, n.list(), nil
}

func readPairs(ctx context.Context, r io.Reader, name string, opts Options, notes *notes) ([]Example, error) {
	in, err := newInput(r)
	if err != nil {
		return nil, err
	}
	if opts.Format == "" {
		if err := checkIsTable(in, name); err != nil {
			return nil, err
		}
	}
	l, err := findLayout(in, opts, true, notes)
	if err != nil {
		return nil, err
	}
	var examples []Example
	err = l.readRows(ctx, in, notes, func(batch *rowBatch) error {
		for i, row := range batch.rows {
			examples = append(examples, Example{
				Source: batch.ids[2*i], Relation: row.relation, Target: batch.ids[2*i+1],
				Graph: batch.graph(i), Weight: row.weight, Line: batch.line(i),
			})
		}
		batch.block = nil // the examples keep it
		return nil
	})
	return examples, err
}

func checkIsTable(in *input, name string) error {
	f, err := detect(in, name)
	kind, foreign := errors.AsType[foreignError](err)
	if !foreign && (err != nil || f.isTable()) {
		return err
	}
	return fmt.Errorf("pairs are read from a table, but this is %s: save them as CSV, with a source and a target in each row",
		cmp.Or(string(kind), "in the format "+string(f)))
}

// A Mention is a node's id on a line of a file.
type Mention struct {
	ID   string
	Line int
}

// ReadIDs reads one node id a line, quoted or not. A first line such as "id", "node" or
// "source" is a header, unless it is in quotes and the next is not. A comment begins with #
// or %, unless a letter or a digit follows the mark and the line has no spaces.
func ReadIDs(ctx context.Context, r io.Reader, name string) ([]Mention, error) {
	in, err := newInput(r)
	if err != nil {
		return nil, inFile(name, err)
	}
	var ids []Mention
	lines, quoted := 0, 0 // quoted has a bit for each of the first two ids
	cut := func(text string) int { return wholeRows(text, '\t') }
	for block, err := range in.blocks(ctx, cut, maxRowBytes, errLongRow) {
		s := newSplitter(view(block), '\t')
		for start := 0; err == nil && s.next(); start = s.pos {
			if isMarkedID(s.comment) && !strings.Contains(s.comment, " ") {
				s.cells = splitLine(s.comment, '\t')
			}
			if len(ids) < 2 && len(s.cells) == 1 && strings.Contains(s.text[start:s.pos], `"`) {
				quoted |= 1 << len(ids)
			}
			if len(s.cells) > 1 {
				err = lineErrorf(s.line, "expected one node id, not %d columns", len(s.cells))
			} else if len(s.cells) == 1 {
				ids = append(ids, Mention{s.cells[0], lines + s.line})
			}
		}
		if err = cmp.Or(err, s.err); err != nil {
			return nil, inFile(name, belowLine(lines, err))
		}
		lines += s.lines
	}
	headers := []string{"id", "ids", "node", "nodes", "nodeid", "name", "source", "sourceid"}
	if len(ids) > 1 && quoted != 1 && slices.Contains(headers, plainName(ids[0].ID)) {
		ids = ids[1:]
	}
	return ids, nil
}
