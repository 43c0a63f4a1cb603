package maze

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A SyntaxError says what is wrong with the text of a maze.
type SyntaxError struct {
	Line    int // from 1, or 0 if no one line is at fault
	Problem string
}

func (e *SyntaxError) Error() string {
	if e.Line == 0 {
		return e.Problem
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Problem)
}

func syntaxError(line int, format string, args ...any) error {
	return &SyntaxError{line, fmt.Sprintf(format, args...)}
}

// Parse reads a maze that is drawn with one symbol for each cell. Its errors are [*SyntaxError].
//
// Walls are drawn with one of # * @ X W 1, with lines (+ - | and the box-drawing symbols), or
// with blocks (█). Open cells are dots, 0, or the marks S G E A B P F O. Spaces are open cells
// too, if the maze has any inside it. Letters may have either case.
//
// The cells of a row may be separated by commas, semicolons, tabs or single spaces. Empty
// lines, indentation and a title above the maze are passed over.
func Parse(text string) (*Maze, error) {
	d, err := newDrawing(text)
	if err != nil {
		return nil, err
	}
	return d.maze()
}

// Recognise reports whether the start of a file is meant as a maze and not as a table. The
// first row must be mostly wall, drawn without digits or separated letters, and each of three
// or more rows must have such a wall. A few stray symbols are left for [Parse] to report.
func Recognise(text string) bool {
	// Nearly every table is turned down on its first lines.
	lines := strings.SplitAfterN(text, "\n", maxTitleLines+2)
	if first, err := newDrawing(strings.Join(lines[:min(len(lines), maxTitleLines+1)], "")); err != nil || first.border() == 0 {
		return false
	}
	d, err := newDrawing(text)
	if err != nil || len(d.rows) < 3 {
		return false
	}
	border, cells, strays := d.border(), 0, 0
	for _, r := range d.rows {
		if !slices.ContainsFunc(r.cells, func(symbol rune) bool { return wallStyle(symbol) == border }) {
			return false
		}
		for _, symbol := range r.cells {
			if cells++; isDrawn(symbol) && !isFloor(symbol) && wallStyle(symbol) != border {
				strays++
			}
		}
	}
	return 10*strays < cells
}

// maxTitleLines is how far [Recognise] looks for the first row.
const maxTitleLines = 8

// border returns the style of wall that fills most of the first row, or 0 if there is none
// or a table might begin so.
func (d *drawing) border() rune {
	if len(d.rows) == 0 {
		return 0
	}
	counts := map[rune]int{}
	for _, symbol := range d.rows[0].cells {
		style := wallStyle(symbol)
		if counts[style]++; 2*counts[style] > len(d.rows[0].cells) && !unicode.IsDigit(style) && !(d.separated && unicode.IsLetter(style)) {
			return style
		}
	}
	return 0
}

// wallStyle returns a symbol that is the same for all those that draw walls together, or 0.
func wallStyle(symbol rune) rune {
	switch symbol = unicode.ToUpper(symbol); {
	case strings.ContainsRune("#*@XW1", symbol):
		return symbol
	case strings.ContainsRune("+-|", symbol), symbol >= '─' && symbol <= '╿':
		return '+'
	case strings.ContainsRune("█▓▒■⬛", symbol):
		return '█'
	}
	return 0
}

func isFloor(symbol rune) bool {
	return strings.ContainsRune(".·0░□⬜SGEABPFO", unicode.ToUpper(symbol))
}

// isTitle reports whether a line has a word in it, as opposed to a stray symbol.
func isTitle(line string) bool {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 1 && strings.ContainsFunc(word, func(r rune) bool { return wallStyle(r) == 0 && !isFloor(r) }) {
			return true
		}
	}
	return false
}

// A drawing is the text of a maze, cut into cells.
type drawing struct {
	rows      []row
	separated bool
}

type row struct {
	line  int
	cells []rune
}

// maxLineBytes leaves room for wide symbols, separators and indentation.
const maxLineBytes = 8 * MaxSize

func newDrawing(text string) (*drawing, error) {
	d, number, indent := &drawing{}, 0, maxLineBytes
	lineEnd := "\n"
	if !strings.Contains(text, lineEnd) {
		lineEnd = "\r"
	}
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), lineEnd) {
		number++
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		if len(line) > maxLineBytes {
			return nil, tooLarge(number)
		}
		if strings.Trim(line, ",;") == "" || len(d.rows) == 0 && isTitle(line) {
			continue
		}
		if len(d.rows) == MaxSize {
			return nil, tooLarge(number)
		}
		d.rows = append(d.rows, row{number, []rune(line)})
		indent = min(indent, slices.IndexFunc(d.rows[len(d.rows)-1].cells, isDrawn))
	}
	spaced := true // whether every other symbol is a space
	for i := range d.rows {
		r := &d.rows[i]
		r.cells = r.cells[indent:]
		for col := 1; col < len(r.cells); col += 2 {
			spaced = spaced && r.cells[col] == ' '
		}
	}
	for i := range d.rows {
		r := &d.rows[i]
		switch {
		case slices.ContainsFunc(r.cells, isSeparator):
			d.separated = true
			if err := r.split(); err != nil {
				return nil, err
			}
		case spaced:
			d.separated = true
			for col := 0; col < len(r.cells); col += 2 {
				r.cells[col/2] = r.cells[col]
			}
			r.cells = r.cells[:(len(r.cells)+1)/2]
		}
		if len(r.cells) > MaxSize {
			return nil, tooLarge(r.line)
		}
	}
	return d, nil
}

func tooLarge(line int) error {
	return syntaxError(line, "the maze is past the limit of %d rows and columns", MaxSize)
}

func isDrawn(symbol rune) bool     { return !unicode.IsSpace(symbol) }
func isSeparator(symbol rune) bool { return symbol == ',' || symbol == ';' || symbol == '\t' }

// split leaves one symbol for each field of a row, which is a space for an empty one.
func (r *row) split() error {
	cells := []rune{' '}
	for _, symbol := range r.cells {
		switch last := &cells[len(cells)-1]; {
		case isSeparator(symbol):
			cells = append(cells, ' ')
		case !isDrawn(symbol):
		case isDrawn(*last):
			return syntaxError(r.line, "cell %d has more than one symbol: separate all of a row's cells, or none, and draw with spaces and not tabs", len(cells))
		default:
			*last = symbol
		}
	}
	for len(cells) > 0 && !isDrawn(cells[len(cells)-1]) {
		cells = cells[:len(cells)-1]
	}
	r.cells = cells
	return nil
}

func (d *drawing) maze() (*Maze, error) {
	cols, spacesOpen := 0, false
	var wall rune // the first symbol that is one
	for _, r := range d.rows {
		cols = max(cols, len(r.cells))
		for col, symbol := range r.cells {
			switch style := wallStyle(symbol); {
			case !isDrawn(symbol):
				spacesOpen = spacesOpen || col > 0 && isDrawn(r.cells[col-1])
			case isFloor(symbol):
			case style == 0:
				return nil, syntaxError(r.line, `cell %d is %q, which is neither wall nor floor: draw walls with "#" and open cells with "."`, col+1, symbol)
			case wall == 0:
				wall = symbol
			case style != wallStyle(wall):
				return nil, syntaxError(r.line, `cell %d is %q, but the walls so far are %q: write %[3]q if it is a wall, and "." if it is open`, col+1, symbol, wall)
			}
		}
	}
	m := solid(len(d.rows), cols)
	for i, r := range d.rows {
		for col := range cols {
			symbol := ' ' // editors drop these from the end of a line
			if col < len(r.cells) {
				symbol = r.cells[col]
			}
			m.open[m.index(Cell{i, col})] = isFloor(symbol) || spacesOpen && !isDrawn(symbol)
		}
	}
	if !slices.Contains(m.open, true) {
		return nil, syntaxError(0, `the maze has no open cells: draw them with "." between walls of "#"`)
	}
	return m, nil
}
