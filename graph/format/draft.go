package format

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// A role is what an attribute of a node or edge means to us.
type role uint8

const (
	roleID role = iota
	roleNodeType
	roleLabel
	roleLine
	roleCol
	nodeRoles
)

const (
	roleSource role = iota
	roleTarget
	roleEdgeType
	roleWeight
	roleOut
	roleIn
	roleDirected
	edgeRoles
)

// An attribute is a name that fills a role. Earlier ones in a list take precedence.
type attribute struct {
	name   string
	role   role
	chosen bool // by the user, so some element must have it
}

func attributes(r role, chosen string, defaults ...string) (list []attribute) {
	switch chosen {
	case None:
	case "":
		for _, name := range defaults {
			list = append(list, attribute{name, r, false})
		}
	default:
		list = append(list, attribute{chosen, r, true})
	}
	return list
}

// A record holds the attributes of one node or edge that have a role.
type record struct {
	values [edgeRoles]string
	ranks  [edgeRoles]uint8 // 1 + the position of the attribute that gave each value
	offset int              // in the document
}

const lowestRank = math.MaxUint8

func (r *record) has(role role) bool { return r.ranks[role] > 0 }

// A collection is the nodes or the edges of a draft.
type collection struct {
	attributes []attribute
	seen       uint32 // a bit for each attribute
	records    []record
}

// add appends a record, which stays in place until the next call.
func (c *collection) add(offset int) *record {
	c.records = append(c.records, record{offset: offset})
	return &c.records[len(c.records)-1]
}

func (c *collection) set(r *record, name, value string) {
	for i, a := range c.attributes {
		if a.name != name {
			continue
		}
		c.seen |= 1 << i
		if rank := uint8(i + 1); !r.has(a.role) || rank <= r.ranks[a.role] {
			r.values[a.role], r.ranks[a.role] = value, rank
		}
	}
}

func (c *collection) checkChosen(noun string) error {
	for i, a := range c.attributes {
		if a.chosen && c.seen&(1<<i) == 0 && len(c.records) > 0 {
			return fmt.Errorf("no %s has the attribute %q", noun, a.name)
		}
	}
	return nil
}

// A draft is a graph as a JSON, GraphML or DOT document states it: in any order, and
// not yet checked.
type draft struct {
	text         string
	origin       graph.Origin
	schema       *graph.Schema
	relations    []relation
	nodes, edges collection
	undirected   bool // unless an edge says otherwise
	closed       bool // edges may only name declared nodes
}

type relation struct {
	name  string
	pairs []graph.Pair
}

func newDraft(text string, opts Options) *draft {
	d := &draft{text: text}
	d.nodes.attributes = slices.Concat(
		attributes(roleNodeType, opts.NodeType, "type", "labelV"),
		attributes(roleLabel, opts.Label, "label"),
		[]attribute{{name: "line", role: roleLine}, {name: "col", role: roleCol}})
	d.edges.attributes = slices.Concat(
		attributes(roleSource, opts.Source),
		attributes(roleTarget, opts.Target),
		attributes(roleEdgeType, opts.EdgeType, "relation", "type", "labelE"),
		attributes(roleWeight, opts.Weight, "weight"),
		[]attribute{{name: "out", role: roleOut}, {name: "in", role: roleIn}, {name: "directed", role: roleDirected}})
	return d
}

// build checks the draft and returns its graph.
func (d *draft) build(opts Options, notes *notes) (*graph.Graph, error) {
	if err := cmp.Or(d.nodes.checkChosen("node"), d.edges.checkChosen("edge")); err != nil {
		return nil, err
	}
	b := graph.NewBuilder(d.schema)
	b.Grow(len(d.nodes.records), len(d.edges.records))
	b.SetOrigin(d.origin)
	for i := range d.nodes.records {
		r := &d.nodes.records[i]
		b.AddNode(graph.Node{
			ID: r.values[roleID], Type: r.values[roleNodeType], Label: r.values[roleLabel],
			Line: placeNumber(r.values[roleLine]), Col: placeNumber(r.values[roleCol]),
		})
		if err := b.Err(); err != nil {
			return nil, errorAt(d.text, r.offset, err)
		}
	}
	for i := range d.edges.records {
		r := &d.edges.records[i]
		if err := d.addEdge(b, r); err != nil {
			return nil, errorAt(d.text, r.offset, err)
		}
	}
	for _, r := range d.relations {
		b.SetRelation(r.name, r.pairs)
	}
	return finish(b, opts, notes)
}

func finish(b *graph.Builder, opts Options, n *notes) (*graph.Graph, error) {
	if opts.Undirected {
		merged, averaged := b.MakeUndirected()
		n.add(notes{merged: merged, averaged: averaged})
	}
	return b.Build()
}

// setText takes a graph attribute from a format that has only text.
func (d *draft) setText(key, value string) error {
	if key == "schema" && strings.HasPrefix(value, "[") || key == "relations" && strings.HasPrefix(value, "{") {
		return d.setStructure(key, value, new(schemaCache))
	}
	d.setOrigin(key, value)
	return nil
}

// placeNumber reads a line or column. Other tools use those attribute names for other
// things, so anything but a whole number is left out.
func placeNumber(text string) int {
	if text == "" {
		return 0
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}

func (d *draft) addEdge(b *graph.Builder, r *record) error {
	var ends graph.Pair
	for end, name := range [...]string{roleSource: "source", roleTarget: "target"} {
		if !r.has(role(end)) {
			return fmt.Errorf("the edge has no %s", name)
		}
		ends[end] = b.Node(r.values[end])
		if d.closed && int(ends[end]) >= len(d.nodes.records) {
			return fmt.Errorf("the edge's %s is %q, but no node has that id", name, r.values[end])
		}
	}
	var edge graph.EdgeRef
	if d.schema != nil {
		if !r.has(roleOut) || !r.has(roleIn) {
			return fmt.Errorf("the edge needs both %q and %q, because the graph has a schema", "out", "in")
		}
		edge = b.Connect(ends[0], r.values[roleOut], ends[1], r.values[roleIn])
	} else {
		edge = b.Link(ends[0], r.values[roleEdgeType], ends[1])
		if directed := r.values[roleDirected]; directed == "false" || d.undirected && directed != "true" {
			edge.Undirected()
		}
	}
	if r.has(roleWeight) {
		w, err := parseWeight(r.values[roleWeight])
		if err != nil {
			return err
		}
		edge.Weight(w)
	}
	return b.Err()
}

// parseWeight reads a weight, which is 1 if the text is blank.
func parseWeight(text string) (float64, error) {
	if text = strings.TrimSpace(text); text == "" {
		return 1, nil
	}
	w, err := strconv.ParseFloat(text, 64)
	if err != nil && !math.IsInf(w, 0) {
		return 0, fmt.Errorf("the weight %.40q is not a number such as 1234.5", text)
	}
	return w, nil
}
