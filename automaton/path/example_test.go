package path_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/graph"
)

func Example() {
	b := graph.NewBuilder(nil)
	ada := b.Node("ada")
	b.Link(ada, "wrote", b.Node("notes"))
	b.Link(ada, "wrote", b.Node("sketch"))
	b.Link(b.Node("luigi"), "wrote", b.Node("sketch"))
	g, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}

	coauthors, err := path.Parse("wrote/^wrote")
	if err != nil {
		log.Fatal(err)
	}
	model, err := coauthors.Compile(g.Schema(), path.DefaultContinue)
	if err != nil {
		log.Fatal(err)
	}
	chain, err := automaton.Compile(g, model)
	if err != nil {
		log.Fatal(err)
	}
	result, err := chain.Solve(context.Background(), automaton.Options{Starts: []graph.NodeID{ada}})
	if err != nil {
		log.Fatal(err)
	}
	for node, p := range result.Rows[0].All() {
		fmt.Printf("%s %.2f\n", g.ID(node), p)
	}
	// Output:
	// ada 0.75
	// luigi 0.25
}

func ExampleParse_mistake() {
	_, err := path.Parse("wrote/(cites|^cites")
	fmt.Println(err)
	// Output:
	// path expression, column 7: this ( is never closed: add )
	//     wrote/(cites|^cites
	//           ^
}
