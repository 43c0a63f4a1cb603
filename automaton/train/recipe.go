package train

import (
	"cmp"
	"math"

	"github.com/gfsa-go/gfsa/automaton"
)

// How one restart learns. docs/training.md gives the reasons.
const (
	firstRate, lastRate = 0.2, 0.04
	maxGradientNorm     = 200
	logitDecay          = 0.02 // for each unit of the rate
	lowestLogit         = -40

	// Added to each probability before its logarithm is taken, so that any choice can grow.
	leastFirstProb, leastResumedProb = 1e-5, 1e-9

	// The shift of edgeLoss rises from 0 at the start. Polishing adds a margin for wrong answers.
	shift, shiftUpdates   = 8, 250
	margin, marginUpdates = 10, 600
)

// firstPolicy describes the random walk that a restart begins with.
func (p *problem) firstPolicy(opts Options, seed uint64) automaton.Init {
	// A walker that sees how it arrived seldom needs its states, and learns best if it
	// starts out not using them. On a plain graph they are all the memory that it has.
	init := automaton.Init{States: 4, StateChange: 2e-4, Noise: 0.01}
	if p.plain {
		init = automaton.Init{States: 6, StateChange: 0.8, Stop: 0.3, Noise: 0.002}
	}
	init.States, init.Seed = cmp.Or(opts.States, init.States), seed
	if opts.Resume != nil {
		init.States = opts.Resume.Params.States()
	}
	if p.variants == automaton.SameLabel {
		init.Variants = 2
	}
	return init
}

// batchSize returns the number of examples in an update.
func (p *problem) batchSize() int {
	if p.ranked {
		return 1
	}
	return min(4, len(p.training))
}

// A lesson is how one update is made.
type lesson struct {
	loss        loss
	rate, decay float64
	hard        int // how many of the batch are drawn by their loss
}

// lesson follows the schedule. cooled runs from 0 to 1 over the polishing.
func (r *restart) lesson(phase Phase, cooled float64) lesson {
	shifted, widened := min(float64(r.age)/shiftUpdates, 1), min(float64(r.polished)/marginUpdates, 1)
	l := lesson{
		loss:  edgeLoss(shift*shifted, shift*shifted+margin*widened),
		rate:  firstRate * math.Pow(lastRate/firstRate, cooled),
		decay: logitDecay * (1 - widened),
	}
	switch {
	case r.ranked:
		l.loss = rankLoss
	case phase == Halve:
		l.hard = r.batchSize() / 4
	case phase == Polish:
		l.hard = r.batchSize() / 2
	}
	return l
}
