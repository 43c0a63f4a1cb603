package format

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// sampleRows is how many rows a table's layout is told from.
const sampleRows = 200

// A sample is the first rows of a table, as one separator splits them.
type sample struct {
	sep      byte
	rows     []sampleRow
	comments []sampleRow // with the cells that they would have as rows
}

type sampleRow struct {
	cells   []string
	comment string
	line    int
	end     place
}

// A place lies between two rows of a table.
type place struct{ offset, lines int }

func takeSample(text string, sep byte) *sample {
	t, s := &sample{sep: sep}, newSplitter(text, sep)
	var cells []string // of every row, end to end
	for len(t.rows) < sampleRows && s.next() {
		row := sampleRow{comment: s.comment, line: s.line, end: place{s.pos, s.lines}}
		if s.comment == "" {
			cells = append(cells, s.cells...)
			row.cells = slices.Clip(cells[len(cells)-len(s.cells):])
			t.rows = append(t.rows, row)
		} else if len(t.comments) < sampleRows {
			row.cells = splitLine(s.comment, sep)
			t.comments = append(t.comments, row)
		}
	}
	return t
}

// sampleText returns whole lines from the start of a table, enough to get past its comments.
// The text is a copy, so it outlives the input's buffer.
func sampleText(in *input) string {
	for {
		s, rows := newSplitter(in.head(), '\n'), 0
		for rows <= sampleRows && s.next() {
			rows += min(len(s.cells), 1)
		}
		if s.err != nil { // perhaps only because the separator is not known yet
			s.pos = len(s.text)
		}
		if s.pos < len(s.text) || in.err != nil {
			return strings.Clone(s.text[:s.pos])
		}
		enough := rows > 2 && len(in.buf) >= 2*blockSize
		if enough || s.err != nil || len(in.buf) > maxRowBytes {
			return strings.Clone(s.text[:strings.LastIndexAny(s.text, "\r\n")+1])
		}
		in.double(maxRowBytes)
	}
}

// share returns the fraction of rows that pass a test.
func (t *sample) share(test func(cells []string) bool) float64 {
	n := 0
	for _, row := range t.rows {
		if test(row.cells) {
			n++
		}
	}
	return float64(n) / float64(max(len(t.rows), 1))
}

// column returns the cells that are filled in a column.
func (t *sample) column(c int) []string {
	cells := make([]string, 0, len(t.rows))
	for _, row := range t.rows {
		if uint(c) < uint(len(row.cells)) && row.cells[c] != "" {
			cells = append(cells, row.cells[c])
		}
	}
	return cells
}

func (t *sample) width() (n int) {
	for _, row := range t.rows {
		n = max(n, len(row.cells))
	}
	return n
}

// from returns the sample without its first n rows.
func (t *sample) from(n int) *sample { return &sample{sep: t.sep, rows: t.rows[n:]} }

func (t *sample) contains(cell string) bool {
	return slices.ContainsFunc(t.rows, func(row sampleRow) bool { return slices.Contains(row.cells, cell) })
}

func all(cells []string, test func(string) bool) bool {
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell string) bool { return !test(cell) })
}

func most(cells []string, test func(string) bool) bool {
	n := 0
	for _, cell := range cells {
		if test(cell) {
			n++
		}
	}
	return 2*n > len(cells)
}

// isMarkedID reports whether text could be an id such as #golang, and not a comment.
func isMarkedID(text string) bool {
	if len(text) < 2 || text[0] != '#' && text[0] != '%' {
		return false
	}
	c, _ := utf8.DecodeRuneInString(text[1:])
	return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c)
}

// admitMarkedRows decides whether ids may begin with a comment mark, and moves such rows
// from the comments to their places below the header. They may if the sample shows such an id
// elsewhere, or if a separator other than blanks gives the rows their shape and ids are text.
func (t *sample) admitMarkedRows(header int) bool {
	data, width, below := t.from(header+1), t.width(), 0
	if header >= 0 {
		width, below = len(t.rows[header].cells), t.rows[header].line
	}
	marked := &sample{}
	for _, c := range t.comments {
		shapedLikeRow := len(c.cells) >= 2 && (len(c.cells) <= width || width == 0)
		if c.line > below && isMarkedID(c.comment) && shapedLikeRow {
			marked.rows = append(marked.rows, c)
		}
	}
	hasMarkedID := func(cells []string) bool { return slices.ContainsFunc(cells[1:], isMarkedID) }
	markedTargets := data.share(hasMarkedID) > 0 || marked.share(hasMarkedID) > 0
	mostlyMarked := len(marked.rows) > len(data.rows)
	if t.sep == ' ' { // any comment has the shape of a row, so ask for more
		mostlyMarked = len(data.rows) == 0 && len(marked.rows) == len(t.comments) && len(marked.rows) > 1
	}
	if !markedTargets && !mostlyMarked {
		if t.sep == ' ' || all(data.column(0), isNumber) {
			return false
		}
		aloneOnTop := len(marked.rows) == 1 && len(data.rows) > 0 && marked.rows[0].line < data.rows[0].line
		if header < 0 && aloneOnTop {
			return true // that one is more likely a header, so it stays a comment
		}
	}
	t.rows = append(t.rows, marked.rows...)
	slices.SortFunc(t.rows, func(a, b sampleRow) int { return a.line - b.line })
	return true
}

// skipComments returns the place after the comments that stand above the first row.
func (t *sample) skipComments(start place) place {
	for _, c := range t.comments {
		if c.line < t.rows[0].line && c.end.offset > start.offset {
			start = c.end
		}
	}
	return start
}

// skipTitle returns the place after any rows of one cell that stand above the first edge.
func (t *sample) skipTitle(start place, notes *notes) place {
	n := t.firstWideRow()
	if n <= 0 || n > 3 { // more than a title: perhaps a list of nodes
		return start
	}
	notes.remark("skipped the title %.40q", t.rows[0].cells[0])
	start, t.rows = t.rows[n-1].end, t.rows[n:]
	return start
}

// firstWideRow returns the first row with more than one cell, or -1.
func (t *sample) firstWideRow() int {
	return slices.IndexFunc(t.rows, func(row sampleRow) bool { return len(row.cells) > 1 })
}
