package kernel

import "math"

// Lookahead is how many spare items Relax needs at the end of its sources, to prefetch.
const Lookahead = 24

// A State is one unknown of a scalar system. It is fed by the sources First up to End.
type State struct {
	First, End int32
	Back       float64 // the share of it that the next sweep will pick up
	Counted    float64 // the share of it that stops and counts toward the divisor
}

// A Sweep holds one value a lane for each input and each sum of Relax.
type Sweep struct {
	Gain  [Lanes]float64 // in: the multiple of the last increment to add to x
	Ratio [Lanes]float64 // in: the guess for new increment / last increment

	Moving  [Lanes]float64 // Σ |new|·Back
	Misfit  [Lanes]float64 // Σ |new − Ratio·last|·Back
	Counted [Lanes]float64 // Σ new·Counted
	Fresh   [Lanes]float64 // Σ |new| over the states whose x is still 0
}

// Relax is one Gauss-Seidel sweep on the increments d of a series whose sum is x. For each
// state in order it moves Gain·d into x, sets d = Σ weights·d[sources], and adds to the
// sums. The first sweep finds the right-hand side in x, and moves it into d.
func Relax(x, d, weights []float64, sources, order []int32, states []State, sweep *Sweep, first bool, lanes int) {
	if set := fastest(lanes); set != nil {
		set.relax(x, d, weights, sources, order, states, sweep, first)
		return
	}
	plainRelax(x, d, weights, sources, order, states, sweep, first, lanes)
}

func plainRelax(x, d, weights []float64, sources, order []int32, states []State, sweep *Sweep, first bool, lanes int) {
	for _, i := range order {
		var next [Lanes]float64
		state, sum, last := states[i], slot(x, i, lanes), slot(d, i, lanes)
		if first {
			copy(next[:], sum)
			clear(sum)
		}
		for e := state.First; e < state.End; e++ {
			axpy(next[:lanes], weights[e], slot(d, sources[e], lanes))
		}
		for lane, value := range next[:lanes] {
			sum[lane] += sweep.Gain[lane] * last[lane]
			sweep.Moving[lane] += math.Abs(value) * state.Back
			sweep.Misfit[lane] += math.Abs(value-sweep.Ratio[lane]*last[lane]) * state.Back
			sweep.Counted[lane] += value * state.Counted
			if sum[lane] == 0 {
				sweep.Fresh[lane] += math.Abs(value)
			}
			last[lane] = value
		}
	}
}
