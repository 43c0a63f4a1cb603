package cli

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/graph"
)

type initFlags struct {
	input    graphFlags
	path     pathFlags
	policy   automaton.Init
	variants string
	output   string
}

func (a *app) initCommand() *cobra.Command {
	flags := initFlags{policy: automaton.Init{StateChange: 0.05}}
	cmd := &cobra.Command{
		Use:   "init GRAPH -o M.npz",
		Short: "Make a model for a graph's schema: a noisy random walk, or a path expression",
		Long: `Make a model for the types of a graph, or of all the graphs in a data set.

The policy is a random walk with a little noise or, with --path, the automaton of an expression.`,
		Example: `  gfsa init testdata/films.tsv --states 3 --seed 1 -o random.npz
  gfsa init testdata/films.tsv --path 'acted_in/^directed' -o worked-with.npz`,
		Args: oneArgument("GRAPH"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.initModel(cmd, args[0], &flags) },
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().IntVar(&flags.policy.States, "states", 4, "give the automaton `S` states")
	cmd.Flags().StringVar(&flags.variants, "variants", "none", "mix variants by `KIND`: none, same-label, or given weights, by their number or W.npy")
	cmd.Flags().Uint64Var(&flags.policy.Seed, "seed", 0, "draw the noise from the seed `S`")
	cmd.Flags().Float64Var(&flags.policy.Noise, "noise", 0.01, "draw each distribution p from Dirichlet(p / `X`); 0 means no noise")
	flags.path.register(cmd)
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write the model to `M.npz`")
	flags.input.register(cmd)
	return cmd
}

func (f *initFlags) validate(cmd *cobra.Command) error {
	changed := cmd.Flags().Changed
	switch {
	case !hasExtension(f.output, ".npz"):
		return usagef("a model is an .npz file: name one with -o M.npz")
	case changed("path") && slices.ContainsFunc([]string{"states", "variants", "noise"}, changed):
		return usagef("--path decides the whole policy: leave out --states, --variants and --noise")
	case f.policy.States < 1 || f.policy.States > automaton.MaxStates:
		return usagef("--states must be from 1 to %d", automaton.MaxStates)
	case !(f.policy.Noise >= 0):
		return usagef("--noise cannot be %v", f.policy.Noise)
	}
	return nil
}

func (a *app) initModel(cmd *cobra.Command, graphPath string, flags *initFlags) error {
	if err := flags.validate(cmd); err != nil {
		return err
	}
	expr, err := flags.path.parse(cmd)
	if err != nil {
		return err
	}
	variants, err := a.initVariants(flags.variants)
	if err != nil {
		return err
	}
	flags.input.code.NoRelations = true
	in, err := a.openGraphs(graphPath, &flags.input)
	if err != nil {
		return err
	}
	out, err := a.create(flags.output)
	if err != nil {
		return err
	}
	schema, err := in.schema(cmd.Context())
	if err != nil {
		return err
	}
	model, err := a.newModel(schema, expr, variants, flags)
	if err != nil {
		return err
	}
	defer a.stats.Write.since(time.Now())
	return model.Write(out)
}

// initVariants also takes a number, since a model does not keep the weights themselves.
func (a *app) initVariants(value string) (variantChoice, error) {
	n, err := strconv.Atoi(value)
	if err != nil {
		return a.readVariants(value)
	}
	if n < 1 || n > automaton.MaxVariants {
		return variantChoice{}, usagef("--variants must be from 1 to %d", automaton.MaxVariants)
	}
	if n == 1 {
		return variantChoice{kind: automaton.NoVariants, count: 1}, nil
	}
	return variantChoice{kind: automaton.Given, count: n}, nil
}

func (a *app) newModel(schema *graph.Schema, expr *path.Expr, variants variantChoice, flags *initFlags) (*automaton.Model, error) {
	defer a.stats.Compute.since(time.Now())
	if expr != nil {
		return expr.Compile(schema, flags.path.goOn)
	}
	flags.policy.Variants = variants.count
	model, err := initialModel(schema, flags.policy)
	if err == nil {
		model.Variants = variants.kind
	}
	return model, err
}

// schema reads all the graphs, and returns a schema with the types of every one.
func (in *graphInput) schema(ctx context.Context) (*graph.Schema, error) {
	var (
		last     *graph.Schema
		types    []graph.NodeType
		position = map[string]int{}
		listed   = map[[3]string]bool{}
	)
	addNew := func(list []string, nodeType, side string, names []string) []string {
		for _, name := range names {
			if key := [3]string{nodeType, side, name}; !listed[key] {
				listed[key], list = true, append(list, name)
			}
		}
		return list
	}
	in.app.beginProgress("graphs", 0)
	for g, err := range in.app.counted(in.graphs(ctx)) {
		if err != nil {
			return nil, err
		}
		if !in.dataSet {
			last = g.Schema()
			continue
		}
		if last == g.Schema() {
			continue
		}
		last = g.Schema()
		for _, t := range last.Types() {
			if _, ok := position[t.Name]; !ok {
				position[t.Name], types = len(types), append(types, graph.NodeType{Name: t.Name})
			}
			known := &types[position[t.Name]]
			known.In, known.Out = addNew(known.In, t.Name, "in", t.In), addNew(known.Out, t.Name, "out", t.Out)
		}
	}
	if last == nil {
		return nil, in.errEmpty()
	}
	if !in.dataSet {
		return last, nil
	}
	return graph.NewSchema(types...)
}
