package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/source"
)

// graphFlags say how to read a GRAPH argument.
type graphFlags struct {
	file format.Options
	code source.Options

	header, noHeader bool

	// modelSchema, if set, gives the schema that source code must be read with, or nil.
	modelSchema func() (*graph.Schema, error)
}

func (f *graphFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.file.Format), "format", "", "read the input as `FORMAT`: json, jsonl, edgelist, csv, tsv, triples, graphml, dot, mtx or maze")
	flags.BoolVar(&f.file.Undirected, "undirected", false, "let every edge be followed both ways")
	flags.BoolVar(&f.header, "header", false, "a table's first row names its columns")
	flags.BoolVar(&f.noHeader, "no-header", false, "a table's first row is an edge")
	flags.StringVar(&f.file.Graph, "graph-column", "", "the `COLUMN` that splits a table into a data set, or none")
	flags.StringVar(&f.file.Source, "source", "", "the `COLUMN` of an edge's source, by name or number")
	flags.StringVar(&f.file.Target, "target", "", "the `COLUMN` of an edge's target")
	flags.StringVar(&f.file.EdgeType, "edge-type", "", "the column or `ATTRIBUTE` of an edge's type, or none")
	flags.StringVar(&f.file.Weight, "weight", "", "the column or `ATTRIBUTE` of an edge's weight, or none")
	flags.StringVar(&f.file.NodeType, "node-type", "", "the `ATTRIBUTE` of a node's type, or none")
	flags.StringVar(&f.file.Label, "label", "", "the `ATTRIBUTE` of a node's label, or none")
	flags.StringVar((*string)(&f.code.Schema), "schema", "", "read source code with `SCHEMA`: python, python-paper, go, or trees for JSON syntax trees")
	flags.BoolVar(&f.code.PerFunction, "per-function", false, "make a graph of each function in source code, not of each file")
	var formats []string
	for _, name := range format.Formats() {
		formats = append(formats, string(name))
	}
	completeWith(cmd, "format", formats...)
	completeWith(cmd, "schema", string(source.Python), string(source.PythonPaper), string(source.Go), string(source.Trees))
}

func (f *graphFlags) validate() (err error) {
	switch {
	case f.header && f.noHeader:
		return usagef("give --header or --no-header, not both")
	case f.header:
		f.file.Header = format.WithHeader
	case f.noHeader:
		f.file.Header = format.NoHeader
	}
	if f.file.Format, err = format.Parse(string(f.file.Format)); err != nil {
		return usageError{err}
	}
	if f.code.Schema, err = source.ParseSchema(string(f.code.Schema)); err != nil {
		return usageError{err}
	}
	return nil
}

// isCode reports whether a path is to be read as source code.
func (f *graphFlags) isCode(path string) bool {
	_, named := source.SchemaForFile(path)
	return f.code.Schema != "" || f.file.Format == "" && (named || isFolder(path))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// A graphInput is an open GRAPH argument, which can be read once.
type graphInput struct {
	name    string // for messages
	dataSet bool   // it may hold any number of graphs
	code    bool   // it is source code, whose nodes are known by their places

	app    *app
	reader *format.Reader // nil for source code
	stream func(context.Context) iter.Seq2[*graph.Graph, error]

	flags       *graphFlags
	firstSchema atomic.Pointer[graph.Schema]
}

// openGraphs opens a graph file of any format, a data set, "-", or a file or folder of source
// code. Reading it to the end, or stopping early, closes it.
func (a *app) openGraphs(path string, flags *graphFlags) (*graphInput, error) {
	defer a.stats.Read.since(time.Now())
	if err := flags.validate(); err != nil {
		return nil, err
	}
	if flags.isCode(path) {
		return a.openCode([]string{path}, flags)
	}
	if flags.code.PerFunction {
		return nil, usagef("--per-function is for source code, and %s is read as a graph file: add --schema if it is code", path)
	}
	file, name, err := a.open(path)
	if err != nil {
		return nil, err
	}
	opts := flags.file
	opts.Threads = a.threads
	reader, err := format.NewReader(file, name, opts)
	if err != nil {
		file.Close()
		return nil, err
	}
	in := &graphInput{name: name, dataSet: reader.DataSet(), app: a, reader: reader, flags: flags}
	in.stream = func(ctx context.Context) iter.Seq2[*graph.Graph, error] {
		return func(yield func(*graph.Graph, error) bool) {
			defer file.Close()
			for g, err := range reader.Graphs(ctx) {
				if in.saw(g); !yield(g, err) {
					break
				}
			}
			for _, note := range reader.Notes() {
				a.note("%s: %s", name, note)
			}
		}
	}
	return in, nil
}

// openCode opens files and folders of source code as one input.
func (a *app) openCode(paths []string, flags *graphFlags) (*graphInput, error) {
	opts := flags.code
	opts.Threads = a.threads
	if flags.file != (format.Options{}) {
		return nil, usagef("--format, --undirected and the attribute flags are for graph files, and %s is read as source code", paths[0])
	}
	for _, path := range paths {
		if err := a.readsCode(path, opts.Schema); err != nil {
			return nil, err
		}
	}
	if opts.Schema == "" && flags.modelSchema != nil {
		var err error
		if opts.Schema, err = schemaForCode(paths[0], flags.modelSchema); err != nil {
			return nil, err
		}
	}
	in := &graphInput{name: paths[0], code: true, app: a, flags: flags}
	in.dataSet = len(paths) > 1 || isFolder(paths[0]) || opts.PerFunction || opts.Schema == source.Trees
	results := func(ctx context.Context) iter.Seq2[syntax.Result, error] { return source.Graphs(ctx, paths, opts) }
	if len(paths) == 1 && paths[0] == stdio {
		text, err := io.ReadAll(io.LimitReader(a.stdin, source.MaxFileBytes+1))
		if err != nil {
			return nil, err
		}
		if in.name = "stdin"; len(text) > source.MaxFileBytes {
			return nil, fmt.Errorf("stdin holds more than the limit of %d bytes of source: give files instead", source.MaxFileBytes)
		}
		results = func(ctx context.Context) iter.Seq2[syntax.Result, error] {
			return source.FromText(ctx, in.name, text, opts)
		}
	}
	in.stream = func(ctx context.Context) iter.Seq2[*graph.Graph, error] { return in.converted(results(ctx)) }
	return in, nil
}

// readsCode declares a file or folder of source code. Of the files in a folder, only JSON
// trees have names that an output might have too.
func (a *app) readsCode(path string, schema source.Schema) error {
	if schema != source.Trees || !isFolder(path) {
		return a.reads(path)
	}
	return fs.WalkDir(os.DirFS(path), ".", func(name string, _ fs.DirEntry, _ error) error {
		if hasExtension(name, ".json") || hasExtension(name, ".jsonl") {
			return a.reads(filepath.Join(path, name))
		}
		return nil
	})
}

// schemaForCode returns the schema of source code that a model walks on, if there is a model.
func schemaForCode(path string, modelSchema func() (*graph.Schema, error)) (source.Schema, error) {
	model, err := modelSchema()
	if err != nil || model == nil {
		return "", err
	}
	schema, ok := source.SchemaOf(model)
	if !ok {
		return "", fmt.Errorf("%s is source code, but the model's schema is not python, python-paper or go", path)
	}
	if language, ok := source.SchemaForFile(path); ok && (language == source.Go) != (schema == source.Go) {
		return "", fmt.Errorf("%s is %s code, but the model's schema is %s", path, language, schema)
	}
	return schema, nil
}

// converted yields the graphs among some results. In a data set, what could not be converted
// is named and counted, and is an error only if nothing could.
func (in *graphInput) converted(results iter.Seq2[syntax.Result, error]) iter.Seq2[*graph.Graph, error] {
	return func(yield func(*graph.Graph, error) bool) {
		var graphs, skipped, unlabelled int
		for result, err := range results {
			switch {
			case err != nil || result.Skipped != nil && !in.dataSet:
				yield(nil, cmp.Or(err, result.Skipped))
				return
			case result.Skipped != nil:
				skipped++
				in.app.note("skipped %v", result.Skipped)
				continue
			case result.Unlabelled != nil:
				unlabelled++
				in.app.note("unlabelled %v", result.Unlabelled)
			}
			in.saw(result.Graph)
			if graphs++; !yield(result.Graph, nil) {
				return
			}
		}
		if in.dataSet {
			in.app.note("converted %s (%d unlabelled), skipped %d", count(graphs, "graph"), unlabelled, skipped)
		}
		if graphs == 0 {
			yield(nil, fmt.Errorf("%s: found no source code that could be converted", in.name))
		}
	}
}

// graphs yields the input's graphs, and counts the wait for each as reading time.
func (in *graphInput) graphs(ctx context.Context) iter.Seq2[*graph.Graph, error] {
	return timed(&in.app.stats.Read, in.stream(ctx))
}

// timed adds the time that a loop waits for a stream to a phase.
func timed[T any](phase *seconds, items iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		began := time.Now()
		for item, err := range items {
			if phase.since(began); !yield(item, err) {
				return
			}
			began = time.Now()
		}
		phase.since(began)
	}
}

// graph returns the input's only graph.
func (in *graphInput) graph(ctx context.Context) (only *graph.Graph, err error) {
	for g, err := range in.graphs(ctx) {
		if err != nil {
			return nil, err
		}
		if only != nil {
			return nil, fmt.Errorf("%s holds several graphs, where one is needed", in.name)
		}
		only = g
	}
	if only == nil {
		return nil, in.errEmpty()
	}
	return only, nil
}

func (in *graphInput) errEmpty() error { return fmt.Errorf("%s holds no graph", in.name) }

func (in *graphInput) saw(g *graph.Graph) {
	if g != nil {
		in.firstSchema.CompareAndSwap(nil, g.Schema())
	}
}

// nameSchemas replaces a list of the types that a model lacks by its cause, if the model and
// the data are of different schemas of source code.
func (in *graphInput) nameSchemas(err error) error {
	if !errors.As(err, new(*automaton.SchemaError)) || in.flags.modelSchema == nil || in.firstSchema.Load() == nil {
		return err
	}
	model, loadErr := in.flags.modelSchema()
	if loadErr != nil || model == nil {
		return err
	}
	has, knownData := source.SchemaOf(in.firstSchema.Load())
	needs, knownModel := source.SchemaOf(model)
	if !knownData || !knownModel || has == needs {
		return err
	}
	return schemaMismatch{err, has, needs}
}

type schemaMismatch struct {
	cause       error
	data, model source.Schema
}

func (e schemaMismatch) Unwrap() error { return e.cause }

func (e schemaMismatch) Error() string {
	return fmt.Sprintf("the data has the schema %s, but the model has %s: use code that is read with --schema %[2]s, or a model trained on %[1]s", e.data, e.model)
}

// blame says which graph an error is about.
func (in *graphInput) blame(index int, err error) error {
	switch err = in.nameSchemas(err); {
	case err == nil || errors.As(err, new(usageError)):
		return err
	case in.dataSet:
		return fmt.Errorf("%s: graph %d: %w", in.name, index, err)
	}
	return fmt.Errorf("%s: %w", in.name, err)
}
