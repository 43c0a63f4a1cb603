package format

import (
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/graph/maze"
)

// detect tells a file's format.
func detect(in *input, name string) Format {
	f, _ := byExtension(name)
	head := strings.TrimLeft(in.head(), jsonSpace)
	first, _, _ := strings.Cut(strings.ToLower(head[:min(len(head), 200)]), "\n")
	begins := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(first, p) })
	}
	switch {
	case f == JSON || f == "" && begins("{"):
		if hasJSONLines(in) {
			return JSONL
		}
		return JSON
	case begins("%%matrixmarket"):
		return MatrixMarket
	case f != "":
		return f
	case begins("<?xml", "<graphml", "<!"):
		return GraphML
	case begins("digraph", "strict ", "//", "/*") || begins("graph") && strings.Contains(first, "{"):
		return DOT
	case maze.Recognise(in.head()):
		return Maze
	}
	return EdgeList
}

// hasJSONLines reports whether one object ends on the first line and another follows it.
func hasJSONLines(in *input) bool {
	start := len(in.buf) - len(strings.TrimLeft(in.head(), jsonSpace))
	end := start
	for {
		if i := strings.IndexByte(in.head()[end:], '\n'); i >= 0 {
			end += i
			break
		}
		if end = len(in.buf); end >= maxDocumentBytes-1 || !in.fill() {
			return false
		}
	}
	if !strings.HasSuffix(strings.TrimRight(in.head()[start:end], jsonSpace), "}") {
		return false
	}
	in.fill()
	return strings.HasPrefix(strings.TrimLeft(in.head()[end:], jsonSpace), "{")
}

const jsonSpace = " \t\r\n"
