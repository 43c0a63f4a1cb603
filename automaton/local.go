package automaton

import (
	"context"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/internal/scratch"
	"github.com/gfsa-go/gfsa/sparse"
)

// A locality is an eliminator's vector where walkers keep to a small part of a large graph, as
// a sharpened model's keep to one function of a file. A batch then costs what it visits.
type locality struct {
	x           []float64 // 0 but for the last batch's slots
	slots       []int32
	width       int // of a slot in that batch
	rows, nodes indexSet
	splits      []kernel.Weighing
}

func (l *locality) visit(w *worker, lu *sparse.LU, workspace *sparse.Workspace) error {
	m, f, b := w.matrix, w.fan(), &w.batch
	if l.x == nil {
		l.x = scratch.Zeros(f.slots * m.blocks.Size * sparse.Lanes)
	}
	for _, slot := range l.slots {
		clear(l.x[int(slot)*l.width:][:l.width])
	}
	b.visits, l.width = l.x[:w.vectorLen()], m.blocks.Size*b.lanes
	tiles, err := lu.FewVisits(w.columns(b.visits), b.seeds, workspace)
	if err != nil {
		return err
	}
	perRow := w.perRow()
	l.rows.reset(m.blocks.Cols)
	for _, tile := range tiles {
		l.rows.add(tile / perRow)
	}
	l.slots, l.splits = append(l.slots[:0], l.rows.list...), l.splits[:0]
	for _, row := range l.rows.list {
		if f.group(row) != 0 {
			l.splits = f.appendSplit(l.splits, row)
		}
	}
	for _, split := range l.splits {
		l.slots = append(l.slots, split.Dst)
	}
	for absorbing := m.InTagged(); absorbing < m.blocks.Cols; absorbing++ {
		l.slots = append(l.slots, int32(absorbing))
	}
	kernel.Weigh(b.visits, b.weights, l.splits, m.blocks.Size, b.lanes)
	w.reach(&l.nodes, l.rows.list, 1)
	return nil
}

// tryLocal sets p.local if there is much to solve, and a few starts visit an eighth of the graph or less.
func (p *plan) tryLocal(ctx context.Context, starts []graph.NodeID) {
	const samples = 8
	if p.local = p.matrix.InTagged() > 4096 && len(starts) > 16*samples; !p.local {
		return
	}
	visited := 0
	for i := 0; i < samples && p.local; i++ {
		part := starts[i*len(starts)/samples : (i+1)*len(starts)/samples]
		answered := p.succeeds(ctx, attempt{engine: Elimination}, part, 1)
		visited += len(p.workers[0].eliminator.locality.rows.list)
		p.local = answered && visited < p.matrix.InTagged()
	}
}
