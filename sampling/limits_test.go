package sampling_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/sampling"
)

func TestMissingArgumentsAreErrors(t *testing.T) {
	ctx, chain, opts := t.Context(), follow(link(2, "edge", 0, 1), "edge", 0), sampling.Options{}
	refused := func(_ any, err error) {
		t.Helper()
		require.Error(t, err)
	}
	refused(sampling.Stream(ctx, chain, opts, nil))
	refused(sampling.Walks(ctx, chain, opts, nil))
	refused(sampling.Differentiate(ctx, chain, opts, nil, new(automaton.Gradient)))
	refused(sampling.Differentiate(ctx, chain, opts, func(int, automaton.Row, []float64) {}, nil))
	for _, missing := range []*automaton.Chain{nil, {}} {
		refused(sampling.OneNodeParticleEstimate(ctx, missing, 0, opts))
		refused(sampling.Roll(ctx, missing, 0, 0, opts))
	}
}

func TestAllocationsDoNotGrowWithSteps(t *testing.T) {
	chain := follow(link(2, "edge", 0, 1, 1, 0), "edge*/^edge{3}/[same]", 0)
	allocations := func(steps int) float64 {
		return testing.AllocsPerRun(2, func() { estimate(t, chain, sampling.Options{Steps: steps, Rollouts: 10, Threads: 1}) })
	}
	require.LessOrEqual(t, allocations(5000), allocations(5))
}
