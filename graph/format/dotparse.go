package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"
)

// parseDOT returns the syntax tree of the one graph in a text.
func parseDOT(text string) (*ast.Graph, error) {
	if err := checkUTF8(text); err != nil {
		return nil, err
	}
	screened, err := screenDOT(text)
	if err != nil {
		return nil, err
	}
	file, err := dot.ParseBytes(screened)
	if err != nil {
		return nil, explainDOT(err)
	}
	return file.Graphs[0], nil
}

// explainDOT rewords an error of gonum's parser, whose type is internal to it.
func explainDOT(err error) error {
	var line, col int
	place, problem, _ := strings.Cut(err.Error(), ": error: ")
	if _, unplaced := fmt.Sscanf(place, "%d:%d", &line, &col); unplaced != nil {
		return fmt.Errorf("invalid DOT: %.200w", err)
	}
	switch _, found, _ := strings.Cut(problem, "; got: "); {
	case found == "end-of-file":
		problem = "the text ends too soon: is the file cut short?"
	case found == `","`:
		problem = "a comma cannot stand here: list nodes in braces, as in {a b} -> c"
	case strings.HasSuffix(found, `token "+"`):
		problem = "strings joined by + cannot be read: write them as one"
	case strings.ContainsRune(found, '\ufffd'):
		problem = "the character U+FFFD, a mark of damaged text, cannot be read: replace it"
	case strings.HasPrefix(problem, "expected") && isDOTKeyword(strings.Trim(found, `"`)):
		problem = fmt.Sprintf("the keyword %s cannot stand here: put it in quotes if it is a name", found)
	}
	return lineErrorf(line, "invalid DOT: %.200s", problem)
}

func isDOTKeyword(word string) bool {
	keywords := []string{"node", "edge", "graph", "digraph", "subgraph", "strict"}
	return slices.ContainsFunc(keywords, func(k string) bool { return len(k) == len(word) && strings.EqualFold(k, word) })
}

// beginsDOT reports whether the text before the first brace opens a graph.
func beginsDOT(head string) bool {
	const longestOpening = 4 // strict digraph name {
	var opening []string
	for piece, end := nextDOTPiece(head, 0); piece != "" && len(opening) < longestOpening; piece, end = nextDOTPiece(head, end) {
		if opening = append(opening, piece); piece == "{" {
			_, err := parseDOT(strings.Join(opening, " ") + "}")
			return err == nil
		}
	}
	return false
}

// screenDOT applies the limits that keep gonum's recursive checks within the stack, and refuses
// what gonum would misread. It returns the text with its lines in place, its comments blank and
// its keywords in lower case, because gonum knows only some forms of those.
func screenDOT(text string) ([]byte, error) {
	screened := make([]byte, 0, len(text))
	var shape dotShape
	for piece, end := nextDOTPiece(text, 0); piece != ""; piece, end = nextDOTPiece(text, end) {
		start := end - len(piece)
		if isDOTKeyword(piece) {
			piece = strings.ToLower(piece)
		}
		if err := errors.Join(checkDOTPiece(piece), shape.add(piece)); err != nil {
			return nil, errorAt(text, start, err)
		}
		for _, c := range []byte(text[len(screened):start]) {
			if c != '\n' {
				c = ' '
			}
			screened = append(screened, c)
		}
		screened = append(screened, piece...)
	}
	return screened, nil
}

func checkDOTPiece(piece string) error {
	isNumeral := func() bool {
		return strings.Trim(piece, "0123456789") == "" || strings.Trim(piece, "0123456789") == "."
	}
	switch first := piece[0]; {
	case piece == `"` || piece == "<" || piece == "/*":
		return fmt.Errorf("invalid DOT: the %s is never closed", piece)
	case first == '"' && strings.Contains(piece, "\\\\\n") && strings.Contains(strings.ReplaceAll(piece, `\\`, "\x00"), "\x00\n"):
		return errors.New(`invalid DOT: a line of a string cannot end in \\: add a space after it`)
	case isDOTWordByte(first) && (isDigit(first) || strings.Contains(piece, ".")) && !isNumeral():
		// Graphviz would read 2nd as two nodes, 2 and nd, which is never what was meant.
		return fmt.Errorf("invalid DOT: %.40s is neither a word nor a number: put it in quotes", piece)
	}
	return nil
}

// A dotShape follows how deep a text's braces and chains of edges go.
type dotShape struct {
	arrow  string // that suits the graph
	chain  int    // arrows in the statements that are open
	outer  []int  // the chain at each open brace
	linked int    // how many more names or braces carry on the statement
	ended  bool
}

func (s *dotShape) add(piece string) error {
	depth := len(s.outer)
	switch first := piece[0]; {
	case s.ended:
		return errors.New("more text follows the graph: save each graph in its own file")
	case depth == 0 && piece == "digraph":
		s.arrow = "->"
	case depth == 0 && piece == "graph":
		s.arrow = "--"
	case piece == "--" || piece == "->":
		if piece != s.arrow && s.arrow != "" {
			return errors.New("invalid DOT: a digraph's edges are written ->, and a graph's --")
		}
		if s.chain, s.linked = s.chain+1, 1; s.chain >= maxChain {
			return fmt.Errorf("the statement names more than the limit of %d nodes: split it up", maxChain)
		}
	case piece == ":":
		s.linked = 1
	case piece == "subgraph":
		s.linked *= 2
	case piece == "}" && depth > 0:
		s.chain, s.outer, s.ended = s.outer[depth-1], s.outer[:depth-1], depth == 1
	case piece == "{" || first == '"' || first == '<' || isDOTWordByte(first):
		if s.linked == 0 && depth > 0 {
			s.chain = s.outer[depth-1]
		}
		if s.linked = max(s.linked-1, 0); piece == "{" {
			s.outer, s.linked = append(s.outer, s.chain), 0
		}
		if len(s.outer)-1 > maxNesting {
			return fmt.Errorf("subgraphs are nested past the limit of %d", maxNesting)
		}
	}
	return nil
}

func isDOTWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '.' || c >= 0x80
}

// nextDOTPiece returns the first word, string, arrow or mark from an offset on, and its end.
// Of a string or comment that is never closed it gives the opening. gonum keeps its lexer to
// itself, so limits and the places of errors rest on this rough cut.
func nextDOTPiece(text string, offset int) (piece string, end int) {
	for offset < len(text) {
		rest, n := text[offset:], 1
		switch c := rest[0]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			offset++
			continue
		case c == '#' || strings.HasPrefix(rest, "//"):
			line, _, _ := strings.Cut(rest, "\n")
			offset += len(line)
			continue
		case strings.HasPrefix(rest, "/*"):
			if comment, _, closed := strings.Cut(rest[2:], "*/"); closed {
				offset += len(comment) + len("/**/")
				continue
			}
			n = 2
		case strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "->"):
			n = 2
		case c == '"' || c == '<':
			n = dotStringLength(rest)
		case isDOTWordByte(c):
			for n < len(rest) && isDOTWordByte(rest[n]) {
				n++
			}
		}
		return rest[:n], offset + n
	}
	return "", len(text)
}

// dotStringLength measures a string in quotes or angle brackets, or returns 1 if it has no end.
func dotStringLength(text string) int {
	quoted, depth := text[0] == '"', 1
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case !quoted && c == '<':
			depth++
		case quoted && c == '"', !quoted && c == '>':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 1
}
