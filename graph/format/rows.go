package format

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"
)

// rows splits a table into cells, leaving out comments and empty rows.
type rows struct {
	ctx   context.Context
	in    *input // nil if text is all there is
	text  string
	sep   byte // a space stands for any run of spaces and tabs
	cells []string
	line  int // where the current row begins
	ended int // lines before text
	err   error
}

func (r *rows) next() bool {
	for r.err == nil {
		n, breaks, err := r.split()
		if n > maxLineBytes {
			err = errors.New("the row is longer than the limit of 1 MiB, or a quote in it is never closed")
		} else if n >= len(r.text) && r.refill() {
			continue
		}
		if r.line = r.ended + 1; err == nil && !isText(r.text[:n]) && len(r.cells) > 0 {
			err = errors.New("the row is not UTF-8 text: save the file as UTF-8")
		}
		if r.err == nil && err != nil {
			r.err = &Error{Line: r.line, Err: err}
		}
		if n == 0 || r.err != nil {
			break
		}
		r.text, r.ended = r.text[n:], r.line+breaks
		for len(r.cells) > 0 && r.cells[len(r.cells)-1] == "" {
			r.cells = r.cells[:len(r.cells)-1]
		}
		if len(r.cells) > 0 {
			return true
		}
	}
	return false
}

func isText(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

func (r *rows) refill() bool {
	if r.in == nil {
		return false
	}
	r.in.buf = r.in.buf[len(r.in.buf)-len(r.text):]
	more := r.in.fill()
	if r.text, r.err = r.in.head(), r.ctx.Err(); !more && r.err == nil {
		r.err = r.in.failure()
	}
	return more
}

// split parses one row, and returns its length and the line breaks inside its cells.
func (r *rows) split() (i, breaks int, err error) {
	s, sep, alt := r.text, r.sep, r.sep
	if sep == ' ' {
		alt = '\t'
	}
	skipBlanks := func() {
		for i < len(s) && (s[i] == ' ' || s[i] == '\t' && sep != '\t') {
			i++
		}
	}
	ends := func(c byte) bool { return c == sep || c == alt || c == '\n' || c == '\r' }
	for r.cells = r.cells[:0]; ; i++ {
		if skipBlanks(); i == len(s) {
			return i, breaks, nil
		}
		start := i
		switch c := s[i]; {
		case (c == '#' || c == '%') && (len(r.cells) == 0 || sep == ' ' && len(r.cells) > 1 && strings.HasPrefix(s[i+1:], " ")):
			for i < len(s) && s[i] != '\n' && s[i] != '\r' {
				i++
			}
		case c == '"':
			for i++; i < len(s) && (s[i] != '"' || strings.HasPrefix(s[i:], `""`)); i++ {
				if s[i] == '"' {
					i++
				}
			}
			if i == len(s) {
				return i, 0, errors.New("a quote is never closed")
			}
			cell := strings.ReplaceAll(s[start+1:i], `""`, `"`)
			if i++; sep != ' ' {
				skipBlanks()
			}
			if i == len(s) || ends(s[i]) {
				r.cells, breaks = append(r.cells, unguard(cell)), breaks+strings.Count(cell, "\n")
				break
			}
			if sep != '\t' {
				return i, 0, errors.New(`text follows a closing quote: write a quote inside a cell as ""`)
			}
			i = start // tab-separated files often leave quotes as they are
			fallthrough
		default:
			for i < len(s) && !ends(s[i]) {
				i++
			}
			r.cells = append(r.cells, unguard(strings.TrimRight(s[start:i], " ")))
		}
		switch {
		case i == len(s):
			return i, breaks, nil
		case strings.HasPrefix(s[i:], "\r\n"):
			return i + 2, breaks, nil
		case s[i] == '\n' || s[i] == '\r':
			return i + 1, breaks, nil
		}
	}
}

// AppendCell appends text as one cell of a table with the given separator. Text that a
// spreadsheet would take for a formula gains a leading apostrophe, which our readers remove.
func AppendCell(dst []byte, text string, separator byte) []byte {
	if isFormula(text) {
		text = "'" + text
	}
	quote := text != "" && (strings.IndexByte("#% ", text[0]) >= 0 || text[len(text)-1] == ' ')
	if !quote && !strings.ContainsAny(text, "\",;\t\r\n") && strings.IndexByte(text, separator) < 0 {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func isFormula(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0
}

func unguard(cell string) string {
	if cell != "" && cell[0] == '\'' && isFormula(cell) {
		return cell[1:]
	}
	return cell
}
