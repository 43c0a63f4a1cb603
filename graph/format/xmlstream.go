package format

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
)

// An xmlStream reads the tags of a document, each with the text before it.
type xmlStream struct {
	doc     *document
	dec     *xml.Decoder
	notUTF8 error // stands until a declared encoding explains it

	offset  int    // of the last tag
	content []byte // before it
}

func newXMLStream(doc *document) *xmlStream {
	s := &xmlStream{doc: doc, dec: xml.NewDecoder(strings.NewReader(doc.text)), notUTF8: checkUTF8(doc.text)}
	s.dec.CharsetReader = s.decodeRest
	return s
}

// decodeRest applies a declared encoding to the document's text, so that offsets keep their
// meaning. Text that is UTF-8 by now has outlived its declaration, as UTF-16 always has.
func (s *xmlStream) decodeRest(label string, rest io.Reader) (io.Reader, error) {
	if s.notUTF8 == nil {
		return rest, nil
	}
	encoding, err := htmlindex.Get(label)
	if err != nil || strings.HasPrefix(strings.ToLower(label), "utf") {
		return nil, s.notUTF8
	}
	start := s.dec.InputOffset()
	text, err := encoding.NewDecoder().String(s.doc.text[start:])
	s.doc.text, s.notUTF8 = s.doc.text[:start]+text, nil
	if i := strings.IndexRune(text, utf8.RuneError); i >= 0 { // the decoder's mark for a bad byte
		s.notUTF8 = errorAt(s.doc.text, int(start)+i, fmt.Errorf("this is not %s text: save the file as UTF-8", label))
	}
	return strings.NewReader(text), cmp.Or(s.notUTF8, err)
}

// each passes every tag to start or end. It does not check that they pair up.
func (s *xmlStream) each(start func(xmlTag) error, end func(xml.Name) error) error {
	for {
		s.offset = int(s.dec.InputOffset())
		token, err := s.dec.RawToken()
		if err == io.EOF {
			return s.notUTF8
		} else if err != nil {
			return cmp.Or(s.notUTF8, s.explain(err))
		}
		raw := s.doc.text[s.offset:s.dec.InputOffset()]
		switch token := token.(type) {
		case xml.CharData:
			s.content, err = append(s.content, token...), checkReferences(raw)
		case xml.StartElement:
			unfold(raw, token.Attr)
			err, s.content = cmp.Or(checkReferences(raw), start(xmlTag(token))), s.content[:0]
		case xml.EndElement:
			err, s.content = end(token.Name), s.content[:0]
		}
		if err != nil {
			return cmp.Or[error](s.notUTF8, errorAt(s.doc.text, s.offset, err))
		}
	}
}

// checkReferences refuses one to half of a UTF-16 pair, which encoding/xml would turn into U+FFFD.
func checkReferences(raw string) error {
	if strings.HasPrefix(raw, "<![CDATA[") {
		return nil
	}
	for _, rest, found := strings.Cut(raw, "&#"); found; _, rest, found = strings.Cut(rest, "&#") {
		number, _, _ := strings.Cut(rest, ";")
		digits, base := number, 10
		if hex, ok := strings.CutPrefix(number, "x"); ok {
			digits, base = hex, 16
		}
		if n, err := strconv.ParseInt(digits, base, 32); err == nil && utf16.IsSurrogate(rune(n)) {
			return fmt.Errorf("invalid XML: &#%.20s; is half of a character: write the character itself", number)
		}
	}
	return nil
}

// unfold turns the tabs and line breaks in values into spaces, which XML requires and
// encoding/xml omits. A tag with character references, which are exempt, stays as it is.
func unfold(tag string, attrs []xml.Attr) {
	if !strings.ContainsAny(tag, "\t\r\n") || strings.Contains(tag, "&#") {
		return
	}
	for i, a := range attrs {
		attrs[i].Value = strings.ReplaceAll(strings.ReplaceAll(a.Value, "\t", " "), "\n", " ")
	}
}

// explain gives an error of the decoder its line and its cure.
func (s *xmlStream) explain(err error) error {
	line, _ := s.dec.InputPos()
	problem := strings.TrimPrefix(err.Error(), "xml: ")
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		problem = syntax.Msg
	}
	if reference, ok := strings.CutPrefix(problem, "invalid character entity "); ok {
		return lineErrorf(line, "invalid XML: %.20s is not a known reference: write & as &amp;", reference)
	}
	if strings.HasPrefix(problem, "unexpected EOF") {
		return lineErrorf(line, "invalid XML: the text ends too soon: is the file cut short?")
	}
	return lineErrorf(line, "invalid XML: %.100s", problem)
}

// An xmlTag opens an element.
type xmlTag xml.StartElement

func (t xmlTag) attr(name string) (string, bool) {
	prefix, local, found := strings.Cut(name, ":")
	if !found {
		prefix, local = "", name
	}
	for _, a := range t.Attr {
		if a.Name.Local == local && a.Name.Space == prefix {
			return a.Value, true
		}
	}
	return "", false
}

// spelled returns a name as the document writes it.
func spelled(name xml.Name) string { return strings.TrimPrefix(name.Space+":"+name.Local, ":") }
