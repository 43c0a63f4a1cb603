package automaton

import "context"

// Rescue solves a row again as if its divisor had underflowed.
func (c *Chain) Rescue(ctx context.Context, row *Row) error {
	p, err := c.newPlan(ctx, Options{}, nil)
	if err != nil {
		return err
	}
	defer p.release()
	return p.workers[0].rescue(ctx, request{Row: row})
}
