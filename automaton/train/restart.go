package train

import (
	"cmp"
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
	r = &restart{problem: p, number: number, random: rng.New(opts.Seed, uint64(number)), adam: Adam{MaxNorm: knob("clip", 200)}}
	r.examples = newCurriculum(len(p.training))
	least := math.Exp(lowestLogit)
	if probs == nil {
		// A walker that sees how it arrived needs states seldom, and learns best if it starts
		// out not using them. On a plain graph they are all the memory it has.
		init := automaton.Init{States: 4, StateChange: knob("change", 2e-4), Noise: knob("noise", 0.01), Stop: knob("stop", 0.05), Seed: r.random.Uint64()}
		if p.plain {
			init.States, init.StateChange, init.Stop, init.Noise = 8, knob("change", 0.8), knob("stop", 0.3), knob("noise", 0.002)
		}
		init.States = cmp.Or(opts.States, init.States)
		if opts.Resume != nil {
			init.States = opts.Resume.Params.States()
		}
		if p.variants == automaton.SameLabel {
			init.Variants = 2
		}
		if probs, err = p.builder.InitRoutingParams(init); err != nil {
			return nil, err
		}
		least = knob("least", 1e-5)
	}
	r.logits = probs.Clone()
	for i, p := range probs.Values() {
		r.logits.Values()[i] = math.Log(p + least)
	}
	return r, nil
}

var lowestLogit = -knob("floor", 40)

func (p *problem) modelOf(probs *automaton.RoutingParams) *automaton.Model {
	return &automaton.Model{
		Params: probs, Relation: p.relation, Sources: p.sources,
		Setup: automaton.Setup{Variants: p.variants, BacktrackFails: knob("e", automaton.DefaultBacktrackFails)},
	}
}

// A lesson is how one update is made.
type lesson struct {
	loss        loss
	rate, decay float64
	hard        int // how many of the batch are drawn by their loss
}

// lesson follows the schedule. cooled runs from 0 to 1 over the polishing.
func (r *restart) lesson(phase Phase, cooled float64) lesson {
	shift := knob("shift", 8) * min(float64(r.age)/knob("ramp", 250), 1)
	l := lesson{loss: edgeLoss(shift, shift), rate: knob("rate", 0.2), decay: knob("decay", 0.02)}
	if phase == Halve {
		l.hard = int(knob("hard0", 1))
	}
	if phase == Polish {
		sharpened := min(float64(r.polished)/knob("sharp", 600), 1)
		l.loss = edgeLoss(shift+knob("rshift", 2)*sharpened, shift+knob("wshift", 10)*sharpened)
		l.rate *= math.Pow(knob("cool", 0.2), cooled)
		l.decay *= 1 - sharpened*knob("fade", 1)
		l.hard = int(knob("hard", 2))
	}
	if r.ranked {
		l.loss, l.hard = rankLoss, 0
	}
	return l
}

// train takes one turn, and returns how many updates it made.
func (r *restart) train(ctx context.Context, a allowance, phase Phase, cooled float64, threads int) (updates int, err error) {
	start, grad := time.Now(), automaton.Gradient{Logits: r.logits.Clone()}
	batch := min(int(knob("batch", 4)), len(r.training))
	if r.ranked {
		batch = int(knob("batch", 1))
	}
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
