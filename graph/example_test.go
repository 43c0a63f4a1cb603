package graph_test

import (
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/graph"
)

func ExampleBuilder_MakeUndirected() {
	b := graph.NewBuilder(nil)
	b.Link(b.Node("7"), "knows", b.Node("007")).Weight(3)
	b.Link(b.Node("007"), "knows", b.Node("7"))
	b.Link(b.Node("007"), "likes", b.Node("7"))
	fmt.Println(b.MakeUndirected())
	g, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	for i := range g.NumEdges() {
		e := g.Edge(i)
		fmt.Println(g.ID(e.Source), e.Out, g.ID(e.Target), e.Weight)
	}
	// Output:
	// 1 1
	// 7 knows 007 2
	// 007 likes 7 1
}
