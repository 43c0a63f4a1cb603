// Package rng gives each piece of a job its own random stream, named by a seed and some
// keys, so that results do not depend on which goroutine runs which piece.
package rng

import (
	"math"
	"slices"

	//lint:ignore SA1019 The pinned PCG generator fixes the stream that each seed gives, whatever the Go release.
	"golang.org/x/exp/rand"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Rand is a PCG generator with the methods of [rand.Rand], such as Uint64, Float64,
// NormFloat64, Intn, Shuffle and Perm. It is not safe for concurrent use.
type Rand struct {
	*rand.Rand
	source rand.PCGSource
}

// New returns the generator of the stream that seed and keys name.
func New(seed uint64, keys ...uint64) *Rand {
	r := new(Rand)
	r.Rand = rand.New(&r.source)
	r.Reset(seed, keys...)
	return r
}

// Reset moves r to the start of another stream without allocating.
// The state is a hash because PCG streams from nearby raw seeds correlate.
func (r *Rand) Reset(seed uint64, keys ...uint64) { r.source.Seed(Hash(seed, keys...)) }

// Uint64 returns 64 random bits. It spares hot loops the interface call in [rand.Rand].
func (r *Rand) Uint64() uint64 { return r.source.Uint64() }

// Hash mixes a seed and keys into 64 bits. The order and number of the keys count.
func Hash(seed uint64, keys ...uint64) uint64 {
	h := mix(seed)
	for _, key := range keys {
		h = mix(h ^ key)
	}
	return h
}

// mix is one step of SplitMix64, a bijection in which every input bit affects every output bit.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Dirichlet fills dst with a draw from the Dirichlet distribution of the given finite
// concentrations. An entry whose concentration is 0 is exactly 0; the others sum to 1.
// The slices have the same length, and may be the same slice.
func (r *Rand) Dirichlet(dst, concentration []float64) {
	if len(dst) == 0 {
		return
	}
	for i, alpha := range concentration {
		dst[i] = r.logGamma(alpha)
	}
	largest := slices.Max(dst)
	if math.IsInf(largest, -1) {
		clear(dst)
		return
	}
	for i, x := range dst {
		dst[i] = math.Exp(x - largest)
	}
	floats.Scale(1/floats.Sum(dst), dst)
}

// logGamma returns the logarithm of a Gamma(alpha) draw, which itself underflows for a
// small alpha. It uses Gamma(alpha) = Gamma(alpha+1)·U^(1/alpha), where -log U is exponential.
func (r *Rand) logGamma(alpha float64) float64 {
	if alpha <= 0 {
		return math.Inf(-1)
	}
	boosted := distuv.Gamma{Alpha: alpha + 1, Beta: 1, Src: r}.Rand()
	return max(math.Log(boosted)-r.ExpFloat64()/alpha, -math.MaxFloat64)
}
