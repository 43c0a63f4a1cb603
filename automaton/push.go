package automaton

import (
	"context"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sparse"
)

// A pusher follows the mass from one start, first in first out, and leaves it lying wherever
// there is too little to be worth moving. It lowers that threshold until what lies about is
// within the tolerance. It costs O(moves out of the states that it pushes from), and leaves
// its memory clean so that later calls can reuse it.
type pusher struct {
	matrix   *sparse.BlockMatrix
	states   []pushState
	touched  []int32
	queue    []int32
	spare    []int32
	finished []float64 // for each node
	nodes    nodeSet
	ended    outcomes
	work     int
}

type pushState struct {
	mass                    float64
	touched, queued, pushed bool
}

// push returns the requests that would take more work than patience allows.
func (w *worker) push(ctx context.Context, requests []request, patience int) (left []request, err error) {
	if w.pusher == nil {
		if w.pusher, err = w.newPusher(); err != nil {
			return nil, err
		}
	}
	for i, r := range requests {
		w.load(requests[i : i+1])
		if w.pusher.run(ctx, w, patience) {
			w.pusher.fill(w, r.Row)
		} else {
			left = append(left, r)
		}
		w.pusher.clean()
	}
	return left, ctx.Err()
}

func (c *Chain) newPusher() (*pusher, error) {
	if p, ok := c.pushers.Get().(*pusher); ok {
		return p, nil
	}
	m, err := c.scalar()
	if err != nil {
		return nil, err
	}
	p := &pusher{matrix: m, states: make([]pushState, m.Cols), finished: make([]float64, c.matrix.Nodes())}
	for absorbing := m.Rows(); absorbing < m.Cols; absorbing++ {
		p.states[absorbing].queued = true // so that it never is
	}
	p.nodes.reset(c.matrix.Nodes())
	return p, nil
}

func (p *pusher) run(ctx context.Context, w *worker, patience int) (converged bool) {
	for _, seed := range w.batch.seeds {
		p.add(seed.State, seed.Mass)
	}
	p.finishAt(w.batch.requests[0].Start)

	// A strict run pushes from every state at least once, to find all that can be reached.
	tolerance := w.opts.Tolerance
	strict := tolerance <= DefaultTolerance
	for threshold := tolerance / 64; ; threshold /= 16 {
		for len(p.queue) > 0 {
			round := p.queue
			p.queue, p.spare = p.spare[:0], round
			for _, state := range round {
				s := &p.states[state]
				s.queued = false
				if entries := p.matrix.Row(state); s.mass > threshold*float64(len(entries)) || strict && !s.pushed {
					p.pushFrom(w, state, entries)
				}
				if p.work > patience {
					return false
				}
			}
			if p.work > 1<<16 && ctx.Err() != nil {
				return false
			}
		}
		absorbed := p.states[p.matrix.Rows():]
		p.ended[Backtrack], p.ended[Fail], p.ended[unfinished] = absorbed[Backtrack].mass, absorbed[Fail].mass, 0
		counted := p.ended.divisor(w.setup.BacktrackFails)
		for _, state := range p.touched {
			if s := &p.states[state]; s.mass > 0 {
				p.ended[unfinished] += s.mass
				s.queued, p.queue = true, append(p.queue, state)
			}
		}
		p.work += len(p.touched)
		if converged = p.ended[unfinished] <= tolerance/2*counted; converged || strict && counted == 0 {
			return converged
		}
	}
}

func (p *pusher) add(state int32, mass float64) {
	s := &p.states[state]
	if s.mass += mass; s.queued || mass == 0 {
		return
	}
	s.queued, p.queue = true, append(p.queue, state)
	if !s.touched {
		s.touched, p.touched = true, append(p.touched, state)
	}
}

func (p *pusher) pushFrom(w *worker, state int32, entries []sparse.Entry) {
	s, weights := &p.states[state], w.batch.mix
	mass, node := s.mass, w.matrix.graph.InTaggedNodes[state/int32(w.matrix.blocks.Size)]
	s.mass, s.pushed = 0, true
	if len(weights) > 1 {
		w.VariantWeights(weights, w.batch.requests[0].Start, node)
	}
	for v, weight := range weights {
		if weight == 0 {
			continue
		}
		table, share := p.matrix.Tables[v], mass*weight
		for _, e := range entries {
			p.add(e.Col, share*(e.Scale*table[e.Block]))
		}
	}
	p.work += len(entries)
	p.finishAt(node)
}

// finishAt gives a node the mass that has just finished.
func (p *pusher) finishAt(node graph.NodeID) {
	if s := &p.states[p.matrix.Rows()+int(Finish)]; s.mass > 0 {
		p.nodes.add(node)
		p.finished[node] += s.mass
		p.ended[Finish] += s.mass
		s.mass = 0
	}
}

func (p *pusher) fill(w *worker, row *Row) {
	shares, scale := p.ended.shares(w.setup.BacktrackFails)
	nodes := p.nodes.sorted()
	row.Shares = shares
	if w.opts.trims() {
		resize(&w.collector.chunk, len(nodes))
		row.Nodes, row.Probs = nodes, w.collector.chunk
	} else {
		row.Nodes, row.Probs = append(w.nodes.take(len(nodes))[:0], nodes...), w.probs.take(len(nodes))
	}
	for i, node := range nodes {
		row.Probs[i] = min(p.finished[node]*scale, 1)
	}
	if w.opts.trims() {
		*row = row.Trim(w.opts.Top, w.opts.MinProb)
	}
}

func (p *pusher) clean() {
	for _, state := range p.touched {
		p.states[state] = pushState{}
	}
	for absorbing := p.matrix.Rows(); absorbing < len(p.states); absorbing++ {
		p.states[absorbing].mass = 0
	}
	for _, node := range p.nodes.list {
		p.finished[node] = 0
	}
	p.nodes.reset(len(p.finished))
	p.touched, p.queue, p.ended, p.work = p.touched[:0], p.queue[:0], outcomes{}, 0
}
