package train

import (
	"context"
	"math"
	"time"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/internal/rng"
)

// A restart is one automaton in training.
type restart struct {
	*problem
	number   int
	logits   *automaton.RoutingParams
	adam     Adam
	random   *rng.Rand
	examples curriculum

	age, polished int // updates in all, and in the last phase

	// Of the last turn.
	model   *automaton.Model
	verdict verdict
	loss    float64
}

// newRestart starts from some probabilities, or from a random walk if they are nil.
func (p *problem) newRestart(number int, probs *automaton.RoutingParams, opts Options) (r *restart, err error) {
	r = &restart{
		problem: p, number: number, adam: Adam{MaxNorm: maxGradientNorm},
		random: rng.New(opts.Seed, uint64(number)), examples: newCurriculum(len(p.training)),
	}
	least := leastResumedProb
	if probs == nil {
		if probs, err = p.builder.InitRoutingParams(p.firstPolicy(opts, r.random.Uint64())); err != nil {
			return nil, err
		}
		least = leastFirstProb
	} else {
		r.age = shiftUpdates
	}
	r.logits = probs.Clone()
	for i, p := range probs.Values() {
		r.logits.Values()[i] = math.Log(p + least)
	}
	return r, nil
}

func (p *problem) modelOf(probs *automaton.RoutingParams) *automaton.Model {
	return &automaton.Model{
		Params: probs, Relation: p.relation, Sources: p.sources,
		Setup: automaton.Setup{Variants: p.variants, BacktrackFails: automaton.DefaultBacktrackFails},
	}
}

// train takes one turn, and returns how many updates it made. It calls between after each.
func (r *restart) train(ctx context.Context, a allowance, phase Phase, cooled float64, threads int, between func() error) (updates int, err error) {
	start, grad := time.Now(), automaton.Gradient{Logits: r.logits.Clone()}
	batch := r.batchSize()
	var sum float64
	for ; updates < a.updates && time.Since(start) < a.time; updates++ {
		l, m := r.lesson(phase, cooled), r.modelOf(r.logits.Softmax())
		clear(grad.Logits.Values())
		for i := range batch {
			index := r.examples.next(r.random, i < l.hard)
			value, err := r.training[index].differentiate(ctx, m, threads, l.loss, &grad)
			if err != nil {
				return updates, err
			}
			r.examples.record(index, value)
			sum += value
		}
		if err := r.adam.Step(r.logits.Values(), grad.Logits.Values(), l.rate); err != nil {
			return updates, err
		}
		shrink(r.logits, 1-l.decay*l.rate)
		if r.age++; phase == Polish {
			r.polished++
		}
		if err := between(); err != nil {
			return updates + 1, err
		}
	}
	r.loss = sum / float64(max(updates*batch, 1))
	return updates, nil
}

// shrink draws each distribution's logits towards the largest, so that a choice that was
// dropped early can come back.
func shrink(logits *automaton.RoutingParams, factor float64) {
	values, largest, next := logits.Values(), logits.Max().Data, 0
	for d := range logits.Distributions() {
		for i := range logits.Choices(d) {
			values[i] = max((values[i]-largest[next])*factor, lowestLogit)
		}
		next++
	}
}
