package view

import (
	gotoken "go/token"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gfsa-go/gfsa/graph"
)

// A token is a word, literal, comment or symbol, or as much of one as lies on one line.
type token struct {
	line, col int // as in graph.Node
	text      string
	colour    string
}

// A code is a graph's source text, with a token for each node.
type code struct {
	lines   []string
	tokens  []token
	tokenOf []int
}

// readCode returns nil for a graph that has no source text, no node with a place in it, or
// nodes on lines too long to read.
func readCode(g *graph.Graph) *code {
	if g.Origin().Source == "" {
		return nil
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(g.Origin().Source)
	_, isGo := g.Schema().TypeIndex("IdentDecl")
	c := &code{lines: strings.Split(text, "\n"), tokens: tokenise(text, isGo), tokenOf: make([]int, g.NumNodes())}
	for n := range c.tokenOf {
		c.tokenOf[n] = c.tokenAt(g.Node(graph.NodeID(n)))
	}
	if slices.Max(c.tokenOf) == nowhere {
		return nil
	}
	c.placeTheRest(g)
	if slices.ContainsFunc(c.tokenOf, func(t int) bool { return c.tokens[t].col > mostColumns }) {
		return nil
	}
	return c
}

const nowhere = -1

// tokenAt returns the token that holds a node's place, or the next one on its line.
func (c *code) tokenAt(node graph.Node) int {
	at := sort.Search(len(c.tokens), func(i int) bool {
		t := c.tokens[i]
		return t.line > node.Line || t.line == node.Line && t.col+len(t.text) > node.Col
	})
	if at == len(c.tokens) || c.tokens[at].line != node.Line {
		return nowhere
	}
	return at
}

// placeTheRest gives a node without a place the token of its first child, or else of its parent.
// Nodes are in preorder, so those are its nearest neighbours after and before it.
func (c *code) placeTheRest(g *graph.Graph) {
	after := slices.Repeat([]graph.NodeID{nowhere}, g.NumNodes())
	before := slices.Clone(after)
	for i := range g.NumEdges() {
		e := g.Edge(i)
		if low, high := min(e.Source, e.Target), max(e.Source, e.Target); low != high {
			if after[low] == nowhere || high < after[low] {
				after[low] = high
			}
			before[high] = max(before[high], low)
		}
	}
	for n, child := range slices.Backward(after) {
		if c.tokenOf[n] == nowhere && child != nowhere {
			c.tokenOf[n] = c.tokenOf[child]
		}
	}
	for n, parent := range before {
		if c.tokenOf[n] == nowhere && parent != nowhere {
			c.tokenOf[n] = c.tokenOf[parent]
		}
		c.tokenOf[n] = max(c.tokenOf[n], 0)
	}
}

const (
	quoted         = `"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`
	plainTokens    = `[0-9][\w.]*|[\pL\pM\pN_]+|\S`
	pythonTokens   = `(?s)#[^\n]*|""".*?"""|'''.*?'''|` + quoted + plainTokens
	goTokens       = "(?s)//[^\n]*|/\\*.*?\\*/|`[^`]*`|" + quoted + plainTokens
	pythonKeywords = " False None True and as assert async await break class continue def del elif else except" +
		" finally for from global if import in is lambda nonlocal not or pass raise return try while with yield "
)

// tokenise knows just enough of Go and Python to colour them. Other languages are read as Python.
func tokenise(text string, isGo bool) (tokens []token) {
	pattern, isKeyword := pythonTokens, func(word string) bool { return strings.Contains(pythonKeywords, " "+word+" ") }
	if isGo {
		pattern, isKeyword = goTokens, gotoken.IsKeyword
	}
	line, lineStart, read := 1, 0, 0
	for _, span := range regexp.MustCompile(pattern).FindAllStringIndex(text, -1) {
		word, at := text[span[0]:span[1]], span[0]
		colour := colourOf(word, isKeyword(word))
		for part := range strings.SplitSeq(word, "\n") {
			for ; read < at; read++ {
				if text[read] == '\n' {
					line, lineStart = line+1, read+1
				}
			}
			if trimmed := strings.TrimLeft(part, " \t"); trimmed != "" {
				tokens = append(tokens, token{line, at - lineStart + len(part) - len(trimmed), trimmed, colour})
			}
			at += len(part) + 1
		}
	}
	return tokens
}

func colourOf(word string, isKeyword bool) string {
	switch first, _ := utf8.DecodeRuneInString(word); {
	case isKeyword:
		return "#8250df"
	case unicode.IsDigit(first), strings.ContainsRune("\"'`", first):
		return "#953800"
	case unicode.IsLetter(first), first == '_':
		return ink
	}
	return grey
}
