package automaton

import "github.com/gfsa-go/gfsa/internal/kernel"

// A series follows the convergence of one lane.
type series struct {
	tolerance float64
	scale     float64 // what the tolerance is relative to: the divisor so far
	ofValues  bool    // the scale is instead set by the first sweep

	moving    float64 // after the last sweep
	spreading bool    // the last sweep got to new states
	converged bool
	leftOver  float64 // a bound on the mass that is misplaced or missing

	sweeps   int
	averaged int     // how many sweeps' losses make up loss
	loss     float64 // the share of the moving mass that a sweep takes away
}

// update reads the sums of a sweep, and sets the lane's inputs for the next.
//
// Once the increments shrink by a steady ratio, the rest of the series is the last one times
// 1/(1 − ratio). The misfit, times that factor, is exactly what would then be left moving.
// It can add to a row's error three times: in F, in the divisor, and as the leftOver.
func (s *series) update(sums *kernel.Sweep, lane int) {
	if s.converged {
		sums.Gain[lane] = 0
		return
	}
	moving, counted := sums.Moving[lane], sums.Counted[lane]
	if s.ofValues && s.scale == 0 {
		s.scale = moving
	}
	tail := 1 / (1 - sums.Ratio[lane])
	misfit := (sums.Misfit[lane] + 0x1p-52*moving) * tail // rounding limits how near to 1 a ratio can be trusted
	s.spreading = moving > 0 && sums.Fresh[lane] > 0
	switch sums.Gain[lane] = 1; {
	case moving <= s.tolerance/2*(s.scale+counted):
		s.converged, s.leftOver = true, moving
	case misfit <= s.tolerance/3*(s.scale+counted*tail):
		s.converged, s.leftOver, sums.Gain[lane] = true, misfit, tail
	}
	sums.Ratio[lane] = s.nextRatio(moving, sums.Misfit[lane] < 0x1p-40*moving)
	s.scale, s.moving = s.scale+counted, moving
}

// nextRatio guesses by how much the next sweep will shrink the increments, or returns 0.
//
// A sum over many states rounds too coarsely for walks of a million steps, so a steady ratio is
// averaged over many sweeps. The average restarts as their number doubles, to forget the early ones.
func (s *series) nextRatio(moving float64, steady bool) float64 {
	if s.sweeps++; !steady || s.sweeps&(s.sweeps-1) == 0 {
		s.averaged, s.loss = 0, 0
	}
	if !(moving < s.moving) {
		return 0
	}
	s.averaged++
	s.loss += ((s.moving-moving)/s.moving - s.loss) / float64(s.averaged)
	return min(1-s.loss, 1-0x1p-53)
}
