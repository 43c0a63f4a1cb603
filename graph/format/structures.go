package format

import (
	"fmt"
	"strings"
	"sync"

	"github.com/gfsa-go/gfsa/graph"
)

// Every format keeps a graph's schema and relations as JSON.

type relation struct {
	name  string
	pairs []graph.Pair
}

func (s *jsonScanner) relations() (list []relation) {
	var pairs []graph.Pair // of every relation, end to end
	for more := s.open('{', "lists of pairs by name"); more; more = s.next('}') {
		name, first := strings.Clone(s.key()), len(pairs)
		for more := s.open('[', "a list of pairs"); more; more = s.next(']') {
			start := s.pos
			pair, ok := s.pair()
			if !ok {
				s.failAt(start, fmt.Errorf("pair %d of %q is not two node positions, such as [0, 1]", len(pairs)-first+1, name))
			}
			pairs = append(pairs, pair)
		}
		list = append(list, relation{name, pairs[first:]})
	}
	return list
}

func (s *jsonScanner) pair() (pair graph.Pair, ok bool) {
	more := s.open('[', "a pair of node positions")
	for i := range pair {
		if !more {
			return pair, false
		}
		n, ok := parseCount(s.bare())
		if !ok {
			return pair, false
		}
		pair[i], more = graph.NodeID(n), s.next(']')
	}
	return pair, !more
}

func parseSchema(text string) (*graph.Schema, error) {
	s := jsonScanner{cursor{text: text}}
	all := make([]string, 0, min(strings.Count(text, `"`)/2, 4096)) // every list, end to end
	names := func() []string {
		first := len(all)
		for more := s.open('[', "a list of edge types"); more; more = s.next(']') {
			all = append(all, s.string("the name of an edge type"))
		}
		return all[first:len(all):len(all)]
	}
	var types []graph.NodeType
	for more := s.open('[', "a list of node types"); more; more = s.next(']') {
		var t graph.NodeType
		start := s.pos
		for more := s.open('{', `an object with "type", "in" and "out"`); more; more = s.next('}') {
			switch s.key() {
			case "type":
				t.Name = s.string("the name of a node type")
			case "in":
				t.In = names()
			case "out":
				t.Out = names()
			default:
				s.skip(0)
			}
		}
		if types = append(types, t); t.Name == "" {
			s.failAt(start, fmt.Errorf(`entry %d has no "type"`, len(types)))
		}
	}
	if err := s.finishPart("schema"); err != nil {
		return nil, err
	}
	return graph.NewSchema(types...)
}

// A schemaCache lets the graphs of a data set share the schemas that they repeat.
type schemaCache struct {
	mu     sync.Mutex
	recent []cachedSchema
}

type cachedSchema struct {
	text   string
	schema *graph.Schema
}

const cachedSchemas = 16

// prefix returns the known schema that text begins with, if any.
func (c *schemaCache) prefix(text string) cachedSchema {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, known := range c.recent {
		if strings.HasPrefix(text, known.text) {
			return known
		}
	}
	return cachedSchema{}
}

func (c *schemaCache) parse(text string) (*graph.Schema, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, known := range c.recent {
		if known.text == text { // another goroutine got here first
			return known.schema, nil
		}
	}
	text = strings.Clone(text) // the schema's names outlive the document
	schema, err := parseSchema(text)
	if err == nil {
		c.recent = append(c.recent[max(0, len(c.recent)+1-cachedSchemas):], cachedSchema{text, schema})
	}
	return schema, err
}
