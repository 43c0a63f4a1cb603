package options

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/layer"
	"github.com/gfsa-go/gfsa/automaton/train"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/maze"
	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/internal/rng"
)

// The shape of what is learned.
const (
	Count  = 4 // of options, each of which starts in the state of its number
	States = 6 // that they share
)

const (
	batchSize = 4
	// trainingTolerance leaves an error far below the noise of drawing mazes and goals.
	trainingTolerance = 1e-2
)

// The keys of the random streams.
const (
	trainingStream = iota
	evaluationStream
)

// newLayer returns untrained options, for every type of cell.
func newLayer(seed uint64) (*layer.Layer, *automaton.Builder, error) {
	builder, err := automaton.NewBuilder(maze.Schema(), automaton.Finish, automaton.Fail)
	if err != nil {
		return nil, nil, err
	}
	// Options that seldom change state start out apart, and each finds its own direction.
	init := automaton.Init{States: States, Stop: 0.03, StateChange: 0.02, Noise: 0.03, Seed: seed}
	l, err := layer.New(builder, layer.Config{Init: init, Outputs: Count})
	return l, builder, err
}

// An example is a maze, ready for the layer and for the agent.
type example struct {
	*world
	encoded *automaton.EncodedGraph
}

// A learner climbs the mean value, a batch of mazes at a time.
type learner struct {
	layer    *layer.Layer
	builder  *automaton.Builder
	adam     train.Adam
	examples []example
	agents   []agent // for each worker
	seed     uint64
}

func newLearner(ctx context.Context, mazes []*graph.Graph, seed uint64, threads int) (*learner, error) {
	if len(mazes) == 0 {
		return nil, ErrNoMazes
	}
	options, builder, err := newLayer(seed)
	if err != nil {
		return nil, err
	}
	l := &learner{layer: options, builder: builder, examples: make([]example, len(mazes)), agents: make([]agent, min(parallel.Workers(threads), batchSize)), seed: seed}
	for i := range l.agents {
		l.agents[i].tolerance = trainingTolerance
	}
	return l, parallel.For(ctx, threads, len(mazes), func(_, i int) (err error) {
		e := &l.examples[i]
		if e.world, err = newWorld(mazes[i]); err == nil {
			e.encoded, err = builder.EncodeGraph(mazes[i])
		}
		return inMaze(i, err)
	})
}

// resume replaces the options by a model's.
func (l *learner) resume(model *automaton.Model) error {
	if err := model.Validate(); err != nil {
		return err
	}
	b, logits := model.Params.Builder(), l.layer.Params().Values
	if !b.Schema().Equal(l.builder.Schema()) || !slices.Equal(b.Actions(), l.builder.Actions()) || len(model.Params.Values()) != len(logits) {
		return errors.New("the model to resume was not trained for options")
	}
	for i, weight := range model.Params.Values() {
		logits[i] = math.Log(weight)
	}
	return nil
}

// update takes one step, and returns the batch's score before it.
func (l *learner) update(ctx context.Context, rate float64) (mean Score, err error) {
	grads, scores := make([]*layer.Params, batchSize), make([]Score, batchSize)
	err = parallel.For(ctx, len(l.agents), batchSize, func(worker, i int) (err error) {
		random := rng.New(l.seed, trainingStream, uint64(l.adam.Steps), uint64(i))
		e := l.examples[random.Intn(len(l.examples))]
		scores[i], grads[i], err = l.differentiate(ctx, &l.agents[worker], e, e.drawGoals(random))
		return err
	})
	if err != nil {
		return Score{}, err
	}
	descent := l.layer.NewGradient().Values
	for i, grad := range grads {
		floats.AddScaled(descent, -1.0/batchSize, grad.Values)
		mean.add(scores[i], 1.0/batchSize)
	}
	return mean, l.adam.Step(l.layer.Params().Values, descent, rate)
}

// differentiate returns the agent's score in one maze, and the gradient of its value.
func (l *learner) differentiate(ctx context.Context, a *agent, e example, goals [Goals]graph.NodeID) (Score, *layer.Params, error) {
	pass, err := l.layer.Forward(ctx, layer.Input{Graph: e.encoded}, layer.Options{Threads: 1})
	if err != nil {
		return Score{}, nil, err
	}
	if err := a.solve(ctx, e.world, pass.Output, goals); err != nil {
		return Score{}, nil, err
	}
	a.differentiate(pass.Output)
	grad := l.layer.NewGradient()
	_, err = pass.Backward(ctx, layer.Dense(pass.Output), grad)
	return a.score(), grad, err
}
