package automaton

import (
	"context"
	"errors"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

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
// and is finite even with closed loops. Rows are never trimmed. A start whose divisor is below
// 1e-308 is shown as failed, and adds nothing. After an error, grad is unspecified.
func (c *Chain) Differentiate(ctx context.Context, opts Options, loss Loss, grad *Gradient) error {
	if loss == nil || grad == nil {
		return errors.New("differentiating needs a loss, and a gradient to add to")
	}
	// As P = F/D, the loss gains cotangent[j]/D for mass that finishes at j, and loses
	// Σ cotangent·P / D for mass that counts toward D.
	reward := func(index int, row Row, cotangent []float64) outcomes {
		loss(index, row, cotangent)
		counted := -floats.Dot(cotangent, row.Probs)
		return outcomes{counted, c.setup.BacktrackFails * counted, counted, counted}
	}
	return c.backward(ctx, opts, &training{reward, grad}, func(g []float64) error {
		return c.matrix.addLogitGradient(grad.Logits, g)
	})
}

// backward hands to use the derivatives of the expected reward by the table's probabilities,
// in the tiled layout.
func (c *Chain) backward(ctx context.Context, opts Options, t *training, use func(g []float64) error) error {
	opts.Top, opts.MinProb = 0, 0
	p, err := c.newPlan(ctx, opts, t)
	if err != nil {
		return err
	}
	defer p.release()
	if err := c.prepareGradient(t.grad, p.starts); err != nil {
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
	return use(sum)
}

// training is what a plan needs to find gradients.
type training struct {
	// reward says what a start's walker earns for each way that its last attempt can end, and
	// writes into the zeroed atNode what it earns besides for finishing at each node.
	reward func(index int, row Row, atNode []float64) outcomes
	grad   *Gradient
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
