package golang_test

import (
	"fmt"

	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/golang"
)

func ExampleGraphs() {
	const source = `package p
func double(x int) int {
	y := 2 * x
	return y
}`
	g := golang.Graphs("p.go", []byte(source), syntax.Options{})[0].Graph
	pairs, _ := g.Relation(golang.Definition)
	for _, p := range pairs {
		fmt.Printf("%s on line %d is declared on line %d\n", g.Label(p[0]), g.Node(p[0]).Line, g.Node(p[1]).Line)
	}
	// Output:
	// x on line 3 is declared on line 2
	// y on line 4 is declared on line 3
}
