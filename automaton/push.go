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
	matrix    *sparse.BlockMatrix
	states    []pushState
	touched   []int32 // the states that have held mass, except the final ones
	finals    []int32
	queue     []int32
	spare     []int32
	finished  []float64 // for each node
	nodes     indexSet
	finishing *pushState // the absorbing state FINISH
	ended     outcomes
	work      int
	faint     bool // whether it pushed less than faintMass
}

type pushState struct {
	mass            float64
	node            graph.NodeID
	queued          uint8 // 0 or 1
	touched, pushed bool
	final           bool // every walker finishes here, as at the end of a path, so there is nothing to push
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
			counted := w.pusher.fill(w, r.Row)
			err = w.deliver(ctx, r, w.pusher.faint && !counted)
		} else {
			left = append(left, r)
		}
		if w.pusher.clean(); err != nil {
			return nil, err
		}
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
	p.queue, p.spare = make([]int32, 0, m.Rows()+1), make([]int32, 0, m.Rows()+1)
	for state := range p.states {
		if row := state / c.matrix.blocks.Size; state < m.Rows() {
			entries := m.Row(int32(state))
			final := len(entries) == 1 && int(entries[0].Col) == m.Rows()+int(Finish)
			p.states[state] = pushState{node: c.matrix.graph.InTaggedNodes[row], final: final}
		} else {
			p.states[state].queued = 1 // so that an absorbing state never is
		}
	}
	p.finishing = &p.states[m.Rows()+int(Finish)]
	p.nodes.reset(c.matrix.Nodes())
	return p, nil
}

func (p *pusher) run(ctx context.Context, w *worker, patience int) (converged bool) {
	for _, seed := range w.batch.seeds {
		p.add([]sparse.Entry{{Col: seed.State, Scale: 1}}, []float64{1}, seed.Mass)
	}
	p.finish(p.finishing, w.batch.requests[0].Start)

	tolerance := w.opts.Tolerance
	for threshold := tolerance / 64; ; threshold /= 16 {
		for len(p.queue) > 0 {
			// A strict round pushes from every new state, to find all that can be reached.
			strict := w.opts.keepsFaint(len(p.nodes.list))
			round := p.queue
			p.queue, p.spare = p.spare[:0], round
			for _, state := range round {
				s := &p.states[state]
				if s.final {
					p.finals = append(p.finals, state) // and it stays marked as queued
					continue
				}
				if s.queued = 0; !s.touched {
					s.touched, p.touched = true, append(p.touched, state)
				}
				if entries := p.matrix.Row(state); s.mass > threshold*float64(len(entries)) || strict && !s.pushed && s.mass > 0 {
					p.pushFrom(w, s, entries)
				}
			}
			if p.work > patience || p.work > 1<<16 && ctx.Err() != nil {
				return false
			}
		}
		for _, state := range p.finals {
			p.finish(&p.states[state], p.states[state].node)
		}
		absorbed := p.states[p.matrix.Rows():]
		p.ended[Backtrack], p.ended[Fail], p.ended[unfinished] = absorbed[Backtrack].mass, absorbed[Fail].mass, 0
		counted := p.ended.divisor(w.setup.BacktrackFails)
		for _, state := range p.touched {
			if s := &p.states[state]; s.mass > 0 {
				p.ended[unfinished] += s.mass
				s.queued, p.queue = 1, append(p.queue, state)
			}
		}
		p.work += len(p.touched)
		if converged = p.ended[unfinished] <= tolerance/2*counted; converged || counted == 0 && w.opts.keepsFaint(0) {
			return converged
		}
	}
}

// add sends mass along entries. Whether a target is queued already is a coin toss, so it
// always writes the next place in the queue and only sometimes keeps it. Inlined, the loop
// runs out of registers and takes twice as long.
//
//go:noinline
func (p *pusher) add(entries []sparse.Entry, table []float64, mass float64) {
	states, queue, length := p.states, p.queue[:cap(p.queue)], len(p.queue)
	for _, e := range entries {
		s := &states[e.Col]
		s.mass += mass * (e.Scale * table[e.Block])
		queue[length] = e.Col
		length += int(1 - s.queued)
		s.queued = 1
	}
	p.queue = queue[:length]
}

func (p *pusher) pushFrom(w *worker, s *pushState, entries []sparse.Entry) {
	mass, weights := s.mass, w.batch.mix
	s.mass, s.pushed = 0, true
	if mass < faintMass {
		p.faint = true
	}
	if len(weights) > 1 {
		w.VariantWeights(weights, w.batch.requests[0].Start, s.node)
	}
	for v, weight := range weights {
		if weight > 0 {
			p.add(entries, p.matrix.Tables[v], mass*weight)
		}
	}
	p.work += len(entries)
	p.finish(p.finishing, s.node)
}

// finish gives a state's mass to a node.
func (p *pusher) finish(s *pushState, node graph.NodeID) {
	if s.mass > 0 {
		p.nodes.add(node)
		p.finished[node] += s.mass
		p.ended[Finish] += s.mass
		s.mass = 0
	}
}

// fill writes the row, and reports whether its divisor is positive.
func (p *pusher) fill(w *worker, row *Row) (counted bool) {
	shares, scale := p.ended.shares(w.setup.BacktrackFails)
	nodes := p.nodes.sorted()
	row.Shares = shares
	if w.opts.trims() {
		resize(&w.collector.chunk, len(nodes))
		row.Nodes, row.Probs = nodes, w.collector.chunk
	} else {
		row.Nodes, row.Probs = append(w.nodes.take(len(nodes))[:0], nodes...), w.probs.take(len(nodes))
	}
	probs, finished := row.Probs, p.finished
	for i, node := range nodes {
		if probs[i] = finished[node] * scale; probs[i] > 1 {
			probs[i] = 1
		}
	}
	if w.opts.trims() {
		*row = row.Trim(w.opts.Top, w.opts.MinProb)
	}
	return scale > 0
}

func (p *pusher) clean() {
	for _, list := range [...][]int32{p.touched, p.finals, p.queue} {
		for _, state := range list {
			s := &p.states[state]
			s.mass, s.queued, s.touched, s.pushed = 0, 0, false, false
		}
	}
	for absorbing := p.matrix.Rows(); absorbing < len(p.states); absorbing++ {
		p.states[absorbing].mass = 0
	}
	for _, node := range p.nodes.list {
		p.finished[node] = 0
	}
	p.nodes.reset(len(p.finished))
	p.touched, p.finals, p.queue = p.touched[:0], p.finals[:0], p.queue[:0]
	p.ended, p.work, p.faint = outcomes{}, 0, false
}
