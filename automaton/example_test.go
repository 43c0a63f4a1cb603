package automaton_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// A walker wanders along a path of three nodes, and may finish after any move.
func Example() {
	b := graph.NewBuilder(nil)
	b.Link(b.Node("a"), "road", b.Node("b")).Undirected()
	b.Link(b.Node("b"), "road", b.Node("c")).Undirected()
	g := must(b.Build())

	builder := must(automaton.NewBuilder(g.Schema(), automaton.Finish))
	params := must(builder.InitRoutingParams(automaton.Init{Stop: 0.5}))

	chain, err := automaton.Compile(g, &automaton.Model{Params: params})
	if err != nil {
		log.Fatal(err)
	}
	result, err := chain.Solve(context.Background(), automaton.Options{Starts: []graph.NodeID{0}})
	if err != nil {
		log.Fatal(err)
	}
	for node, p := range result.Rows[0].All() {
		fmt.Printf("%s %.4f\n", g.ID(node), p)
	}
	// Output:
	// a 0.5833
	// b 0.3333
	// c 0.0833
}
