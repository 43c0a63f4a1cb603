package sampling

import (
	"slices"

	"github.com/gfsa-go/gfsa/internal/kernel"
)

// An aliaser collects outcomes and turns them into alias tables, by Vose's method.
type aliaser struct {
	outcomes     []uint32
	weights      []float64
	small, large []int32
	table        []kernel.Slot // for pick
}

// add ignores an outcome of no weight, so that no draw can give it.
func (a *aliaser) add(outcome uint32, weight float64) {
	if weight > 0 {
		a.outcomes, a.weights = append(a.outcomes, outcome), append(a.weights, weight)
	}
}

func (a *aliaser) reset() { a.outcomes, a.weights = a.outcomes[:0], a.weights[:0] }

// appendTable appends a table of the outcomes added so far, and forgets them. There must be
// from 1 to width of them. However small its weight, each is given by at least one draw.
func (a *aliaser) appendTable(dst []kernel.Slot, width int) []kernel.Slot {
	dst = slices.Grow(dst, width)[:len(dst)+width]
	slots, sum := dst[len(dst)-width:], 0.0
	for _, weight := range a.weights {
		sum += weight
	}
	for len(a.weights) < width {
		a.outcomes, a.weights = append(a.outcomes, a.outcomes[0]), append(a.weights, 0)
	}
	weights, small, large, scale := a.weights, a.small[:0], a.large[:0], float64(width)/sum
	for i, outcome := range a.outcomes {
		slots[i] = kernel.Slot{Below: outcome, Above: outcome}
		if weights[i] = float64(weights[i] * scale); weights[i] < 1 { // the conversion forbids fusing
			small = append(small, int32(i))
		} else {
			large = append(large, int32(i))
		}
	}
	for len(small) > 0 && len(large) > 0 {
		i, j := small[len(small)-1], large[len(large)-1]
		slots[i].Above = a.outcomes[j]
		if weights[i] > 0 {
			// Within a slot, the draws lie width apart.
			slots[i].Threshold = max(uint64(weights[i]*0x1p64), uint64(width))
		}
		if weights[j] = weights[j] + weights[i] - 1; weights[j] < 1 {
			small[len(small)-1], large = j, large[:len(large)-1]
		} else {
			small = small[:len(small)-1]
		}
	}
	a.small, a.large = small, large
	a.reset()
	return dst
}

// appendIndices appends a table that picks a position in weights, of which one is positive.
func (a *aliaser) appendIndices(dst []kernel.Slot, weights []float64) []kernel.Slot {
	for i, weight := range weights {
		a.add(uint32(i), weight)
	}
	return a.appendTable(dst, len(weights))
}

// pick draws once from the outcomes added so far, and forgets them.
func (a *aliaser) pick(draw uint64) uint32 {
	a.table = a.appendTable(a.table[:0], len(a.weights))
	return kernel.Pick(a.table, draw)
}
