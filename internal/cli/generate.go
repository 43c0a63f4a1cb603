package cli

import (
	"context"
	"iter"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
	"github.com/gfsa-go/gfsa/graph/syntax/source"
)

func (a *app) generateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "generate",
		Short:   "Make a data set of random graphs",
		Example: "  gfsa generate programs --count 100 -o programs.jsonl.gz",
		RunE:    needSubcommand,
	}
	cmd.AddCommand(
		a.programsCommand(),
		a.mazesCommand(),
	)
	return cmd
}

func (a *app) programsCommand() *cobra.Command {
	var (
		programs, size int
		seed           uint64
		output         string
	)
	cmd := &cobra.Command{
		Use:   "programs",
		Short: "Random Python functions, with their source text and relations",
		Long: `Make random Python functions as graphs of the python-paper schema, each with its source text
and the relations NextControlFlow, LastRead, LastWrite and JumpsOutOf. Python is not needed.`,
		Example: "  gfsa generate programs --count 100 --size 300 --seed 1 -o programs.jsonl.gz",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if programs < 1 {
				return usagef("give a --count of at least 1")
			}
			if size < python.MinSize || size > python.MaxSize {
				return usagef("--size must be from %d to %d", python.MinSize, python.MaxSize)
			}
			return a.writeGenerated(cmd.Context(), output, "programs", programs, source.Programs(cmd.Context(), seed, programs, size, a.threads))
		},
	}
	cmd.Flags().IntVar(&programs, "count", 0, "make `C` programs")
	cmd.Flags().IntVar(&size, "size", python.DefaultSize, "give each `N` nodes of syntax tree; its graph has about a third more")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "draw random numbers from the seed `S`")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `OUT`, .jsonl or .jsonl.gz (default stdout)")
	return cmd
}

// writeGenerated writes a stream of so many graphs, which are made as it goes.
func (a *app) writeGenerated(ctx context.Context, output, unit string, total int, graphs iter.Seq2[*graph.Graph, error]) error {
	out, err := a.create(output)
	if err != nil {
		return err
	}
	writer, err := a.newGraphWriter(out, output, true)
	if err != nil {
		return err
	}
	if total > 1 && !writer.DataSet() {
		return usagef("%s can hold only one graph: end its name with .jsonl or .jsonl.gz", output)
	}
	if !isTerminal(out) {
		a.beginProgress(unit, total)
	}
	began := time.Now()
	err = writer.WriteAll(ctx, a.counted(timed(&a.stats.Compute, graphs)))
	a.stats.Write.since(began)
	a.stats.Write -= a.stats.Compute
	return err
}
