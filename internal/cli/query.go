package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/export"
	"github.com/gfsa-go/gfsa/pad"
	"github.com/gfsa-go/gfsa/pad/stride"
)

// queryFlags are what solve and sample have in common.
type queryFlags struct {
	input  graphFlags
	walker walkerFlags
	starts startFlags

	top      int
	minProb  float64
	predict  bool
	padNodes int
	slice    string
	output   string

	stdErrs   bool // asked for in text
	walksOnly bool // the rows are wanted only for their summary
}

func (f *queryFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	f.walker.register(cmd)
	f.starts.register(cmd)
	flags.IntVar(&f.top, "top", 0, "keep the `K` likeliest targets of each start")
	flags.Float64Var(&f.minProb, "min-prob", 0, "keep probabilities of at least `P`")
	flags.BoolVar(&f.predict, "predict", false, "keep the edges that a trained model predicts, by its threshold and source types")
	flags.IntVar(&f.padNodes, "pad-nodes", 0, "pad each graph to `N` nodes, which is then the size of an array")
	flags.StringVar(&f.slice, "slice", "", "write the part of an .npy array that NumPy's `INDEX` selects, such as ':8, ::2'")
	flags.StringVarP(&f.output, "output", "o", "", "write to `OUT`: .csv, .tsv, .jsonl, .npy or .npz (default a table, or TSV in a pipe)")
	f.input.register(cmd)
}

func (f *queryFlags) validate(cmd *cobra.Command, graphPath string) error {
	changed := cmd.Flags().Changed
	switch {
	case changed("top") && f.top < 1:
		return usagef("--top must be at least 1")
	case !(f.minProb >= 0 && f.minProb <= 1):
		return usagef("--min-prob must be from 0 to 1, not %v", f.minProb)
	case changed("pad-nodes") && (f.padNodes < 1 || f.padNodes > pad.MaxBound):
		return usagef("--pad-nodes must be from 1 to %d", pad.MaxBound)
	case f.predict && f.walker.model == "":
		return usagef("--predict needs a trained --model")
	case changed("from-file") && f.starts.fromFile == "":
		return usagef("--from-file is empty")
	case graphPath == stdio && f.starts.fromFile == stdio:
		return usagef("the graph and --from-file cannot both be stdin")
	case f.slice != "" && changed("shard"):
		return usagef("give --slice or --shard, not both: slices of shards would not add up to a slice of the whole")
	}
	return nil
}

// exportOptions says how the results are to be written.
func (f *queryFlags) exportOptions(a *app, estimates bool) (opts export.Options, err error) {
	opts = export.Options{Format: export.TSV, Ranked: f.top > 0, Threads: a.threads, TempDir: tempDirFor(f.output)}
	switch {
	case f.output == "" && isTerminal(a.stdout):
		opts.Format, opts.Color = export.Table, takesColor(a.stdout)
	case !isStream(f.output):
		if opts.Format, err = export.FormatOf(f.output); err != nil {
			return opts, usageError{err}
		}
	}
	if f.stdErrs && opts.Format == export.NPY {
		return opts, usagef("an .npy file has no room for --standard-errors: write .npz, .csv, .tsv or .jsonl")
	}
	opts.StdErrs = f.stdErrs || estimates && (opts.Format == export.NPZ || opts.Format == export.Table)
	if f.slice == "" {
		return opts, nil
	}
	if opts.Format != export.NPY {
		return opts, usagef("--slice needs a dense output: add -o FILE.npy")
	}
	if opts.Slice, err = stride.Parse(f.slice); err != nil {
		return opts, usagef("--slice: %w", err)
	}
	return opts, nil
}

// A method finds the rows of a job: exactly, or by rollouts.
type method interface {
	// estimates reports whether the rows have standard errors.
	estimates() bool
	// stream passes the rows to emit, some at a time.
	stream(ctx context.Context, j *job, emit func([]automaton.Row) error) error
	// collect keeps the rows in the job.
	collect(ctx context.Context, j *job) error
}

// A query is one run of solve or sample.
type query struct {
	*app
	flags  *queryFlags
	method method
	walker *walker
	input  *graphInput
	format export.Format
	writer *export.Writer
	noted  bool // a job's notes have been shown
}

// openQuery checks the flags, and opens the inputs.
func (a *app) openQuery(cmd *cobra.Command, path string, flags *queryFlags, m method) (*query, error) {
	if err := flags.validate(cmd, path); err != nil {
		return nil, err
	}
	opts, err := flags.exportOptions(a, m.estimates())
	if err != nil {
		return nil, err
	}
	q := &query{app: a, flags: flags, method: m, format: opts.Format}
	if q.walker, err = a.openWalker(cmd, &flags.walker, &flags.input); err != nil {
		return nil, err
	}
	if q.input, err = a.openGraphs(path, &flags.input); err != nil {
		return nil, err
	}
	if err := flags.starts.read(cmd.Context(), a); err != nil {
		return nil, err
	}
	out, err := q.createOutput()
	if err != nil {
		return nil, err
	}
	opts.DataSet, q.walker.dataSet = q.input.dataSet, q.input.dataSet
	q.writer, err = export.NewWriter(out, opts)
	return q, err
}

func (q *query) createOutput() (io.Writer, error) {
	defer q.stats.Write.since(time.Now())
	switch {
	case q.flags.walksOnly:
		return io.Discard, nil
	case q.input.dataSet:
		return q.createWhole(q.flags.output)
	}
	return q.create(q.flags.output)
}

// run answers every graph, and reports how the walkers ended.
func (q *query) run(ctx context.Context) error {
	defer q.writer.Abort()
	answer := q.answerGraph
	if q.input.dataSet {
		answer = q.answerDataSet
	}
	if err := answer(ctx); err != nil {
		return err
	}
	defer q.stats.Write.since(time.Now())
	if err := q.writer.Close(); err != nil {
		return err
	}
	if q.format != export.Table || q.flags.walksOnly {
		q.summary = q.writer.Summary().String()
	}
	if q.listsEverything() {
		q.note("these are all the targets, however unlikely: --predict keeps those that the model calls edges")
	}
	return nil
}

// listsEverything reports whether a trained model's answer went to stdout as unfiltered text.
func (q *query) listsEverything() bool {
	flags := q.flags
	if q.walker.loaded == nil || q.format == export.Table || flags.output != "" || flags.walksOnly || flags.predict || flags.top > 0 || flags.minProb > 0 {
		return false
	}
	model, err := q.walker.loaded()
	return err == nil && model.Threshold > 0
}

// waitForModel counts as reading. It also checks that the model can do what is asked.
func (q *query) waitForModel() error {
	defer q.stats.Read.since(time.Now())
	if q.walker.loaded == nil {
		return nil
	}
	model, err := q.walker.loaded()
	if err == nil && q.flags.predict && model.Threshold == 0 {
		return fmt.Errorf("%s has no threshold for --predict: train it, or use --min-prob", q.flags.walker.model)
	}
	return err
}

func (q *query) answerGraph(ctx context.Context) error {
	g, err := q.input.graph(ctx)
	if err != nil {
		return err
	}
	if err := q.waitForModel(); err != nil {
		return err
	}
	j, err := q.prepare(g, 0, q.flags.starts.shard.Shard)
	if err != nil {
		return q.input.blame(0, err)
	}
	return q.stream(ctx, j)
}
