package path

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// An Error is a mistake at one place in an expression.
type Error struct {
	Expr    string
	Offset  int // in bytes
	Problem string
}

func (e *Expr) errorAt(offset int, format string, args ...any) *Error {
	return &Error{e.text, offset, fmt.Sprintf(format, args...)}
}

// Error returns three lines: the problem, the expression, and a caret under the place.
func (e *Error) Error() string {
	const context = 60 // runes shown on each side
	before, after := []rune(printable(e.Expr[:e.Offset])), []rune(printable(e.Expr[e.Offset:]))
	column := len(before) + 1
	if len(before) > context {
		before = append([]rune("..."), before[len(before)-context:]...)
	}
	if len(after) > context {
		after = append(after[:context], []rune("...")...)
	}
	return fmt.Sprintf("path expression, column %d: %s\n    %s%s\n    %*s^",
		column, printable(e.Problem), string(before), string(after), displayWidth(before), "")
}

// printable turns tabs, line breaks and terminal codes into spaces, which keep the caret in place.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// displayWidth returns the number of terminal cells that text takes.
func displayWidth(text []rune) (cells int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}
