package layer

import (
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A Cotangent holds a loss's derivatives by the output of a [Pass]. It is [Dense] or [Sparse].
type Cotangent interface {
	// rows cuts it up as [output][start], for an output of the given shape.
	rows(outputs, starts, nodes int) ([]row, error)
}

// A row is the derivatives for one output and start.
type row struct {
	nodes  []graph.NodeID // nil for all of them, in order
	values []float64
}

func (r row) node(i int) int {
	if r.nodes == nil {
		return i
	}
	return int(r.nodes[i])
}

// Dense is a cotangent with the shape of the output.
type Dense tensor.Dense[float64]

func (d Dense) rows(outputs, starts, nodes int) ([]row, error) {
	if want := []int{outputs, starts, nodes}; !slices.Equal(d.Shape, want) || len(d.Data) != outputs*starts*nodes {
		return nil, fmt.Errorf("the cotangent has %d values in the shape %v, but the output's shape is %v", len(d.Data), d.Shape, want)
	}
	rows := make([]row, outputs*starts)
	for i := range rows {
		rows[i].values = d.Data[i*nodes:][:nodes]
	}
	return rows, nil
}

// Sparse is a cotangent that lists its entries in any order. Repeated ones add up.
type Sparse []Entry

// An Entry is the derivative by one element of the output.
type Entry struct {
	Output int
	Start  int // a position in [Input.Starts], or the node itself if that is nil
	Node   graph.NodeID
	Value  float64
}

func (s Sparse) rows(outputs, starts, nodes int) ([]row, error) {
	rows := make([]row, outputs*starts)
	for _, e := range s {
		if uint(e.Output) >= uint(outputs) || uint(e.Start) >= uint(starts) || uint(e.Node) >= uint(nodes) {
			return nil, fmt.Errorf("the cotangent's entry [%d %d %d] is outside the output's shape [%d %d %d]", e.Output, e.Start, e.Node, outputs, starts, nodes)
		}
		r := &rows[e.Output*starts+e.Start]
		r.nodes, r.values = append(r.nodes, e.Node), append(r.values, e.Value)
	}
	return rows, nil
}
