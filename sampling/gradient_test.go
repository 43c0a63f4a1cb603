package sampling_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/sampling"
)

func linearLoss(_ int, row automaton.Row, cotangent []float64) {
	for node := range cotangent {
		cotangent[node] = 1 + math.Sin(float64(3*node+int(row.Start)))
	}
}

func reinforce(t testingT, chain *automaton.Chain, opts sampling.Options, loss automaton.Loss) []float64 {
	var grad automaton.Gradient
	_, err := sampling.Differentiate(t.Context(), chain, opts, loss, &grad)
	require.NoError(t, err)
	return grad.Logits.Values()
}

// requireUnbiased compares the mean over seeds with the exact gradient. The slack covers
// choices so rare that no seed's rollouts take them.
func requireUnbiased(t testingT, chain *automaton.Chain, rollouts, seeds int, slack float64) {
	var want automaton.Gradient
	require.NoError(t, chain.Differentiate(t.Context(), automaton.Options{}, linearLoss, &want))
	samples := make([][]float64, len(want.Logits.Values()))
	for seed := range seeds {
		for i, g := range reinforce(t, chain, sampling.Options{Rollouts: rollouts, Seed: uint64(seed)}, linearLoss) {
			samples[i] = append(samples[i], g)
		}
	}
	for i, exact := range want.Logits.Values() {
		mean, deviation := stat.MeanStdDev(samples[i], nil)
		if bound := 10*stat.StdErr(deviation, float64(seeds)) + slack; !(math.Abs(mean-exact) <= bound) {
			require.Failf(t, "the gradient is off", "logit %d has %v, not %v ± %v", i, mean, exact, bound)
		}
	}
}

func TestTheGradientIsUnbiased(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { requireUnbiased(t, drawChain(t), 100, 30, 0.01) })
}

func TestTheBaselineAddsNoBias(t *testing.T) {
	chain := follow(link(3, "edge", 0, 1, 1, 0, 1, 2), "edge*", 0.5)
	for rollouts, seeds := range map[int]int{1: 5000, 2: 5000, 1500: 30} {
		requireUnbiased(t, chain, rollouts, seeds, 1e-12)
	}
}

func TestTheBaselineCancelsAConstantReward(t *testing.T) {
	chain := follow(link(2, "edge", 0, 1, 1, 0), "edge*", 0)
	grad := reinforce(t, chain, sampling.Options{Rollouts: 1024}, func(_ int, _ automaton.Row, cotangent []float64) {
		cotangent[0], cotangent[1] = 8, 8
	})
	require.Equal(t, make([]float64, len(grad)), grad)
}

func TestTheGradientIsTheSameAtAnyThreadCount(t *testing.T) {
	chain := follow(powerLawGraph(100, 3), "edge*", 0)
	require.Equal(t, reinforce(t, chain, sampling.Options{Threads: 1}, linearLoss), reinforce(t, chain, sampling.Options{Threads: 5}, linearLoss))
}
