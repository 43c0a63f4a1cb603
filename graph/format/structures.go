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

func (s *jsonStream) relations() (list []relation) {
	var pairs []graph.Pair // of every relation, end to end
	for s.open('{', "lists of pairs by name"); s.more(); {
		name, first := strings.Clone(s.key()), len(pairs)
		for s.open('[', "a list of pairs"); s.more(); {
			pair, ok := parsePair(s.raw())
			if !ok {
				s.fail(fmt.Errorf("pair %d of %q is not two node positions, such as [0, 1]", len(pairs)-first+1, name))
			}
			pairs = append(pairs, pair)
		}
		list = append(list, relation{name, pairs[first:]})
	}
	return list
}

// parsePair reads a valid JSON value, which should be two node positions in a list.
func parsePair(raw string) (graph.Pair, bool) {
	if !strings.HasPrefix(raw, "[") {
		return graph.Pair{}, false
	}
	position := func(text string) (int, bool) { return parseCount(strings.TrimSuffix(strings.TrimSpace(text), ".0")) }
	first, second, _ := strings.Cut(raw[1:len(raw)-1], ",")
	source, hasSource := position(first)
	target, hasTarget := position(second)
	return graph.Pair{graph.NodeID(source), graph.NodeID(target)}, hasSource && hasTarget
}

// parseStructure reads the JSON in an attribute, where our own places mean nothing.
func parseStructure[T any](name, text string, read func(*jsonStream) T) (value T, err error) {
	s := &jsonStream{text: text}
	if err := s.whole(func() { value = read(s) }); err != nil {
		return value, fmt.Errorf("%s: %w", name, located(err).Err)
	}
	return value, nil
}

func (s *jsonStream) nodeTypes() (types []graph.NodeType) {
	all := make([]string, 0, min(strings.Count(s.text, `"`)/2, 4096)) // every list, end to end
	names := func() []string {
		first := len(all)
		for s.open('[', "a list of edge types"); s.more(); {
			all = append(all, s.string("the name of an edge type"))
		}
		return all[first:len(all):len(all)]
	}
	for s.open('[', "a list of node types"); s.more(); {
		var t graph.NodeType
		start := s.next()
		for s.open('{', `an object with "type", "in" and "out"`); s.more(); {
			switch s.key() {
			case "type":
				t.Name = s.string("the name of a node type")
			case "in":
				t.In = names()
			case "out":
				t.Out = names()
			default:
				s.raw()
			}
		}
		if types = append(types, t); t.Name == "" {
			s.failAt(start, fmt.Errorf(`entry %d has no "type"`, len(types)))
		}
	}
	return types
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

func (c *schemaCache) parse(text string) (*graph.Schema, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, known := range c.recent {
		if known.text == text {
			return known.schema, nil
		}
	}
	text = strings.Clone(text) // the schema's names outlive the document
	types, err := parseStructure("schema", text, (*jsonStream).nodeTypes)
	if err != nil {
		return nil, err
	}
	schema, err := graph.NewSchema(types...)
	if err == nil {
		c.recent = append(c.recent[max(0, len(c.recent)+1-cachedSchemas):], cachedSchema{text, schema})
	}
	return schema, err
}
