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
	ops     [chunkNodes]kernel.Op
	chunk   []float64 // [node][lane], and then the same as [lane][node]
	scales  [sparse.Lanes]float64
	startAt [sparse.Lanes]int // where each lane's start is among the nodes
	gather  kernel.GatherFunc

	// Rows that are being trimmed, and the probability that a node must beat to join each.
	candidates [sparse.Lanes]Row
	floors     [sparse.Lanes]float64
}

var errOverflow = errors.New("the walks stay in a loop for over 1e308 steps, which float64 cannot count: limit the steps")

// collect fills in the batch's rows.
func (w *worker) collect() error {
	b, c, trims := &w.batch, &w.collector, w.opts.trims()
	nodes := b.reached
	if nodes == nil {
		nodes = w.readout().nodes
	} else if !trims {
		nodes = append(w.nodes.take(len(nodes))[:0], nodes...)
	}
	for lane, r := range b.requests {
		var o outcomes
		for i := range o {
			o[i] = b.visits[w.matrix.outcomeState(i)*b.lanes+lane]
		}
		if r.Shares, c.scales[lane] = o.shares(w.setup.BacktrackFails); !(r.Finished+r.Failed+r.Unfinished < 2) {
			return errOverflow
		}
		c.startAt[lane], _ = slices.BinarySearch(nodes, r.Start)
	}
	resize(&c.chunk, 2*chunkNodes*sparse.Lanes)
	c.gather = kernel.ForVector(1, b.lanes).Gather
	if trims {
		return w.collectTrimmed(nodes)
	}
	probs := w.probs.take(len(b.requests) * len(nodes))
	for lane, r := range b.requests {
		r.Nodes, r.Probs = nodes, probs[lane*len(nodes):][:len(nodes):len(nodes)]
	}
	for first := 0; first < len(nodes); first += chunkNodes {
		if err := w.readChunk(probs[first:], len(nodes), nodes, first); err != nil {
			return err
		}
	}
	return nil
}

// collectTrimmed never stores a whole row.
func (w *worker) collectTrimmed(nodes []graph.NodeID) error {
	b, c := &w.batch, &w.collector
	for lane := range b.requests {
		c.candidates[lane].Nodes, c.candidates[lane].Probs = c.candidates[lane].Nodes[:0], c.candidates[lane].Probs[:0]
		c.floors[lane] = math.Nextafter(w.opts.MinProb, 0)
	}
	byLane := c.chunk[chunkNodes*sparse.Lanes:]
	for first := 0; first < len(nodes); first += chunkNodes {
		if err := w.readChunk(byLane, chunkNodes, nodes, first); err != nil {
			return err
		}
		for lane := range b.requests {
			c.consider(lane, chunkAt(nodes, first), byLane[lane*chunkNodes:], w.opts.Top)
		}
	}
	for lane, r := range b.requests {
		kept := c.candidates[lane].Trim(w.opts.Top, w.opts.MinProb)
		r.Nodes, r.Probs = kept.Nodes, kept.Probs
	}
	return nil
}

func chunkAt(nodes []graph.NodeID, first int) []graph.NodeID {
	return nodes[first:min(first+chunkNodes, len(nodes))]
}

// readChunk writes the probabilities of one chunk of the nodes to dst, with the lanes stride apart.
func (w *worker) readChunk(dst []float64, stride int, nodes []graph.NodeID, first int) error {
	b, c, program, some := &w.batch, &w.collector, w.readout(), chunkAt(nodes, first)
	for i, node := range some {
		c.ops[i] = kernel.Op{Dst: int32(i), First: program.start[node], End: program.start[node+1]}
	}
	byNode := c.chunk[:len(some)*b.lanes]
	c.gather(byNode, b.visits, nil, w.matrix.table, c.ops[:len(some)], program.terms)
	for lane := range b.requests {
		if i := c.startAt[lane] - first; i >= 0 && i < len(some) {
			byNode[i*b.lanes+lane] += b.atStart[lane]
		}
	}
	if !kernel.Unpack(dst, byNode, c.scales[:len(b.requests)], stride, b.lanes) {
		return errOverflow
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
