package automaton

import (
	"errors"
	"fmt"
	"math"
)

// A normaliser divides weights by their sum. It scales them first, by a power of two, if
// that sum would overflow.
type normaliser struct{ scale, sum float64 }

const overflowScale = 0x1p-64

func (n normaliser) of(weight float64) float64 { return weight * n.scale / n.sum }

func wellScaled(sum float64) bool { return sum > 0 && sum <= math.MaxFloat64 }

// newNormaliser returns an error that completes a sentence about the weights.
func newNormaliser(weights []float64) (normaliser, error) {
	for _, scale := range [...]float64{1, overflowScale} {
		n := normaliser{scale: scale}
		for _, w := range weights {
			if !(w >= 0 && w <= math.MaxFloat64) {
				return n, fmt.Errorf("hold %v: weights must be finite and not negative", w)
			}
			n.sum += w * scale
		}
		if wellScaled(n.sum) {
			return n, nil
		}
	}
	return normaliser{}, errors.New("are all 0: some choice must have a positive weight")
}

// normalise divides weights that have been validated.
func normalise(dst, weights []float64) {
	n, _ := newNormaliser(weights)
	for i, w := range weights {
		dst[i] = n.of(w)
	}
}
