package automaton

import (
	"context"
	"fmt"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// An Unroll follows one attempt from one start, action by action. Its last axes of special
// actions are indexed by [Action], and a BACKTRACK stays where it was taken.
type Unroll struct {
	Start graph.NodeID

	StartStates     []float64             // [state], before any action
	InitialSpecial  []float64             // [action], taken before any move
	InTaggedStates  tensor.Dense[float64] // [step, in-tagged node, state], after 1, 2, … actions
	InTaggedSpecial tensor.Dense[float64] // [step, in-tagged node, action], in all by then

	matrix *TransitionMatrix
}

// Unroll follows the walkers from start, for one output relation, through some actions.
func (c *Chain) Unroll(ctx context.Context, start graph.NodeID, output, steps int) (*Unroll, error) {
	if _, err := c.Starts([]graph.NodeID{start}, output); err != nil {
		return nil, err
	}
	m := c.matrix
	u := &Unroll{Start: start, StartStates: make([]float64, m.States()), InitialSpecial: make([]float64, numActions), matrix: m}
	_, err := tensor.Size(steps, m.InTagged()+m.Nodes(), 2*(m.States()+numActions))
	if err != nil {
		return nil, fmt.Errorf("unrolling %d steps: %w", steps, err)
	}
	u.InTaggedStates, _ = tensor.New[float64](steps, m.InTagged(), m.States())
	u.InTaggedSpecial, _ = tensor.New[float64](steps, m.InTagged(), numActions)
	c.StartWeights(u.StartStates, start, output)

	weights := make([]float64, m.Variants())
	for step := range steps {
		next := u.InTaggedStates.At(step)
		if step == 0 {
			c.VariantWeights(weights, start, start)
			m.act(next, u.InitialSpecial, int32(m.InTagged())+start, u.StartStates, weights)
			continue
		}
		now, special := u.InTaggedStates.At(step-1), u.InTaggedSpecial.At(step)
		copy(special, u.InTaggedSpecial.At(step-1))
		for row, node := range m.graph.InTaggedNodes {
			c.VariantWeights(weights, start, node)
			m.act(next, special[row*numActions:], int32(row), now[row*m.States():][:m.States()], weights)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return u, nil
}

// act adds one action of the walkers in a row to the next positions and to the special actions.
func (m *TransitionMatrix) act(next, special []float64, row int32, walkers, variantWeights []float64) {
	size := m.blocks.Size
	for state, mass := range walkers {
		for v, weight := range variantWeights {
			if mass*weight == 0 {
				continue
			}
			for _, e := range m.blocks.Row(row) {
				for to, p := range m.blocks.Block(v, e.Block)[state*size:][:size] {
					if action := int(e.Col)*size + to - m.transientStates(); p > 0 && action >= 0 {
						special[action] += mass * weight * p
					} else if p > 0 {
						next[int(e.Col)*m.States()+to] += mass * weight * e.Scale * p
					}
				}
			}
		}
	}
}

// PerNode adds up the unroll by node, from time 0: [time, node, states and then actions].
func (u *Unroll) PerNode() tensor.Dense[float64] {
	m, steps := u.matrix, u.InTaggedStates.Shape[0]
	states := m.States()
	shape := []int{steps + 1, m.Nodes(), states + numActions}
	perNode := tensor.Of(make([]float64, shape[0]*shape[1]*shape[2]), shape...)
	copy(perNode.At(0, int(u.Start)), u.StartStates)
	for step := range steps {
		copy(perNode.At(step+1, int(u.Start))[states:], u.InitialSpecial)
		for row, node := range m.graph.InTaggedNodes {
			sums := perNode.At(step+1, int(node))
			for state, mass := range u.InTaggedStates.At(step, row) {
				sums[state] += mass
			}
			for action, mass := range u.InTaggedSpecial.At(step, row) {
				sums[states+action] += mass
			}
		}
	}
	return perNode
}
