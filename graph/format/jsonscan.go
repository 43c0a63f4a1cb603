package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// A jsonScanner walks through a JSON text. It keeps its first error, after which
// every loop ends and every value is empty.
type jsonScanner struct {
	text string
	dec  *jsontext.Decoder
	err  error
}

func newJSONScanner(text string) *jsonScanner {
	// The decoder reads a bytes.Buffer in place, and never writes to it.
	buffer := bytes.NewBuffer(unsafe.Slice(unsafe.StringData(text), len(text)))
	return &jsonScanner{text: text, dec: jsontext.NewDecoder(buffer)}
}

// offset returns where the next value begins.
func (s *jsonScanner) offset() int {
	return len(s.text) - len(strings.TrimLeft(s.text[s.dec.InputOffset():], jsonSpace+",:"))
}

func (s *jsonScanner) failAt(offset int, err error) {
	if s.err == nil {
		s.err = errorAt(s.text, offset, err)
	}
}

func (s *jsonScanner) check(err error) bool {
	if err == nil {
		return true
	}
	offset := len(s.text)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = int(syntax.ByteOffset), syntax.Err
		if err == jsontext.ErrDuplicateName {
			err = fmt.Errorf("the key %q appears twice in one object", syntax.JSONPointer.LastToken())
		}
	}
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		offset, err = len(s.text), errors.New("the text ends in the middle of the graph: is the file cut short?")
	}
	s.failAt(offset, fmt.Errorf("invalid JSON: %w", err))
	return false
}

// raw returns the text of the next value.
func (s *jsonScanner) raw() string {
	if s.err != nil {
		return ""
	}
	value, err := s.dec.ReadValue()
	if !s.check(err) {
		return ""
	}
	end := int(s.dec.InputOffset())
	return s.text[end-len(value) : end]
}

// unquote returns the content of a valid JSON string, and any other value as it is written.
func unquote(raw string) string {
	if !strings.HasPrefix(raw, `"`) {
		return raw
	}
	if strings.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, raw)
	return view(text)
}

// expect fails, and returns false, unless the next value is of one of the given kinds.
func (s *jsonScanner) expect(kinds, what string) bool {
	if s.err == nil && strings.IndexByte(kinds, byte(s.dec.PeekKind())) < 0 {
		offset := s.offset()
		s.failAt(offset, fmt.Errorf("expected %s, not %.40s", what, s.raw()))
	}
	return s.err == nil
}

func (s *jsonScanner) string(what string) string {
	s.expect(`"`, what)
	return unquote(s.raw())
}

// step reads a bracket or a brace.
func (s *jsonScanner) step() {
	if s.err == nil {
		_, err := s.dec.ReadToken()
		s.check(err)
	}
}

// object yields the keys of the next value. The loop must read each one's value.
func (s *jsonScanner) object(what string) iter.Seq[string] {
	return func(yield func(string) bool) {
		s.expect("{", what)
		for s.step(); s.err == nil && s.dec.PeekKind() != '}'; {
			if key := unquote(s.raw()); s.err != nil || !yield(key) {
				return
			}
		}
		s.step()
	}
}

// array yields the offsets of the next value's elements. The loop must read each one.
func (s *jsonScanner) array(what string) iter.Seq[int] {
	return func(yield func(int) bool) {
		s.expect("[", what)
		for s.step(); s.err == nil && s.dec.PeekKind() != ']'; {
			if !yield(s.offset()) {
				return
			}
		}
		s.step()
	}
}

// finish returns the first error, or an error if anything follows the value.
func (s *jsonScanner) finish() error {
	if rest := strings.TrimLeft(s.text[s.dec.InputOffset():], jsonSpace); rest != "" {
		s.failAt(len(s.text)-len(rest), errors.New("invalid JSON: more text follows the graph; a data set has one graph on each line"))
	}
	return s.err
}
