package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/train"
	"github.com/gfsa-go/gfsa/automaton/train/options"
	"github.com/gfsa-go/gfsa/graph"
)

// savingTime is kept back from --time for writing the model.
const savingTime = 150 * time.Millisecond

type trainFlags struct {
	input    graphFlags
	examples exampleFlags
	opts     train.Options

	task, variants, output, log string
	resume                      bool
}

// A trainTask learns a model from the input, and keeps the best so far through the recorder.
type trainTask func(a *app, ctx context.Context, in *graphInput, flags *trainFlags, record *recorder) error

// trainTaskNamed returns what --task names.
func trainTaskNamed(name string) (trainTask, error) {
	switch name {
	case "relation":
		return (*app).trainRelation, nil
	case options.Task:
		return (*app).trainOptions, nil
	}
	return nil, usagef("--task must be relation or options, not %q", name)
}

func (a *app) trainCommand() *cobra.Command {
	var f trainFlags
	cmd := &cobra.Command{
		Use:   "train DATA",
		Short: "Learn an automaton from example pairs",
		Long: `Learn an automaton that walks from the source of each example pair to its target.

The examples are a relation that the graphs of DATA carry. If DATA is one graph, they may also
be a file of pairs, or one of the graph's edge types; a pair's own edge is then hidden from it.

Part of the examples is held out to choose among restarts and to set the model's threshold.
Training stops early if nothing is left to improve. From the first seconds of training on, the
output file holds the best model validated so far. It outlasts Ctrl-C or a kill, and --resume
goes on from it.

With --task options, DATA holds mazes, which are generated if it is left out. Four automata are
learned as extra actions for an agent that navigates them, by default in 300 updates.`,
		Example: `  gfsa train programs.jsonl.gz --relation LastWrite --time 30s -o last-write.npz
  gfsa train family.tsv --relation uncle --time 5s -o uncle.npz
  gfsa train network.graphml --pairs examples.csv --updates 2000 -o links.npz`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && f.task == options.Task {
				return nil
			}
			return oneArgument("DATA")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.train(cmd, args, &f) },
	}
	flags := cmd.Flags()
	f.examples.register(cmd, "learn the relation or edge type `NAME`")
	flags.StringVarP(&f.output, "output", "o", "", "keep the best model in `M.npz`")
	flags.DurationVar(&f.opts.Time, "time", 0, "finish within `DURATION`, reading included (default 2m, or no limit with --updates)")
	flags.IntVar(&f.opts.Updates, "updates", 0, "make at most `N` updates in all; without --time, every run gives the same bytes")
	flags.Uint64Var(&f.opts.Seed, "seed", 0, "draw random numbers from the seed `S`")
	flags.IntVar(&f.opts.States, "states", 0, "give the automaton `S` states (default 4, or 6 on plain graphs)")
	flags.StringVar(&f.variants, "variants", "", "use variants of `KIND` none or same-label (default same-label if most pairs share a label)")
	flags.BoolVar(&f.resume, "resume", false, "go on from the model in the output file, if there is one")
	flags.StringVar(&f.log, "log", "", "write a line of JSON to `FILE` after each validation")
	flags.StringVar(&f.task, "task", "relation", "learn `TASK`: relation, or options for an agent in mazes")
	f.input.register(cmd)
	completeWith(cmd, "variants", automaton.NoVariants.String(), automaton.SameLabel.String())
	return cmd
}

func (f *trainFlags) validate(cmd *cobra.Command) error {
	switch changed := cmd.Flags().Changed; {
	case !hasExtension(f.output, ".npz"):
		return usagef("name the model's file with -o M.npz")
	case changed("time") && f.opts.Time <= 0:
		return usagef("--time must be positive, such as 30s or 5m")
	case changed("updates") && f.opts.Updates < 1:
		return usagef("--updates must be at least 1")
	case changed("states") && (f.opts.States < 1 || f.opts.States > automaton.MaxStates):
		return usagef("--states must be from 1 to %d", automaton.MaxStates)
	}
	for _, kind := range [...]automaton.VariantKind{automaton.NoVariants, automaton.SameLabel} {
		if f.variants == kind.String() {
			f.opts.Variants = &kind
		}
	}
	if f.variants != "" && f.opts.Variants == nil {
		return usagef("--variants takes none or same-label, not %q", f.variants)
	}
	if f.opts.Time == 0 && f.opts.Updates == 0 && f.task != options.Task {
		f.opts.Time = train.DefaultTime
	}
	return nil
}

func (a *app) train(cmd *cobra.Command, args []string, f *trainFlags) error {
	task, err := trainTaskNamed(f.task)
	if err != nil {
		return err
	}
	if err := f.validate(cmd); err != nil {
		return err
	}
	f.opts.Threads = a.threads
	if f.resume {
		// Not through loadModel, which would mark the file as an input that cannot be replaced.
		f.opts.Resume, err = automaton.LoadModel(f.output)
		if errors.Is(err, fs.ErrNotExist) {
			a.note("there is no %s to resume: starting afresh", f.output)
		} else if err != nil {
			return err
		} else {
			f.input.modelSchema = func() (*graph.Schema, error) { return f.opts.Resume.Params.Builder().Schema(), nil }
		}
	}
	var in *graphInput
	if len(args) > 0 {
		if in, err = a.openGraphs(args[0], &f.input); err != nil {
			return err
		}
	}
	if err := f.examples.read(cmd.Context(), a); err != nil {
		return err
	}
	record, err := a.newRecorder(f.output, f.log, f.resume)
	if err != nil {
		return err
	}
	began, read := time.Now(), a.stats.Read
	err = task(a, cmd.Context(), in, f, record)
	a.stats.Compute.since(began)
	a.stats.Compute -= a.stats.Read - read
	return errors.Join(err, record.close())
}

// timeLeft returns what remains of --time for the library, or 0 if there is no limit.
func (a *app) timeLeft(f *trainFlags) time.Duration {
	if f.opts.Time == 0 {
		return 0
	}
	return max(f.opts.Time-time.Since(a.stats.began)-min(savingTime, f.opts.Time/10), 1)
}

func (a *app) trainRelation(ctx context.Context, in *graphInput, f *trainFlags, record *recorder) error {
	result, err := a.learn(ctx, in, f, record)
	switch {
	case errors.Is(err, train.ErrOutOfTime) || errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w: allow more than --time %v", train.ErrOutOfTime, f.opts.Time)
	case err != nil && result != nil && ctx.Err() != nil:
		a.note("%s holds the best model so far, with %s: --resume goes on from it", f.output, describeValidation(result.Validation))
		return err
	case err != nil:
		return in.blameData(in.nameSchemas(err))
	}
	for _, note := range result.Notes {
		a.note("%s: %s", in.name, note)
	}
	a.summary = fmt.Sprintf("wrote %s: %s at threshold %.2g, after %s and %s in %.1fs", f.output,
		describeValidation(result.Validation), result.Model.Threshold,
		count(result.Restarts, "restart"), count(result.Updates, "update"), time.Since(a.stats.began).Seconds())
	if result.Perfect {
		a.summary += "; stopped early, with nothing left to improve"
	}
	return nil
}

func (a *app) learn(ctx context.Context, in *graphInput, f *trainFlags, record *recorder) (*train.Result, error) {
	if f.examples.relation == "" && f.opts.Resume != nil {
		f.examples.relation = f.opts.Resume.Relation
	}
	reading := ctx
	if f.opts.Time > 0 {
		var cancel context.CancelFunc
		reading, cancel = context.WithTimeout(ctx, a.timeLeft(f))
		defer cancel()
	}
	a.beginProgress("", 0)
	a.setStatus("starting")
	data, err := f.examples.open(reading, in)
	if err != nil {
		return nil, err
	}
	defer data.close()
	opts := f.opts
	opts.Time, opts.Progress, opts.Draft = a.timeLeft(f), record.progress, record.keep
	if data.links != nil {
		return train.OnLinks(ctx, *data.links, opts)
	}
	return train.OnGraphs(ctx, data.graphs, data.relation, opts)
}

func describeValidation(s train.Score) string {
	if len(s.Ranks) > 0 {
		return fmt.Sprintf("validation MRR %.4f", s.MRR())
	}
	return fmt.Sprintf("validation F1 %.4f", s.F1())
}
