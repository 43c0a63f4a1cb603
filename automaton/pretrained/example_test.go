package pretrained_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/pretrained"
	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/golang"
)

func ExampleLoad() {
	model, err := pretrained.Load("go-definition")
	if err != nil {
		log.Fatal(err)
	}
	g := golang.Graphs("double.go", []byte(`package p
func double(n int) int {
	twice := 2 * n
	return twice
}`), syntax.Options{})[0].Graph
	chain, err := automaton.Compile(g, model)
	if err != nil {
		log.Fatal(err)
	}
	result, err := chain.Solve(context.Background(), automaton.Options{MinProb: model.Threshold})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range result.Rows {
		if use := g.Node(row.Start); use.Type == "Ident" {
			for node := range row.All() {
				fmt.Printf("%s on line %d is declared on line %d\n", use.Label, use.Line, g.Node(node).Line)
			}
		}
	}
	// Output:
	// n on line 3 is declared on line 2
	// twice on line 4 is declared on line 3
}
