package options

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/maze"
	"github.com/gfsa-go/gfsa/internal/rng"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func drawn(text string) *graph.Graph { return must(must(maze.Parse(text)).Graph("")) }

func generated(size int, seed uint64, count int) (mazes []*graph.Graph) {
	for g, err := range maze.Graphs(context.Background(), seed, count, size, 0) {
		mazes = append(mazes, must(g, err))
	}
	return mazes
}

// Of two cells, one is the goal. Three of four moves stay, so z = exp V solves z = (1 + 3z)/4e,
// and each action reaches the goal with chance 1/(1 + 3z).
func TestTwoCellsByHand(t *testing.T) {
	w, a := must(newWorld(drawn(".."))), agent{tolerance: 1e-13}
	require.NoError(t, a.solve(t.Context(), w, tensor.Dense[float64]{}, w.drawGoals(rng.New(0))))
	z := 1 / (4*math.E - 3)
	assert.InEpsilon(t, math.Log(z), a.score().Value, 1e-10)
	assert.InEpsilon(t, 1+3*z, a.score().Actions, 1e-10)
}

// plainScore iterates the definition with dense matrices, one goal at a time.
func plainScore(w *world, finishes tensor.Dense[float64], goals [Goals]graph.NodeID) (mean Score) {
	n, games := w.cells(), float64(Goals*(w.cells()-1))
	var actions []*mat.Dense
	for action := range primitives + finishes.Shape[0] {
		step := mat.NewDense(n, n, nil)
		for cell := range n {
			if row := step.RawRowView(cell); action < primitives {
				row[w.next[cell][action]] = 1
			} else {
				copy(row, finishes.At(action-primitives, cell))
				row[cell] += 1 - floats.Sum(row)
			}
		}
		actions = append(actions, step)
	}
	for _, goal := range goals {
		value, left, q := make([]float64, n), make([]float64, n), make([]float64, len(actions))
		for range 150 {
			for cell := range n {
				if cell == int(goal) {
					continue
				}
				for i, step := range actions {
					q[i] = floats.Dot(step.RawRowView(cell), value) - 1
				}
				total, expected := floats.LogSumExp(q), 1.0
				for i, step := range actions {
					expected += math.Exp(q[i]-total) * floats.Dot(step.RawRowView(cell), left)
				}
				value[cell], left[cell] = total-math.Log(float64(len(actions))), expected
			}
		}
		mean.add(Score{floats.Sum(left), floats.Sum(value)}, 1/games)
	}
	return mean
}

func TestAgentMatchesItsDefinition(t *testing.T) {
	for seed, g := range append(generated(7, 0, 2), drawn("...#\n.#..")) {
		options, _, err := newLayer(uint64(seed))
		require.NoError(t, err)
		finishes := must(solveOptions(t.Context(), g, must(options.Model())))
		w := must(newWorld(g))
		goals := w.drawGoals(rng.New(uint64(seed)))
		want := plainScore(w, finishes, goals)
		for _, faint := range []float64{0, reportFaint, 0.05, 2} {
			a := agent{tolerance: 1e-12, faintBelow: faint}
			require.NoError(t, a.solve(t.Context(), w, finishes, goals))
			assert.InEpsilon(t, want.Value, a.score().Value, 1e-9)
			assert.InEpsilon(t, want.Actions, a.score().Actions, 1e-9)
		}
	}
}

func TestImplicitGradientMatchesFiniteDifferences(t *testing.T) {
	for seed, g := range append(generated(9, 1, 3), drawn("..#..#.\n.##..##")) {
		l, random := must(newLearner(t.Context(), []*graph.Graph{g}, uint64(seed), 1)), rng.New(uint64(seed))
		a, e, params := &agent{tolerance: 1e-13}, l.examples[0], l.layer.Params().Values
		goals, direction := e.drawGoals(random), make([]float64, len(params))
		for i := range params {
			params[i], direction[i] = params[i]+random.NormFloat64(), random.NormFloat64()
		}
		_, grad, err := l.differentiate(t.Context(), a, e, goals)
		require.NoError(t, err)
		at := slices.Clone(params)
		want := fd.Derivative(func(step float64) float64 {
			floats.AddScaledTo(params, at, step, direction)
			score, _, err := l.differentiate(t.Context(), a, e, goals)
			return must(score.Value, err)
		}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-4})
		assert.InEpsilon(t, want, floats.Dot(grad.Values, direction), 1e-5) // the difference is off by about step²
	}
}

func TestCellsWithNoWayToTheGoalAreLeftOut(t *testing.T) {
	var scores []Score
	for _, text := range []string{"..", "..#.#.."} {
		w, a := must(newWorld(drawn(text))), agent{tolerance: 1e-13}
		require.NoError(t, a.solve(t.Context(), w, tensor.Dense[float64]{}, w.drawGoals(rng.New(0))))
		scores = append(scores, a.score())
	}
	assert.InEpsilon(t, scores[0].Actions, scores[1].Actions, 1e-10)
	assert.InEpsilon(t, scores[0].Value, scores[1].Value, 1e-10)
}

func TestLearnedOptionsWinOnUnseenMazes(t *testing.T) {
	model := must(Train(t.Context(), maze.Graphs(t.Context(), 1, 20, 9, 0), Config{Updates: 60})).Model
	assert.Equal(t, []int{0, 1, 2, 3}, model.StartStates)
	report := must(Evaluate(t.Context(), model, maze.Graphs(t.Context(), 2, 5, 11, 0), 0, 0))
	assert.Less(t, report.Learned.Actions, 0.8*min(report.Primitives.Actions, report.Untrained.Actions))

	resumed := must(Train(t.Context(), maze.Graphs(t.Context(), 1, 20, 9, 0), Config{Updates: 1, Resume: model})).Model
	again := must(Evaluate(t.Context(), resumed, maze.Graphs(t.Context(), 2, 5, 11, 0), 0, 0))
	assert.InEpsilon(t, report.Learned.Actions, again.Learned.Actions, 0.05)
}

func TestThreadsChangeNothing(t *testing.T) {
	train := func(threads int) []float64 {
		return must(Train(t.Context(), maze.Graphs(t.Context(), 1, 5, 7, 0), Config{Updates: 3, Threads: threads})).Model.Params.Values()
	}
	assert.Equal(t, train(1), train(3))
}

func TestCancellingKeepsTheOptionsSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	result, err := Train(ctx, maze.Graphs(ctx, 1, 2, 5, 0), Config{Progress: func(Result) error { cancel(); return nil }})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, reportEvery, result.Updates)
	assert.NoError(t, result.Model.Validate())

	stop := errors.New("stop")
	_, err = Train(t.Context(), maze.Graphs(t.Context(), 1, 2, 5, 0), Config{Progress: func(Result) error { return stop }})
	assert.ErrorIs(t, err, stop)
}

func TestEachUpdateBeforeTheFirstReportGivesADraft(t *testing.T) {
	drafts := 0
	must(Train(t.Context(), maze.Graphs(t.Context(), 1, 2, 5, 0), Config{Updates: reportEvery + 2, Draft: func(m *automaton.Model) error {
		drafts++
		return m.Validate()
	}}))
	assert.Equal(t, reportEvery, drafts)
}

func TestGraphsThatAreNoMazes(t *testing.T) {
	plain := graph.NewBuilder(nil)
	plain.Link(plain.Node("a"), "", plain.Node("b"))
	oneWay := graph.NewBuilder(maze.Schema())
	oneWay.Connect(oneWay.AddNode(graph.Node{ID: "a", Type: "cell_xRxx"}), "R_out", oneWay.AddNode(graph.Node{ID: "b", Type: "cell_Lxxx"}), "L_in")
	for message, g := range map[string]*graph.Graph{
		`an edge of type "edge"`: must(plain.Build()),
		"no way back":            must(oneWay.Build()),
		"no two open cells":      drawn(".#."),
		"the limit is 2500":      generated(101, 0, 1)[0],
	} {
		_, err := newWorld(g)
		assert.ErrorContains(t, err, message)
	}
}

func BenchmarkUpdate(b *testing.B) {
	l := must(newLearner(b.Context(), generated(maze.DefaultSize, 1, 20), 0, 1))
	for b.Loop() {
		must(l.update(b.Context(), peakRate))
	}
}

func BenchmarkEvaluate(b *testing.B) {
	model := must(Train(b.Context(), maze.Graphs(b.Context(), 1, 20, 9, 0), Config{Updates: 60})).Model
	for b.Loop() {
		must(Evaluate(b.Context(), model, maze.Graphs(b.Context(), 2, 1, maze.DefaultSize, 1), 0, 1))
	}
}
