package pad

import (
	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sparse"
)

// An Example is a graph as the arrays that a learner takes.
type Example struct {
	Index int // the graph's position in its data set
	Names Names

	// Builder numbers the routes and node types, and Relations the target edges.
	Builder   *automaton.Builder
	Relations []string

	Graph     *automaton.EncodedGraph
	NodeTypes []int32
	Edges     sparse.COO // takes a relation to each of its (source, target) pairs, with the value 1
	Misuse    *Misuse    // nil unless it comes from [NewMisuse]

	Sizes Config // the true ones, however the arrays are padded
}

// Names lead from an example's numbers back to its graph.
type Names struct {
	Graph string   `json:"graph"`
	Nodes []string `json:"nodes"` // their ids
}

// NewExample encodes a graph, with the pairs of the given relations as its target edges.
// A relation that the graph lacks has no pairs.
func NewExample(g *graph.Graph, b *automaton.Builder, relations ...string) (*Example, error) {
	enc, err := b.EncodeGraph(g)
	if err != nil {
		return nil, err
	}
	e := &Example{
		Names: Names{g.Origin().Name, make([]string, g.NumNodes())}, Builder: b, Relations: relations,
		Graph: enc, NodeTypes: make([]int32, g.NumNodes()), Edges: newOperator(2), Sizes: graphSizes(enc),
	}
	for i := range graph.NodeID(g.NumNodes()) {
		node := g.Node(i)
		e.Names.Nodes[i] = node.ID
		e.NodeTypes[i], _ = b.Schema().TypeIndex(node.Type) // encoding has checked it
	}
	for relation, name := range relations {
		pairs, _ := g.Relation(name)
		for _, pair := range pairs {
			appendEntry(&e.Edges, 1, int32(relation), pair[0], pair[1])
		}
	}
	e.Sizes.Edges = e.Edges.Len()
	return e, nil
}

// Pad returns a copy of e with zeros appended to every array, and the true sizes kept.
// If e does not fit, the error is a [*TooLargeError].
func (e *Example) Pad(cfg Config) (*Example, error) {
	cfg, err := cfg.resolve(e.Sizes)
	if err != nil {
		return nil, err
	}
	padded := e.blank()
	padded.Names = e.Names
	for _, c := range columnsOf(e.Misuse != nil) {
		if err := c.pad(padded, e, cfg); err != nil {
			return nil, err
		}
	}
	padded.noteSizes()
	return padded, nil
}

// blank returns an example of the same kind as e, whose columns are still to be set.
func (e *Example) blank() *Example {
	blank := &Example{
		Builder: e.Builder, Relations: e.Relations, Edges: newOperator(2),
		Graph: &automaton.EncodedGraph{InitialToInTagged: newOperator(2), InTaggedToInTagged: newOperator(2)},
	}
	if e.Misuse != nil {
		blank.Misuse = newMisuse()
	}
	return blank
}

func (e *Example) noteSizes() { e.Graph.Nodes, e.Graph.InTagged = e.Sizes.Nodes, e.Sizes.InTagged }

// newOperator returns an empty operator with one input axis.
func newOperator(outputAxes int) sparse.COO {
	return sparse.COO{In: make([][]int32, 1), Out: make([][]int32, outputAxes)}
}

func appendEntry(op *sparse.COO, value float64, in int32, out ...int32) {
	op.Values, op.In[0] = append(op.Values, value), append(op.In[0], in)
	for axis, i := range out {
		op.Out[axis] = append(op.Out[axis], i)
	}
}
