// Command gradient times the exact solve of a graph and a model, alone and with a gradient.
// Both run from routing params to result, ordering included. It prints the medians as JSON.
//
//	go run ./internal/bench/gradient GRAPH MODEL.npz
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph/format"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: gradient GRAPH MODEL.npz")
	}
	ctx := context.Background()
	g := must(format.ReadFile(ctx, os.Args[1], format.Options{}))
	model := must(automaton.LoadModel(os.Args[2]))

	median := func(job func(*automaton.Chain) error) float64 {
		times := make([]float64, 51)
		for i := range times {
			encoded, began := must(model.Encode(g)), time.Now()
			must(0, job(must(model.Chain(encoded))))
			times[i] = time.Since(began).Seconds()
		}
		slices.Sort(times)
		return times[len(times)/2]
	}
	forward := median(func(c *automaton.Chain) error {
		_, err := c.Each(ctx, automaton.Options{}, func(int, automaton.Row) error { return nil })
		return err
	})
	both := median(func(c *automaton.Chain) error {
		halfSquares := func(_ int, row automaton.Row, cotangent []float64) { copy(cotangent, row.Probs) }
		return c.Differentiate(ctx, automaton.Options{}, halfSquares, new(automaton.Gradient))
	})
	fmt.Printf(`{"forward_seconds": %g, "gradient_seconds": %g}`+"\n", forward, both)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
