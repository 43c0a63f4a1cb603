package train

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAdamFollowsThePublishedFormula(t *testing.T) {
	adam, params := Adam{MaxNorm: 2}, []float64{1}
	want, mean, square := 1.0, 0.0, 0.0
	for i, g := range []float64{0.5, -7, 1e-9, 0, 3} {
		require.NoError(t, adam.Step(params, []float64{g}, 0.1))
		g, step := min(max(g, -2), 2), float64(i+1)
		mean, square = 0.9*mean+0.1*g, 0.95*square+0.05*g*g
		want -= 0.1 * mean / (1 - math.Pow(0.9, step)) / (math.Sqrt(square/(1-math.Pow(0.95, step))) + 1e-8)
		assert.InEpsilon(t, want, params[0], 1e-12)
	}
}

func TestAdamRefusesBadGradients(t *testing.T) {
	adam, params := Adam{}, []float64{1, 2}
	assert.ErrorIs(t, adam.Step(params, []float64{1, math.NaN()}, 0.1), ErrNotFinite)
	assert.Error(t, adam.Step(params, []float64{1}, 0.1))
	assert.Equal(t, []float64{1, 2}, params)
	assert.Zero(t, adam.Steps)
}
