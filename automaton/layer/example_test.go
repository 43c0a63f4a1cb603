package layer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/layer"
	"github.com/gfsa-go/gfsa/automaton/train"
	"github.com/gfsa-go/gfsa/graph"
)

// A training loop with a loss of its own: the negative log-likelihood of three people's
// grandparents. The layer then finds the grandparent of a fourth.
func Example() {
	ctx, b := context.Background(), graph.NewBuilder(nil)
	line := []string{"Ada", "Bea", "Cal", "Dov", "Eli", "Fay"}
	for i := range len(line) - 1 {
		b.Link(b.Node(line[i]), "parent", b.Node(line[i+1]))
	}
	family := must(b.Build())
	builder := must(automaton.NewBuilder(family.Schema()))
	input := layer.Input{Graph: must(builder.EncodeGraph(family))}
	l := must(layer.New(builder, layer.Config{Init: automaton.Init{States: 3, StateChange: 0.5, Noise: 0.01}}))

	var adam train.Adam
	for range 200 {
		pass := must(l.Forward(ctx, input, layer.Options{}))
		var cotangent layer.Sparse
		for _, pair := range []graph.Pair{{0, 2}, {2, 4}, {3, 5}} {
			start, node := int(pair[0]), pair[1]
			p := pass.Output.At(0, start)[node]
			cotangent = append(cotangent, layer.Entry{Start: start, Node: node, Value: -1 / p})
		}
		grad := l.NewGradient()
		must(pass.Backward(ctx, cotangent, grad))
		if err := adam.Step(l.Params().Values, grad.Values, 0.1); err != nil {
			log.Fatal(err)
		}
	}

	const bea = 1
	for node, p := range must(l.Forward(ctx, input, layer.Options{})).Output.At(0, bea) {
		if p > 0.5 {
			fmt.Printf("Bea's grandparent is %s, with probability %.2f\n", line[node], p)
		}
	}
	// Output: Bea's grandparent is Dov, with probability 1.00
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
