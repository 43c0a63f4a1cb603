package rng

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestSeedAndKeysNameAStream(t *testing.T) {
	r := New(9)
	r.Reset(1, 2, 3)
	assert.Equal(t, New(1, 2, 3).Perm(20), r.Perm(20))

	seen := map[uint64]bool{}
	for _, name := range [][]uint64{{0}, {1}, {0, 0}, {0, 1}, {1, 0}, {1, 1}, {0, 0, 0}, {0, 1, 2}, {0, 2, 1}} {
		h := Hash(name[0], name[1:]...)
		assert.False(t, seen[h], "%v collides", name)
		seen[h] = true
	}
}

func TestNeighbouringStreamsAreUncorrelated(t *testing.T) {
	const n = 20000
	first := make([]float64, n+1)
	for key := range first {
		first[key] = New(0, uint64(key)).Float64()
	}
	assert.Less(t, math.Abs(stat.Correlation(first[:n], first[1:], nil)), 5/math.Sqrt(n)) // five standard errors
}

func TestDirichletMoments(t *testing.T) {
	const n = 20000
	mean := []float64{0.2, 0, 0.5, 0.3}
	for _, total := range []float64{1e-300, 1e-6, 1e-3, 1, 100} {
		r, draw := New(1), make([]float64, len(mean))
		concentration := floats.ScaleTo(make([]float64, len(mean)), total, mean)
		first := make([]float64, n)
		for i := range first {
			r.Dirichlet(draw, concentration)
			require.Less(t, math.Abs(floats.Sum(draw)-1), 1e-14)
			require.Zero(t, draw[1])
			first[i] = draw[0]
		}
		variance := mean[0] * (1 - mean[0]) / (total + 1)
		assert.InDelta(t, mean[0], stat.Mean(first, nil), 5*math.Sqrt(variance/n)) // five standard errors
		assert.InEpsilon(t, variance, stat.Variance(first, nil), 0.06)             // likewise, at this kurtosis
	}
}

func TestDirichletOfZerosIsZero(t *testing.T) {
	draw := []float64{1, 1}
	New(1).Dirichlet(draw, []float64{0, 0})
	assert.Equal(t, []float64{0, 0}, draw)
}
