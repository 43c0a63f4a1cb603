package sampling_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sampling"
)

func Example() {
	b := graph.NewBuilder(nil)
	survey := b.Node("survey")
	b.Link(survey, "cites", b.Node("method")).Weight(3)
	b.Link(survey, "cites", b.Node("note"))
	b.Link(b.Node("method"), "cites", b.Node("classic"))
	g, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	twice, err := path.Parse("cites{2}")
	if err != nil {
		log.Fatal(err)
	}
	model, err := twice.Compile(g.Schema(), path.DefaultContinue)
	if err != nil {
		log.Fatal(err)
	}
	model.BacktrackFails = 1 // a walk ends at a dead end
	chain, err := automaton.Compile(g, model)
	if err != nil {
		log.Fatal(err)
	}

	opts := sampling.Options{Starts: []graph.NodeID{survey}, Rollouts: 100_000}
	rows, _, err := sampling.Estimate(context.Background(), chain, opts)
	if err != nil {
		log.Fatal(err)
	}
	for i, node := range rows[0].Nodes {
		fmt.Printf("%s %.2f ± %.3f\n", g.ID(node), rows[0].Probs[i], rows[0].StdErrs[i])
	}
	fmt.Printf("failed %.2f\n", rows[0].Failed)
	// Output:
	// classic 0.75 ± 0.001
	// failed 0.25
}
