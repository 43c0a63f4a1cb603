package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// A jsonStream decodes a text in place, and words the decoder's errors for users. It keeps
// the first error and then reads nothing, so that every loop stops:
//
//	for s.open('[', "a list"); s.more(); { ... }
type jsonStream struct {
	text  string
	dec   *jsonDecoder
	base  int // where in the text the decoder began
	start int // of the last value or bracket that was read
	err   error
}

// A jsonDecoder reads a bytes.Buffer, which jsontext neither copies nor changes.
type jsonDecoder struct {
	jsontext.Decoder
	source bytes.Buffer
}

var jsonDecoders = sync.Pool{New: func() any { return new(jsonDecoder) }}

func (d *jsonDecoder) reset(text string) {
	d.source = *bytes.NewBuffer(unsafe.Slice(unsafe.StringData(text), len(text)))
	d.Reset(&d.source)
}

const jsonSpace = " \t\r\n"

func trimJSONSpace(text string) string { return strings.TrimLeft(text, jsonSpace) }

// visit calls read with the stream at an offset, and then returns to where it was.
func (s *jsonStream) visit(offset int, read func()) {
	outer, base := s.dec, s.base
	s.dec, s.base = jsonDecoders.Get().(*jsonDecoder), offset
	s.dec.reset(s.text[offset:])
	read()
	s.dec.reset("") // or the pool would keep the text alive
	jsonDecoders.Put(s.dec)
	s.dec, s.base = outer, base
}

// whole calls read for the text's one value, and returns the first error.
func (s *jsonStream) whole(read func()) error {
	s.visit(0, func() {
		if read(); trimJSONSpace(s.rest()) != "" {
			s.failAt(s.next(), errors.New("invalid JSON: more text follows the graph; a data set has one graph on each line"))
		}
	})
	return s.err
}

// end returns the offset after the last thing that was read.
func (s *jsonStream) end() int { return s.base + int(s.dec.InputOffset()) }

func (s *jsonStream) rest() string { return s.text[s.end():] }

// next returns the offset of the next value.
func (s *jsonStream) next() int { return len(s.text) - len(strings.TrimLeft(s.rest(), jsonSpace+":,")) }

// peek returns the kind of the next token, or 0 after an error.
func (s *jsonStream) peek() jsontext.Kind {
	if s.err != nil {
		return 0
	}
	return s.dec.PeekKind()
}

// expect reports whether a value of some kind comes next, and fails if not.
func (s *jsonStream) expect(kind jsontext.Kind, what string) bool {
	if s.peek() == kind {
		return true
	}
	if found := s.raw(); s.err == nil {
		s.fail(fmt.Errorf("invalid JSON: expected %s, not %.20q", what, found))
	}
	return false
}

// open enters an object or a list.
func (s *jsonStream) open(bracket jsontext.Kind, what string) {
	if s.expect(bracket, what) {
		s.readBracket()
		s.start = s.end() - 1
	}
}

// more reports whether the open object or list has more content, and leaves it if not.
func (s *jsonStream) more() bool {
	if kind := s.peek(); kind != ']' && kind != '}' && kind != 0 {
		return true
	}
	if s.err == nil {
		s.readBracket()
	}
	return false
}

func (s *jsonStream) readBracket() {
	if _, err := s.dec.ReadToken(); err != nil {
		s.err = s.explain(err)
	}
}

// raw returns the next key or value as it is written.
func (s *jsonStream) raw() string {
	if s.err != nil {
		return ""
	}
	value, err := s.dec.ReadValue()
	if err != nil {
		s.err = s.explain(err)
	}
	s.start = s.end() - len(value)
	return view(value)
}

func (s *jsonStream) key() string { return jsonText(s.raw()) }

func (s *jsonStream) string(what string) string {
	s.expect('"', what)
	return jsonText(s.raw())
}

// jsonText returns a valid value as text that does not depend on how it is written: strings
// lose their quotes, Python's tuples their spaces, and 3.0 is 3.
func jsonText(raw string) string {
	switch {
	case raw == "":
		return ""
	case raw[0] == '"' && strings.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	case raw[0] == '"':
		text, _ := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
		return view(text)
	case raw[0] == '[' || raw[0] == '{':
		if value := jsontext.Value(raw); value.Compact() == nil {
			return view(value)
		}
	}
	return strings.TrimSuffix(raw, ".0")
}

// fail records err, if that is not nil, at the last value that was read.
func (s *jsonStream) fail(err error) { s.failAt(s.start, err) }

func (s *jsonStream) failAt(offset int, err error) {
	if err != nil && s.err == nil {
		s.err = errorAt(s.text, offset, err)
	}
}

// explain gives an error of the decoder its place and its cure.
func (s *jsonStream) explain(err error) error {
	offset, key := len(s.text), ""
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, key, err = s.base+int(syntax.ByteOffset), syntax.JSONPointer.LastToken(), syntax.Err
	}
	switch found := strings.TrimPrefix(s.text[offset:], "-"); {
	case err == io.EOF || errors.Is(err, io.ErrUnexpectedEOF):
		offset, err = len(s.text), errors.New("invalid JSON: the text ends too soon: is the file cut short?")
	case errors.Is(err, jsontext.ErrDuplicateName):
		err = errRepeatedKey(key)
	case strings.HasPrefix(found, "NaN") || strings.HasPrefix(found, "Infinity"):
		err = errors.New("NaN and Infinity are not JSON: write null or a number instead (in Python, None)")
	case isTrailingComma(s.text, offset):
		err = errors.New("invalid JSON: a comma follows the last item: remove it")
	case strings.Contains(err.Error(), "max depth"):
		err = fmt.Errorf("values are nested past the limit of %d", maxJSONNesting)
	default:
		err = fmt.Errorf("invalid JSON: %w", err)
	}
	return cmp.Or[error](checkUTF8(s.text), errorAt(s.text, offset, err))
}

// isTrailingComma looks on both sides of an offset, because the decoder may stop at the comma
// or at the bracket after it.
func isTrailingComma(text string, offset int) bool {
	before, after := strings.TrimRight(text[:offset], jsonSpace), text[offset:]
	after, atComma := strings.CutPrefix(after, ",")
	after = trimJSONSpace(after)
	closes := strings.HasPrefix(after, "]") || strings.HasPrefix(after, "}")
	return closes && (atComma || strings.HasSuffix(before, ","))
}

func errRepeatedKey(key string) error {
	return fmt.Errorf("the key %.40q appears twice in one object: keep one", key)
}
