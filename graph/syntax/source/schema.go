package source

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax/golang"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
)

// A Schema names a way to read source files.
type Schema string

// The schemas.
const (
	Python      Schema = "python"
	PythonPaper Schema = "python-paper"
	Go          Schema = "go"
	Trees       Schema = "trees" // JSON from any parser: see ReadTrees in package syntax
)

// ParseSchema checks a schema's name. The empty name leaves the choice to the files' extensions.
func ParseSchema(name string) (Schema, error) {
	s := Schema(strings.ToLower(name))
	if !slices.Contains([]Schema{"", Python, PythonPaper, Go, Trees}, s) {
		return "", fmt.Errorf("there is no schema %q: use python, python-paper, go or trees", name)
	}
	return s, nil
}

// SchemaOf tells which language a model can walk on: the one all of whose node types its
// schema has, in any order.
func SchemaOf(model *graph.Schema) (Schema, bool) {
	covers := func(s *graph.Schema) bool {
		return !slices.ContainsFunc(s.Types(), func(t graph.NodeType) bool {
			_, ok := model.TypeIndex(t.Name)
			return !ok
		})
	}
	switch {
	case covers(python.Full.Schema()):
		return Python, true
	case covers(python.Paper.Schema()):
		return PythonPaper, true
	case covers(golang.Schema()):
		return Go, true
	}
	return "", false
}

// SchemaForFile returns Python or Go if a file's extension is that of source code.
func SchemaForFile(name string) (Schema, bool) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".py", ".pyi", ".pyw":
		return Python, true
	case ".go":
		return Go, true
	}
	return "", false
}

// reads reports whether a file in a folder is one for the schema.
func (s Schema) reads(name string) bool {
	if s == Trees {
		return slices.Contains([]string{".json", ".jsonl"}, strings.ToLower(filepath.Ext(name)))
	}
	language, ok := SchemaForFile(name)
	return ok && (s == "" || s == language || s == PythonPaper && language == Python)
}

// chooseSchema returns the given schema, or else the one language of all the inputs.
func chooseSchema(given Schema, inputs []input) (Schema, error) {
	if given != "" {
		return ParseSchema(string(given))
	}
	chosen, example := Python, ""
	for _, in := range inputs {
		switch s, ok := SchemaForFile(in.name); {
		case in.isFolder:
		case !ok:
			return "", fmt.Errorf("%s is neither .py nor .go: choose the schema python, python-paper, go or trees", in.name)
		case example == "":
			chosen, example = s, in.name
		case s != chosen:
			return "", fmt.Errorf("%s and %s are in different languages: choose the schema python or go", example, in.name)
		}
	}
	return chosen, nil
}
