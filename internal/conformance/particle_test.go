package conformance

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/sampling"
)

// rolloutBound is how far the share of n rollouts may lie from its mean p. By Bernstein's
// inequality a correct sampler passes it with a chance below 1e-10, whatever the seed.
func rolloutBound(p float64, n int) float64 {
	const logOdds = 24 // 2·exp(−24) < 1e-10
	if p == 0 {
		return 0
	}
	linear := logOdds / (3 * float64(n))
	return linear + math.Sqrt(linear*linear+2*logOdds*p*max(1-p, 0)/float64(n))
}

func requireRolloutsNear(t *testing.T, c *golden, name string, steps int) {
	t.Helper()
	const allRollouts = 400_000
	nodes, want := c.graph.NumNodes(), c.floats(t, name)
	opts := sampling.Options{Rollouts: max(allRollouts/nodes, 4000), Steps: steps}
	rows, _, err := sampling.Estimate(t.Context(), c.chain(t), opts)
	require.NoError(t, err)
	require.Len(t, want, len(rows)*nodes)
	for i, p := range want {
		got, bound := rows[i/nodes].At(int32(i%nodes)), rolloutBound(p, opts.Rollouts)
		if !(math.Abs(got-p) <= bound) {
			t.Fatalf("%s[%d, %d] is estimated as %v, not %v ± %v", name, i/nodes, i%nodes, got, p, bound)
		}
	}
}

func TestGoldenParticles(t *testing.T) {
	eachGolden(t, func(t *testing.T, c *golden) {
		if c.Steps == 0 {
			t.Skip("a rollout cannot be limited to no actions")
		}
		c.model.BacktrackFails = 0
		requireRolloutsNear(t, c, "particle", c.Steps)
	})
}

func TestGoldenProbabilitiesByRollouts(t *testing.T) {
	eachGolden(t, func(t *testing.T, c *golden) { requireRolloutsNear(t, c, "probability", 0) })
}
