package syntax

import (
	"fmt"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// Limits on one input. Each is well above anything in the standard libraries of Python and Go.
const (
	MaxDepth = 20_000  // levels of a tree
	MaxPairs = 1 << 23 // pairs in SameIdentifier, which grows with the square of a graph
)

// An Error reports a problem with one file, tree or function, which does not affect others.
type Error struct {
	File    string
	Line    int // 0 if unknown
	Message string
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 && place == "" {
		place = fmt.Sprintf("line %d", e.Line)
	} else if e.Line > 0 {
		place = fmt.Sprintf("%s:%d", place, e.Line)
	}
	if place == "" {
		return e.Message
	}
	return place + ": " + e.Message
}

// A Result is what became of one file, or of one function in it.
type Result struct {
	Graph *graph.Graph // nil if Skipped is not
	// Skipped says why there is no graph: the file does not parse, or does not fit the schema.
	Skipped error
	// Unlabelled says which function could not be analysed, and why. The graph then has
	// none of its language's relations, since missing pairs would pass for negative examples.
	Unlabelled error
}

// Options say which graphs to make of a source file. The zero value makes one labelled graph.
type Options struct {
	PerFunction bool // one graph for each function, not one for the file
	NoRelations bool // leave out the language's relations, and the time that they take
	Structure   bool // add the structural relations: see [Grammar.Convert]
}

// A File is source text with its name.
type File struct {
	name, text string
	lineStarts []int
}

// NewFile indexes the lines of a text.
func NewFile(name, text string) *File {
	f := &File{name: name, text: text, lineStarts: []int{0}}
	for line := range strings.Lines(text) {
		f.lineStarts = append(f.lineStarts, f.lineStarts[len(f.lineStarts)-1]+len(line))
	}
	return f
}

// Origin returns the origin of the whole file's graph.
func (f *File) Origin() graph.Origin { return graph.Origin{Name: f.name, File: f.name, Source: f.text} }

// maxExcerptLine bounds the empty lines of excerpts, which grow with the square of a file.
const maxExcerptLine = 10_000

// Excerpt returns the origin of the graph of a function on lines first to last. Its source
// is those lines after first-1 empty ones, so that positions hold in the file and in the
// excerpt alike, and a data set does not repeat the file for every function.
// A function that starts after line 10,000 has only its file's name, and no source.
func (f *File) Excerpt(function string, first, last int) graph.Origin {
	last = max(0, min(last, len(f.lineStarts)-1))
	before := max(0, min(first-1, last))
	origin := graph.Origin{Name: f.name + ":" + function, File: f.name}
	if before < maxExcerptLine {
		origin.Source = strings.Repeat("\n", before) + f.text[f.lineStarts[before]:f.lineStarts[last]]
	}
	return origin
}
