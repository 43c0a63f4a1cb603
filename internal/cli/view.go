package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/export"
	"github.com/gfsa-go/gfsa/automaton/view"
	"github.com/gfsa-go/gfsa/graph"
)

type viewFlags struct {
	input  graphFlags
	walker walkerFlags
	starts startFlags
	solver solver

	opts          view.Options
	graph, figure string
	output        string
}

func (a *app) viewCommand() *cobra.Command {
	var f viewFlags
	cmd := &cobra.Command{
		Use:   "view GRAPH|LOG",
		Short: "Draw the walks on a graph, as an interactive page or a figure",
		Long: `Draw where a walker stops, and how it gets there. Source code is shown as text, a maze as its
grid, and any other graph laid out; of a large one, only the part that the walk reaches.

An .html file is an interactive page that works offline, an .svg file a still for a paper, and a
.dot file is for Graphviz. Given the log of a training run, view plots its curves.`,
		Example: `  gfsa view testdata/films.tsv --path 'acted_in/^acted_in' --from Ada -o films.html
  gfsa view testdata/citations.csv --path 'edge*' --figure heatmap -o pagerank.svg`,
		Args: oneArgument("GRAPH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			kind, err := f.validate(cmd, a)
			if err != nil {
				return err
			}
			if a.isLog(args[0]) {
				return a.viewLog(cmd, args[0], &f, kind)
			}
			return a.viewGraph(cmd, args[0], &f, kind)
		},
	}
	figures := []string{string(view.Graph), string(view.HeatMap), string(view.Automaton)}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.walker.register(cmd)
	flags.StringArrayVar(&f.starts.from, "from", nil, "start from the node `ID`, or LINE:COL in source code; may be repeated")
	flags.IntVar(&f.solver.Steps, "steps", 0, "allow each attempt `K` moves and then one special action (default no limit)")
	flags.Float64Var(&f.solver.Tolerance, "tol", automaton.DefaultTolerance, "where it has to iterate, bound each row's total error by `T`")
	flags.StringVar(&f.opts.Relation, "relation", "", "judge edges against the graph's relation `NAME` (default the model's)")
	flags.Float64Var(&f.opts.Threshold, "threshold", 0, "count probabilities of at least `P` as edges (default the model's, or 0.1)")
	flags.StringVar(&f.graph, "graph", "", "show the graph of a data set that has this `NAME`, or number from 0 (default the first)")
	flags.StringVar(&f.figure, "figure", figures[0], "draw `KIND` in an .svg file: "+strings.Join(figures, ", "))
	flags.StringVar(&f.opts.Title, "title", "", "the `TEXT` of the heading")
	flags.StringVarP(&f.output, "output", "o", "", "write to `OUT`: .html, .svg or .dot (default a page, in a pipe)")
	f.input.register(cmd)
	completeWith(cmd, "figure", figures...)
	return cmd
}

// validate returns the extension that stands for the output's format.
func (f *viewFlags) validate(cmd *cobra.Command, a *app) (kind string, err error) {
	changed := cmd.Flags().Changed
	switch kind = strings.ToLower(filepath.Ext(f.output)); {
	case f.output == "" && isTerminal(a.stdout):
		return "", usagef("name the output, such as -o walk.html or -o figure.svg")
	case isStream(f.output) && changed("figure"):
		kind = ".svg"
	case isStream(f.output) || kind == ".htm":
		kind = ".html"
	case kind == ".gv":
		kind = ".dot"
	}
	switch {
	case !slices.Contains([]string{".html", ".svg", ".dot"}, kind):
		return "", usagef("view cannot write %s: end the name with .html, .svg or .dot", f.output)
	case !slices.Contains([]view.Figure{view.Graph, view.HeatMap, view.Automaton}, view.Figure(f.figure)):
		return "", usagef("--figure must be %s, %s or %s, not %q", view.Graph, view.HeatMap, view.Automaton, f.figure)
	case changed("figure") && kind != ".svg":
		return "", usagef("--figure is for stills: write an .svg file")
	case changed("threshold") && !(f.opts.Threshold > 0 && f.opts.Threshold <= 1):
		return "", usagef("--threshold must be above 0 and at most 1, not %v", f.opts.Threshold)
	}
	return kind, f.solver.configure(cmd, automaton.Auto.String())
}

func (a *app) viewGraph(cmd *cobra.Command, path string, f *viewFlags, kind string) error {
	ctx := cmd.Context()
	walker, err := a.openWalker(cmd, &f.walker, &f.input)
	if err != nil {
		return err
	}
	f.input.code.NoRelations = false
	input, err := a.openGraphs(path, &f.input)
	if err != nil {
		return err
	}
	out, err := a.createWhole(f.output)
	if err != nil {
		return err
	}
	g, index, err := f.chooseGraph(ctx, input)
	if err != nil {
		return err
	}
	model, err := walker.modelFor(g)
	if err != nil {
		return err
	}
	opts := f.opts
	opts.Output, opts.Steps, opts.Tolerance, opts.Threads = f.walker.output, f.solver.Steps, f.solver.Tolerance, a.threads
	if opts.Title == "" {
		opts.Title = filepath.Base(cmp.Or(g.Origin().Name, input.name))
		if by := cmp.Or(f.walker.path.expression, f.walker.model); by != "" {
			opts.Title += " · " + cmp.Or(f.walker.path.expression, filepath.Base(by))
		}
	}
	if opts.Starts, err = f.starts.find(g, input.nodeNames(g), model.Sources, false); err != nil {
		return input.blame(index, err)
	}
	defer a.stats.Compute.since(time.Now())
	v, err := view.New(ctx, g, model, opts)
	if err != nil {
		return input.blame(index, err)
	}
	return writeView(ctx, out, v, kind, view.Figure(f.figure))
}

func writeView(ctx context.Context, out io.Writer, v *view.View, kind string, figure view.Figure) error {
	switch kind {
	case ".svg":
		return v.WriteSVG(ctx, out, figure)
	case ".dot":
		return v.WriteDOT(ctx, out)
	}
	return v.WriteHTML(ctx, out)
}

// chooseGraph returns the graph that --graph names, or else the first that holds a start.
// A function is also known without its file.
func (f *viewFlags) chooseGraph(ctx context.Context, input *graphInput) (*graph.Graph, int, error) {
	starts := &f.starts
	if f.graph != "" {
		starts = new(startFlags)
	}
	var last export.Part
	for part, err := range starts.parts(ctx, input) {
		if err != nil {
			return nil, 0, err
		}
		switch name := part.Graph.Origin().Name; {
		case f.graph == "" && last.Graph != nil:
			input.app.note("showing the first graph of %s: choose another with --graph", input.name)
			return last.Graph, last.Index, nil
		case f.graph == "":
		case f.graph == strconv.Itoa(part.Index) || f.graph == name || strings.HasSuffix(name, ":"+f.graph):
			return part.Graph, part.Index, nil
		}
		last = part
	}
	if f.graph == "" {
		return last.Graph, last.Index, nil
	}
	return nil, 0, fmt.Errorf("%s has no graph %q: it holds %s, numbered from 0", input.name, f.graph, count(last.Index+1, "graph"))
}
