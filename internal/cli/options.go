package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/train/options"
	"github.com/gfsa-go/gfsa/graph/maze"
)

// ownMazes is how many mazes the task generates when it is given none.
const ownMazes = 200

// trainOptions is the task of learning options. Its input may be nil.
func (a *app) trainOptions(ctx context.Context, in *graphInput, f *trainFlags, record *recorder) error {
	if f.examples.given() || f.opts.States != 0 || f.opts.Variants != nil {
		return usagef("--task %s takes no examples, --states or --variants: it learns %d options that share %d states", options.Task, options.Count, options.States)
	}
	// The seed's complement keeps these apart from the mazes that users generate to test on.
	mazes := maze.Graphs(ctx, ^f.opts.Seed, ownMazes, maze.DefaultSize, a.threads)
	if in != nil {
		mazes = in.graphs(ctx)
	}
	a.beginProgress("", 0)
	a.setStatus("starting")
	result, err := options.Train(ctx, mazes, options.Config{
		Time: a.timeLeft(f), Updates: f.opts.Updates, Seed: f.opts.Seed, Threads: a.threads, Resume: f.opts.Resume,
		Progress: record.optionsProgress, Draft: record.keep,
	})
	if err != nil && in != nil {
		return in.blameMaze(err)
	} else if err != nil {
		return err
	}
	a.summary = fmt.Sprintf("wrote %s: %s, in %.1fs", f.output, describeOptions(*result), time.Since(a.stats.began).Seconds())
	return nil
}

func (in *graphInput) blameMaze(err error) error {
	if fault, ok := errors.AsType[*options.MazeError](err); ok {
		return in.blame(fault.Index, fault.Err)
	}
	if errors.Is(err, options.ErrNoMazes) {
		return in.errEmpty()
	}
	return err
}

func describeOptions(r options.Result) string {
	return fmt.Sprintf("%.1f actions to the goal in training, after %s", r.Score.Actions, count(r.Updates, "update"))
}

func (r *recorder) optionsProgress(result options.Result) error {
	if err := r.keep(result.Model); err != nil {
		return err
	}
	r.app.setStatus(describeOptions(result))
	return r.logLine(struct {
		Seconds float64 `json:"seconds"`
		Updates int     `json:"updates"`
		options.Score
	}{time.Since(r.app.stats.began).Seconds(), result.Updates, result.Score})
}

func (a *app) evalOptions(ctx context.Context, in *graphInput, model *automaton.Model, asJSON bool) error {
	a.beginProgress("mazes", 0)
	report, err := options.Evaluate(ctx, model, a.counted(in.graphs(ctx)), 0, a.threads)
	if a.endProgress(); err != nil {
		return in.blameMaze(err)
	}
	if asJSON {
		return writeJSON(a.stdout, report)
	}
	row := func(agent string, s options.Score) []string {
		return []string{agent, fmt.Sprintf("%.2f", s.Actions), fmt.Sprintf("%.2f", s.Value)}
	}
	heading := fmt.Sprintf("Expected actions to the goal, over every start and %d goals in each of %s:", options.Goals, count(report.Mazes, "maze"))
	return a.writeColumns(heading, [][]string{
		{"agent", "actions", "value"},
		row("primitives alone", report.Primitives),
		row("untrained options", report.Untrained),
		row("learned options", report.Learned),
	}, "")
}

// given reports whether the command line names any examples.
func (f *exampleFlags) given() bool {
	return f.relation != "" || f.pairsPath != "" || f.knownPaths != nil
}
