// Package wide has numbers with the precision of a float64 and no limit on their exponent.
// Unlike a big.Float, one takes no memory of its own, and adding a tiny one costs nothing more.
package wide

import "math"

// A fraction is rescaled only when it leaves its range, which is seldom.
const (
	stepBits  = 256
	step      = 1 << stepBits
	low, high = 0x1p-128, 0x1p128
)

// A Float is a finite number that is not negative. Its zero value is 0.
type Float struct {
	fraction float64 // 0, or at least low and below high
	steps    int
}

// Of returns x as a Float.
func Of(x float64) Float { return scaled(x, 0) }

func scaled(x float64, steps int) Float {
	for ; x < low && x > 0; steps-- {
		x *= step
	}
	for ; x >= high && x <= math.MaxFloat64; steps++ {
		x /= step
	}
	return Float{x, steps}
}

// Float64 returns the nearest float64, which may be 0 or +Inf.
func (a Float) Float64() float64 { return math.Ldexp(a.fraction, a.steps*stepBits) }

// IsZero reports whether a is 0.
func (a Float) IsZero() bool { return a.fraction == 0 }

// Add returns a + b.
func (a Float) Add(b Float) Float {
	if a.IsZero() || !b.IsZero() && b.steps > a.steps {
		a, b = b, a
	}
	switch a.steps - b.steps {
	case 0:
		return scaled(a.fraction+b.fraction, a.steps)
	case 1:
		return scaled(a.fraction+b.fraction/step, a.steps)
	}
	return a
}

// Max returns the larger of a and b.
func (a Float) Max(b Float) Float {
	if a.IsZero() || !b.IsZero() && (b.steps > a.steps || b.steps == a.steps && b.fraction > a.fraction) {
		return b
	}
	return a
}

// Mul returns a·b.
func (a Float) Mul(b Float) Float { return scaled(a.fraction*b.fraction, a.steps+b.steps) }

// Div returns a/b, where b is not 0.
func (a Float) Div(b Float) Float { return scaled(a.fraction/b.fraction, a.steps-b.steps) }
