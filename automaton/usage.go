package automaton

import (
	"context"

	"github.com/gfsa-go/gfsa/internal/scratch"
)

// Params returns the routing params that the matrix was built from.
func (m *TransitionMatrix) Params() *RoutingParams { return m.params }

// Observation returns what a walker observes in one row of [TransitionMatrix.Blocks].
func (m *TransitionMatrix) Observation(row int32) InRoute {
	return m.params.builder.inRoutes[m.inRoute(row)]
}

// Out returns the out-edge type of a move's block in [TransitionMatrix.Blocks].
func (m *TransitionMatrix) Out(block int32) string {
	origin := m.origins[block]
	return m.params.builder.inRoutes[origin.inRoute].Out[origin.out]
}

// CountChoices returns how often each choice is expected to be made, in the last attempt of
// one walker from each start. It counts the walkers that finish or, if finished is false, the
// others, of which those in a closed loop count for a finite part of their walk. It also
// returns how many such walkers are expected. It runs on one thread, at the cost of a gradient.
func (c *Chain) CountChoices(ctx context.Context, opts Options, finished bool) (counts *RoutingParams, walkers float64, err error) {
	// If the attempts that count earn 1, a choice's chance times the derivative by it is its
	// count. The tape pays the cotangent for finishing, less Σ cotangent·P for every ending.
	reward, charge := 1.0, 0.0
	if !finished {
		reward, charge = -1, 1
	}
	t := &training{grad: &Gradient{}, loss: func(_ int, row Row, cotangent []float64) {
		if finished {
			walkers += row.Finished
		} else {
			walkers += row.Failed + row.Unfinished
		}
		for node := range cotangent {
			cotangent[node] = reward
		}
		clear(row.Probs)
		row.Probs[0] = charge
	}}
	opts.Top, opts.MinProb, opts.Threads = 0, 0, 1
	p, err := c.newPlan(ctx, opts, t)
	if err != nil {
		return nil, 0, err
	}
	defer p.release()
	if err := c.prepareGradient(t.grad, p.starts); err != nil {
		return nil, 0, err
	}
	if err := p.answer(ctx, p.starts, make([]Row, len(p.starts))); err != nil {
		return nil, 0, err
	}
	sum := scratch.Zeros(len(c.matrix.table))
	defer scratch.Release(sum)
	if tape := p.workers[0].tape; tape != nil {
		tape.moveInto(sum)
	}
	return t.grad.Logits, walkers, c.matrix.setCounts(t.grad.Logits, sum)
}

// setCounts fills zeroed counts with p·g, by adding back the mean that addLogitGradient takes off.
func (m *TransitionMatrix) setCounts(counts *RoutingParams, g []float64) error {
	if err := m.addLogitGradient(counts, g); err != nil {
		return err
	}
	p, size, perVariant := m.params, m.blocks.Size, len(m.blocks.Tables[0])
	visits := counts.Sum()
	clear(visits.Data)
	for i, chance := range m.table {
		if row := i % perVariant / size; row%size < p.states {
			visits.At(i/perVariant, int(m.origins[row/size].inRoute))[row%size] += chance * g[m.tileAt(i)]
		}
	}
	const rounding = 1e-13 // of a distribution's visits, which is what the subtraction can leave behind
	for d := range p.Distributions() {
		visited := visits.At(d.Variant, d.InRoute)[d.State]
		n, _ := p.normaliser(d) // building the matrix checked those that are visited
		for i := range p.Choices(d) {
			count := counts.values[i] + n.of(p.values[i])*visited
			if counts.values[i] = 0; count > rounding*visited && visited > 0 {
				counts.values[i] = count
			}
		}
	}
	return nil
}
