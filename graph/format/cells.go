package format

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A splitter cuts the text of a table into rows of cells, and leaves out empty rows.
type splitter struct {
	text  string
	pos   int
	sep   byte      // a space stands for any run of blanks
	stops [256]bool // the bytes that may end a cell
	dirty bool      // some of the text is not UTF-8, so each row needs checking
	open  bool      // more text may follow, and close a quote

	cells   []string // of the current row, without empty ones at its end
	comment string   // the current row, if it begins with a comment mark
	line    int      // where the current row begins, from 1
	lines   int      // that have ended
	strays  int      // quotes that were left as text, so as not to swallow rows
	err     error
}

// padding is what may surround a cell without being part of it. Text from web pages has
// no-break spaces, and joined files have byte-order marks.
const padding = " \t\u00a0\u202f\ufeff"

// paddingAt returns the length of the padding character at the start of text, or 0.
func paddingAt(text string) int {
	c, n := utf8.DecodeRuneInString(text)
	switch c {
	case ' ', '\t', '\u00a0', '\u202f', '\ufeff':
		return n
	}
	return 0
}

func newSplitter(text string, sep byte) *splitter {
	s := &splitter{text: text, sep: sep, dirty: !isText(text)}
	s.stops[sep], s.stops['\n'], s.stops['\r'] = true, true, true
	if sep == ' ' {
		for i := range padding {
			s.stops[padding[i]] = true
		}
	}
	return s
}

func isText(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

// splitLine returns the cells of one line, or nil if it has none or is malformed. A comment
// mark at its start is taken for part of a cell.
func splitLine(line string, sep byte) []string {
	s := newSplitter(line, sep)
	if s.readCells(); s.err != nil || s.dirty {
		return nil
	}
	return s.cells
}

// next moves to the next row or comment, and reports whether there is one.
func (s *splitter) next() bool {
	for s.err == nil && s.pos < len(s.text) {
		s.line, s.comment, s.cells = s.lines+1, "", s.cells[:0]
		if !s.dirty && s.readPlainRow() {
			return true
		}
		start := s.pos
		if s.beginsComment() {
			s.comment = s.restOfLine()
		} else if s.readCells(); s.dirty && s.err == nil && !isText(s.text[start:s.pos]) {
			s.err = errNotUTF8
		}
		if s.err != nil {
			s.err = &Error{Line: s.line, Err: s.err}
			return false
		}
		if strings.HasPrefix(s.text[s.pos:], "\r\n") {
			s.pos++
		}
		s.pos, s.lines = min(s.pos+1, len(s.text)), s.lines+1
		if len(s.cells) > 0 || s.comment != "" {
			return true
		}
	}
	return false
}

// readPlainRow is a shortcut for a row in which every cell begins and ends with an ordinary
// byte, and that has no more cells than an earlier one. It reports whether the row was such.
func (s *splitter) readPlainRow() bool {
	text, cells := s.text, s.cells
	for i, start := s.pos, s.pos; i < len(text); i++ {
		c := text[i]
		if !s.stops[c] {
			continue
		}
		if i == start || !isOrdinary(text[start]) || !isOrdinary(text[i-1]) || len(cells) == min(cap(cells), maxColumns) {
			return false
		}
		cells, start = append(cells, text[start:i]), i+1
		if c == s.sep && c != '\n' {
			continue
		}
		if c == '\r' && strings.HasPrefix(text[start:], "\n") {
			start++
		}
		if c >= ' ' || c == '\t' { // other padding
			return false
		}
		s.cells, s.pos = s.cells[:len(cells)], start
		s.lines++
		return true
	}
	return false
}

// isOrdinary reports whether a cell that begins with c needs no special care.
func isOrdinary(c byte) bool { return '(' < c && c <= 'z' && c != '`' }

func (s *splitter) beginsComment() bool {
	if isOrdinary(s.text[s.pos]) {
		return false
	}
	s.skipPadding()
	rest := s.text[s.pos:]
	return rest != "" && (rest[0] == '#' || rest[0] == '%') || strings.HasPrefix(rest, "```")
}

func (s *splitter) skipPadding() {
	for {
		n := paddingAt(s.text[s.pos:])
		if n == 0 || s.sep == '\t' && s.text[s.pos] == '\t' {
			return
		}
		s.pos += n
	}
}

func (s *splitter) restOfLine() string {
	line := s.text[s.pos:]
	if n := strings.IndexAny(line, "\r\n"); n >= 0 {
		line = line[:n]
	}
	s.pos += len(line)
	return line
}

// readCells reads up to the end of the row.
func (s *splitter) readCells() {
	for s.err == nil && s.pos < len(s.text) {
		if isOrdinary(s.text[s.pos]) {
			s.cells = append(s.cells, s.bare())
		} else {
			s.readUnusual()
		}
		if s.pos == len(s.text) || s.text[s.pos] == '\n' || s.text[s.pos] == '\r' {
			break
		}
		if len(s.cells) == maxColumns {
			s.err = fmt.Errorf("the row has more than the limit of %d cells", maxColumns)
		}
		if s.text[s.pos] == s.sep { // other padding is skipped with the next cell
			s.pos++
		}
	}
	for len(s.cells) > 0 && s.cells[len(s.cells)-1] == "" {
		s.cells = s.cells[:len(s.cells)-1]
	}
}

// bare reads a cell that is not in quotes.
func (s *splitter) bare() string {
	text, start, i := s.text, s.pos, s.pos
	for i < len(text) && (!s.stops[text[i]] || text[i] >= utf8.RuneSelf && paddingAt(text[i:]) == 0) {
		i++
	}
	if s.pos = i; i == start || isOrdinary(text[i-1]) {
		return text[start:i]
	}
	return strings.TrimRight(text[start:i], padding)
}

func (s *splitter) readUnusual() {
	s.skipPadding()
	rest, pastEnds := s.text[s.pos:], len(s.cells) >= 2
	switch {
	case pastEnds && s.sep == ' ' && (strings.HasPrefix(rest, "# ") || strings.HasPrefix(rest, "% ")):
		s.restOfLine()
	case pastEnds && isDict(rest):
		s.cells = append(s.cells, strings.TrimRight(s.restOfLine(), padding))
	case s.sep == ' ' && tupleLength(rest) > 0:
		n := tupleLength(rest)
		s.cells, s.pos = append(s.cells, rest[:n]), s.pos+n
	case strings.HasPrefix(rest, `"`):
		s.cells = append(s.cells, s.unguard(s.quoted()))
	default:
		s.cells = append(s.cells, s.unguard(s.bare()))
	}
}

var errOpenQuote = errors.New("a quote is never closed")

func (s *splitter) quoted() string {
	start, end := s.pos, s.pos+1
	for {
		n := strings.IndexByte(s.text[end:], '"')
		if n < 0 {
			end = len(s.text)
			break
		}
		if end += n; !strings.HasPrefix(s.text[end:], `""`) {
			break
		}
		end += 2
	}
	switch unclosed := end == len(s.text); {
	case s.sep == '\t' && s.swallowsRow(start, end):
		s.strays++
		return s.bare()
	case unclosed && s.sep == '\t' && !s.open:
		return s.bare()
	case unclosed:
		s.err = errOpenQuote
		return ""
	}
	if s.pos = end + 1; s.sep != ' ' {
		s.skipPadding()
	}
	switch {
	case s.pos == len(s.text) || s.stops[s.text[s.pos]]:
	case s.sep == '\t': // such files often leave quotes as they are
		s.pos = start
		return s.bare()
	default:
		s.err = errors.New(`text follows a closing quote: write a quote inside a cell as ""`)
	}
	cell := s.text[start+1 : end]
	s.lines += strings.Count(cell, "\n")
	return strings.ReplaceAll(cell, `""`, `"`)
}

// swallowsRow reports whether the text between two quotes takes in a line with as many tabs as
// the one it begins on. Most TSV files are dumps without quoting, so that line is a row.
func (s *splitter) swallowsRow(opening, closing int) bool {
	if cell := s.text[opening+1 : closing]; !resemblesRows(cell) || cell[0] == guard {
		return false
	}
	lines := splitter{text: s.text, pos: strings.LastIndexAny(s.text[:opening], "\r\n") + 1}
	tabs := strings.Count(lines.restOfLine(), "\t")
	for tabs > 0 && lines.pos < closing {
		lines.pos++
		if line := lines.restOfLine(); strings.Count(line, "\t") == tabs && line[0] != '\t' {
			return true
		}
	}
	return false
}

// resemblesRows reports whether a cell has several lines, of which one has a tab between texts.
func resemblesRows(cell string) bool {
	if !strings.ContainsAny(strings.TrimRight(cell, "\r\n"), "\r\n") {
		return false
	}
	for line := range strings.FieldsFuncSeq(cell, func(c rune) bool { return c == '\r' || c == '\n' }) {
		if strings.Contains(strings.Trim(line, "\t"), "\t") {
			return true
		}
	}
	return false
}

var errLongRow = fmt.Errorf("the row is longer than the limit of %d MiB, or a quote in it is never closed", maxRowBytes>>20)

// wholeRows returns the length of the complete rows at the start of text.
func wholeRows(text string, sep byte) int {
	// A carriage return at the very end may be half of a line end.
	text = text[:strings.LastIndexAny(strings.TrimSuffix(text, "\r"), "\r\n")+1]
	if !strings.Contains(text, `"`) {
		return len(text)
	}
	s, end := newSplitter(text, sep), 0
	for s.open = true; s.next(); {
		end = s.pos
	}
	if errors.Is(s.err, errOpenQuote) {
		return end
	}
	return len(text) // any other fault is reported when the rows are read
}

// AppendCell appends text as one cell of a table with the given separator. Text that could be
// taken for a formula or for several rows gains a leading apostrophe, which our readers remove.
func AppendCell(dst []byte, text string, separator byte) []byte {
	if needsGuard(text, separator) {
		text = string(guard) + text
	}
	beginsWithMark := text != "" && strings.IndexByte("#%{`", text[0]) >= 0
	padded := strings.Trim(text, padding) != text
	couldSplit := strings.ContainsAny(text, "\",;\t\r\n") || strings.IndexByte(text, separator) >= 0
	if !beginsWithMark && !padded && !couldSplit {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// guard marks a cell as plain text, as it does in a spreadsheet.
const guard = '\''

func needsGuard(text string, sep byte) bool {
	return isFormula(text) || sep == '\t' && resemblesRows(strings.TrimLeft(text, "'"))
}

func isFormula(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0
}

func (s *splitter) unguard(cell string) string {
	if cell != "" && cell[0] == guard && needsGuard(cell, s.sep) {
		return cell[1:]
	}
	return cell
}
