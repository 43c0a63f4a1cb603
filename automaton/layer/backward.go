package layer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sampling"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Backward adds to grad the gradient of Σ cotangent·Output for the parameters, as they were
// during Forward, and returns that for the input's features. It can be called many times.
//
// It solves again those starts whose cotangent is not all 0, so a pass keeps no memory of the
// solver's, and a sparse cotangent is cheap. After an error, grad is as it was.
func (p *Pass) Backward(ctx context.Context, cotangent Cotangent, grad *Params) (Features, error) {
	if p == nil || p.layer == nil {
		return Features{}, errors.New("there is no pass: make one with Forward")
	}
	own := p.layer.NewGradient()
	if cotangent == nil || grad == nil || len(grad.Values) != len(own.Values) {
		return Features{}, errors.New("a backward pass needs a cotangent, and a gradient that its layer's NewGradient made")
	}
	starts := len(p.input.Starts)
	rows, err := cotangent.rows(len(p.chains), starts, p.probs.Shape[2])
	if err != nil {
		return Features{}, err
	}
	var features Features
	if p.opts.Rollouts == 0 {
		features = Features{VariantWeights: zerosLike(p.weights), StartDistribution: zerosLike(p.input.StartDistribution)}
	}
	for output := range p.chains {
		rows := rows[output*starts:][:starts]
		for start, r := range rows {
			if i := slices.IndexFunc(r.values, notFinite); i >= 0 {
				return Features{}, fmt.Errorf("the cotangent at [%d %d %d] is %v", output, start, r.node(i), r.values[i])
			}
		}
		if p.layer.config.Logits {
			p.uncalibrate(output, rows, own)
		}
		by := automaton.Gradient{VariantWeights: features.VariantWeights, StartDistribution: ofOutput(features.StartDistribution, output)}
		if err := p.differentiate(ctx, output, rows, &by); err != nil {
			return Features{}, err
		}
		if err := p.addRouting(own, output, by.Logits); err != nil {
			return Features{}, err
		}
	}
	if p.layer.config.EmbeddingSize > 0 {
		features.Embeddings = unweighVariants(p.input.Embeddings, p.params.Forms, p.weights, features.VariantWeights, own.Forms)
		features.VariantWeights = tensor.Dense[float64]{}
	}
	floats.Add(grad.Values, own.Values)
	return features, nil
}

func zerosLike(t tensor.Dense[float64]) tensor.Dense[float64] {
	if t.Shape == nil {
		return t
	}
	return tensor.Of(make([]float64, len(t.Data)), t.Shape...)
}

// uncalibrate takes the scale's and shift's gradients from one output's rows, and replaces
// them by the derivatives by the probabilities.
func (p *Pass) uncalibrate(output int, rows []row, grad *Params) {
	for start, r := range rows {
		probs, byProbs := p.probs.At(output, start), make([]float64, len(r.values))
		for i, value := range r.values {
			prob := probs[r.node(i)]
			grad.Scale[output] += value * logit(prob)
			grad.Shift[output] += value
			byProbs[i] = value * p.params.Scale[output] * logitSlope(prob)
		}
		rows[start].values = byProbs
	}
}

// differentiate takes one output's rows back through its chain. It solves each start once,
// however often the input lists it.
func (p *Pass) differentiate(ctx context.Context, output int, rows []row, grad *automaton.Gradient) error {
	starts, rowsOf := []graph.NodeID{}, map[graph.NodeID][]row{}
	for i, start := range p.input.Starts {
		if !slices.ContainsFunc(rows[i].values, func(value float64) bool { return value != 0 }) {
			continue
		}
		if rowsOf[start] == nil {
			starts = append(starts, start)
		}
		rowsOf[start] = append(rowsOf[start], rows[i])
	}
	if len(starts) == 0 {
		return ctx.Err()
	}
	loss := func(_ int, solved automaton.Row, cotangent []float64) {
		for _, r := range rowsOf[solved.Start] {
			for i, value := range r.values {
				cotangent[r.node(i)] += value
			}
		}
	}
	if p.opts.Rollouts != 0 {
		_, err := sampling.Differentiate(ctx, p.chains[output], p.sampleOptions(output, starts), loss, grad)
		return err
	}
	return p.chains[output].Differentiate(ctx, p.solveOptions(output, starts), loss, grad)
}

// addRouting adds a chain's gradient for its log-probabilities, which is nil if it was not solved.
func (p *Pass) addRouting(grad *Params, output int, byLogits *automaton.RoutingParams) (err error) {
	if byLogits == nil {
		return nil
	}
	i, _ := p.layer.config.place(output)
	if p.layer.config.Gates {
		if byLogits, err = p.params.logits[i].GatesGradient(byLogits); err != nil {
			return err
		}
	}
	floats.Add(grad.Routing.At(i), byLogits.Values())
	return nil
}
