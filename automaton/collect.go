package automaton

import (
	"errors"
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/sparse"
)

// A readout lists, for each node, the states at which a walker can finish there. A term's
// source is a state of a split vector, and its block is the chance of FINISH in the table.
type readout struct {
	nodes []graph.NodeID // all of them
	start []int32
	terms []kernel.Term
}

func (c *Chain) newReadout() *readout {
	m, f := c.matrix, c.fan()
	size, perVariant := m.blocks.Size, len(m.blocks.Tables[0])
	r := &readout{nodes: allNodes(m.Nodes())}
	r.start, r.terms = groupBy(m.Nodes(), func(yield func(graph.NodeID, kernel.Term) bool) {
		for row, node := range m.graph.InTaggedNodes {
			row := int32(row)
			for v := range f.variantsAt(row) {
				first, at := f.slot(row, v)*int32(size), v*perVariant+m.endAt(m.firstEnd(row), 0, Finish)
				for state := range m.States() {
					term := kernel.Term{Src: first + int32(state), Block: int32(at + state*size)}
					if m.table[term.Block] > 0 && !yield(node, term) {
						return
					}
				}
			}
		}
	})
	return r
}

// chunkNodes is how many nodes are read out at a time, so that they stay in cache.
const chunkNodes = 128

// A collector turns a batch's visits into rows.
type collector struct {
	ops    [chunkNodes]kernel.Op
	chunk  []float64 // [node][lane]
	scales [sparse.Lanes]float64

	// Rows that are being trimmed, and the probability that a node must beat to join each.
	candidates [sparse.Lanes]Row
	floors     [sparse.Lanes]float64
}

var errOverflow = errors.New("the walks stay in a loop for over 1e308 steps, which float64 cannot count: limit the steps")

// collect fills in the batch's rows.
func (w *worker) collect() error {
	b, c, program := &w.batch, &w.collector, w.readout()
	trims := w.opts.trims()
	nodes := b.reached
	if nodes == nil {
		nodes = program.nodes
	} else if !trims {
		nodes = append(w.nodes.take(len(nodes))[:0], nodes...)
	}
	var probs []float64
	if !trims {
		probs = w.probs.take(len(b.requests) * len(nodes))
	}
	var startAt [sparse.Lanes]int
	for lane, r := range b.requests {
		var o outcomes
		for i := range o {
			o[i] = b.visits[w.matrix.outcomeState(i)*b.lanes+lane]
		}
		r.Shares, c.scales[lane] = o.shares(w.setup.BacktrackFails)
		startAt[lane], _ = slices.BinarySearch(nodes, r.Start)
		if trims {
			c.candidates[lane].Nodes, c.candidates[lane].Probs = c.candidates[lane].Nodes[:0], c.candidates[lane].Probs[:0]
			c.floors[lane] = math.Nextafter(w.opts.MinProb, 0)
		} else {
			r.Nodes, r.Probs = nodes, probs[lane*len(nodes):][:len(nodes):len(nodes)]
		}
	}

	resize(&c.chunk, 2*chunkNodes*sparse.Lanes)
	byNode, byLane := c.chunk[:chunkNodes*sparse.Lanes], c.chunk[chunkNodes*sparse.Lanes:]
	gather := kernel.ForVector(1, b.lanes).Gather
	for first := 0; first < len(nodes); first += chunkNodes {
		some := nodes[first:min(first+chunkNodes, len(nodes))]
		for i, node := range some {
			c.ops[i] = kernel.Op{Dst: int32(i), First: program.start[node], End: program.start[node+1]}
		}
		gather(byNode, b.visits, nil, w.matrix.table, c.ops[:len(some)], program.terms)
		for lane := range b.requests {
			if i := startAt[lane] - first; i >= 0 && i < len(some) {
				byNode[i*b.lanes+lane] += b.atStart[lane]
			}
		}
		dst, stride := byLane, chunkNodes
		if !trims {
			dst, stride = probs[first:], len(nodes)
		}
		if !kernel.Unpack(dst, byNode[:len(some)*b.lanes], c.scales[:len(b.requests)], stride, b.lanes) {
			return errOverflow
		}
		for lane := 0; trims && lane < len(b.requests); lane++ {
			c.consider(lane, some, byLane[lane*chunkNodes:], w.opts.Top)
		}
	}
	for lane, r := range b.requests {
		if !(r.Finished+r.Failed+r.Unfinished < 2) {
			return errOverflow
		}
		if trims {
			kept := c.candidates[lane].Trim(w.opts.Top, w.opts.MinProb)
			r.Nodes, r.Probs = kept.Nodes, kept.Probs
		}
	}
	return nil
}

// consider adds to a lane's candidates the nodes that may be among its top.
func (c *collector) consider(lane int, nodes []graph.NodeID, probs []float64, top int) {
	row := &c.candidates[lane]
	for i, node := range nodes {
		if probs[i] > c.floors[lane] {
			row.Nodes, row.Probs = append(row.Nodes, node), append(row.Probs, probs[i])
		}
	}
	if top > 0 && len(row.Probs)/4 > top {
		best := row.Trim(top, 0)
		row.Nodes, row.Probs = append(row.Nodes[:0], best.Nodes...), append(row.Probs[:0], best.Probs...)
		c.floors[lane] = slices.Min(best.Probs)
	}
}

// reach notes the nodes of some rows of a layout, and the starts, as all that the batch reaches.
// A gradient needs every node, because a loss may reward one that no walker gets to.
func (w *worker) reach(set *indexSet, rows []int32, perRow int32) {
	if w.training != nil {
		return
	}
	set.reset(w.matrix.Nodes())
	for _, r := range w.batch.requests {
		set.add(r.Start)
	}
	for _, row := range rows {
		set.add(w.matrix.graph.InTaggedNodes[row/perRow])
	}
	w.batch.reached = set.sorted()
}
