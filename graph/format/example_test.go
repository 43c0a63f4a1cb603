package format_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/gfsa-go/gfsa/graph/format"
)

func ExampleReadFile() {
	g, err := format.ReadFile(context.Background(), "testdata/firms.csv", format.Options{Weight: format.None})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.NumNodes(), "nodes and", g.NumEdges(), "edges")
	// Output: 4 nodes and 3 edges
}

// A reader's graphs can flow straight into a writer, so a data set is never held whole.
func Example_convert() {
	r, err := format.NewReader(strings.NewReader("a b\nb a\na c\n"), "edges.txt", format.Options{Undirected: true})
	if err != nil {
		log.Fatal(err)
	}
	w, err := format.NewWriter(os.Stdout, "graph.dot", format.WriteOptions{})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	if err := w.WriteAll(ctx, r.Graphs(ctx)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Notes())
	// Output:
	// graph {
	// "a";
	// "b";
	// "c";
	// "a" -- "b";
	// "a" -- "c";
	// }
	// [merged 1 reciprocal pair of edges into one undirected edge each]
}
