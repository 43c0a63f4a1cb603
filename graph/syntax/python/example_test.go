package python_test

import (
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/graph/syntax/python"
)

func ExampleGenerate() {
	g, err := python.Generate(1, 0, python.DefaultSize)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.Relations())
	// Output: [JumpsOutOf LastRead LastWrite NextControlFlow]
}
