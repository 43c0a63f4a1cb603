package cli

import (
	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/graph/maze"
)

func (a *app) mazesCommand() *cobra.Command {
	var (
		mazes, size int
		seed        uint64
		output      string
	)
	cmd := &cobra.Command{
		Use:   "mazes",
		Short: "Random grid worlds of rooms and corridors",
		Long: `Make random mazes of rooms and corridors, connected and without dead ends. Each open cell is a
node, whose type says which of its four neighbours are open.`,
		Example: "  gfsa generate mazes --count 100 --seed 1 -o mazes.jsonl.gz",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if mazes < 1 {
				return usagef("give a --count of at least 1")
			}
			if size < maze.MinSize || size > maze.MaxSize {
				return usagef("--size must be from %d to %d", maze.MinSize, maze.MaxSize)
			}
			return a.writeGenerated(cmd.Context(), output, "mazes", mazes, maze.Graphs(cmd.Context(), size, seed, mazes, a.threads))
		},
	}
	cmd.Flags().IntVar(&mazes, "count", 0, "make `C` mazes")
	cmd.Flags().IntVar(&size, "size", maze.DefaultSize, "give each `N` rows and columns, the outer wall included")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "draw random numbers from the seed `S`")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `OUT`, .jsonl or .jsonl.gz (default stdout)")
	return cmd
}
