package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// A tableReader builds graphs from the rows of a table.
type tableReader struct {
	*Reader
	size     int // of the file, if that is known
	yield    func(*graph.Graph) bool
	finished map[string]bool // graphs, by name
	ends     []graph.NodeID  // scratch

	// The graph being built, if any.
	b         *graph.Builder
	graphName string
	described []graph.Node // by position, if the table has columns for nodes
}

// errStopped ends the reading when the caller wants no more graphs.
var errStopped = errors.New("stopped")

func (r *Reader) readEdgeList(ctx context.Context, in *input, yield func(*graph.Graph) bool) error {
	t := tableReader{Reader: r, size: in.size, yield: yield, finished: map[string]bool{}}
	err := r.table.readRows(ctx, in, &r.notes, t.addBatch)
	if err == nil && t.b == nil && !r.DataSet() {
		return errEmpty
	}
	if err == nil {
		err = t.emit()
	}
	if errors.Is(err, errStopped) {
		return nil
	}
	return err
}

// addBatch adds each run of rows to the graph that they name.
func (t *tableReader) addBatch(batch *rowBatch) error {
	for first, end := 0, 0; first < len(batch.rows); first = end {
		name := batch.graph(first)
		for end < len(batch.rows) && batch.graph(end) == name {
			end++
		}
		if t.finished[name] {
			return lineErrorf(batch.line(first), "the rows of graph %q are not together: "+
				"sort the table by graph, or set the graph option to %q to read it as one", name, None)
		}
		if t.b == nil || name != t.graphName {
			if err := t.emit(); err != nil {
				return err
			}
			t.begin(name, batch)
		}
		if err := t.addRows(batch, first, end); err != nil {
			return err
		}
	}
	return nil
}

// maxReserved is the most edges to make room for on a guess.
const maxReserved = 1 << 24

func (t *tableReader) begin(name string, batch *rowBatch) {
	t.b, t.graphName, t.described = graph.NewBuilder(nil), strings.Clone(name), nil
	t.b.SetOrigin(graph.Origin{Name: t.graphName})
	if !t.DataSet() { // the first block shows roughly how many rows the file holds
		blocks := 1.05 * float64(t.size) / float64(len(batch.block))
		t.b.Grow(0, int(min(blocks*float64(len(batch.rows)), maxReserved)))
	}
}

func (t *tableReader) addRows(batch *rowBatch, first, end int) error {
	ids := batch.ids[2*first : 2*end]
	t.ends = t.b.AppendNodes(t.ends[:0], ids)
	for i, r := range batch.rows[first:end] {
		edge := t.b.Link(t.ends[2*i], r.relation, t.ends[2*i+1])
		if r.weight != 1 {
			edge.Weight(r.weight)
		}
		if r.undirected {
			edge.Undirected()
		}
	}
	if !t.table.describesNodes {
		return nil
	}
	for i, n := range t.ends {
		d, side := &batch.details[first+i/2], column(i%2)
		if err := t.describe(n, graph.Node{ID: ids[i], Type: d.get(sourceTypeColumn + side), Label: d.get(sourceLabelColumn + side)}); err != nil {
			return &Error{Line: batch.line(first + i/2), Err: err}
		}
	}
	return nil
}

// describe records what a row says about a node. Other rows must not contradict it.
func (t *tableReader) describe(n graph.NodeID, node graph.Node) error {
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

// emit finishes the graph being built, and hands it over.
func (t *tableReader) emit() error {
	if t.b == nil {
		return nil
	}
	for _, node := range t.described {
		t.b.AddNode(node)
	}
	t.finished[t.graphName] = true
	g, err := finish(t.b, t.opts, &t.notes)
	if err == nil && !t.yield(g) {
		return errStopped
	}
	return err
}
