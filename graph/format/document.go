package format

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// A document turns the records in a JSON, GraphML or DOT text into a graph.
type document struct {
	ctx     context.Context
	text    string
	opts    Options
	schemas *schemaCache
	notes   *notes

	nodes, edges vocabulary

	origin     graph.Origin
	schema     *graph.Schema
	relations  []relation
	undirected bool // unless an edge says otherwise

	b     *graph.Builder // once the schema is known
	steps int
}

func newDocument(ctx context.Context, text string, opts Options, schemas *schemaCache, notes *notes) *document {
	return &document{
		ctx: ctx, text: text, opts: opts, schemas: schemas, notes: notes,
		nodes: nodeVocabulary(opts), edges: edgeVocabulary(opts),
	}
}

// step counts a unit of work, and now and then asks whether to stop.
func (d *document) step() error {
	if d.steps++; d.steps%4096 != 0 {
		return nil
	}
	return d.ctx.Err()
}

// setAttribute takes an attribute of the graph itself. Other tools have their own uses for
// the names of our structures, so a value of another kind is passed over.
func (d *document) setAttribute(key, value string) (err error) {
	switch {
	case key == "name":
		d.origin.Name = strings.Clone(value)
	case key == "file":
		d.origin.File = strings.Clone(value)
	case key == "source":
		d.origin.Source = strings.Clone(value)
	case key == "schema" && strings.HasPrefix(value, "["):
		d.schema, err = d.schemas.parse(value)
	case key == "relations" && strings.HasPrefix(value, "{"):
		d.relations, err = parseStructure("relations", value, (*jsonStream).relations)
	case key == "schema":
		d.notes.remark("passed over the attribute %q, which is not a list of node types", key)
	}
	return err
}

func (d *document) addNode(r *record) (graph.NodeID, error) {
	// Other tools use "line" and "col" for other things, so only whole numbers count.
	line, _ := parseCount(r.values[roleLine])
	col, _ := parseCount(r.values[roleCol])
	n := d.b.AddNode(graph.Node{ID: r.values[roleID], Type: r.values[roleNodeType], Label: r.values[roleLabel], Line: line, Col: col})
	if err := d.b.Err(); err != nil {
		return n, err
	}
	return n, d.step()
}

func (d *document) addEdge(ends graph.Pair, r *record) error {
	var edge graph.EdgeRef
	switch {
	case d.schema == nil:
		if edge = d.b.Link(ends[0], r.values[roleEdgeType], ends[1]); isUndirected(r.values[roleDirected], d.undirected) {
			edge.Undirected()
		}
	case r.has(roleOut) && r.has(roleIn):
		edge = d.b.Connect(ends[0], r.values[roleOut], ends[1], r.values[roleIn])
	default:
		return errors.New(`the edge needs both "out" and "in", because the graph has a schema`)
	}
	if r.has(roleWeight) {
		w, err := parseWeight(strings.TrimSpace(r.values[roleWeight]), usualStyle)
		if err != nil {
			return err
		}
		edge.Weight(w)
	}
	if err := d.b.Err(); err != nil {
		return err
	}
	return d.step()
}

func checkEnds(r *record) error {
	switch {
	case !r.has(roleSource):
		return errors.New("the edge has no source")
	case !r.has(roleTarget):
		return errors.New("the edge has no target")
	}
	return nil
}

// build returns the graph, of whose nodes so many were declared.
func (d *document) build(declared int) (*graph.Graph, error) {
	d.notes.counts[undeclaredNodes] += d.b.NumNodes() - declared
	d.b.SetOrigin(d.origin)
	for _, r := range d.relations {
		d.b.SetRelation(r.name, r.pairs)
	}
	g, err := finish(d.b, d.opts, d.notes)
	if err == nil && g.NumNodes() > 0 {
		err = d.nodes.checkChosen("node")
	}
	if err == nil && g.NumEdges() > 0 {
		d.notes.unusedNumbers(d.edges.unusedNumbers())
		err = d.edges.checkChosen("edge")
	}
	if err = cmp.Or(d.ctx.Err(), err); err != nil {
		return nil, err
	}
	return g, nil
}

// finish applies the options that every format shares, and builds the graph.
func finish(b *graph.Builder, opts Options, n *notes) (*graph.Graph, error) {
	n.counts[respellings] += b.Respellings()
	if opts.Undirected {
		merged, averaged := b.MakeUndirected()
		n.counts[mergedPairs] += merged
		n.counts[averagedPairs] += averaged
	}
	return b.Build()
}
