package automaton

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/internal/scratch"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A Gradient holds the derivatives of a loss. [Chain.Differentiate] adds to it, and makes
// whichever of its parts the chain has and it still lacks.
type Gradient struct {
	// Logits is with respect to the logarithms of the routing params, which makes it the
	// gradient for the logits of [RoutingParams.Softmax]. See also [RoutingParams.GatesGradient].
	Logits *RoutingParams
	// These are with respect to the weights in the [Setup], and have their shapes.
	VariantWeights, StartDistribution tensor.Dense[float64]
}

// A Loss is given the row of the index-th start, with a probability for every node, and writes
// into the zeroed cotangent the loss's derivative by each. It may be called from several
// goroutines at once, and must not keep either slice.
type Loss func(index int, row Row, cotangent []float64)

// Differentiate solves the chain, shows each row to loss, and adds that loss's gradient to grad.
// The gradient is that of the very probabilities shown, whatever the engine or limit on steps,
// and is finite even with closed loops. Rows are never trimmed. After an error, grad is unspecified.
func (c *Chain) Differentiate(ctx context.Context, opts Options, loss Loss, grad *Gradient) error {
	opts.Top, opts.MinProb = 0, 0
	t := &training{loss: loss, grad: grad}
	p, err := c.newPlan(ctx, opts, t)
	if err != nil {
		return err
	}
	defer p.release()
	if err := c.prepareGradient(grad, p.starts); err != nil {
		return err
	}
	rows := make([]Row, len(p.starts))
	for i, start := range p.starts {
		rows[i].Start = start
	}

	// The tasks' gradients are added in order, so that threads cannot change the rounding.
	sum := scratch.Zeros(len(c.matrix.table))
	defer scratch.Release(sum)
	tasks := p.tasks(rows)
	added := make([]sync.WaitGroup, len(tasks))
	for i := range added {
		added[i].Add(1)
	}
	err = parallel.For(context.WithoutCancel(ctx), len(p.workers), len(tasks), func(worker, i int) error {
		defer added[i].Done()
		w := &p.workers[worker]
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.answer(ctx, tasks[i]); err != nil {
			return err
		}
		if i > 0 {
			added[i-1].Wait()
		}
		w.tape.moveInto(sum)
		return nil
	})
	if err != nil {
		return err
	}
	return c.matrix.addLogitGradient(grad.Logits, sum)
}

// training is what a plan needs to find gradients.
type training struct {
	loss Loss
	grad *Gradient
}

func (c *Chain) prepareGradient(grad *Gradient, starts []int32) error {
	if grad.Logits == nil {
		grad.Logits = c.matrix.params.zeros()
	}
	if len(grad.Logits.values) != len(c.matrix.params.values) {
		return errors.New("the gradient's logits do not have the shape of the routing params")
	}
	prepare := func(part *tensor.Dense[float64], like tensor.Dense[float64]) error {
		if part.Shape == nil {
			*part = tensor.Of(make([]float64, len(like.Data)), like.Shape...)
		}
		if !slices.Equal(part.Shape, like.Shape) || len(part.Data) != len(like.Data) {
			return errors.New("the gradient's weights do not have the shapes of those in the setup")
		}
		if len(slices.Compact(slices.Sorted(slices.Values(starts)))) < len(starts) {
			return errors.New("a gradient for each start's own weights needs distinct starts")
		}
		return nil
	}
	if c.setup.Variants == Given {
		if err := prepare(&grad.VariantWeights, c.setup.VariantWeights); err != nil {
			return err
		}
	}
	if c.setup.StartDistribution.Shape != nil {
		return prepare(&grad.StartDistribution, c.setup.StartDistribution)
	}
	return nil
}

// tileAt returns where a position in the table lies in the table of the tiled layout.
func (m *TransitionMatrix) tileAt(i int) int {
	size := m.blocks.Size
	if size <= m.tile {
		return i
	}
	row, col, n := i/size, i%size, size/m.tile
	return ((row/m.tile*n+col/m.tile)*m.tile+row%m.tile)*m.tile + col%m.tile
}

// addLogitGradient takes g, the derivatives by the table's probabilities in the tiled layout,
// back through BuildTransitionMatrix: each distribution p gains p·(g − Σ p·g).
func (m *TransitionMatrix) addLogitGradient(logits *RoutingParams, g []float64) error {
	p, size := m.params, m.blocks.Size
	states, b := p.states, p.builder
	free := scratch.Floats(len(p.values)) // the derivatives by p, for the in-routes in use
	defer scratch.Release(free)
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
			clear(free[p.moveAt(variant, route.First, 0):p.moveAt(variant, route.First+len(route.Out), 0)])
			clear(free[p.specialAt(variant, inRoute, 0):p.specialAt(variant, inRoute+1, 0)])
		}
		used[inRoute] = true
		each(inRoute, func(d Distribution) {
			by := func(i int) float64 { return g[m.tileAt(d.Variant*len(m.blocks.Tables[0])+i)] }
			moves := func(out int) []float64 { return free[p.moveAt(d.Variant, route.First+out, d.State):][:states] }
			switch origin.out {
			case laterEndBlock:
			case endBlock:
				for i, action := range b.actions {
					free[p.specialAt(d.Variant, inRoute, d.State)+i] += by(m.endAt(int32(block), d.State, action))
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
	finite := true
	for inRoute := range used {
		if !used[inRoute] {
			continue
		}
		each(inRoute, func(d Distribution) {
			n, _ := p.normaliser(d) // building the matrix checked it
			mean := 0.0
			for i := range p.Choices(d) {
				mean += n.of(p.values[i]) * free[i]
			}
			for i := range p.Choices(d) {
				logits.values[i] += n.of(p.values[i]) * (free[i] - mean)
			}
			finite = finite && mean-mean == 0
		})
	}
	if !finite {
		return errors.New("the gradient is not finite: check the loss's derivatives")
	}
	return nil
}
