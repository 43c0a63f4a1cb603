package automaton

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Limits on the shape of routing params.
const (
	MaxStates   = 1024
	MaxVariants = 256
	MaxParams   = 1 << 27
)

// RoutingParams hold one number for each choice that a walker can face. For every variant,
// in-route and state there is one distribution, over the in-route's moves, each with a next
// state, and the special actions.
//
// As a policy the numbers are weights, and each distribution is divided by its sum. The
// same type holds logits and gradients.
type RoutingParams struct {
	builder          *Builder
	variants, states int
	values           []float64 // the moves, then the special actions
}

// NewRoutingParams returns params that are all 0.
func (b *Builder) NewRoutingParams(variants, states int) (*RoutingParams, error) {
	if b.isMissing() {
		return nil, errNoBuilder
	}
	if states < 1 || states > MaxStates || variants < 1 || variants > MaxVariants {
		return nil, fmt.Errorf("an automaton has 1 to %d states and 1 to %d variants, not %d and %d", MaxStates, MaxVariants, states, variants)
	}
	count := variants * states * (b.routes*states + len(b.inRoutes)*len(b.actions))
	if count > MaxParams {
		return nil, fmt.Errorf("%d states on %d routes make %d params, and the limit is %d", states, b.routes, count, MaxParams)
	}
	return &RoutingParams{b, variants, states, make([]float64, count)}, nil
}

var errNoParams = errors.New("there are no routing params: make them with a Builder, or load a model")

func (p *RoutingParams) isMissing() bool { return p == nil || p.builder == nil }

// Builder returns the builder whose route order the params follow.
func (p *RoutingParams) Builder() *Builder { return p.builder }

// Variants returns the number of variants.
func (p *RoutingParams) Variants() int { return p.variants }

// States returns the number of states.
func (p *RoutingParams) States() int { return p.states }

// Values returns every number, those of Move and then those of Special. Like them, it
// shares the params' memory.
func (p *RoutingParams) Values() []float64 { return p.values }

// Move returns the moves as [variant, in-out route, state, next state].
func (p *RoutingParams) Move() tensor.Dense[float64] {
	return tensor.Of(p.values[:p.specialAt(0, 0, 0)], p.variants, p.builder.routes, p.states, p.states)
}

// Special returns the special actions as [variant, in-route, state, action].
func (p *RoutingParams) Special() tensor.Dense[float64] {
	return tensor.Of(p.values[p.specialAt(0, 0, 0):], p.variants, len(p.builder.inRoutes), p.states, len(p.builder.actions))
}

// Clone returns a copy.
func (p *RoutingParams) Clone() *RoutingParams { return p.with(slices.Clone(p.values)) }

func (p *RoutingParams) zeros() *RoutingParams { return p.with(make([]float64, len(p.values))) }

func (p *RoutingParams) with(values []float64) *RoutingParams {
	return &RoutingParams{p.builder, p.variants, p.states, values}
}

func (p *RoutingParams) moveAt(variant, route, state int) int {
	return ((variant*p.builder.routes+route)*p.states + state) * p.states
}

func (p *RoutingParams) specialAt(variant, inRoute, state int) int {
	return p.moveAt(p.variants, 0, 0) + ((variant*len(p.builder.inRoutes)+inRoute)*p.states+state)*len(p.builder.actions)
}

// A Distribution names the choices of one variant, in-route and state.
type Distribution struct {
	Variant, InRoute, State int
}

// Distributions yields every distribution, in the order of [RoutingParams.Sum].
func (p *RoutingParams) Distributions() iter.Seq[Distribution] {
	return func(yield func(Distribution) bool) {
		for variant := range p.variants {
			for inRoute := range p.builder.inRoutes {
				for state := range p.states {
					if !yield(Distribution{variant, inRoute, state}) {
						return
					}
				}
			}
		}
	}
}

// Choices yields the positions in [RoutingParams.Values] of one distribution's choices:
// each move with each next state, and then each special action.
func (p *RoutingParams) Choices(d Distribution) iter.Seq[int] {
	return func(yield func(int) bool) {
		runs := p.runs(d)
		for run := range runs.count {
			for i, end := runs.at(run); i < end; i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
}

// A runList locates a distribution's choices: a run of next states for each move, and then
// a run of special actions.
type runList struct{ count, move, states, special, actions int }

func (p *RoutingParams) runs(d Distribution) runList {
	route := &p.builder.inRoutes[d.InRoute]
	return runList{
		count: len(route.Out) + 1, move: p.moveAt(d.Variant, route.First, d.State), states: p.states,
		special: p.specialAt(d.Variant, d.InRoute, d.State), actions: len(p.builder.actions),
	}
}

func (r *runList) at(run int) (first, end int) {
	if run == r.count-1 {
		return r.special, r.special + r.actions
	}
	first = r.move + run*r.states*r.states
	return first, first + r.states
}

// Sum returns the sum of each distribution, as [variant, in-route, state].
func (p *RoutingParams) Sum() tensor.Dense[float64] { return p.reduce(p.sum) }

// Max returns the largest number of each distribution, as [variant, in-route, state].
func (p *RoutingParams) Max() tensor.Dense[float64] { return p.reduce(p.max) }

func (p *RoutingParams) reduce(of func(Distribution) float64) tensor.Dense[float64] {
	results := make([]float64, 0, p.variants*len(p.builder.inRoutes)*p.states)
	for d := range p.Distributions() {
		results = append(results, of(d))
	}
	return tensor.Of(results, p.variants, len(p.builder.inRoutes), p.states)
}

func (p *RoutingParams) sum(d Distribution) (sum float64) {
	for i := range p.Choices(d) {
		sum += p.values[i]
	}
	return sum
}

func (p *RoutingParams) max(d Distribution) float64 {
	largest := math.Inf(-1)
	for i := range p.Choices(d) {
		largest = max(largest, p.values[i])
	}
	return largest
}

// Softmax reads p as logits and returns their probabilities. A logit may be −Inf.
func (p *RoutingParams) Softmax() *RoutingParams {
	probs := p.zeros()
	for d := range p.Distributions() {
		largest, sum := p.max(d), 0.0
		for i := range p.Choices(d) {
			probs.values[i] = math.Exp(p.values[i] - largest)
			sum += probs.values[i]
		}
		for i := range p.Choices(d) {
			probs.values[i] /= sum
		}
	}
	return probs
}

// Validate reports the first distribution that cannot be read as weights.
func (p *RoutingParams) Validate() error {
	if p.isMissing() {
		return errNoParams
	}
	for d := range p.Distributions() {
		if _, err := p.normaliser(d); err != nil {
			return err
		}
	}
	return nil
}

// normaliser checks a distribution and returns what turns its weights into probabilities.
func (p *RoutingParams) normaliser(d Distribution) (normaliser, error) {
	runs, sum, signs := p.runs(d), 0.0, uint64(0)
	for run := range runs.count {
		first, end := runs.at(run)
		part := 0.0
		for _, weight := range p.values[first:end] {
			part, signs = part+weight, signs|math.Float64bits(weight)
		}
		sum += part
	}
	if signs>>63 == 0 && wellScaled(sum) {
		return normaliser{1, sum}, nil
	}
	var weights []float64
	for i := range p.Choices(d) {
		weights = append(weights, p.values[i])
	}
	n, err := newNormaliser(weights)
	if err != nil {
		return n, fmt.Errorf("the routing params for %v, in state %d of variant %d, %w", p.builder.inRoutes[d.InRoute], d.State, d.Variant, err)
	}
	return n, nil
}
