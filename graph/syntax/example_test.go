package syntax_test

import (
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/graph/syntax"
)

func Example() {
	grammar, err := syntax.Compile(syntax.Spec{
		{Name: "Return", Root: true, Fields: []syntax.Field{{Name: "value", Kind: syntax.Optional}}},
		{Name: "Name"},
	})
	if err != nil {
		log.Fatal(err)
	}
	tree := &syntax.Node{Type: "Return", Children: []*syntax.Node{{Field: "value", Type: "Name", Label: "x"}}}
	g, err := grammar.Convert(tree, syntax.Extras{})
	if err != nil {
		log.Fatal(err)
	}
	for i := range g.NumEdges() {
		e := g.Edge(i)
		fmt.Println(g.Node(e.Source).Type, e.Out, "->", g.Node(e.Target).Type, e.In)
	}
	// Output:
	// Return value_out -> Name parent_in
	// Name parent_out -> Return value_in
}
