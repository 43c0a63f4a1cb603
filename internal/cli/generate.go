package cli

import (
	"time"

	"github.com/spf13/cobra"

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
			out, err := a.create(output)
			if err != nil {
				return err
			}
			writer, err := a.newGraphWriter(out, output, true)
			if err != nil {
				return err
			}
			if programs > 1 && !writer.DataSet() {
				return usagef("%s can hold only one graph: end its name with .jsonl or .jsonl.gz", output)
			}
			if !isTerminal(out) {
				a.beginProgress("programs", programs)
			}
			began := time.Now()
			err = writer.WriteAll(cmd.Context(), a.counted(timed(&a.stats.Compute, source.Programs(cmd.Context(), seed, programs, size, a.threads))))
			a.stats.Write.since(began)
			a.stats.Write -= a.stats.Compute
			return err
		},
	}
	cmd.Flags().IntVar(&programs, "count", 0, "make `C` programs")
	cmd.Flags().IntVar(&size, "size", python.DefaultSize, "give each `N` nodes of syntax tree; its graph has about a third more")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "draw random numbers from the seed `S`")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `OUT`, .jsonl or .jsonl.gz (default stdout)")
	return cmd
}
