package automaton

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/internal/wide"
	"github.com/gfsa-go/gfsa/sparse"
)

// faintMass is so little that the moves after it may underflow.
const faintMass = 0x1p-200

// A rescuer answers the starts whose divisor is positive but too small for a float64, as at
// the head of a chain of a thousand nodes that each lose half the walkers to BACKTRACK. It
// keeps the factors of one class.
type rescuer struct {
	lu    *sparse.WideLU
	class int32
}

// needsRescue reports whether a lane of the batch found a divisor of 0 that may not be true.
func (w *worker) needsRescue(engine Engine, lane int) bool {
	if w.collector.scales[lane] != 0 || w.training != nil || engine == Stepping {
		return false
	}
	if engine == Iteration { // it has the system, which tells for sure
		return true
	}
	for b, i := &w.batch, lane; i < len(b.visits); i += b.lanes {
		if b.visits[i] < faintMass && b.visits[i] > 0 {
			return true
		}
	}
	return false
}

// rescue fills in a row again, unless all its walkers truly backtrack. It replaces the batch.
func (w *worker) rescue(ctx context.Context, r request) error {
	s, err := w.systemOf(r.Start)
	if err != nil {
		return err
	}
	w.load([]request{r})
	if !slices.ContainsFunc(w.batch.seeds, s.canCount) {
		return nil
	}
	mix := w.mixOf(r.Start)
	if w.rescuer.lu == nil || w.rescuer.class != w.Class(r.Start) {
		if w.rescuer.lu, err = w.factorWide(ctx, mix); errors.Is(err, sparse.ErrTooMuchFill) {
			return fmt.Errorf("from node number %d, fewer than 1e-308 of the attempts count, and the graph is too dense to eliminate: let some backtracks fail", r.Start)
		} else if err != nil {
			return err
		}
		w.rescuer.class = w.Class(r.Start)
	}
	visits, err := w.rescuer.lu.Visits(w.batch.seeds)
	if err == nil {
		w.fillWide(r.Row, visits, mix)
	}
	return err
}

func (p *plan) factorWide(ctx context.Context, mix mix) (*sparse.WideLU, error) {
	o, err := p.scalarOrdering()
	if err != nil {
		return nil, err
	}
	size := int32(p.matrix.blocks.Size)
	return sparse.FactorWide(ctx, o.matrix, o.Ordering, func(state int32) []float64 { return mix.at(state / size) })
}

func (w *worker) fillWide(row *Row, visits []wide.Float, mix mix) {
	m := w.matrix
	mass := func(outcome int) wide.Float { return visits[m.outcomeState(outcome)] }
	failed := mass(int(Fail)).Add(mass(int(Backtrack)).Mul(wide.Of(w.setup.BacktrackFails)))
	divisor := mass(int(Finish)).Add(failed).Add(mass(unfinished))
	if divisor.IsZero() {
		return
	}
	share := func(part wide.Float) float64 { return part.Div(divisor).Float64() }
	whole := Row{Start: row.Start, Nodes: w.readout().nodes, Probs: make([]float64, m.Nodes())}
	whole.Shares = Shares{share(mass(int(Finish))), share(failed), share(mass(unfinished))}
	whole.Probs[row.Start] = share(wide.Of(w.batch.atStart[0]))
	for tagged, node := range m.graph.InTaggedNodes {
		for v, weight := range mix.at(int32(tagged)) {
			for state := range m.States() {
				if chance := weight * m.blocks.Tables[v][m.endAt(m.firstEnd(int32(tagged)), state, Finish)]; chance > 0 {
					whole.Probs[node] = min(1, whole.Probs[node]+share(visits[tagged*m.blocks.Size+state].Mul(wide.Of(chance))))
				}
			}
		}
	}
	*row = whole.Trim(w.opts.Top, w.opts.MinProb)
}
