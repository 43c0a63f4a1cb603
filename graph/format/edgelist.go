package format

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// A tableGraph builds one graph from rows.
type tableGraph struct {
	*graph.Builder
	name      string
	described []graph.Node // by position, if the table has columns for nodes
}

func (r *Reader) readEdgeList(ctx context.Context, in *input, yield func(*graph.Graph) bool) error {
	l := r.table
	var current *tableGraph
	finished := map[string]bool{}
	emit := func() (bool, error) {
		finished[current.name] = true
		g, err := current.build(r.opts, &r.notes)
		current = nil
		return err == nil && yield(g), err
	}
	stopped := false
	err := l.readRows(ctx, in, &r.notes, func(batch *rowBatch) (more bool, err error) {
		var none details
		for i := range batch.rows {
			row, d := &batch.rows[i], &none
			if len(batch.details) > 0 {
				d = &batch.details[i]
			}
			name := d.get(graphColumn)
			if current != nil && name != current.name {
				if more, err = emit(); !more {
					stopped = true
					return false, err
				}
			}
			if current == nil {
				if finished[name] {
					return false, lineErrorf(batch.above+int(row.line), "the rows of graph %q are not together: "+
						"sort the table by graph, or set the graph option to %q to read it as one", name, None)
				}
				current = &tableGraph{Builder: graph.NewBuilder(nil), name: strings.Clone(name)}
				if !l.has(graphColumn) { // the first block shows how many rows the file holds
					current.Grow(0, min(int(1.05*float64(in.size)/float64(len(batch.block))*float64(len(batch.rows))), maxReserved))
				}
			}
			if err := current.add(l, row, d); err != nil {
				return false, &Error{Line: batch.above + int(row.line), Err: err}
			}
		}
		return true, nil
	})
	switch {
	case err != nil || stopped:
	case current != nil:
		_, err = emit()
	case !r.DataSet():
		err = errEmpty
	}
	return err
}

// maxReserved is the most edges to make room for on a guess.
const maxReserved = 1 << 24

func (t *tableGraph) add(l *layout, r *row, d *details) error {
	if l.bipartite {
		r.source, d[sourceTypeColumn-graphColumn] = rowPrefix+r.source, rowType
		r.target, d[targetTypeColumn-graphColumn] = columnPrefix+r.target, columnType
	}
	source, target := t.Node(r.source), t.Node(r.target)
	edge := t.Link(source, r.relation, target)
	if r.weight != 1 {
		edge.Weight(r.weight)
	}
	if r.undirected {
		edge.Undirected()
	}
	if !l.describesNodes {
		return nil
	}
	return cmp.Or(
		t.describe(source, graph.Node{ID: r.source, Type: d.get(sourceTypeColumn), Label: d.get(sourceLabelColumn)}),
		t.describe(target, graph.Node{ID: r.target, Type: d.get(targetTypeColumn), Label: d.get(targetLabelColumn)}))
}

// describe records what a row says about a node. Other rows must not contradict it.
func (t *tableGraph) describe(n graph.NodeID, node graph.Node) error {
	if int(n) == len(t.described) {
		t.described = append(t.described, graph.Node{ID: strings.Clone(node.ID)})
	}
	agree := func(property string, known *string, value string) error {
		if *known == "" {
			*known = strings.Clone(value)
		} else if value != "" && value != *known {
			return fmt.Errorf("node %q has the %s %q here, but %q above: give different nodes different ids", node.ID, property, value, *known)
		}
		return nil
	}
	known := &t.described[n]
	return cmp.Or(agree("type", &known.Type, node.Type), agree("label", &known.Label, node.Label))
}

func (t *tableGraph) build(opts Options, notes *notes) (*graph.Graph, error) {
	for _, node := range t.described {
		t.AddNode(node)
	}
	t.SetOrigin(graph.Origin{Name: t.name})
	return finish(t.Builder, opts, notes)
}
