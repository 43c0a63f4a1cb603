package format

import (
	"errors"
	"strings"
)

// A dotScanner reads the tokens of the DOT language, as Graphviz's own scanner does.
type dotScanner struct{ cursor }

func (s *dotScanner) expected(what string) { s.unexpected("DOT", what) }

// look moves past white space and comments, and returns the next byte, or 0 at the end.
func (s *dotScanner) look() byte {
	for {
		c := s.peek()
		switch {
		case c != '#' && c != '/':
			return c
		case s.accept("#") || s.accept("//"):
			line, _, _ := strings.Cut(s.rest(), "\n")
			s.pos += len(line)
		case s.accept("/*"):
			comment, _, closed := strings.Cut(s.rest(), "*/")
			if !closed {
				s.failAt(s.pos-len("/*"), errors.New("invalid DOT: the comment is never closed"))
				return 0
			}
			s.pos += len(comment) + len("*/")
		default:
			return c
		}
	}
}

// symbol moves past a character, if that comes next.
func (s *dotScanner) symbol(c byte) bool {
	found := s.look() == c
	if found {
		s.pos++
	}
	return found
}

func isDOTLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

// word returns the unquoted name that comes next, if any, and stays before it.
func (s *dotScanner) word() string {
	if !isDOTLetter(s.look()) {
		return ""
	}
	end := s.pos
	for end < len(s.text) && (isDOTLetter(s.text[end]) || isDigit(s.text[end])) {
		end++
	}
	return s.text[s.pos:end]
}

// keyword moves past a word in any letter case, if that comes next.
func (s *dotScanner) keyword(word string) bool {
	found := s.look()|0x20 == word[0] && strings.EqualFold(s.word(), word)
	if found {
		s.pos += len(word)
	}
	return found
}

// id reads a name, a number, or strings joined by +.
func (s *dotScanner) id(what string) string {
	if c := s.look(); c == '"' || c == '<' {
		first := s.quoted()
		if s.look() != '+' {
			return first
		}
		joined := []byte(first)
		for s.symbol('+') {
			joined = append(joined, s.quoted()...)
		}
		return view(joined)
	}
	if word := s.word(); word != "" {
		s.pos += len(word)
		return word
	}
	start := s.pos
	s.accept("-")
	digits := s.digits()
	if s.accept(".") {
		digits += s.digits()
	}
	// Graphviz would read 2nd as two nodes, 2 and nd, which is never what was meant.
	if digits == 0 || s.pos < len(s.text) && (isDOTLetter(s.text[s.pos]) || s.text[s.pos] == '.') {
		s.pos = start
		s.expected(what + ", in quotes unless it is a word or a number")
		return ""
	}
	return s.text[start:s.pos]
}

func (s *dotScanner) digits() int {
	start := s.pos
	for s.pos < len(s.text) && isDigit(s.text[s.pos]) {
		s.pos++
	}
	return s.pos - start
}

// quoted reads a string in quotes or angle brackets. In quotes, a backslash escapes a quote
// and hides a line break; any other stays, and two in a row both stay.
func (s *dotScanner) quoted() string {
	if c := s.look(); c == '<' {
		return s.bracketed()
	} else if c != '"' {
		s.expected("a string in quotes")
		return ""
	}
	var earlier []byte
	from := s.pos + 1
	for i := from; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case c == '"':
			if s.pos = i + 1; earlier == nil {
				return s.text[from:i]
			}
			return view(append(earlier, s.text[from:i]...))
		case c != '\\':
		case strings.HasPrefix(s.text[i:], `\"`):
			earlier, from = append(earlier, s.text[from:i]...), i+1
			i++
		case strings.HasPrefix(s.text[i:], "\\\n"):
			earlier, from = append(earlier, s.text[from:i]...), i+2
			i++
		default:
			i++
		}
	}
	s.failAt(s.pos, errors.New("invalid DOT: the quote is never closed"))
	return ""
}

func (s *dotScanner) bracketed() string {
	start, depth := s.pos, 0
	for i := start; i < len(s.text); i++ {
		switch s.text[i] {
		case '<':
			depth++
		case '>':
			if depth--; depth == 0 {
				s.pos = i + 1
				return s.text[start+1 : i]
			}
		}
	}
	s.failAt(start, errors.New("invalid DOT: the < is never closed"))
	return ""
}

// opening reads up to the brace that opens a graph.
func (s *dotScanner) opening() (strict, directed bool) {
	strict, directed = s.keyword("strict"), s.keyword("digraph")
	if !directed && !s.keyword("graph") {
		s.expected("graph or digraph")
	}
	if s.look() != '{' {
		s.id("the graph's name")
	}
	if !s.symbol('{') {
		s.expected("{")
	}
	return strict, directed
}

func beginsDOT(head string) bool {
	s := dotScanner{cursor{text: head}}
	s.opening()
	return s.err == nil
}
