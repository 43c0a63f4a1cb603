package format

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/gfsa-go/gfsa/graph"
)

// decodeJSON reads one node-link graph.
func decodeJSON(text string, opts Options, schemas *schemaCache, notes *notes) (*graph.Graph, error) {
	s, d := newJSONScanner(text), newDraft(text, opts)
	d.nodes.attributes = append(d.nodes.attributes, attribute{name: "id", role: roleID})
	d.edges.attributes = append(d.edges.attributes,
		attribute{name: "source", role: roleSource}, attribute{name: "target", role: roleTarget})
	hasEdges := false
	for key := range s.object(`an object with "nodes" and "edges"`) {
		switch key {
		case "directed":
			s.expect("tf", "true or false")
			d.undirected = s.raw() == "false"
		case "graph":
			s.readHeader(d, schemas)
		case "nodes":
			d.closed = true
			s.readRecords(&d.nodes, "a list of nodes", "a node, as an object")
		case "edges", "links":
			if hasEdges {
				s.failAt(s.offset(), errors.New(`the graph has both "edges" and "links": keep one`))
			}
			hasEdges = true
			s.readRecords(&d.edges, "a list of edges", "an edge, as an object")
		default:
			s.raw()
		}
	}
	if err := s.finish(); err != nil {
		return nil, err
	}
	if !hasEdges {
		return nil, errorAt(text, 0, errors.New(`this is not a node-link graph: it has no list named "edges" or "links"`))
	}
	for i := range d.nodes.records {
		if r := &d.nodes.records[i]; !r.has(roleID) {
			return nil, errorAt(text, r.offset, errors.New(`the node has no "id"`))
		}
	}
	return d.build(opts, notes)
}

func (s *jsonScanner) readRecords(c *collection, list, element string) {
	for offset := range s.array(list) {
		r := c.add(offset)
		for key := range s.object(element) {
			if raw := s.raw(); raw != "null" {
				c.set(r, key, unquote(raw))
			}
		}
	}
}

// readHeader reads the attributes of the graph itself.
func (s *jsonScanner) readHeader(d *draft, schemas *schemaCache) {
	if s.dec.PeekKind() != '{' {
		s.raw()
		return
	}
	for key := range s.object("") {
		offset, raw := s.offset(), s.raw()
		if s.err != nil || raw == "null" {
			continue
		}
		if raw[0] == '"' {
			d.setOrigin(key, unquote(raw))
		} else if err := d.setStructure(key, raw, schemas); err != nil {
			s.failAt(offset, err)
		}
	}
}

func (d *draft) setOrigin(key, value string) {
	switch key {
	case "name":
		d.origin.Name = strings.Clone(value)
	case "file":
		d.origin.File = strings.Clone(value)
	case "source":
		d.origin.Source = strings.Clone(value)
	}
}

// setStructure takes a graph attribute whose value is JSON text.
func (d *draft) setStructure(key, text string, schemas *schemaCache) (err error) {
	switch key {
	case "schema":
		d.schema, err = schemas.parse(text)
	case "relations":
		d.relations, err = parseRelations(text)
	}
	return err
}

func parseRelations(text string) (relations []relation, err error) {
	s := newJSONScanner(text)
	for name := range s.object("lists of pairs by name") {
		r := relation{name: strings.Clone(name)}
		for offset := range s.array("a list of pairs") {
			var pair graph.Pair
			n := 0
			for range s.array("a pair of node positions") {
				position, err := strconv.ParseInt(s.raw(), 10, 32)
				if err != nil || n == len(pair) {
					n = 0
					break
				}
				pair[n] = graph.NodeID(position)
				n++
			}
			if n != len(pair) {
				s.failAt(offset, fmt.Errorf("pair %d of %q is not two node positions, such as [0, 1]", len(r.pairs)+1, name))
			}
			r.pairs = append(r.pairs, pair)
		}
		relations = append(relations, r)
	}
	if err := s.finish(); err != nil {
		return nil, fmt.Errorf("relations: %w", located(err).Err)
	}
	return relations, nil
}

func parseSchema(text string) (*graph.Schema, error) {
	s := newJSONScanner(text)
	names := func() (list []string) {
		for range s.array("a list of edge types") {
			list = append(list, s.string("the name of an edge type"))
		}
		return list
	}
	var types []graph.NodeType
	for range s.array("a list of node types") {
		var t graph.NodeType
		for key := range s.object(`an object with "type", "in" and "out"`) {
			switch key {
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
		types = append(types, t)
	}
	if err := s.finish(); err != nil {
		return nil, fmt.Errorf("schema: %w", located(err).Err)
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

func (c *schemaCache) parse(text string) (*graph.Schema, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, known := range c.recent {
		if known.text == text {
			return known.schema, nil
		}
	}
	text = strings.Clone(text) // or the schema's names would keep the whole document alive
	schema, err := parseSchema(text)
	if err == nil {
		c.recent = append(c.recent[max(0, len(c.recent)+1-cachedSchemas):], cachedSchema{text, schema})
	}
	return schema, err
}
