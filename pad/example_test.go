package pad_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
	"github.com/gfsa-go/gfsa/pad"
)

func ExampleStack() {
	builder, err := automaton.NewBuilder(python.Paper.Schema())
	if err != nil {
		log.Fatal(err)
	}
	cfg := pad.Config{Nodes: 64}
	var examples []*pad.Example
	for i, size := range []int{20, 100, 30, 40} {
		g, err := python.Generate(1, i, size)
		if err != nil {
			log.Fatal(err)
		}
		e, err := pad.NewExample(g, builder, python.NextControlFlow)
		if err != nil {
			log.Fatal(err)
		}
		if tooLarge, ok := errors.AsType[*pad.TooLargeError](cfg.Check(e.Sizes)); ok {
			fmt.Println("program", i, "has too many", tooLarge.Bound)
			continue
		}
		examples = append(examples, e)
	}

	batch, err := pad.Stack(examples, cfg, 2) // two to a batch
	if err != nil {
		log.Fatal(err)
	}
	types, _ := pad.Array[int32](batch, "node_type")
	mask, _ := pad.Array[bool](batch, "mask")
	fmt.Println(types.Shape, mask.Data)
	// Output:
	// program 1 has too many nodes
	// [2 2 64] [true true true false]
}
