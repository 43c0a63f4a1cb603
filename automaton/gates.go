package automaton

import (
	"errors"
	"math"
	"slices"
)

// Gates reads p as the logits of independent gates and returns their probabilities. It
// suits policies that should take several moves equally, or none.
//
// Every move and FINISH is opened by the sigmoid of its logit. If those total 1 or more,
// they are divided by the total. Otherwise BACKTRACK takes its own sigmoid's share of the
// rest, and FAIL, whose logit is not read, takes what remains.
func (p *RoutingParams) Gates() (*RoutingParams, error) {
	if p.isMissing() {
		return nil, errNoParams
	}
	probs := p.zeros()
	return probs, p.eachGated(func(d Distribution, g gated) {
		for i := range p.Choices(d) {
			probs.values[i] = sigmoid(p.values[i]) / max(g.open, 1)
		}
		rest := max(1-g.open, 0)
		probs.values[g.backtrack] = rest * sigmoid(p.values[g.backtrack])
		probs.values[g.fail] = rest * sigmoid(-p.values[g.backtrack])
	})
}

// GatesGradient takes a gradient with respect to the log-probabilities of p.Gates(), such
// as [Gradient.Logits], and returns that with respect to the gate logits p.
func (p *RoutingParams) GatesGradient(logits *RoutingParams) (*RoutingParams, error) {
	if p.isMissing() || logits.isMissing() || len(logits.values) != len(p.values) {
		return nil, errors.New("the gradient and the gates differ in shape")
	}
	grad, by := p.zeros(), logits.values
	return grad, p.eachGated(func(d Distribution, g gated) {
		byOpen := 0.0 // the derivative through the total
		if g.open < 1 {
			byOpen = -(by[g.backtrack] + by[g.fail]) / (1 - g.open)
			grad.values[g.backtrack] = by[g.backtrack]*sigmoid(-p.values[g.backtrack]) - by[g.fail]*sigmoid(p.values[g.backtrack])
		} else {
			for i := range p.Choices(d) {
				if g.opens(i) {
					byOpen -= by[i] / g.open
				}
			}
		}
		for i := range p.Choices(d) {
			if g.opens(i) {
				grad.values[i] = sigmoid(-p.values[i]) * (by[i] + byOpen*sigmoid(p.values[i]))
			}
		}
	})
}

// gated describes one distribution of gates.
type gated struct {
	backtrack, fail int     // positions in the values
	open            float64 // the total of the other gates
}

func (g gated) opens(i int) bool { return i != g.backtrack && i != g.fail }

func (p *RoutingParams) eachGated(do func(Distribution, gated)) error {
	actions := p.builder.actions
	if len(actions) != numActions {
		return errors.New("gates need all of FINISH, BACKTRACK and FAIL")
	}
	for d := range p.Distributions() {
		special := p.specialAt(d.Variant, d.InRoute, d.State)
		g := gated{backtrack: special + slices.Index(actions, Backtrack), fail: special + slices.Index(actions, Fail)}
		for i := range p.Choices(d) {
			if g.opens(i) {
				g.open += sigmoid(p.values[i])
			}
		}
		do(d, g)
	}
	return nil
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
