package automaton

import "context"

// SolveLocally is Solve by an elimination that looks for the rows that walkers visit.
func (c *Chain) SolveLocally(ctx context.Context, opts Options) ([]Row, error) {
	opts.Engine = Elimination
	p, err := c.newPlan(ctx, opts, nil)
	if err != nil {
		return nil, err
	}
	defer p.release()
	p.local = true
	rows := make([]Row, len(p.starts))
	return rows, p.answer(ctx, p.starts, rows)
}

// Rescue solves a row again as if its divisor had underflowed.
func (c *Chain) Rescue(ctx context.Context, row *Row) error {
	p, err := c.newPlan(ctx, Options{}, nil)
	if err != nil {
		return err
	}
	defer p.release()
	return p.workers[0].rescue(ctx, request{Row: row})
}
