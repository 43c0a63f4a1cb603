package format

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// An xmlScanner reads the tags of an XML text in place, several times as fast as encoding/xml.
// It never expands a document's own entities.
type xmlScanner struct {
	cursor

	// The last tag. One such as <a/> both opens and closes.
	name          string
	attrs         []xmlAttr
	opens, closes bool
	offset        int

	content string // the text before it
}

type xmlAttr struct{ name, value string }

func (s *xmlScanner) expected(what string) { s.unexpected("XML", what) }

func (s *xmlScanner) attr(name string) (string, bool) {
	for _, a := range s.attrs {
		if a.name == name {
			return a.value, true
		}
	}
	return "", false
}

// next moves to the next tag, and reports whether there is one.
func (s *xmlScanner) next() bool {
	var earlier []string // pieces of the content, where comments or sections break it up
	for {
		n := strings.IndexByte(s.rest(), '<')
		if n < 0 {
			return false
		}
		if s.content = s.unescape(s.pos, s.pos+n, "\n"); s.err != nil {
			return false
		}
		s.offset = s.pos + n
		switch s.pos = s.offset + 1; {
		case s.accept("?"):
			s.until("?>")
			earlier = append(earlier, s.content)
		case !s.accept("!"):
			if earlier != nil {
				s.content = strings.Join(append(earlier, s.content), "")
			}
			s.readTag()
			return s.err == nil
		case s.accept("[CDATA["):
			earlier = append(earlier, s.content, strings.ReplaceAll(strings.ReplaceAll(s.until("]]>"), "\r\n", "\n"), "\r", "\n"))
		case s.accept("--"):
			s.until("-->")
			earlier = append(earlier, s.content)
		default:
			s.skipDeclaration()
		}
	}
}

// until returns the text before the next mark, and moves past both.
func (s *xmlScanner) until(mark string) string {
	text, _, found := strings.Cut(s.rest(), mark)
	if s.pos += len(text); !found {
		s.expected(mark)
		return ""
	}
	s.pos += len(mark)
	return text
}

// skipDeclaration passes over <!DOCTYPE ...>, or up to the declarations inside it.
func (s *xmlScanner) skipDeclaration() {
	for s.pos < len(s.text) {
		c := s.text[s.pos]
		switch s.pos++; c {
		case '>', '[':
			return
		case '"', '\'':
			s.until(string(c))
		}
	}
}

func (s *xmlScanner) readTag() {
	s.closes = s.accept("/")
	s.opens, s.name, s.attrs = !s.closes, s.readName(), s.attrs[:0]
	for s.err == nil {
		if s.peek(); s.accept(">") {
			return
		}
		if s.opens && s.accept("/>") {
			s.closes = true
			return
		}
		name := s.readName()
		if s.peek(); !s.accept("=") {
			s.expected("=")
		}
		quote := s.peek()
		if quote != '"' && quote != '\'' {
			s.expected("a value in quotes")
			return
		}
		start := s.pos + 1
		n := strings.IndexByte(s.text[start:], quote)
		if n < 0 || len(s.attrs) == maxXMLAttributes {
			s.failAt(s.pos, fmt.Errorf("invalid XML: a quote is never closed, or the tag has over %d attributes", maxXMLAttributes))
			return
		}
		s.pos = start + n + 1
		s.attrs = append(s.attrs, xmlAttr{name, s.unescape(start, start+n, " ")})
	}
}

func (s *xmlScanner) readName() string {
	const stops uint64 = 1<<(' '+1) - 1 | 1<<'"' | 1<<'\'' | 1<<'/' | 1<<'<' | 1<<'=' | 1<<'>'
	text, start, i := s.text, s.pos, s.pos
	for i < len(text) && stops>>text[i]&1 == 0 {
		i++
	}
	if s.pos = i; i == start {
		s.expected("a name")
	}
	return text[start:i]
}

// unescape returns a span of the text with its references resolved, and with each line end
// replaced as XML prescribes: by a line feed in content, and by a space in an attribute.
func (s *xmlScanner) unescape(start, end int, lineEnd string) string {
	text, i := s.text[start:end], 0
	for i < len(text) && text[i] != '&' && (text[i] >= ' ' || text[i] != '\r' && lineEnd == "\n") {
		i++
	}
	if i == len(text) {
		return text
	}
	out := append(make([]byte, 0, len(text)), text[:i]...)
	for ; i < len(text); i++ {
		switch c := text[i]; {
		case c == '&':
			name, _, closed := strings.Cut(text[i+1:], ";")
			r, ok := xmlReference(name)
			if !ok || !closed {
				s.failAt(start+i, fmt.Errorf("invalid XML: %.12q is not a known reference: write & as &amp;", text[i:]))
				return ""
			}
			out, i = utf8.AppendRune(out, r), i+len(name)+1
		case strings.HasPrefix(text[i:], "\r\n"):
		case c == '\r' || c == '\n' || c == '\t' && lineEnd == " ":
			out = append(out, lineEnd...)
		default:
			out = append(out, c)
		}
	}
	return view(out)
}

func xmlReference(name string) (rune, bool) {
	for i, known := range [...]string{"lt", "gt", "amp", "quot", "apos"} {
		if name == known {
			return rune(`<>&"'`[i]), true
		}
	}
	digits, numeric := strings.CutPrefix(name, "#")
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(digits, base, 31)
	return rune(n), numeric && err == nil && n > 0 && utf8.ValidRune(rune(n))
}

// decodeXML returns an XML text as UTF-8, given the one-byte encoding that it declares.
// Editors leave the declaration as it is, so text that is UTF-8 already is taken for that.
func decodeXML(text string) (string, error) {
	err := checkUTF8(text)
	if err == nil {
		return text, nil
	}
	squeeze := func(name string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }), "")
	}
	declaration, _, _ := strings.Cut(text[:min(len(text), 200)], "?>")
	_, declared, _ := strings.Cut(squeeze(declaration), "encoding")
	declared, _, _ = strings.Cut(declared, "standalone")
	declared = strings.NewReplacer("latin1", "iso88591", "cp", "windows").Replace(declared)
	for _, encoding := range charmap.All {
		if squeeze(fmt.Sprint(encoding)) == declared {
			return encoding.NewDecoder().String(text)
		}
	}
	return "", err
}
