package format

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// An Error says where in a file something is wrong.
type Error struct {
	File      string
	Line, Col int // from 1, or 0 if unknown; Col counts bytes
	Err       error
}

func (e *Error) Error() string {
	switch {
	case e.Line == 0:
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	case e.Col == 0:
		return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
	}
	return fmt.Sprintf("%s:%d:%d: %v", e.File, e.Line, e.Col, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// errorAt places err at a byte offset in text.
func errorAt(text string, offset int, err error) *Error {
	before := text[:min(offset, len(text))]
	return &Error{Line: 1 + strings.Count(before, "\n"), Col: len(before) - strings.LastIndexByte(before, '\n'), Err: err}
}

func lineErrorf(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

// located returns err as an Error, which it may be already.
func located(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{Err: err}
}

// belowLine moves err down past so many lines. One with no place goes on the next line.
func belowLine(lines int, err error) error {
	e := located(err)
	e.Line = lines + max(e.Line, 1)
	return e
}

// checkUTF8 places an error at the first byte of text that is not UTF-8. A zero byte counts, as
// the sign of UTF-16 without a byte-order mark.
func checkUTF8(text string) error {
	if isText(text) {
		return nil
	}
	for i, c := range text {
		if c == 0 || c == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return errorAt(text, i, errNotUTF8)
		}
	}
	return nil
}

var errNotUTF8 = errors.New("this is not UTF-8 text: save the file as UTF-8, or as UTF-16 with a byte-order mark")

// inFile adds a file's name to err, which may be nil.
func inFile(name string, err error) error {
	if err == nil {
		return nil
	}
	e := located(err)
	e.File = cmp.Or(name, "input")
	return e
}

// count writes a number with its noun.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
