package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
)

// InferSpec returns the tightest spec that fits the JSON trees in files and folders, passing
// over what cannot be read. Giving it to later calls of [Graphs] keeps their schema the same.
func InferSpec(ctx context.Context, paths []string, threads int) (syntax.Spec, error) {
	inputs, err := findInputs(ctx, paths, Trees)
	if err != nil {
		return nil, err
	}
	return inferSpec(ctx, inputs, threads)
}

func inferSpec(ctx context.Context, inputs []input, threads int) (syntax.Spec, error) {
	var inference syntax.Inference
	for trees := range eachText(ctx, inputs, threads, func(name string, text []byte) (trees []*syntax.Node, _ error) {
		for tree, err := range syntax.ParseTrees(name, text) {
			if err == nil { // conversion reports the others
				trees = append(trees, tree)
			}
		}
		return trees, nil
	}) {
		for _, tree := range trees {
			inference.Add(tree)
		}
	}
	return inference.Spec(), ctx.Err()
}

func treeConverter(ctx context.Context, inputs []input, opts Options) (converter, error) {
	if opts.PerFunction {
		return nil, errors.New("JSON trees cannot be split by function: write one tree for each")
	}
	spec := opts.Spec
	if spec == nil {
		for i, in := range inputs {
			if info, err := os.Stat(in.name); err == nil && !info.Mode().IsRegular() {
				inputs[i].read = sync.OnceValues(in.read) // a pipe cannot be read again
			}
		}
		var err error
		if spec, err = inferSpec(ctx, inputs, opts.Threads); err != nil {
			return nil, err
		}
	}
	grammar, err := syntax.Compile(spec)
	if err != nil {
		return nil, err
	}
	return func(name string, text []byte) (results []syntax.Result, _ error) {
		for tree, err := range syntax.ParseTrees(name, text) {
			result := syntax.Result{Skipped: err}
			if err == nil {
				origin := graph.Origin{Name: fmt.Sprintf("%s:%d", name, len(results)+1), File: name}
				result.Graph, result.Skipped = grammar.Convert(tree, syntax.Extras{Origin: origin, Structure: opts.Structure})
			}
			results = append(results, result)
		}
		return results, nil
	}, nil
}
