package export_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/export"
	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/graph"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	b := graph.NewBuilder(nil)
	b.Link(b.Node("Ada"), "wrote", b.Node("Notes"))
	b.Link(b.Node("Luigi"), "wrote", b.Node("Notes"))
	g, err := b.Build()
	check(err)
	coauthors, err := path.Parse("wrote/^wrote")
	check(err)
	model, err := coauthors.Compile(g.Schema(), path.DefaultContinue)
	check(err)
	chain, err := automaton.Compile(g, model)
	check(err)

	w, err := export.NewWriter(os.Stdout, export.Options{Format: export.CSV})
	check(err)
	defer w.Abort()
	starts, err := w.Begin(export.Part{Graph: g})
	check(err)
	_, err = chain.Stream(context.Background(), automaton.Options{Starts: starts}, w.WriteRows)
	check(err)
	check(w.Close())
	fmt.Println(w.Summary())
	// Output:
	// source,target,probability
	// Ada,Ada,0.5
	// Ada,Luigi,0.5
	// Luigi,Ada,0.5
	// Luigi,Luigi,0.5
	// 3 starts, on average: finished 0.6667, failed 0.3333, unfinished 0
}
