package cli

import (
	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/graph/maze"
)

func (a *app) mazesCommand() *cobra.Command {
	return a.generatorCommand(&cobra.Command{
		Use:   "mazes",
		Short: "Random grid worlds of rooms and corridors",
		Long: `Make random mazes of rooms and corridors, connected and without dead ends. Each open cell is a
node, whose type says which of its four neighbours are open.`,
		Example: "  gfsa generate mazes --count 100 --seed 1 -o mazes.jsonl.gz",
	}, generator{
		minSize: maze.MinSize, defaultSize: maze.DefaultSize, maxSize: maze.MaxSize,
		sizeUsage: "give each `N` rows and columns, the outer wall included",
		graphs:    maze.Graphs,
	})
}
