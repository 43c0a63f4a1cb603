package automaton

import (
	"errors"
	"math"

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
		mean := 0.0
		for i := range p.Choices(d) {
			mean += n.of(p.values[i]) * byChoice[i]
		}
		for i := range p.Choices(d) {
			logits.values[i] += n.of(p.values[i]) * (byChoice[i] - mean)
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
	p, size := m.params, m.blocks.Size
	states, b := p.states, p.builder
	byChoice := scratch.Floats(len(p.values))
	defer scratch.Release(byChoice)
	used := make([]bool, len(b.inRoutes))
	each := func(inRoute int, do func(Distribution)) {
		for variant := range p.variants {
			for state := range states {
				do(Distribution{variant, inRoute, state})
			}
		}
	}
	for block := range m.origins {
		origin := &m.origins[block]
		inRoute := int(origin.inRoute)
		route := &b.inRoutes[inRoute]
		for variant := 0; variant < p.variants && !used[inRoute]; variant++ {
			clear(byChoice[p.moveAt(variant, route.First, 0):p.moveAt(variant, route.First+len(route.Out), 0)])
			clear(byChoice[p.specialAt(variant, inRoute, 0):p.specialAt(variant, inRoute+1, 0)])
		}
		used[inRoute] = true
		each(inRoute, func(d Distribution) {
			by := func(i int) float64 { return g[m.tileAt(d.Variant*len(m.blocks.Tables[0])+i)] }
			moves := func(out int) []float64 { return byChoice[p.moveAt(d.Variant, route.First+out, d.State):][:states] }
			switch origin.out {
			case laterEndBlock:
			case endBlock:
				for i, action := range b.actions {
					byChoice[p.specialAt(d.Variant, inRoute, d.State)+i] += by(m.endAt(int32(block), d.State, action))
				}
				lost := by(m.endAt(int32(block), d.State, b.missingMove()))
				for out := 0; origin.missing != "" && out < len(route.Out); out++ {
					for next := 0; origin.lacks(out) && next < states; next++ {
						moves(out)[next] += lost
					}
				}
			default:
				for next := range states {
					moves(int(origin.out))[next] += by((block*size+d.State)*size + next)
				}
			}
		})
	}
	for inRoute := range used {
		if used[inRoute] {
			each(inRoute, func(d Distribution) {
				n, _ := p.normaliser(d) // building the matrix checked it
				visit(d, n, byChoice)
			})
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
