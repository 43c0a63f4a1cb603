package train

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// ErrNotFinite reports a gradient that holds a NaN or an infinity.
var ErrNotFinite = errors.New("the gradient is not finite")

// Adam is the optimiser of Kingma and Ba (2015), for one vector of parameters. Its zero
// value is ready to use. Saving its fields and restoring them continues a run exactly.
type Adam struct {
	Beta1, Beta2 float64 // how slowly Mean and Square forget; 0 means 0.9 and 0.95
	Epsilon      float64 // added to the root of Square; 0 means 1e-8
	MaxNorm      float64 // a longer gradient is scaled down to this length; 0 means no limit

	Steps        int       // taken so far
	Mean, Square []float64 // running averages of the gradient and of its square
}

// Step moves params against grad, each by at most about rate, and so minimises. It leaves
// grad as it is, and after an error everything else too.
func (a *Adam) Step(params, grad []float64, rate float64) error {
	if a.Mean == nil && a.Square == nil {
		a.Mean, a.Square = make([]float64, len(params)), make([]float64, len(params))
	}
	if n := len(params); len(grad) != n || len(a.Mean) != n || len(a.Square) != n {
		return fmt.Errorf("there are %d parameters, but %d derivatives and averages for %d", n, len(grad), len(a.Mean))
	}
	var squares float64
	for _, g := range grad {
		squares += g * g
	}
	norm := math.Sqrt(squares)
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		return ErrNotFinite
	}
	clip := 1.0
	if a.MaxNorm > 0 && norm > a.MaxNorm {
		clip = a.MaxNorm / norm
	}

	a.Steps++
	beta1, beta2 := cmp.Or(a.Beta1, 0.9), cmp.Or(a.Beta2, 0.95)
	// The averages start at 0. Folding the correction for that into these two saves a division.
	spread := math.Sqrt(1 - math.Pow(beta2, float64(a.Steps)))
	stride := rate * spread / (1 - math.Pow(beta1, float64(a.Steps)))
	epsilon := cmp.Or(a.Epsilon, 1e-8) * spread
	for i, g := range grad {
		g *= clip
		mean := beta1*a.Mean[i] + (1-beta1)*g
		square := beta2*a.Square[i] + (1-beta2)*g*g
		if math.Abs(mean) < negligible {
			mean = 0
		}
		if square < negligible {
			square = 0
		}
		a.Mean[i], a.Square[i] = mean, square
		params[i] -= stride * mean / (math.Sqrt(square) + epsilon)
	}
	return nil
}

// negligible is where an average is dropped, before it decays into the slow subnormal numbers.
const negligible = 1e-150
