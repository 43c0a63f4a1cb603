package automaton

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/sparse"
)

// An Engine is a way to solve a chain.
type Engine uint8

const (
	// Auto chooses among the others, and moves on to another for a start where one fails.
	Auto Engine = iota
	// Elimination factorises the chain. It is exact however slowly walks end, and suits
	// graphs that are near to trees or small.
	Elimination
	// Iteration sweeps over all that the starts reach, for 16 of them at once.
	Iteration
	// Push follows the mass from one start wherever enough of it goes, at a cost that does
	// not depend on the rest of the graph.
	Push
	// Stepping advances the walkers one move at a time, for Options.Steps.
	Stepping
)

func (e Engine) String() string {
	if e > Stepping {
		return fmt.Sprintf("Engine(%d)", uint8(e))
	}
	return [...]string{"auto", "elimination", "iteration", "push", "stepping"}[e]
}

// ErrNoConvergence is wrapped by the error for a start that no engine can answer within the tolerance.
var ErrNoConvergence = errors.New("the walks end too slowly to reach the tolerance")

// An attempt is an engine, and the work that it may spend on a start before it gives up.
type attempt struct {
	engine   Engine
	patience int // sweeps for Iteration, entries for Push
}

// maxSolvedStates keeps one worker's vectors within about 25 GB.
const maxSolvedStates = 1 << 26

const (
	quickSweeps   = 200
	briefSweeps   = 1000
	patientSweeps = 200_000
)

// A plan is one call's choice of engines, and its workers.
type plan struct {
	*Chain
	opts     Options
	starts   []graph.NodeID // of this shard
	attempts []attempt
	local    bool // whether elimination looks for the few rows that walkers visit
	workers  []worker
	training *training                      // nil unless gradients are wanted
	visit    func(index int, row Row) error // if set, it takes each row instead of the caller

	ordering       func() (*ordering, error)
	scalarOrdering func() (*ordering, error)  // for a rescue
	sharedLU       func() (*sparse.LU, error) // when every start has class 0
	lu             *sparse.LU                 // what that made
}

// An ordering comes with the layout of the chain that it is for.
type ordering struct {
	*sparse.Ordering
	matrix *sparse.BlockMatrix
}

func (c *Chain) newPlan(ctx context.Context, opts Options, t *training) (*plan, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	opts.Tolerance = cmp.Or(opts.Tolerance, DefaultTolerance)
	all, err := c.Starts(opts.Starts, opts.Output)
	if err != nil {
		return nil, err
	}
	if c.matrix.transientStates() > maxSolvedStates {
		return nil, fmt.Errorf("%d states at each of %d in-tagged nodes are past the solver's limit of %d in all: sample instead",
			c.matrix.States(), c.matrix.InTagged(), maxSolvedStates)
	}
	p := &plan{Chain: c, opts: opts}
	if p.starts, err = opts.Shard.Of(all); err != nil {
		return nil, err
	}
	// A worker's vectors take about 400 bytes a state: keep all of them within 4 GB.
	most := max(2, 10_000_000/(c.matrix.blocks.Cols*c.matrix.blocks.Size))
	p.workers = make([]worker, max(1, min(parallel.Workers(opts.Threads), len(p.starts), most)))
	for i := range p.workers {
		p.workers[i].plan = p
	}
	generous := sparse.Budget{Updates: 1 << 31, Blocks: 1 << 25}
	p.ordering = sync.OnceValues(func() (*ordering, error) { return c.order(ctx, c.layout, generous) })
	p.scalarOrdering = sync.OnceValues(func() (*ordering, error) { return c.order(ctx, c.scalar, generous) })
	p.sharedLU = sync.OnceValues(func() (lu *sparse.LU, err error) {
		if p.lu, err = p.newLU(); err != nil {
			return nil, err
		}
		return p.lu, p.factor(ctx, p.lu, c.fan().plainMix())
	})
	// The choice looks at every shard's starts, so that they all make the same one.
	if p.attempts, err = p.choose(ctx, all, t == nil); err != nil {
		p.release()
		return nil, err
	}
	p.training = t
	return p, nil
}

// choose returns the engines to try for each start, in order.
func (p *plan) choose(ctx context.Context, starts []graph.NodeID, mayPush bool) ([]attempt, error) {
	switch {
	case p.opts.Steps != 0:
		return []attempt{{engine: Stepping}}, nil
	case p.opts.Engine == Push && !mayPush:
		return nil, errors.New("the push engine has no gradients")
	case p.opts.Engine == Push:
		return []attempt{{Push, patientSweeps * (p.matrix.moves() + 1)}}, nil
	case p.opts.Engine != Auto:
		return []attempt{{p.opts.Engine, patientSweeps}}, nil
	}
	return p.chooseByTrial(ctx, starts, mayPush)
}

func (p *plan) chooseByTrial(ctx context.Context, starts []graph.NodeID, mayPush bool) ([]attempt, error) {
	m, moves := p.matrix, p.matrix.moves()
	var (
		eliminate = attempt{engine: Elimination}
		push      = attempt{Push, 4096 + moves*m.blocks.Size/2}
		iterate   = []attempt{{Iteration, briefSweeps}, eliminate, {Iteration, patientSweeps}}
	)
	// For a few starts, one pass over every state of a long path costs less than laying them out for another engine.
	push.patience += 2 * moves * (m.States() - 1) / max(len(starts), 1)

	// Elimination visits the whole graph for every start, which a path's short walks need not.
	pushFirst := mayPush && m.Nodes() > 2048 && p.thin()
	if pushFirst && p.succeeds(ctx, push, starts, 8) {
		return append([]attempt{push}, iterate...), nil
	}
	// Large graphs of high degree nearly always fill in, and finding that out is not free.
	if moves <= 6*m.InTagged() || moves <= 40_000*m.blocks.Size*m.blocks.Size {
		// Unless the graph is near to a tree, ordering it costs more than one batch of short walks.
		oneBatch := pushFirst && len(starts) <= sparse.Lanes && moves > 3*m.InTagged()
		if oneBatch && p.succeeds(ctx, attempt{Iteration, quickSweeps}, starts, 1) {
			return iterate, nil
		}
		switch o, err := p.orderCheaply(ctx, len(starts)); {
		case err == nil:
			// Factors that fill in, as a grid's do, make it worth pushing for longer.
			longer := attempt{Push, o.Blocks() * o.matrix.Size * o.matrix.Size / 8}
			if pushFirst && longer.patience > 2*push.patience && p.succeeds(ctx, longer, starts, 8) {
				return []attempt{longer, eliminate}, nil
			}
			if mayPush {
				p.tryLocal(ctx, starts)
			}
			return []attempt{eliminate}, nil
		case !errors.Is(err, sparse.ErrTooMuchFill):
			return nil, err
		}
	}
	if mayPush && !pushFirst && p.succeeds(ctx, push, starts, 8) {
		return append([]attempt{push}, iterate...), nil
	}
	if len(starts) > 4*sparse.Lanes && !p.succeeds(ctx, iterate[0], starts, 1) {
		return iterate[1:], nil
	}
	return iterate, nil
}

// orderCheaply sets the plan's ordering, if eliminating costs less than iterating for that many starts.
func (p *plan) orderCheaply(ctx context.Context, starts int) (*ordering, error) {
	m, moves := p.matrix, p.matrix.moves()
	iterating := moves * max(m.blocks.Size*m.blocks.Size, 8) * ceilDiv(starts, sparse.Lanes) / 2
	o, err := p.order(ctx, p.layout, sparse.Budget{Updates: 1<<20 + 24*moves + iterating, Blocks: 1<<17 + 16*(moves+m.InTagged())})
	if err == nil {
		p.ordering = func() (*ordering, error) { return o, nil }
	}
	return o, err
}

// succeeds tries an engine on a few evenly spaced starts, and reports whether it answers
// three in four. An error is left for the real run to report.
func (p *plan) succeeds(ctx context.Context, a attempt, starts []graph.NodeID, samples int) bool {
	samples = min(samples, len(starts))
	defer p.recycleRows()
	for i, failures := 0, 0; i < samples; i++ {
		row := Row{Start: starts[(2*i+1)*len(starts)/(2*samples)]}
		left, err := p.workers[0].try(ctx, a, []request{{Row: &row}})
		if failures += len(left); err != nil || failures > samples/4 {
			return false
		}
	}
	return true
}

func (p *plan) engine() Engine { return p.attempts[0].engine }

// thin reports whether the blocks are nearly all zeros, as a path expression's are.
func (c *Chain) thin() bool {
	m, nonzeros := c.matrix, 0
	most := max(2+m.States(), m.States()*m.States()/4) * m.Variants() * len(m.origins) / 2
	return m.States() == 1 || !slices.ContainsFunc(m.table, func(p float64) bool {
		if p != 0 {
			nonzeros++
		}
		return nonzeros > most
	})
}

// layout returns the in-tagged rows in the blocks that the kernels run fastest on. Every
// layout numbers the states alike, so vectors can pass between them.
func (c *Chain) layout() (*sparse.BlockMatrix, error) {
	if c.thin() {
		return c.scalar()
	}
	return c.tiled()
}

// order finds an ordering, or reuses the one that is kept with the encoded graph.
func (c *Chain) order(ctx context.Context, layout func() (*sparse.BlockMatrix, error), budget sparse.Budget) (*ordering, error) {
	m, err := layout()
	if err != nil {
		return nil, err
	}
	kept := c.matrix.graph.ordering
	if kept != nil {
		if o := kept.Load(); o != nil && o.budget == budget && o.Fits(m) {
			return &ordering{o.Ordering, m}, nil
		}
	}
	limit := budget
	limit.Blocks = min(limit.Blocks, (1<<29)/(m.Size*m.Size)) // 4 GB of factors
	o, err := sparse.Order(ctx, m, limit)
	if err != nil {
		return nil, err
	}
	if kept != nil {
		kept.Store(&keptOrdering{o, budget})
	}
	return &ordering{o, m}, nil
}

// A keptOrdering records its budget, so that earlier calls cannot sway a later one's choice of engine.
type keptOrdering struct {
	*sparse.Ordering
	budget sparse.Budget
}

func (p *plan) recycleRows() {
	for i := range p.workers {
		p.workers[i].recycleRows()
	}
}

func (p *plan) release() {
	for i := range p.workers {
		p.workers[i].release()
	}
	if p.lu != nil {
		p.lu.Release()
	}
}
