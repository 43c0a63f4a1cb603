package options

import (
	"context"
	"iter"
	"time"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/train"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/maze"
)

// Task is the name of this task, which a trained model holds as "task" in its Meta.
const Task = "options"

// DefaultUpdates is how many updates training takes if its Config sets no limit.
const DefaultUpdates = 300

const (
	peakRate     = 0.15
	reportEvery  = 20   // updates
	readingShare = 0.25 // of the time, at most
)

// A Config adjusts training. The zero value suits mazes of the default size.
type Config struct {
	// Time limits the whole call, reading included, and Updates the optimiser's steps. Without
	// Time, the result depends only on the mazes and the config, and not on Threads.
	Time    time.Duration
	Updates int

	Seed    uint64
	Threads int              // 0 means every core
	Resume  *automaton.Model // options to go on from

	// Progress is called every few updates, and after the last. An error stops the training.
	Progress func(Result) error
	// Draft is called likewise after each update before the first Progress, since large mazes are slow.
	Draft func(*automaton.Model) error
}

// A Result is the options so far, and what they took.
type Result struct {
	Model   *automaton.Model // with a start state for each option
	Score   Score            // on the training mazes, over the last few updates
	Updates int
	Elapsed time.Duration
}

// IsModel reports whether a valid model can serve as options: it is for mazes, and predicts no relation.
func IsModel(m *automaton.Model) bool {
	types := maze.Schema().Types()
	_, forMazes := m.Params.Builder().Schema().TypeIndex(types[len(types)-1].Name)
	return forMazes && m.Relation == ""
}

// Train learns options from a stream of mazes, which it keeps in memory. Each update draws a
// few of them, with fresh goals. If it is stopped, it returns the error together with the last
// result that it reported, if there is one.
func Train(ctx context.Context, mazes iter.Seq2[*graph.Graph, error], config Config) (*Result, error) {
	if config.Time == 0 && config.Updates == 0 {
		config.Updates = DefaultUpdates
	}
	began := time.Now()
	spent, err := train.Options{Time: config.Time, Updates: config.Updates}.StartBudget()
	if err != nil {
		return nil, err
	}
	var graphs []*graph.Graph
	for g, err := range mazes {
		if err != nil {
			return nil, err
		}
		// A long data set must not take all the time.
		if graphs = append(graphs, g); spent(0) > readingShare {
			break
		}
	}
	l, err := newLearner(ctx, graphs, config.Seed, config.Threads)
	if err == nil && config.Resume != nil {
		err = l.resume(config.Resume)
	}
	if err != nil {
		return nil, err
	}
	var result *Result
	draft := func() error {
		if result != nil || config.Draft == nil {
			return nil
		}
		model, err := l.model()
		if err != nil {
			return err
		}
		return config.Draft(model)
	}
	for result == nil || spent(l.adam.Steps) < 1 {
		score, err := l.round(ctx, spent, draft)
		if err != nil {
			return result, err
		}
		model, err := l.model()
		if err != nil {
			return result, err
		}
		result = &Result{Model: model, Score: score, Updates: l.adam.Steps, Elapsed: time.Since(began)}
		if config.Progress != nil {
			if err := config.Progress(*result); err != nil {
				return result, err
			}
		}
	}
	return result, nil
}

func (l *learner) model() (*automaton.Model, error) {
	model, err := l.layer.Model()
	if err == nil {
		model.Meta = map[string]any{"task": Task}
	}
	return model, err
}

// round takes the updates between two reports, at least one, and returns their mean score.
// The rate falls to 0 over the second half of the budget.
func (l *learner) round(ctx context.Context, spent func(updates int) float64, between func() error) (mean Score, err error) {
	var sum Score
	updates := 0
	for ; updates == 0 || updates < reportEvery && spent(l.adam.Steps) < 1; updates++ {
		score, err := l.update(ctx, peakRate*max(0, min(1, 2*(1-spent(l.adam.Steps)))))
		if err == nil {
			err = between()
		}
		if err != nil {
			return mean, err
		}
		sum.add(score, 1)
	}
	mean.add(sum, 1/float64(updates))
	return mean, nil
}
