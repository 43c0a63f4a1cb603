package automaton

import (
	"context"
	"slices"

	"github.com/gfsa-go/gfsa/internal/scratch"
	"github.com/gfsa-go/gfsa/sparse"
)

// An eliminator solves a batch of one class with the factors of its matrix. Classes differ
// in few rows, so it keeps one set of factors and redoes only what a change of class touches.
//
// A batch costs O(blocks of L · S²), and a full factorisation O(updates · S³).
type eliminator struct {
	lu, own   *sparse.LU
	class     int32
	mix       mix
	x         []float64
	workspace sparse.Workspace
	locality  locality
}

func (e *eliminator) visit(ctx context.Context, w *worker, _ int) error {
	if err := e.prepare(ctx, w); err != nil {
		return err
	}
	if w.local {
		return e.locality.visit(w, e.lu, &e.workspace)
	}
	resize(&e.x, w.vectorLen())
	w.batch.visits = e.x
	err := e.lu.Visits(w.columns(e.x), w.batch.seeds, &e.workspace)
	w.split(e.x)
	return err
}

// columns cuts the fan's slots off a vector.
func (w *worker) columns(x []float64) []float64 {
	return x[:w.matrix.blocks.Cols*w.matrix.blocks.Size*w.batch.lanes]
}

// prepare makes e.lu the factors for the batch's class.
func (e *eliminator) prepare(ctx context.Context, w *worker) (err error) {
	start := w.batch.requests[0].Start
	switch {
	case len(w.fan().varied) == 0:
		e.lu, err = w.sharedLU()
		return err
	case e.lu != nil && e.class == w.Class(start):
		return nil
	}
	next := w.mixOf(start)
	if e.own == nil {
		if e.own, err = w.newLU(); err != nil {
			return err
		}
	} else {
		perRow := w.perRow()
		for _, row := range next.varied {
			for tile := int32(0); tile < perRow && !slices.Equal(next.at(row), e.mix.at(row)); tile++ {
				e.own.Invalidate(row*perRow + tile)
			}
		}
	}
	e.lu, e.class, e.mix = e.own, w.Class(start), next
	return w.factor(ctx, e.own, next)
}

func (p *plan) newLU() (*sparse.LU, error) {
	o, err := p.ordering()
	if err != nil {
		return nil, err
	}
	return sparse.NewLU(o.matrix, o.Ordering)
}

// perRow returns how many rows of the ordered layout make one in-tagged node.
func (p *plan) perRow() int32 {
	o, _ := p.ordering()
	return int32(p.matrix.blocks.Size / o.matrix.Size)
}

func (p *plan) factor(ctx context.Context, lu *sparse.LU, m mix) error {
	perRow := p.perRow()
	return lu.Factor(ctx, func(row int32) []float64 { return m.at(row / perRow) })
}

func (e *eliminator) differentiate(_ context.Context, w *worker) error {
	return w.differentiateExact(e.lu.Values)
}

func (e *eliminator) release() {
	scratch.Release(e.x, e.locality.x)
	if e.own != nil {
		e.own.Release()
	}
}
