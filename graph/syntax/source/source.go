package source

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/golang"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// MaxFileBytes is the size of the largest Python or Go file that is converted.
const MaxFileBytes = 32 << 20

// Options say how to convert. The zero value makes one labelled graph for each file.
type Options struct {
	Schema Schema      // by default Python or Go, as the files' extensions say
	Spec   syntax.Spec // for Trees; by default it is inferred from all the input

	PerFunction bool // one graph for each function; not for Trees
	NoRelations bool // leave out the language's relations, and the time that they take
	Structure   bool // add the structural relations of [syntax.Grammar.Convert]

	Interpreter string // for Python; python3 by default
	Threads     int    // every core by default
}

// Graphs converts files, and the files of the schema's language beneath folders. Results come
// in the order of the paths, then of names within a folder, at any number of threads.
// Hidden folders and virtual environments are passed over unless they are named.
//
// A file that cannot be read or converted gives a result with Skipped set, and the rest go
// on. An error ends the stream: a path does not exist, Python does not start, or ctx is done.
func Graphs(ctx context.Context, paths []string, opts Options) iter.Seq2[syntax.Result, error] {
	return func(yield func(syntax.Result, error) bool) {
		inputs, err := findInputs(ctx, paths, opts.schema())
		if err != nil {
			yield(syntax.Result{}, err)
			return
		}
		convert(ctx, inputs, opts)(yield)
	}
}

// FromText is [Graphs] for the contents of one file.
func FromText(ctx context.Context, name string, text []byte, opts Options) iter.Seq2[syntax.Result, error] {
	return convert(ctx, []input{textInput(name, text)}, opts)
}

// Programs yields count programs of [python.Generate] in order, working ahead on several threads.
func Programs(ctx context.Context, seed uint64, count, size, threads int) iter.Seq2[*graph.Graph, error] {
	return parallel.Map(threads, indices(ctx, count), func(i int) (*graph.Graph, error) {
		return python.Generate(seed, i, size)
	})
}

func (o Options) schema() Schema {
	if o.Schema == "" && o.Spec != nil {
		return Trees
	}
	return o.Schema
}

func convert(ctx context.Context, inputs []input, opts Options) iter.Seq2[syntax.Result, error] {
	return func(yield func(syntax.Result, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		parser := &python.Parser{Interpreter: opts.Interpreter}
		defer parser.Close()
		batches, err := plan(ctx, inputs, opts, parser)
		if err != nil {
			yield(syntax.Result{}, err)
			return
		}
		for results, err := range batches {
			if _, inFile := errors.AsType[*syntax.Error](err); inFile {
				results = []syntax.Result{{Skipped: err}}
			} else if err != nil {
				yield(syntax.Result{}, err)
				return
			}
			for _, result := range results {
				if !yield(result, nil) {
					cancel() // so that the files in hand are not finished first
					return
				}
			}
		}
	}
}

// plan returns the stream of each file's or tree's results. It does the work as it is read.
func plan(ctx context.Context, inputs []input, opts Options, parser *python.Parser) (iter.Seq2[[]syntax.Result, error], error) {
	schema, err := chooseSchema(opts.schema(), inputs)
	switch {
	case err != nil:
		return nil, err
	case schema == Trees:
		return planTrees(ctx, inputs, opts)
	case opts.Spec != nil:
		return nil, fmt.Errorf("a spec describes JSON trees, and cannot be used with the schema %s", schema)
	case schema == PythonPaper:
		parser.Dialect = python.Paper
	}
	perFile := syntax.Options{PerFunction: opts.PerFunction, NoRelations: opts.NoRelations, Structure: opts.Structure}
	return parallel.Map(opts.Threads, indices(ctx, len(inputs)), func(i int) ([]syntax.Result, error) {
		text, err := inputs[i].text()
		switch {
		case err != nil:
			return nil, err
		case schema == Go:
			return golang.Graphs(inputs[i].name, text, perFile), ctx.Err()
		}
		return parser.Graphs(ctx, inputs[i].name, text, perFile)
	}), nil
}

// indices counts up to n, and ends early with the context's error.
func indices(ctx context.Context, n int) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for i := range n {
			if err := ctx.Err(); !yield(i, err) || err != nil {
				return
			}
		}
	}
}
