package source_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/graph/syntax/source"
)

func ExampleFromText() {
	text := []byte(`package p
func one() int { return 1 }
func double(x int) int { return x + x }`)
	for result, err := range source.FromText(context.Background(), "p.go", text, source.Options{PerFunction: true}) {
		if err != nil {
			log.Fatal(err)
		}
		if result.Skipped != nil {
			log.Print(result.Skipped)
			continue
		}
		pairs, _ := result.Graph.Relation("Definition")
		fmt.Println(result.Graph.Origin().Name, len(pairs))
	}
	// Output:
	// p.go:one 0
	// p.go:double 2
}
