package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// Where rows and columns are different things, each has its own ids and type.
const (
	rowPrefix, rowType       = "r", "row"
	columnPrefix, columnType = "c", "column"
	bipartiteRemark          = "the graph is bipartite, so its sources are named r1, r2, ... and its targets c1, c2, ..."
)

// A matrix is what the first lines of a Matrix Market file declare.
type matrix struct {
	dense, pattern, symmetric bool
	rows, columns, entries    int
	ignoreValues              bool
}

// An entry is a value in a matrix. Its indices count from 0, and a dense matrix has none.
type entry struct {
	row, column int32
	value       float64
}

// An entryBatch is the entries in one block of the file.
type entryBatch struct {
	block   []byte
	entries []entry
	lines   int
}

// readMatrix reads a Matrix Market file. It gathers the entries before it makes any nodes,
// so that a false size costs nothing.
func (r *Reader) readMatrix(ctx context.Context, in *input) (*graph.Graph, error) {
	m := &matrix{ignoreValues: r.opts.Weight == None}
	lines, err := m.readHead(in)
	if err != nil {
		return nil, err
	}
	sizeLine, total := lines, 0
	var batches [][]entry
	cut := func(text string) int { return wholeRows(text, ' ') }
	for batch, err := range parallel.Map(r.opts.Threads, in.blocks(ctx, cut, maxRowBytes, errLongRow), m.split) {
		if err != nil {
			return nil, belowLine(lines, err)
		}
		if total += len(batch.entries); total > m.entries {
			return nil, lineErrorf(sizeLine, "the size calls for %d entries, but the file has more", m.entries)
		}
		batches, lines = append(batches, batch.entries), lines+batch.lines
		in.recycle(batch.block)
	}
	if total < m.entries {
		return nil, lineErrorf(sizeLine, "the size calls for %d entries, but the file has %d: is it cut short?", m.entries, total)
	}
	if m.rows != m.columns {
		r.notes.remark(bipartiteRemark)
	}
	return finish(m.build(batches), r.opts, &r.notes)
}

// readHead reads the banner and the size, and returns how many lines they end after.
func (m *matrix) readHead(in *input) (lines int, err error) {
	s := newSplitter(sampleText(in), ' ')
	s.next()
	banner := strings.Fields(strings.ToLower(s.comment))
	if len(banner) != 5 || banner[1] != "matrix" || banner[2] != "coordinate" && banner[2] != "array" {
		return 0, lineErrorf(1, "expected a banner such as %q", "%%MatrixMarket matrix coordinate real general")
	}
	m.dense, m.pattern, m.symmetric = banner[2] == "array", banner[3] == "pattern", banner[4] == "symmetric"
	if banner[3] == "complex" || !m.symmetric && banner[4] != "general" {
		return 0, lineErrorf(s.line, "a %.20s %.20s matrix cannot give weights, which are real and not negative", banner[3], banner[4])
	}
	for s.next() && s.comment != "" {
	}
	if err := cmp.Or(s.err, m.setSize(s.cells)); err != nil {
		return 0, &Error{Line: s.line, Err: located(err).Err}
	}
	in.buf = in.buf[s.pos:]
	return s.lines, nil
}

func (m *matrix) setSize(cells []string) error {
	fields, what := []*int{&m.rows, &m.columns, &m.entries}, "rows, columns and entries"
	if m.dense {
		fields, what = fields[:2], "rows and columns"
	}
	ok := len(cells) == len(fields)
	for i := 0; ok && i < len(fields); i++ {
		*fields[i], ok = parseCount(cells[i])
	}
	if m.dense {
		if m.entries = m.rows * m.columns; m.symmetric {
			m.entries = m.rows * (m.rows + 1) / 2
		}
	}
	switch {
	case !ok:
		return fmt.Errorf("expected the size of the matrix: its %s, each below 2³¹", what)
	case m.symmetric && m.rows != m.columns:
		return errors.New("a symmetric matrix must be square")
	case (m.nodes()-maxImplied)/2 > m.entries:
		return fmt.Errorf("the matrix has more than the limit of %d empty rows and columns: save it as an edge list", maxImplied)
	}
	return nil
}

func (m *matrix) nodes() int {
	if m.rows == m.columns {
		return m.rows
	}
	return m.rows + m.columns
}

func (m *matrix) split(block []byte) (entryBatch, error) {
	s := newSplitter(view(block), ' ')
	entries := make([]entry, 0, min(strings.Count(s.text, "\n")+1, blockSize))
	for s.next() {
		if s.comment != "" {
			continue
		}
		e, err := m.parseEntry(s.cells)
		if err != nil {
			return entryBatch{}, &Error{Line: s.line, Err: err}
		}
		entries = append(entries, e)
	}
	return entryBatch{block, slices.Clip(entries), s.lines}, s.err
}

func (m *matrix) parseEntry(cells []string) (e entry, err error) {
	if !m.dense {
		row, _ := parseCount(cells[0])
		column, _ := parseCount(cells[min(1, len(cells)-1)])
		if len(cells) < 2 || row < 1 || row > m.rows || column < 1 || column > m.columns {
			return e, fmt.Errorf("expected a row from 1 to %d and a column from 1 to %d", m.rows, m.columns)
		}
		e.row, e.column, cells = int32(row-1), int32(column-1), cells[2:]
	}
	switch e.value = 1; {
	case m.pattern && len(cells) > 0:
		err = errors.New("the entry has a value, but the banner says that the matrix is a pattern")
	case m.pattern:
	case len(cells) != 1:
		err = fmt.Errorf("expected one value, not %d", len(cells))
	case !m.ignoreValues:
		e.value, err = parseWeight(cells[0], usualStyle)
	case m.dense:
		if x, ok := parseNumber(cells[0], usualStyle); ok && x == 0 {
			e.value = 0
		}
	}
	return e, err
}

// build makes an edge of each entry, except for the zeros of a dense matrix.
func (m *matrix) build(batches [][]entry) *graph.Builder {
	b := graph.NewBuilder(nil)
	addNodes := func(n int, prefix, nodeType string) {
		for i := range n {
			b.AddNode(graph.Node{ID: prefix + strconv.Itoa(i+1), Type: nodeType})
		}
	}
	if b.Grow(m.nodes(), 0); !m.dense {
		b.Grow(0, m.entries)
	}
	if m.rows == m.columns {
		addNodes(m.rows, "", "")
	} else {
		addNodes(m.rows, rowPrefix, rowType)
		addNodes(m.columns, columnPrefix, columnType)
	}
	firstColumn := graph.NodeID(m.nodes() - m.columns)
	var at entry // in a dense matrix, which goes down each column in turn
	for _, entries := range batches {
		for _, e := range entries {
			if m.dense {
				e.row, e.column = at.row, at.column
				if at = m.below(at); e.value == 0 {
					continue
				}
			}
			if edge := b.Link(e.row, "", firstColumn+e.column).Weight(e.value); m.symmetric {
				edge.Undirected()
			}
		}
	}
	return b
}

// below returns the next place that a dense matrix stores: a symmetric one has only its lower half.
func (m *matrix) below(at entry) entry {
	switch {
	case int(at.row)+1 < m.rows:
		return entry{row: at.row + 1, column: at.column}
	case m.symmetric:
		return entry{row: at.column + 1, column: at.column + 1}
	}
	return entry{column: at.column + 1}
}
