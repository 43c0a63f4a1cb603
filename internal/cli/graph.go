package cli

import (
	"context"
	"io"
	"iter"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/source"
)

func (a *app) graphCommand() *cobra.Command {
	var (
		flags        graphFlags
		output, spec string
	)
	cmd := &cobra.Command{
		Use:   "graph INPUT...",
		Short: "Convert graph files, or turn source code into graphs",
		Long: `Convert graph files to JSON, GraphML or DOT, or gather them into a data set.

Python and Go files, and folders of them, become syntax graphs labelled with control and
data flow. A file that cannot be converted is named and counted, and the rest go on.`,
		Example: `  gfsa graph testdata/films.tsv -o films.graphml
  gfsa graph testdata/collatz.py --per-function -o functions.jsonl.gz`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("graph needs at least one INPUT")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := a.readSpec(spec, &flags); err != nil {
				return err
			}
			return a.convert(cmd.Context(), paths, &flags, output)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `OUT`: .json, .jsonl, .graphml or .dot, with or without .gz (default JSON to stdout)")
	flags.register(cmd)
	cmd.Flags().BoolVar(&flags.code.Structure, "structure", false, "add the relations that GNN baselines take: schema edges, n-th child and same identifier")
	cmd.Flags().BoolVar(&flags.code.NoRelations, "no-relations", false, "leave out the control- and data-flow relations")
	cmd.Flags().StringVar(&spec, "spec", "", "read JSON syntax trees by the spec in `FILE` (default one inferred from the input)")
	return cmd
}

func (a *app) readSpec(path string, flags *graphFlags) error {
	if err := flags.validate(); err != nil || path == "" {
		return err
	}
	if flags.code.Schema != "" && flags.code.Schema != source.Trees {
		return usagef("--spec is for --schema trees")
	}
	file, name, err := a.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	flags.code.Schema = source.Trees
	flags.code.Spec, err = syntax.ReadSpec(file, name)
	return err
}

func (a *app) convert(ctx context.Context, paths []string, flags *graphFlags, output string) error {
	graphs, dataSet, err := a.openAll(ctx, paths, flags)
	if err != nil {
		return err
	}
	out, err := a.createWhole(output)
	if err != nil {
		return err
	}
	writer, err := a.newGraphWriter(out, output, dataSet)
	if err != nil {
		return err
	}
	a.beginProgress("graphs", 0)
	began, read := time.Now(), a.stats.Read
	err = writer.WriteAll(ctx, a.counted(graphs))
	a.stats.Write.since(began)
	a.stats.Write -= a.stats.Read - read
	return err
}

// openAll returns the graphs of several inputs, and whether there may be more than one.
func (a *app) openAll(ctx context.Context, paths []string, flags *graphFlags) (iter.Seq2[*graph.Graph, error], bool, error) {
	for _, path := range paths {
		if flags.isCode(path) != flags.isCode(paths[0]) {
			return nil, false, usagef("of %s and %s, one is source code and the other a graph file: convert them apart", paths[0], path)
		}
		if err := a.reads(path); err != nil {
			return nil, false, err
		}
	}
	if flags.isCode(paths[0]) {
		in, err := a.openCode(paths, flags)
		if err != nil {
			return nil, false, err
		}
		return in.graphs(ctx), in.dataSet, nil
	}
	if flags.code.Structure || flags.code.NoRelations {
		return nil, false, usagef("--structure and --no-relations are for source code")
	}
	in, err := a.openGraphs(paths[0], flags)
	if err != nil {
		return nil, false, err
	}
	return func(yield func(*graph.Graph, error) bool) {
		for i, path := range paths {
			if i > 0 {
				if in, err = a.openGraphs(path, flags); err != nil {
					yield(nil, err)
					return
				}
			}
			empty := true
			for g, err := range in.graphs(ctx) {
				if empty = false; !yield(g, err) || err != nil {
					return
				}
			}
			if empty {
				yield(nil, in.errEmpty())
				return
			}
		}
	}, in.dataSet || len(paths) > 1, nil
}

// newGraphWriter returns a writer of the format that a path stands for. Stdout gets JSON.
func (a *app) newGraphWriter(out io.Writer, path string, dataSet bool) (*format.Writer, error) {
	opts := format.WriteOptions{Threads: a.threads}
	if isStream(path) {
		if path, opts.Format = "stdout", format.JSON; dataSet {
			opts.Format = format.JSONL
		}
	}
	writer, err := format.NewWriter(out, path, opts)
	if err != nil {
		return nil, usageError{err}
	}
	return writer, nil
}

// counted advances the progress bar for each graph of a stream.
func (a *app) counted(graphs iter.Seq2[*graph.Graph, error]) iter.Seq2[*graph.Graph, error] {
	return func(yield func(*graph.Graph, error) bool) {
		for g, err := range graphs {
			if a.advance(1); !yield(g, err) {
				return
			}
		}
	}
}
