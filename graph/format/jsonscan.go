package format

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A jsonScanner walks through a JSON text in place. It is several times as fast as a token
// stream, and accepts the NaN and Infinity that Python writes. A loop over a list reads:
//
//	for more := s.open('[', "a list"); more; more = s.next(']') { ... }
type jsonScanner struct{ cursor }

const jsonSpace = " \t\r\n"

func trimJSONSpace(text string) string { return strings.TrimLeft(text, jsonSpace) }

func (s *jsonScanner) expected(what string) { s.unexpected("JSON", what) }

// open enters an object or a list, and reports whether it has any content.
func (s *jsonScanner) open(bracket byte, what string) bool {
	if s.peek() != bracket {
		s.expected(what)
		return false
	}
	const toClosing = ']' - '[' // and as far for braces
	if s.pos++; s.peek() == bracket+toClosing {
		s.pos++
		return false
	}
	return true
}

// next moves to the next element, or past the closing bracket if there is none.
func (s *jsonScanner) next(closing byte) bool {
	switch s.peek() {
	case ',':
		s.pos++
		return true
	case closing:
		s.pos++
	default:
		s.expected("a comma or " + string(closing))
	}
	return false
}

// key reads the name of an object's member, and its colon.
func (s *jsonScanner) key() string {
	key := s.string("a key in double quotes")
	if s.peek() == ':' {
		s.pos++
	} else {
		s.expected("a colon")
	}
	return key
}

func (s *jsonScanner) string(what string) string {
	if s.peek() != '"' {
		s.expected(what)
		return ""
	}
	return s.quoted()
}

// quoted reads the string at the cursor.
func (s *jsonScanner) quoted() string {
	start := s.pos
	if end := plainUntil(s.text, start+1); end < len(s.text) && s.text[end] == '"' {
		s.pos = end + 1
		return s.text[start+1 : end]
	}
	if s.skipString(); s.err != nil {
		return ""
	}
	text, err := jsontext.AppendUnquote(make([]byte, 0, s.pos-start), s.text[start:s.pos])
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("invalid JSON: %w", syntax.Err)
	}
	s.failAt(start, err)
	return view(text)
}

// plainUntil finds the next quote, backslash or control character, eight bytes at a time.
func plainUntil(text string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		b := text[i : i+8]
		x := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// A subtraction borrows, and so sets the high bit, at the first byte that it looks for.
		if found := ((x ^ '"'*ones - ones) | (x ^ '\\'*ones - ones) | (x - ' '*ones)) &^ x & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

func (s *jsonScanner) skipString() {
	for s.pos = plainUntil(s.text, s.pos+1); s.pos+1 < len(s.text) && s.text[s.pos] == '\\'; {
		s.pos = plainUntil(s.text, s.pos+2)
	}
	if !s.accept(`"`) {
		s.expected("a closing quote")
	}
}

// skip passes over a value that lies so deep inside others.
func (s *jsonScanner) skip(depth int) {
	if depth > maxJSONNesting {
		s.failAt(s.pos, fmt.Errorf("values are nested past the limit of %d", maxJSONNesting))
	}
	switch s.peek() {
	case '"':
		s.skipString()
	case '[':
		for more := s.open('[', ""); more; more = s.next(']') {
			s.skip(depth + 1)
		}
	case '{':
		for more := s.open('{', ""); more; more = s.next('}') {
			s.key()
			s.skip(depth + 1)
		}
	case 't', 'f', 'n', 'N', 'I':
		if !s.accept("true") && !s.accept("false") && !s.accept("null") && !s.accept("NaN") && !s.accept("Infinity") {
			s.expected("a value")
		}
	default:
		s.skipNumber()
	}
}

func (s *jsonScanner) skipNumber() {
	if s.accept("-") && s.accept("Infinity") {
		return
	}
	if !s.accept("0") {
		s.skipDigits("a value")
	}
	if s.accept(".") {
		s.skipDigits("a digit")
	}
	if s.accept("e") || s.accept("E") {
		if !s.accept("-") {
			s.accept("+")
		}
		s.skipDigits("a digit")
	}
}

func (s *jsonScanner) skipDigits(what string) {
	i := s.pos
	for i < len(s.text) && isDigit(s.text[i]) {
		i++
	}
	if i == s.pos {
		s.expected(what)
		return
	}
	s.pos = i
}

// raw returns the next value as it is written.
func (s *jsonScanner) raw() string {
	s.peek()
	start := s.pos
	if s.skip(0); s.err != nil {
		return ""
	}
	return s.text[start:s.pos]
}

// bare returns the next value, which is not a string, as text that does not depend on the
// layout: Python's tuples lose their spaces, and 3.0 is 3.
func (s *jsonScanner) bare() string {
	raw := s.raw()
	if strings.HasSuffix(raw, "]") || strings.HasSuffix(raw, "}") {
		if value := jsontext.Value(raw); value.Compact() == nil {
			return string(value)
		}
	}
	return strings.TrimSuffix(raw, ".0")
}

// finish returns the first error, or an error if anything follows the value.
func (s *jsonScanner) finish() error {
	if s.peek(); s.pos < len(s.text) {
		s.failAt(s.pos, errors.New("invalid JSON: more text follows the graph; a data set has one graph on each line"))
	}
	return s.err
}

// finishPart is finish for a text inside a document, where our own places mean nothing.
func (s *jsonScanner) finishPart(name string) error {
	if err := s.finish(); err != nil {
		return fmt.Errorf("%s: %w", name, located(err).Err)
	}
	return nil
}
