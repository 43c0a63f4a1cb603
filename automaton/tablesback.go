package automaton

import (
	"errors"
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/internal/scratch"
)

// tileAt returns where a position in the table lies in the table of the tiled layout.
func (m *TransitionMatrix) tileAt(i int) int {
	size := m.blocks.Size
	if size <= m.tile {
		return i
	}
	row, col, n := i/size, i%size, size/m.tile
	return ((row/m.tile*n+col/m.tile)*m.tile+row%m.tile)*m.tile + col%m.tile
}

// addLogitGradient adds p·(g − Σ p·g) to each distribution p's logits, where g is the derivatives
// by the table's probabilities, in the tiled layout.
func (m *TransitionMatrix) addLogitGradient(logits *RoutingParams, g []float64) error {
	p, finite := m.params, true
	m.throughTables(g, func(d Distribution, n normaliser, byChoice []float64) {
		// In a loop that is seldom left, g is huge and that of staying all but equals the mean.
		// Measuring from a choice that dominates keeps the difference from being rounded away.
		base, mean, rest := 0.0, 0.0, 0.0
		for i := range p.Choices(d) {
			if chance := n.of(p.values[i]); chance > 0.75 {
				base = byChoice[i]
			} else {
				mean, rest = mean+chance*byChoice[i], rest+chance
			}
		}
		mean -= rest * base
		for i := range p.Choices(d) {
			logits.values[i] += n.of(p.values[i]) * (byChoice[i] - base - mean)
		}
		finite = finite && math.Abs(mean) <= math.MaxFloat64
	})
	if !finite {
		return errors.New("the gradient is not finite: check the loss's derivatives")
	}
	return nil
}

// throughTables takes g back through fillTables. It visits each distribution that the graph
// uses, with the derivatives by its probabilities at their positions in the params.
func (m *TransitionMatrix) throughTables(g []float64, visit func(d Distribution, n normaliser, byChoice []float64)) {
	p := m.params
	byChoice := scratch.Floats(len(p.values))
	defer scratch.Release(byChoice)
	start, blocks := groupBy(len(p.builder.inRoutes), func(yield func(int32, int32) bool) {
		for block := 0; block < len(m.origins) && yield(m.origins[block].inRoute, int32(block)); block++ {
		}
	})
	var byMissing []float64
	for inRoute, route := range p.builder.inRoutes {
		own := blocks[start[inRoute]:start[inRoute+1]]
		if len(own) == 0 {
			continue
		}
		byMissing = slices.Grow(byMissing[:0], len(route.Out))[:len(route.Out)]
		for variant := range p.variants {
			for state := range p.states {
				d := Distribution{variant, inRoute, state}
				m.throughBlocks(byChoice, byMissing, g, d, own)
				n, _ := p.normaliser(d) // building the matrix checked it
				visit(d, n, byChoice)
			}
		}
	}
}

// throughBlocks sets one distribution's part of byChoice from the blocks of its in-route. It
// uses byMissing, of one number an out-edge type, as scratch.
func (m *TransitionMatrix) throughBlocks(byChoice, byMissing, g []float64, d Distribution, blocks []int32) {
	p, size := m.params, m.blocks.Size
	route := &p.builder.inRoutes[d.InRoute]
	by := func(i int) float64 { return g[m.tileAt(d.Variant*len(m.blocks.Tables[0])+i)] }
	moves := func(out int) []float64 { return byChoice[p.moveAt(d.Variant, route.First+out, d.State):][:p.states] }
	special := byChoice[p.specialAt(d.Variant, d.InRoute, d.State):][:len(p.builder.actions)]
	clear(special)
	clear(byMissing)
	for _, block := range blocks {
		if origin := &m.origins[block]; origin.out == endBlock {
			for i, action := range p.builder.actions {
				special[i] += by(m.endAt(block, d.State, action))
			}
			lost := by(m.endAt(block, d.State, p.builder.missingMove()))
			for r := range origin.missingRoutes(route) {
				byMissing[r-route.First] += lost
			}
		}
	}
	for out, lost := range byMissing {
		for next, byNext := 0, moves(out); next < len(byNext); next++ {
			byNext[next] = lost
		}
	}
	for _, block := range blocks {
		if out := int(m.origins[block].out); out >= 0 {
			for next, byNext := 0, moves(out); next < len(byNext); next++ {
				byNext[next] += by((int(block)*size+d.State)*size + next)
			}
		}
	}
}

// AddScore adds to grad.Logits the gradient of Σ weights[i]·log p[i], where p is the tables of
// [TransitionMatrix.Blocks], one after another. A weight must be 0 wherever p is.
func (m *TransitionMatrix) AddScore(grad *Gradient, weights []float64) error {
	if grad == nil {
		return errors.New("there is no gradient to add to")
	}
	if grad.Logits == nil {
		grad.Logits = m.params.zeros()
	}
	if len(weights) != len(m.table) || len(grad.Logits.values) != len(m.params.values) {
		return errors.New("the weights or the gradient's logits do not have the shape of the automaton")
	}
	byProb := scratch.Zeros(len(m.table))
	defer scratch.Release(byProb)
	for i, weight := range weights {
		if weight != 0 {
			byProb[m.tileAt(i)] = weight / m.table[i]
		}
	}
	return m.addLogitGradient(grad.Logits, byProb)
}
