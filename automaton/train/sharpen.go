package train

import (
	"context"

	"github.com/gfsa-go/gfsa/automaton"
)

// sharpen drops the best model's rarest choices, as many as the validation data can spare.
// What is left gives most wrong pairs no probability at all, however large the graph.
func (s *search) sharpen(ctx context.Context) error {
	const slack = 1.02 // a change in the mistakes that is well within chance
	for _, least := range [...]float64{1e-4, 1e-6} {
		sharp := *s.result.Model
		sharp.Params = sharp.Params.Clone()
		for d := range sharp.Params.Distributions() {
			dropRare(sharp.Params, d, least)
		}
		v, err := s.problem.validate(ctx, &sharp, s.workers)
		if err != nil {
			return err
		}
		spared := 1-v.F1() <= slack*(1-s.best.F1()) && v.MRR() >= s.best.MRR() && v.risk <= slack*s.best.risk+safeRisk
		if err := s.report(&sharp, v, Progress{Phase: Sharpen, Improved: spared}); err != nil || spared {
			return err
		}
	}
	return nil
}

// dropRare zeroes the choices that are below a share of the likeliest, and rescales the rest.
func dropRare(p *automaton.RoutingParams, d automaton.Distribution, share float64) {
	values := p.Values()
	var largest, sum float64
	for i := range p.Choices(d) {
		largest = max(largest, values[i])
	}
	for i := range p.Choices(d) {
		if values[i] < share*largest {
			values[i] = 0
		}
		sum += values[i]
	}
	for i := range p.Choices(d) {
		values[i] /= sum
	}
}
