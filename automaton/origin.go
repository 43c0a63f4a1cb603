package automaton

import (
	"errors"

	"github.com/gfsa-go/gfsa/internal/scratch"
)

// OutType returns the out-edge type that a block of [TransitionMatrix.Blocks] moves along, as
// a position in its in-route's Out list. It is negative for the blocks that end an attempt.
func (m *TransitionMatrix) OutType(block int32) int { return int(m.origins[block].out) }

// AddScore adds to grad.Logits the gradient of Σ weights[i]·log p[i], where p is the tables of
// [TransitionMatrix.Blocks], one after another. A weight must be 0 wherever p is.
func (m *TransitionMatrix) AddScore(grad *Gradient, weights []float64) error {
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
