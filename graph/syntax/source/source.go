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

// MaxFileBytes is the size of the largest file that is converted.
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
	return convert(ctx, []input{{name, func() ([]byte, error) { return text, nil }}}, opts)
}

// Programs yields count programs of [python.Generate] in order, working ahead on several threads.
func Programs(ctx context.Context, seed uint64, count, size, threads int) iter.Seq2[*graph.Graph, error] {
	indices := func(yield func(int, error) bool) {
		for i := 0; i < count && yield(i, nil); i++ {
		}
	}
	return func(yield func(*graph.Graph, error) bool) {
		for g, err := range parallel.Map(threads, indices, func(i int) (*graph.Graph, error) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			return python.Generate(seed, i, size)
		}) {
			if !yield(g, err) || err != nil {
				return
			}
		}
	}
}

func (o Options) schema() Schema {
	if o.Schema == "" && o.Spec != nil {
		return Trees
	}
	return o.Schema
}

// A converter turns the contents of one file into graphs.
type converter func(name string, text []byte) ([]syntax.Result, error)

func convert(ctx context.Context, inputs []input, opts Options) iter.Seq2[syntax.Result, error] {
	return func(yield func(syntax.Result, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		parser := &python.Parser{Interpreter: opts.Interpreter}
		defer parser.Close()
		toGraphs, err := newConverter(ctx, inputs, opts, parser)
		if err != nil {
			yield(syntax.Result{}, err)
			return
		}
		for results, err := range eachText(ctx, inputs, opts.Threads, toGraphs) {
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

func newConverter(ctx context.Context, inputs []input, opts Options, parser *python.Parser) (converter, error) {
	schema, err := chooseSchema(opts.schema(), inputs)
	if err != nil {
		return nil, err
	}
	if opts.Spec != nil && schema != Trees {
		return nil, fmt.Errorf("a spec describes JSON trees, and cannot be used with the schema %s", schema)
	}
	perFile := syntax.Options{PerFunction: opts.PerFunction, NoRelations: opts.NoRelations, Structure: opts.Structure}
	switch schema {
	case Trees:
		return treeConverter(ctx, inputs, opts)
	case Go:
		return func(name string, text []byte) ([]syntax.Result, error) {
			return golang.Graphs(name, text, perFile), nil
		}, nil
	case PythonPaper:
		parser.Dialect = python.Paper
	}
	return func(name string, text []byte) ([]syntax.Result, error) {
		return parser.Graphs(ctx, name, text, perFile)
	}, nil
}
