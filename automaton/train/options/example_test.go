package options_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/automaton/train/options"
	"github.com/gfsa-go/gfsa/graph/maze"
)

func Example() {
	const size, trainSeed, testSeed = 9, 1, 2
	ctx := context.Background()
	result, err := options.Train(ctx, maze.Graphs(ctx, trainSeed, 10, size, 0), options.Config{Updates: 30})
	if err != nil {
		log.Fatal(err)
	}
	report, err := options.Evaluate(ctx, result.Model, maze.Graphs(ctx, testSeed, 5, size, 0), 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("options save actions:", report.Learned.Actions < report.Primitives.Actions)
	// Output: options save actions: true
}
