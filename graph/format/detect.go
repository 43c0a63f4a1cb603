package format

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/graph/maze"
)

// detect tells a file's format from its name and its first lines.
func detect(in *input, name string) (Format, error) {
	f, _ := byExtension(name)
	head := trimJSONSpace(in.head())
	start := strings.ToLower(head[:min(len(head), 64)])
	begins := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(start, p) })
	}
	switch {
	case f == JSON || f == "" && beginsJSON(head):
		if hasJSONLines(in) {
			return JSONL, nil
		}
		return JSON, nil
	case begins("%%matrixmarket", "%matrixmarket"):
		return MatrixMarket, nil
	case begins("pk\x03\x04"):
		return "", foreignError("a zip archive or a workbook")
	case strings.HasPrefix(head, "\x93NUMPY"):
		return "", foreignError("a NumPy array")
	case f != "":
		return f, nil
	case begins("<?xml", "<graphml", "<!"):
		return GraphML, nil
	case beginsDOT(head):
		return DOT, nil
	case begins("*vertices", "*network"):
		return "", foreignError("a Pajek file")
	case begins("graph [", "graph\n[") || strings.EqualFold(filepath.Ext(name), ".gml"):
		return "", foreignError("a GML file")
	case maze.Recognise(in.head()):
		return Maze, nil
	}
	return EdgeList, nil
}

// A foreignError names a kind of file that no reader takes.
type foreignError string

func (e foreignError) Error() string {
	return fmt.Sprintf("this is %s, which cannot be read: save the graph as one of %v", string(e), Formats())
}

// beginsJSON tells JSON from a table whose first id is in brackets.
func beginsJSON(head string) bool {
	if head == "" {
		return false
	}
	switch inside := trimJSONSpace(head[1:]); head[0] {
	case '[':
		return inside != "" && strings.ContainsAny(inside[:1], "{[")
	case '{':
		return inside == "" || strings.ContainsAny(inside[:1], `"'}`)
	}
	return false
}

// hasJSONLines reports whether one object ends on the first line and another follows it.
func hasJSONLines(in *input) bool {
	start := len(in.buf) - len(trimJSONSpace(in.head()))
	end := start
	for {
		if i := strings.IndexByte(in.head()[end:], '\n'); i >= 0 {
			end += i
			break
		}
		// A first line as long as this is most likely the whole file.
		if end = len(in.buf); end >= 4*longStride || in.size < 4*longStride {
			in.expectAll()
		}
		if tooLong := max(end, in.size) >= maxDocumentBytes; tooLong && end >= freeExpansion || !in.fill() {
			return false
		}
	}
	if !strings.HasSuffix(strings.TrimRight(in.head()[start:end], jsonSpace), "}") {
		return false
	}
	in.fill()
	return strings.HasPrefix(trimJSONSpace(in.head()[end:]), "{")
}
