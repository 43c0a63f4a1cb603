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

// maxCount programs of the default size fill half a terabyte, compressed.
const maxCount = 100_000_000

func (a *app) generateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "generate",
		Short:   "Make a data set of random graphs",
		Example: "  gfsa generate programs --count 100 -o programs.jsonl.gz",
		RunE:    needSubcommand,
		// After a misspelt subcommand, it is not the flags that are wrong.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
	}
	cmd.AddCommand(
		a.programsCommand(),
		a.mazesCommand(),
	)
	return cmd
}

func (a *app) programsCommand() *cobra.Command {
	return a.generatorCommand(&cobra.Command{
		Use:   "programs",
		Short: "Random Python functions, with their source text and relations",
		Long: `Make random Python functions as graphs of the python-paper schema, each with its source text
and the relations NextControlFlow, LastRead, LastWrite and JumpsOutOf. Python is not needed.`,
		Example: "  gfsa generate programs --count 100 --size 300 --seed 1 -o programs.jsonl.gz",
	}, generator{
		minSize: python.MinSize, defaultSize: python.DefaultSize, maxSize: python.MaxSize,
		sizeUsage: "give each `N` nodes of syntax tree; its graph has about a third more",
		graphs:    source.Programs,
	})
}

// A generator makes random graphs of one kind.
type generator struct {
	minSize, defaultSize, maxSize int
	sizeUsage                     string
	graphs                        func(ctx context.Context, seed uint64, count, size, threads int) iter.Seq2[*graph.Graph, error]
}

// generatorCommand completes a command that is named after what it makes.
func (a *app) generatorCommand(cmd *cobra.Command, g generator) *cobra.Command {
	total := cmd.Flags().Int("count", 0, "make `C` "+cmd.Name())
	size := cmd.Flags().Int("size", g.defaultSize, g.sizeUsage)
	seed := cmd.Flags().Uint64("seed", 0, "draw random numbers from the seed `S`")
	output := cmd.Flags().StringP("output", "o", "", "write to `OUT`, .jsonl or .jsonl.gz (default stdout)")
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *total < 1 || *total > maxCount {
			return usagef("give a --count from 1 to %d", maxCount)
		}
		if *size < g.minSize || *size > g.maxSize {
			return usagef("--size must be from %d to %d", g.minSize, g.maxSize)
		}
		return a.writeGenerated(cmd.Context(), *output, cmd.Name(), *total, g.graphs(cmd.Context(), *seed, *total, *size, a.threads))
	}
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
