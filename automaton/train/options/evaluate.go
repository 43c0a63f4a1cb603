package options

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/internal/rng"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A Score says how well an agent navigates, on average over starts, goals and mazes. A start
// counts if it is not the goal and has a way there.
type Score struct {
	Actions float64 `json:"actions"` // expected on the way to the goal
	Value   float64 `json:"value"`
}

func (s *Score) add(other Score, weight float64) {
	s.Actions += weight * other.Actions
	s.Value += weight * other.Value
}

// A Report compares three agents on the same mazes and goals.
type Report struct {
	Mazes      int   `json:"mazes"`
	Primitives Score `json:"primitives"` // with no options
	Untrained  Score `json:"untrained"`  // with options as training starts them
	Learned    Score `json:"learned"`    // with an option for each of the model's start states
}

// reportTolerance leaves about six digits of a score right.
const reportTolerance = 1e-7

// reportFaint saves time, and leaves a score within the tolerance. Training makes too few sweeps to gain by it.
const reportFaint = 1e-3

// Evaluate scores a model's options on a stream of mazes. The seed draws the goals and the
// untrained options, and threads is 0 for every core.
func Evaluate(ctx context.Context, model *automaton.Model, mazes iter.Seq2[*graph.Graph, error], seed uint64, threads int) (Report, error) {
	fresh, _, err := newLayer(seed)
	if err != nil {
		return Report{}, err
	}
	untrained, err := fresh.Model()
	if err != nil {
		return Report{}, err
	}
	type numbered struct {
		*graph.Graph
		index int
	}
	inOrder := func(yield func(numbered, error) bool) {
		index := 0
		for g, err := range mazes {
			if !yield(numbered{g, index}, err) {
				return
			}
			index++
		}
	}
	var sum Report
	for one, err := range parallel.Map(threads, inOrder, func(maze numbered) (Report, error) {
		report, err := compare(ctx, maze.Graph, untrained, model, rng.New(seed, evaluationStream, uint64(maze.index)))
		return report, inMaze(maze.index, err)
	}) {
		if err != nil {
			return Report{}, err
		}
		sum.Mazes++
		sum.add(one, 1)
	}
	if sum.Mazes == 0 {
		return Report{}, ErrNoMazes
	}
	mean := Report{Mazes: sum.Mazes}
	mean.add(sum, 1/float64(sum.Mazes))
	return mean, nil
}

func (r *Report) add(other Report, weight float64) {
	r.Primitives.add(other.Primitives, weight)
	r.Untrained.add(other.Untrained, weight)
	r.Learned.add(other.Learned, weight)
}

// ErrNoMazes reports an empty stream.
var ErrNoMazes = errors.New("there are no mazes")

// A MazeError says which graph of a stream is at fault.
type MazeError struct {
	Index int // from 0
	Err   error
}

func (e *MazeError) Error() string { return fmt.Sprintf("graph %d: %v", e.Index, e.Err) }
func (e *MazeError) Unwrap() error { return e.Err }

func inMaze(index int, err error) error {
	if err == nil {
		return nil
	}
	return &MazeError{index, err}
}

// compare scores the three agents in one maze.
func compare(ctx context.Context, g *graph.Graph, untrained, learned *automaton.Model, random *rng.Rand) (Report, error) {
	w, err := newWorld(g)
	if err != nil {
		return Report{}, err
	}
	a, goals := agent{tolerance: reportTolerance, faintBelow: reportFaint}, w.drawGoals(random)
	var scores [3]Score
	for i, model := range []*automaton.Model{nil, untrained, learned} {
		var finishes tensor.Dense[float64]
		if model != nil {
			if finishes, err = solveOptions(ctx, g, model); err != nil {
				return Report{}, err
			}
		}
		if err := a.solve(ctx, w, finishes, goals); err != nil {
			return Report{}, err
		}
		scores[i] = a.score()
	}
	return Report{1, scores[0], scores[1], scores[2]}, nil
}

// solveOptions returns where each of a model's outputs finishes, as [option, start, target].
func solveOptions(ctx context.Context, g *graph.Graph, model *automaton.Model) (finishes tensor.Dense[float64], err error) {
	chain, err := automaton.Compile(g, model)
	if err != nil {
		return finishes, err
	}
	if finishes, err = tensor.New[float64](len(chain.Setup().StartStates), g.NumNodes(), g.NumNodes()); err != nil {
		return finishes, err
	}
	for option := range finishes.Shape[0] {
		result, err := chain.Solve(ctx, automaton.Options{Output: option, Threads: 1})
		if err != nil {
			return finishes, err
		}
		for start, row := range result.Rows {
			for target, prob := range row.All() {
				finishes.At(option, start)[target] = prob
			}
		}
	}
	return finishes, nil
}
