package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/explain"
	"github.com/gfsa-go/gfsa/automaton/export"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// Unless they are named, a large graph's starts are thinned out until starts × nodes is
// countedPairs, or only leastCounted are left.
const (
	countedPairs = 1 << 24
	leastCounted = 64
)

// An explainer is one run of explain.
type explainer struct {
	*app
	walkerFlags walkerFlags
	graphFlags  graphFlags
	starts      startFlags
	to          string
	top         int
	all         bool
	failures    bool
	asJSON      bool

	walker *walker
	input  *graphInput
}

func (a *app) explainCommand() *cobra.Command {
	e := &explainer{app: a}
	cmd := &cobra.Command{
		Use:   "explain M.npz [DATA]",
		Short: "Show the rules that a model uses, or its likeliest walk between two nodes",
		Long: `Show a model as a table of rules. With DATA, a graph or a data set, they are the rules that
its answers are made with, the most used first. Without, they are those that it is surest of.

With --from and --to, show the likeliest walk between two nodes. --path can stand for M.npz.`,
		Example: `  gfsa explain --path 'acted_in/^acted_in' testdata/films.tsv
  gfsa explain --path 'acted_in/^acted_in' testdata/films.tsv --from Ada --to Ada`,
		RunE: e.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&e.starts.from, "from", nil, "start from the node `ID`, or LINE:COL in source code; may be repeated")
	flags.StringVar(&e.to, "to", "", "show the likeliest walk that finishes at the node `ID`")
	flags.IntVar(&e.top, "top", 25, "show at most `K` rules")
	flags.BoolVar(&e.all, "all", false, "show every rule")
	flags.BoolVar(&e.failures, "failures", false, "count the walks that give no answer, not those that give one")
	flags.BoolVar(&e.asJSON, "json", false, "write JSON")
	e.walkerFlags.register(cmd)
	e.graphFlags.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("to", "top", "all")
	cmd.MarkFlagsMutuallyExclusive("to", "failures")
	return cmd
}

func (e *explainer) run(cmd *cobra.Command, args []string) (err error) {
	changed := cmd.Flags().Changed
	if !changed("model") && !changed("path") {
		if len(args) == 0 || args[0] == "" {
			return usagef("explain needs a model: gfsa explain M.npz [DATA]")
		}
		e.walkerFlags.model, args = args[0], args[1:]
	}
	switch {
	case len(args) > 1:
		return usagef("explain takes a model and one DATA, but also got %q", args[1:])
	case len(args) == 0 && (changed("path") || changed("from") || changed("to") || e.failures):
		return usagef("--path, --from, --to and --failures need DATA to walk on")
	case changed("to") && len(e.starts.from) != 1:
		return usagef("--to needs exactly one --from")
	case e.top < 1:
		return usagef("--top must be at least 1")
	}
	if e.walker, err = e.openWalker(cmd, &e.walkerFlags, &e.graphFlags); err != nil {
		return err
	}
	if e.walker.loaded != nil { // so that its faults are not blamed on the data
		if _, err := e.walker.loaded(); err != nil {
			return err
		}
	}
	if len(args) == 0 {
		return e.explainPolicy()
	}
	if e.input, err = e.openGraphs(args[0], &e.graphFlags); err != nil {
		return err
	}
	if changed("to") {
		return e.explainWalk(cmd.Context())
	}
	return e.explainUsage(cmd.Context())
}

func (e *explainer) explainPolicy() error {
	model, err := e.walker.loaded()
	if err != nil {
		return err
	}
	rules, err := explain.Policy(model, e.walkerFlags.output)
	if err != nil {
		return err
	}
	return e.writePolicy(model, rules)
}

// A tally is the usage on one graph.
type tally struct {
	*explain.Usage
	model   *automaton.Model
	thinned bool // only some of its starts were followed
	index   int  // of the graph
}

func (e *explainer) explainUsage(ctx context.Context) error {
	began := time.Now()
	if e.input.dataSet {
		e.beginProgress("graphs", 0)
	}
	total := tally{Usage: new(explain.Usage)}
	for one, err := range parallel.Map(e.threads, e.starts.parts(ctx, e.input), func(part export.Part) (tally, error) {
		one, err := e.tally(ctx, part.Graph)
		one.index = part.Index
		return one, e.input.blame(part.Index, err)
	}) {
		if err == nil {
			err = e.input.blame(one.index, total.Add(one.Usage))
		}
		if err != nil {
			return err
		}
		total.model, total.thinned = one.model, total.thinned || one.thinned
		e.advance(1)
	}
	if err := e.walker.check(); err != nil {
		return err
	}
	e.stats.Compute.since(began)
	e.endProgress()
	if total.thinned {
		e.note("in a large graph, some evenly spaced starts stand for the rest: choose others with --from")
	}
	return e.writeUsage(total.model, total.Usage)
}

// compile sets the walker on a graph, and finds the starts that were named.
func (e *explainer) compile(g *graph.Graph, names []string, oneOfMany bool) (model *automaton.Model, chain *automaton.Chain, starts []graph.NodeID, err error) {
	if model, err = e.walker.modelFor(g); err != nil {
		return nil, nil, nil, err
	}
	if starts, err = e.starts.find(g, names, model.Sources, oneOfMany); err != nil {
		return nil, nil, nil, err
	}
	encoded, err := model.Encode(g)
	if err != nil {
		return nil, nil, nil, err
	}
	chain, err = model.Chain(encoded)
	return model, chain, starts, err
}

func (e *explainer) tally(ctx context.Context, g *graph.Graph) (t tally, err error) {
	model, chain, starts, err := e.compile(g, e.input.nodeNames(g), e.input.dataSet)
	if err != nil {
		return t, err
	}
	if t.model = model; starts == nil {
		starts = []graph.NodeID{}
		for node := range graph.NodeID(g.NumNodes()) {
			if isSource(model, g, node) {
				starts = append(starts, node)
			}
		}
		most := max(countedPairs/max(g.NumNodes(), 1), leastCounted)
		if t.thinned = len(starts) > most; t.thinned {
			for i := range most {
				starts[i] = starts[i*len(starts)/most]
			}
			starts = starts[:most]
		}
	}
	count := explain.Answers
	if e.failures {
		count = explain.Failures
	}
	t.Usage, err = count(ctx, chain, automaton.Options{Starts: starts, Output: e.walkerFlags.output})
	return t, err
}

func (e *explainer) explainWalk(ctx context.Context) error {
	g, err := e.input.graph(ctx)
	if err != nil {
		return err
	}
	began, names, output := time.Now(), e.input.nodeNames(g), e.walkerFlags.output
	model, chain, starts, err := e.compile(g, names, false)
	if err != nil {
		return fmt.Errorf("%s: %w", e.input.name, err)
	}
	if err := e.walker.check(); err != nil {
		return err
	}
	target, err := findNode(g, names, e.to, model.Sources)
	if err != nil {
		return fmt.Errorf("%s: --to: %w", e.input.name, err)
	}
	walk, err := explain.Likeliest(ctx, chain, starts[0], target, output)
	if err != nil {
		return err
	}
	result, err := chain.Solve(ctx, automaton.Options{Starts: starts, Output: output, Threads: e.threads})
	if err != nil {
		return err
	}
	e.stats.Compute.since(began)
	e.stats.Engine = result.Engine.String()
	return e.writeWalk(g, names, graph.Pair{starts[0], target}, result.Rows[0].At(target), walk)
}
