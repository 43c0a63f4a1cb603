package train_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/automaton/train"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
	"github.com/gfsa-go/gfsa/graph/syntax/source"
)

// Learn where break, continue and return lead from small programs, and score on larger ones.
func Example() {
	ctx := context.Background()
	small, large := source.Programs(ctx, 1, 200, 50, 0), source.Programs(ctx, 2, 20, 150, 0)

	result, err := train.OnGraphs(ctx, small, python.JumpsOutOf, train.Options{Updates: 600})
	if err != nil {
		log.Fatal(err)
	}
	score, err := train.Evaluate(ctx, result.Model, large, python.JumpsOutOf, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(score.F1() > 0.9)
	// Output: true
}
