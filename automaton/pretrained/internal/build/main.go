// Build trains one of the built-in models on a language's standard library.
//
//	build -relation LastWrite -library /usr/lib/python3.13 -o last-write.npz
package main

import (
	"context"
	"flag"
	"log"

	"github.com/gfsa-go/gfsa/automaton/train"
	"github.com/gfsa-go/gfsa/graph/syntax/golang"
	"github.com/gfsa-go/gfsa/graph/syntax/source"
)

func main() {
	var (
		code = source.Options{Schema: source.Python}
		opts train.Options
	)
	relation := flag.String("relation", "", "the relation to learn")
	library := flag.String("library", "", "the folder of the standard library")
	output := flag.String("o", "", "the model's file")
	flag.StringVar(&code.Interpreter, "python", "python3", "a Python of version 3.12 or later")
	flag.IntVar(&opts.Updates, "updates", 10_000, "how many updates to make")
	flag.IntVar(&opts.States, "states", 0, "how many states the automaton has")
	flag.Uint64Var(&opts.Seed, "seed", 0, "the seed")
	flag.Parse()
	if *relation == golang.Definition {
		code.Schema = source.Go
	}
	if err := build(context.Background(), *relation, *library, *output, code, opts); err != nil {
		log.Fatal(err)
	}
}

func build(ctx context.Context, relation, library, output string, code source.Options, opts train.Options) error {
	graphs, err := corpus(ctx, library, code)
	if err != nil {
		return err
	}
	log.Printf("training on %d graphs", len(graphs))
	opts.Progress = func(p train.Progress) error {
		log.Printf("%s restart %d, %d updates: loss %.3g, F1 %.4f", p.Phase, p.Restart, p.Best.Updates, p.Loss, p.Validation.F1())
		return nil
	}
	result, err := train.OnGraphs(ctx, stream(graphs), relation, opts)
	if err != nil {
		return err
	}
	if untrained := lendRules(result.Model, graphs); len(untrained) > 0 {
		log.Printf("nothing was learned of the node types %q", untrained)
	}
	coarsen(result.Model.Params)
	log.Printf("validation F1 %.4f at threshold %.2g", result.Validation.F1(), result.Model.Threshold)
	return result.Model.Save(output)
}
