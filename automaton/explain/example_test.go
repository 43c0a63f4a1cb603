package explain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/explain"
	"github.com/gfsa-go/gfsa/graph"
)

func Example() {
	ctx, b := context.Background(), graph.NewBuilder(nil)
	ada, film, bea := b.Node("Ada"), b.Node("film"), b.Node("Bea")
	b.Link(ada, "acted_in", film)
	b.Link(bea, "directed", film)
	g := must(b.Build())
	params := must(must(automaton.NewBuilder(g.Schema())).InitRoutingParams(automaton.Init{}))
	chain := must(automaton.Compile(g, &automaton.Model{Params: params}))

	for _, step := range must(explain.Likeliest(ctx, chain, ada, bea, 0)).Steps {
		fmt.Printf("%s %q\n", g.ID(step.Node), step.Out)
	}
	most := must(explain.Answers(ctx, chain, automaton.Options{Starts: []graph.NodeID{ada}})).Rules()[0]
	fmt.Println("most used:", most.Action)
	// Output:
	// Ada "acted_in"
	// film "^directed"
	// Bea ""
	// most used: FINISH
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
