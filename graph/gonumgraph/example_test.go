package gonumgraph_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/graph/simple"

	"github.com/gfsa-go/gfsa/graph/gonumgraph"
)

func Example() {
	src := simple.NewWeightedUndirectedGraph(0, 0)
	src.SetWeightedEdge(src.NewWeightedEdge(simple.Node(9), simple.Node(4), 2.5))
	g, err := gonumgraph.From(src)
	if err != nil {
		log.Fatal(err)
	}
	back, _ := gonumgraph.To(g).Weight(1, 0)
	fmt.Println(g.ID(0), g.ID(1), g.NumEdges(), back)
	// Output: 4 9 1 2.5
}
