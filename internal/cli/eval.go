package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/train"
	"github.com/gfsa-go/gfsa/automaton/train/options"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/display"
)

type evalFlags struct {
	input    graphFlags
	examples exampleFlags
	model    string
	hits     []int
	json     bool
}

func defaultHits() []int { return []int{1, 3, 10} }

func (a *app) evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval DATA",
		Short: "Score a model against known pairs",
		Long: `Score a model's edges by precision, recall and F1, at the threshold that is saved in it.

With --pairs, or an edge type of one graph as the relation, each target is also ranked among
the nodes that are not known to be right, which gives the filtered MRR and Hits@k. Nodes that
tie share their mean rank, and a pair's own edge is hidden from it. Such pairs are a
sample, so only their sources are asked: false edges from other nodes are not counted.

A model of options is scored on mazes, by the actions that an agent needs with and without it.`,
		Example: `  gfsa eval test.jsonl.gz --model last-write.npz
  gfsa eval src/ --per-function --model last-read --json
  gfsa eval train.tsv --model uncle.npz --pairs test.tsv --known valid.tsv`,
		Args: oneArgument("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.eval(cmd.Context(), args[0], &f) },
	}
	cmd.Flags().StringVar(&f.model, "model", "", "score the model in `M.npz`, or a built-in one")
	f.examples.register(cmd, "score against the relation or edge type `NAME` (default the model's)")
	cmd.Flags().IntSliceVar(&f.hits, "hits", defaultHits(), "report the share of ranks up to each `K`")
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
	f.input.register(cmd)
	return cmd
}

func (a *app) eval(ctx context.Context, path string, f *evalFlags) error {
	if f.model == "" {
		return usagef("name the model to score with --model")
	}
	if slices.ContainsFunc(f.hits, func(k int) bool { return k < 1 }) {
		return usagef("--hits takes ranks from 1")
	}
	model, err := a.loadModel(f.model)
	if err != nil {
		return err
	}
	f.input.modelSchema = func() (*graph.Schema, error) { return model.Params.Builder().Schema(), nil }
	in, err := a.openGraphs(path, &f.input)
	if err != nil {
		return err
	}
	began, read := time.Now(), a.stats.Read
	defer func() { a.stats.Compute += seconds(time.Since(began).Seconds()) - (a.stats.Read - read) }()
	if options.IsModel(model) && !f.examples.given() {
		return a.evalOptions(ctx, in, model, f.json)
	}
	return a.evalRelation(ctx, in, model, f)
}

func (a *app) evalRelation(ctx context.Context, in *graphInput, model *automaton.Model, f *evalFlags) error {
	if err := f.examples.read(ctx, a); err != nil {
		return err
	}
	f.examples.relation = cmp.Or(f.examples.relation, model.Relation)
	data, err := f.examples.open(ctx, in)
	if err != nil {
		return err
	}
	defer data.close()
	if model.Threshold == 0 {
		a.note("%s has no threshold: using %v", f.model, train.DefaultThreshold)
	}
	result := train.Evaluation{Graphs: 1}
	if data.links == nil {
		a.beginProgress("graphs", 0)
		result, err = train.Evaluate(ctx, model, a.counted(data.graphs), data.relation, a.threads)
	} else {
		if data.links.Pairs == nil && data.relation == model.Relation {
			a.note("scoring the graph's own edges, which the model may have been trained on: give unseen ones with --pairs")
		}
		result.Score, err = train.Rank(ctx, model, *data.links, a.threads)
		result.AddUnanswerable(data.absent, data.links.Graph)
	}
	if a.endProgress(); err != nil {
		return in.blameData(in.nameSchemas(err))
	}
	if result.Unlabelled > 0 {
		a.note("passed over %s without the relation %s", count(result.Unlabelled, "graph"), data.relation)
	}
	report := evalReport{data.relation, result.Graphs, newScoreReport(result.Score, f.hits)}
	if f.json {
		return writeJSON(a.stdout, report)
	}
	return report.print(a.stdout, f.hits)
}

type evalReport struct {
	Relation string `json:"relation"`
	Graphs   int    `json:"graphs"`
	scoreReport
}

// A scoreReport is a score as eval and the training log write it.
type scoreReport struct {
	F1        float64            `json:"f1"`
	Precision float64            `json:"precision"`
	Recall    float64            `json:"recall"`
	Threshold float64            `json:"threshold"`
	Found     int                `json:"found"`
	False     int                `json:"false"`
	Missed    int                `json:"missed"`
	Ranked    int                `json:"ranked,omitzero"`
	MRR       float64            `json:"mrr,omitzero"`
	Hits      map[string]float64 `json:",embed"`
}

func hitsName(k int) string { return fmt.Sprintf("hits@%d", k) }

func newScoreReport(s train.Score, hits []int) scoreReport {
	r := scoreReport{s.F1(), s.Precision(), s.Recall(), s.Threshold, s.Found, s.False, s.Missed, len(s.Ranks), s.MRR(), map[string]float64{}}
	for _, k := range hits {
		if r.Ranked > 0 {
			r.Hits[hitsName(k)] = s.Hits(k)
		}
	}
	return r
}

func (r evalReport) print(w io.Writer, hits []int) error {
	var text strings.Builder
	line := func(name, format string, args ...any) {
		fmt.Fprintf(&text, "%-10s %s\n", name, fmt.Sprintf(format, args...))
	}
	line("relation", "%s, in %s", display.Harmless(r.Relation), count(r.Graphs, "graph"))
	line("threshold", "%.3g", r.Threshold)
	line("pairs", "%d found, %d false, %d missed", r.Found, r.False, r.Missed)
	line("precision", "%.4f", r.Precision)
	line("recall", "%.4f", r.Recall)
	line("f1", "%.4f", r.F1)
	if r.Ranked > 0 {
		line("mrr", "%.4f", r.MRR)
		for _, k := range hits {
			line(hitsName(k), "%.4f", r.Hits[hitsName(k)])
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}
