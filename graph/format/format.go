package format

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Format is a kind of graph file. The empty one stands for "work it out".
type Format string

// The formats that can be read. [JSON], [JSONL], [GraphML] and [DOT] can be written too.
const (
	JSON         Format = "json"     // node-link JSON, with or without a schema
	JSONL        Format = "jsonl"    // a data set: one JSON graph a line
	EdgeList     Format = "edgelist" // source, target and perhaps a weight, with any separator
	CSV          Format = "csv"
	TSV          Format = "tsv"
	Triples      Format = "triples" // head, relation, tail
	GraphML      Format = "graphml"
	DOT          Format = "dot"
	MatrixMarket Format = "mtx"
	Maze         Format = "maze" // a drawing, as [maze.Parse] reads it
)

// Formats lists every format.
func Formats() []Format {
	return []Format{JSON, JSONL, EdgeList, CSV, TSV, Triples, GraphML, DOT, MatrixMarket, Maze}
}

// Parse returns the format with a name or usual extension, in any letter case.
func Parse(name string) (Format, error) {
	if f := named(name); f != "" || name == "" {
		return f, nil
	}
	return "", fmt.Errorf("unknown graph format %q: choose one of %v", name, Formats())
}

func named(name string) Format {
	name = strings.ToLower(strings.TrimPrefix(name, "."))
	switch name {
	case "ndjson":
		return JSONL
	case "gv":
		return DOT
	case "edges", "el":
		return EdgeList
	}
	if slices.Contains(Formats(), Format(name)) {
		return Format(name)
	}
	return ""
}

func (f Format) isTable() bool { return f == EdgeList || f == CSV || f == TSV || f == Triples }

// byExtension returns the format that a file's name suggests, if any.
func byExtension(name string) (f Format, gzipped bool) {
	name, gzipped = strings.CutSuffix(strings.ToLower(name), ".gz")
	return named(filepath.Ext(name)), gzipped
}

// Options settle what a file leaves open. The zero value suits most files.
type Options struct {
	Format Format // by default, told from the file's name and content

	// Undirected lets every edge of a plain graph be followed both ways. Two directed
	// edges of one type that mirror each other become one; see [Reader.Notes].
	Undirected bool

	// Each of these names the attribute or column that holds a property of a plain graph, in
	// any letter case. A column may also be given by its number, from 1, and an attribute
	// inside a JSON object by a dotted name, such as "data.cost". [None] ignores the property.
	//
	// A table describes both ends of an edge, so there NodeType and Label name two columns:
	// "3,4", or "kind" for the columns source_kind and target_kind.
	NodeType string // by default "type" or "labelV"
	EdgeType string // by default "relation", "type" or "labelE"
	Weight   string // by default "weight"
	Label    string // by default "label"
	Source   string // by default "source"
	Target   string // by default "target"
	Graph    string // by default "graph": the column that splits a table into a data set

	Header Header // by default, told from the table's first rows

	Threads int // by default, every core
}

// None, as the name of an attribute or column in [Options], means that there is none.
const None = "none"

// A Header says whether a table's first row names its columns. The empty one stands for
// "work it out".
type Header string

// The answers that settle whether a table has a header.
const (
	WithHeader Header = "yes"
	NoHeader   Header = "no"
)

// checked returns the options with their format under its usual name.
func (o Options) checked() (_ Options, err error) {
	switch {
	case o.Header != "" && o.Header != WithHeader && o.Header != NoHeader:
		return o, fmt.Errorf("the header option is %q, but must be %q or %q", o.Header, WithHeader, NoHeader)
	case o.Source == None || o.Target == None:
		return o, fmt.Errorf("every edge has a source and a target, so those options cannot be %q", None)
	}
	o.Format, err = Parse(string(o.Format))
	return o, err
}

// Limits on input. Past one of them, a reader returns an error that names it.
const (
	maxDocumentBytes = 1<<31 - 1 // of a graph that is parsed whole
	maxDOTBytes      = 64 << 20  // because its syntax tree takes many times the room
	maxRowBytes      = 1 << 20   // in a table
	maxColumns       = 4096      // in a table
	maxNesting       = 200       // of XML elements and DOT subgraphs
	maxJSONNesting   = 10_000    // as jsontext sets it
	maxChain         = 500_000   // nodes in one DOT statement

	// maxImplied bounds what a file may call for without spelling it out: the empty rows of
	// a matrix, JSON nodes with no id or name, and the edges between DOT subgraphs.
	maxImplied = 1 << 20

	// Gzipped input may grow to freeExpansion bytes, or by a factor of maxExpansion.
	freeExpansion = 16 << 20
	maxExpansion  = 400
)
