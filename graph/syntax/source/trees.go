package source

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// InferSpec returns the tightest spec that fits the JSON trees in files and folders, passing
// over what cannot be read. Giving it to later calls of [Graphs] keeps their schema the same.
func InferSpec(ctx context.Context, paths []string) (syntax.Spec, error) {
	inputs, err := findInputs(ctx, paths, Trees)
	if err != nil {
		return nil, err
	}
	return inferSpec(ctx, inputs)
}

func inferSpec(ctx context.Context, inputs []input) (syntax.Spec, error) {
	var inference syntax.Inference
	for tree, err := range readTrees(ctx, inputs) {
		if err == nil { // conversion reports the others
			inference.Add(tree.root)
		}
	}
	return inference.Spec(), ctx.Err()
}

func planTrees(ctx context.Context, inputs []input, opts Options) (iter.Seq2[[]syntax.Result, error], error) {
	if opts.PerFunction {
		return nil, errors.New("JSON trees cannot be split by function: write one tree for each")
	}
	spec := opts.Spec
	if spec == nil {
		err := keepPipes(inputs)
		if err != nil {
			return nil, err
		}
		if spec, err = inferSpec(ctx, inputs); err != nil {
			return nil, err
		}
	}
	grammar, err := syntax.Compile(spec)
	if err != nil {
		return nil, err
	}
	return parallel.Map(opts.Threads, readTrees(ctx, inputs), func(t tree) ([]syntax.Result, error) {
		g, err := grammar.Convert(t.root, syntax.Extras{Origin: t.origin, Structure: opts.Structure})
		return []syntax.Result{{Graph: g}}, err
	}), nil
}

// keepPipes reads into memory the inputs that could not be read a second time.
func keepPipes(inputs []input) error {
	for i, in := range inputs {
		if info, err := os.Stat(in.name); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
			text, err := in.text()
			if err != nil {
				return err
			}
			inputs[i] = textInput(in.name, text)
		}
	}
	return nil
}

type tree struct {
	root   *syntax.Node
	origin graph.Origin
}

// readTrees yields the trees of all the inputs. A mistake ends only the input that it is in.
func readTrees(ctx context.Context, inputs []input) iter.Seq2[tree, error] {
	return func(yield func(tree, error) bool) {
		for _, in := range inputs {
			if !in.eachTree(ctx, yield) {
				return
			}
		}
	}
}

// eachTree yields the trees of one input, and reports whether to go on.
func (in input) eachTree(ctx context.Context, yield func(tree, error) bool) bool {
	r, err := in.open()
	if err != nil {
		return yield(tree{}, in.unreadable(err))
	}
	defer r.Close()
	count := 0
	for root, err := range syntax.ReadTrees(r, in.name) {
		if err := ctx.Err(); err != nil {
			yield(tree{}, err)
			return false
		}
		count++
		if !yield(tree{root, graph.Origin{Name: fmt.Sprintf("%s#%d", in.name, count), File: in.name}}, err) {
			return false
		}
	}
	return true
}
