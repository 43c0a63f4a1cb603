package format

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gfsa-go/gfsa/internal/parallel"
)

// A row is one edge of a table, without its ends.
type row struct {
	relation   string
	weight     float64
	line       int32 // within its block
	undirected bool
}

// details holds a row's cells from graphColumn on.
type details [columns - graphColumn]string

func (d *details) get(c column) string { return d[c-graphColumn] }

// A rowBatch is the rows in one block of a table, up to the first bad one. Its strings last
// only until the next batch.
type rowBatch struct {
	block   []byte
	rows    []row
	ids     []string  // the source and the target of each row
	details []details // for each row, if the table has any
	above   int       // lines before the block
	lines   int
	notes   notes
	words   vocabulary // of dicts
}

// graph returns the name of the graph that a row belongs to, if the table has any.
func (b *rowBatch) graph(row int) string {
	if len(b.details) == 0 {
		return ""
	}
	return b.details[row].get(graphColumn)
}

func (b *rowBatch) line(row int) int { return b.above + int(b.rows[row].line) }

// readRows passes a table's rows to use, in order, while other goroutines split those ahead.
func (l *layout) readRows(ctx context.Context, in *input, notes *notes, use func(*rowBatch) error) error {
	batches := sync.Pool{New: func() any { return new(rowBatch) }}
	split := func(block []byte) (*rowBatch, error) {
		batch := batches.Get().(*rowBatch)
		return batch, l.split(block, batch)
	}
	cut := func(text string) int { return wholeRows(text, l.sep) }
	lines, words := l.lines, edgeVocabulary(l.opts)
	for batch, splitErr := range parallel.Map(l.opts.Threads, in.blocks(ctx, cut, maxRowBytes, errLongRow), split) {
		if batch != nil {
			batch.above, words.seen = lines, words.seen|batch.words.seen
			if err := use(batch); err != nil {
				return err
			}
		}
		if splitErr != nil {
			return belowLine(lines, splitErr)
		}
		lines += batch.lines
		notes.add(&batch.notes)
		in.recycle(batch.block)
		batches.Put(batch)
	}
	if l.has(dictColumn) {
		if !l.ofPairs {
			notes.unusedNumbers(words.unusedNumbers())
		}
		return words.checkChosen("edge")
	}
	return nil
}

// split fills a batch with the rows of a block.
func (l *layout) split(block []byte, batch *rowBatch) error {
	*batch = rowBatch{block: block, rows: batch.rows[:0], ids: batch.ids[:0], details: batch.details[:0], words: edgeVocabulary(l.opts)}
	s := newSplitter(view(block), l.sep)
	if batch.rows == nil {
		batch.rows = make([]row, 0, min(strings.Count(s.text, "\n")*9/8+1, blockSize/4))
		batch.ids = make([]string, 0, 2*cap(batch.rows))
	}
	detailed := l.describesNodes || l.has(graphColumn)
	for s.next() {
		cells := s.cells
		if s.comment != "" {
			cells = l.markedRow(s.comment, &batch.notes)
		} else if len(cells) < l.words {
			cells = l.splitSpaces(cells)
		}
		if cells == nil || len(cells) == len(l.header) && slices.Equal(cells, l.header) && !isNumber(cells[0]) { // as in joined files
			continue
		}
		if err := l.addRow(batch, cells, s.line); err != nil {
			return &Error{Line: s.line, Err: err}
		}
		if detailed && len(batch.details) < len(batch.rows) {
			var d details
			for i := range d {
				d[i] = l.cell(cells, graphColumn+column(i))
			}
			if l.bipartite {
				d[sourceTypeColumn-graphColumn], d[targetTypeColumn-graphColumn] = rowType, columnType
			}
			batch.details = append(batch.details, d)
		}
	}
	batch.lines, batch.notes.counts[strayQuotes] = s.lines, s.strays
	return s.err
}

// markedRow returns the cells of a line that begins with a comment mark, if it is an edge.
func (l *layout) markedRow(line string, notes *notes) []string {
	if !isMarkedID(line) {
		return nil
	}
	cells := splitLine(line, l.sep)
	switch {
	case len(cells) > l.width || l.cell(cells, sourceColumn) == "" || l.cell(cells, targetColumn) == "":
	case l.markedIDs:
		notes.counts[markedEdges]++
		return cells
	default:
		notes.counts[markedComments]++
	}
	return nil
}

// splitSpaces splits a short row again, where the table's cells have no spaces in them.
func (l *layout) splitSpaces(cells []string) []string {
	if words := strings.Fields(strings.Join(cells, " ")); len(words) == l.words {
		return words
	}
	return cells
}

func (l *layout) addRow(batch *rowBatch, cells []string, line int) error {
	source, target := l.cell(cells, sourceColumn), l.cell(cells, targetColumn)
	if source == "" || target == "" {
		return fmt.Errorf(`the row %.40q needs both a source and a target: begin it with "# " if it is no edge`, cells[:min(len(cells), 8)])
	}
	if len(cells) > l.width {
		return fmt.Errorf("the row has %d cells, where at most %d are expected: quote a cell that holds the separator", len(cells), l.width)
	}
	if l.ofPairs {
		if wrong, err := l.isWrongPair(cells); wrong || err != nil {
			batch.notes.counts[wrongPairs]++
			return err
		}
	}
	r := row{weight: 1, line: int32(line), undirected: l.undirected}
	if len(cells) > 2 {
		if err := l.parseAttributes(cells, &r, &batch.words); err != nil {
			return err
		}
		if l.ofPairs && r.weight == 0 { // as a dict may say
			batch.notes.counts[wrongPairs]++
			return nil
		}
	}
	if l.floatIDs[sourceColumn] {
		source = strings.TrimSuffix(source, ".0")
	} else if l.floatIDs[targetColumn] {
		target = strings.TrimSuffix(target, ".0")
	}
	if l.bipartite {
		source, target = rowPrefix+source, columnPrefix+target
	}
	batch.rows = append(batch.rows, r)
	batch.ids = append(batch.ids, source, target)
	return nil
}

func (l *layout) parseAttributes(cells []string, r *row, words *vocabulary) (err error) {
	r.relation = l.cell(cells, relationColumn)
	weight, direction := l.cell(cells, weightColumn), l.cell(cells, directionColumn)
	if dict := l.cell(cells, dictColumn); dict != "" && dict != "{}" {
		var attributes record
		if err := parseDict(dict, words, &attributes); err != nil {
			return err
		}
		r.relation, weight, direction = attributes.values[roleEdgeType], attributes.values[roleWeight], attributes.values[roleDirected]
	} else if direction != "" && l.positions[directionColumn] == l.positions[relationColumn] {
		if isDirection(direction) {
			r.relation = ""
		} else {
			direction = ""
		}
	}
	r.undirected = isUndirected(direction, l.undirected)
	if r.weight, err = parseWeight(weight, l.numbers); l.ofPairs && errors.Is(err, errWeightAdvice) {
		return fmt.Errorf("the weight %.40q is not a number from 0 up: mend it, or delete the column", weight)
	}
	return err
}
