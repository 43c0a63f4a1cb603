package pad

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/spool"
)

// A Set gathers examples for a batch file. It keeps them unpadded in a temporary file, and
// only their sizes in memory. They may differ in schema and relations: the file has the
// union of those. Its zero value is empty, and it must be closed.
type Set struct {
	TempDir string // by default the system's

	records  spool.Spool // for each example its columns, then its names in JSON
	entries  []entry
	dialects []*dialect
	last     *Example // a blank one, like the last that was added
	columns  []column
	buffer   bytes.Buffer
}

type entry struct {
	sizes             Config
	start, names, end int64 // offsets in the records
	dialect           *dialect
}

// Add appends an example, and keeps none of its arrays.
func (s *Set) Add(e *Example) error {
	if s.last == nil {
		s.columns, s.records.Dir = columnsOf(e.Misuse != nil), s.TempDir
	} else if (e.Misuse == nil) != (s.last.Misuse == nil) {
		return errors.New("variable-misuse examples cannot be batched with others")
	}
	s.buffer.Reset()
	for _, c := range s.columns {
		if err := c.encode(&s.buffer, e); err != nil {
			return err
		}
	}
	start := s.records.Size()
	names := start + int64(s.buffer.Len())
	if err := json.MarshalWrite(&s.buffer, e.Names, jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	if _, err := s.records.Write(s.buffer.Bytes()); err != nil {
		return err
	}
	if s.last == nil || !sameDialect(e, s.last) {
		s.last, s.dialects = e.blank(), append(s.dialects, &dialect{builder: e.Builder, relations: e.Relations})
	}
	s.entries = append(s.entries, entry{e.Sizes, start, names, s.records.Size(), s.dialects[len(s.dialects)-1]})
	return nil
}

// Len returns the number of examples.
func (s *Set) Len() int { return len(s.entries) }

// Schema returns the schema that the file will have: the union of the examples' schemas.
func (s *Set) Schema() (*graph.Schema, error) {
	if s.Len() == 0 {
		return nil, errNoExamples
	}
	return unite(s.schemas())
}

func (s *Set) schemas() []*graph.Schema {
	schemas := make([]*graph.Schema, len(s.dialects))
	for i, d := range s.dialects {
		schemas[i] = d.builder.Schema()
	}
	return schemas
}

// Close discards the examples.
func (s *Set) Close() {
	s.records.Close()
	*s = Set{TempDir: s.TempDir}
}

// load reads one example back, numbered as in the file.
func (s *Set) load(example int) (*Example, error) {
	from, e := &s.entries[example], s.last.blank()
	r := bufio.NewReader(s.records.Section(from.start, from.names-from.start))
	for _, c := range s.columns {
		if err := c.decode(e, r, from); err != nil {
			return nil, err
		}
	}
	e.noteSizes()
	return e, nil
}

// opener returns a function that finds one column of any example.
func (s *Set) opener(column int) func(example int) (io.Reader, *entry) {
	return func(example int) (io.Reader, *entry) {
		from := &s.entries[example]
		at := from.start
		for _, c := range s.columns[:column] {
			at += int64(c.bytes(from.sizes))
		}
		return s.records.Section(at, int64(s.columns[column].bytes(from.sizes))), from
	}
}
