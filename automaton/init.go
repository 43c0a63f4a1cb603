package automaton

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gfsa-go/gfsa/internal/rng"
)

// Init describes a policy to start from. Its zero value gives the noise-free walker with one state.
type Init struct {
	Variants, States int // 0 means 1

	// Stop is the chance of a special action, split evenly among them; 0 means 0.05. The
	// rest is split evenly among the out-edge types.
	Stop float64
	// StateChange is the chance that a move takes another state, split evenly among them.
	StateChange float64
	// Noise replaces each distribution p by a draw from Dirichlet(p / Noise), unless it is 0.
	Noise float64
	Seed  uint64
}

// InitRoutingParams returns the probabilities of a random walk, with optional noise.
func (b *Builder) InitRoutingParams(init Init) (*RoutingParams, error) {
	if !(init.Stop >= 0 && init.Stop <= 1 && init.StateChange >= 0 && init.StateChange <= 1) {
		return nil, fmt.Errorf("the chances of stopping (%v) and of changing state (%v) must lie between 0 and 1", init.Stop, init.StateChange)
	}
	if init.Noise != 0 && !(init.Noise >= 1e-300 && init.Noise <= math.MaxFloat32) {
		return nil, fmt.Errorf("the noise must be 0 or positive and finite, not %v", init.Noise)
	}
	p, err := b.NewRoutingParams(cmp.Or(init.Variants, 1), cmp.Or(init.States, 1))
	if err != nil {
		return nil, err
	}
	random := rng.New(init.Seed)
	var probs []float64
	for d := range p.Distributions() {
		probs = init.appendMean(probs[:0], len(b.inRoutes[d.InRoute].Out), p.states, d.State, len(b.actions))
		if init.Noise != 0 {
			for i := range probs {
				probs[i] /= init.Noise
			}
			random.Dirichlet(probs, probs)
		}
		next := 0
		for i := range p.Choices(d) {
			p.values[i] = probs[next]
			next++
		}
	}
	return p, nil
}

// appendMean appends one noise-free distribution, in the order of Choices.
func (init Init) appendMean(probs []float64, outs, states, state, actions int) []float64 {
	stop, stay := cmp.Or(init.Stop, 0.05), 1-init.StateChange
	if outs == 0 {
		stop = 1
	}
	if states == 1 {
		stay = 1
	}
	for choice := range outs * states {
		next := stay
		if choice%states != state {
			next = init.StateChange / float64(states-1)
		}
		probs = append(probs, (1-stop)/float64(outs)*next)
	}
	for range actions {
		probs = append(probs, stop/float64(actions))
	}
	return probs
}
