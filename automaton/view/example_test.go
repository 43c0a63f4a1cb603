package view_test

import (
	"context"
	"fmt"
	"log"
	"regexp"
	"strings"

	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/automaton/view"
	"github.com/gfsa-go/gfsa/graph"
)

func Example() {
	b := graph.NewBuilder(nil)
	ada := b.Node("Ada")
	b.Link(ada, "knows", b.Node("Bruno"))
	b.Link(b.Node("Bruno"), "knows", b.Node("Chen"))
	g, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	expr, err := path.Parse("knows+")
	if err != nil {
		log.Fatal(err)
	}
	model, err := path.NewCompiler(expr, path.DefaultContinue).Compile(g.Schema())
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	v, err := view.New(ctx, g, model, view.Options{Starts: []graph.NodeID{ada}})
	if err != nil {
		log.Fatal(err)
	}
	var figure strings.Builder // or a file; v.WriteHTML writes the interactive page
	if err := v.WriteSVG(ctx, &figure, view.Graph); err != nil {
		log.Fatal(err)
	}
	fmt.Println(regexp.MustCompile(`[\d.]+% finished[^<]*`).FindString(figure.String()))
	// Output: 100.0% finished, 0.0% failed, 0.0% unfinished
}
