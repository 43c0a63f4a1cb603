package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func TestGoldenGradients(t *testing.T) {
	eachGolden(t, func(t *testing.T, c *golden) {
		if c.expected.Has("exact_grad_move") {
			checkGradient(t, c, "exact_grad", automaton.Options{})
			checkGradient(t, c, "exact_grad", automaton.Options{Engine: automaton.Iteration})
		}
		// With BACKTRACK the reference divides the mass that is cut off away, and we do not.
		backtracks := slices.Contains(c.model.Params.Builder().Actions(), automaton.Backtrack)
		if c.expected.Has("truncated_true_grad_move") && c.Normalized && !backtracks {
			checkGradient(t, c, "truncated_true_grad", automaton.Options{Steps: c.stepLimit()})
		}
	})
}

// checkGradient compares after the softmax, since the reference treats every probability as free.
func checkGradient(t *testing.T, c *golden, name string, opts automaton.Options) {
	cotangent := goldenArray[float64](t, c, "cotangent")
	var grad automaton.Gradient
	loss := func(i int, _ automaton.Row, dst []float64) { copy(dst, cotangent.At(i)) }
	require.NoError(t, c.chain(t).Differentiate(t.Context(), opts, loss, &grad))

	probs, want := c.model.Params, c.params(c.floats(t, name+"_move"), c.floats(t, name+"_special"))
	for d := range probs.Distributions() {
		throughSoftmax(want.Values(), probs.Values(), slices.Collect(probs.Choices(d)))
	}
	requireNear(t, name+" of the logits", want.Values(), grad.Logits.Values(), gradientTolerance)

	checkWeights := func(part string, weights, got tensor.Dense[float64]) {
		if weights.Shape == nil {
			return
		}
		want, size := c.floats(t, name+part), weights.Shape[weights.Rank()-1]
		for first := 0; first < len(want); first += size {
			choices := make([]int, size)
			for i := range choices {
				choices[i] = first + i
			}
			throughSoftmax(want, weights.Data, choices)
			throughSoftmax(got.Data, weights.Data, choices)
		}
		requireNear(t, name+part, want, got.Data, gradientTolerance)
	}
	checkWeights("_variants", c.model.VariantWeights, grad.VariantWeights)
	checkWeights("_start", c.model.StartDistribution, grad.StartDistribution)
}

// throughSoftmax replaces g by p·(g − Σ p·g) at the given positions.
func throughSoftmax(g, p []float64, choices []int) {
	mean := 0.0
	for _, i := range choices {
		mean += p[i] * g[i]
	}
	for _, i := range choices {
		g[i] = p[i] * (g[i] - mean)
	}
}
