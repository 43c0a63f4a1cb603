package view

import (
	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// A follower moves one start's walkers through the chain's matrix as [automaton.Chain.Unroll]
// does, but visits only the rows that hold enough of them, and keeps only the present.
// A step costs O(entries of those rows · S²), whatever the size of the graph.
type follower struct {
	chain *automaton.Chain
	start graph.NodeID

	now, next crowd // by row of the matrix, then state
	finished  crowd // by node
	ended     [automaton.Fail + 1]float64
	dropped   float64 // in rows that were too thin to follow
	work      int     // multiplications so far

	variants []float64
}

// A crowd is a sparse vector of blocks.
type crowd struct {
	width  int
	mass   []float64
	used   []int32
	isUsed []bool
}

func newCrowd(blocks, width int) crowd {
	return crowd{width: width, mass: make([]float64, blocks*width), isUsed: make([]bool, blocks)}
}

// at returns a block, which may be changed.
func (c *crowd) at(block int32) []float64 {
	if !c.isUsed[block] {
		c.isUsed[block], c.used = true, append(c.used, block)
	}
	return c.mass[int(block)*c.width:][:c.width]
}

func (c *crowd) empty() {
	for _, block := range c.used {
		clear(c.at(block))
		c.isUsed[block] = false
	}
	c.used = c.used[:0]
}

func (c *crowd) total() (total float64) {
	for _, block := range c.used {
		total += sum(c.at(block))
	}
	return total
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func newFollower(chain *automaton.Chain) *follower {
	m := chain.Matrix()
	rows := m.Blocks().Rows()
	return &follower{
		chain: chain, now: newCrowd(rows, m.States()), next: newCrowd(rows, m.States()),
		finished: newCrowd(m.Nodes(), 1), variants: make([]float64, m.Variants()),
	}
}

func (f *follower) begin(start graph.NodeID, output int) {
	f.now.empty()
	f.finished.empty()
	clear(f.ended[:])
	f.start, f.dropped, f.work = start, 0, 0
	f.chain.StartWeights(f.now.at(int32(f.chain.Matrix().InTagged())+start), start, output)
}

// step takes one action with the walkers in each row that holds at least the given mass.
func (f *follower) step(least float64) {
	m := f.chain.Matrix()
	for _, row := range f.now.used {
		walkers := f.now.at(row)
		if mass := sum(walkers); mass <= least {
			f.dropped += mass
			continue
		}
		f.chain.VariantWeights(f.variants, f.start, m.Node(row))
		for variant, weight := range f.variants {
			if weight > 0 {
				f.act(row, walkers, variant, weight)
			}
		}
	}
	f.now.empty()
	f.now, f.next = f.next, f.now
}

func (f *follower) act(row int32, walkers []float64, variant int, weight float64) {
	m := f.chain.Matrix()
	size, entries := m.Blocks().Size, m.Blocks().Row(row)
	var ended [len(f.ended)]float64
	for _, e := range entries {
		var into []float64
		if end := int(e.Col) - m.InTagged(); end < 0 {
			into = f.next.at(e.Col)
		} else {
			into = ended[min(end*size, len(ended)):min((end+1)*size, len(ended))]
		}
		block := m.Blocks().Block(variant, e.Block)
		for state, mass := range walkers {
			mass *= weight * e.Scale
			for to, p := range block[state*size:][:len(into)] {
				into[to] += mass * p
			}
		}
	}
	for action, mass := range ended {
		f.ended[action] += mass
	}
	if mass := ended[automaton.Finish]; mass > 0 {
		f.finished.at(m.Node(row))[0] += mass
	}
	f.work += len(entries) * max(size*size, 16)
}

// cutOff returns how the walkers would end if no attempt were allowed to go on, and what the
// mass in f.finished must then be multiplied by. Dropped walkers count as unfinished.
func (f *follower) cutOff() (shares automaton.Shares, scale float64) {
	shares = automaton.Shares{
		Finished:   f.ended[automaton.Finish],
		Failed:     f.ended[automaton.Fail] + f.chain.Setup().BacktrackFails*f.ended[automaton.Backtrack],
		Unfinished: f.now.total() + f.dropped,
	}
	total := shares.Finished + shares.Failed + shares.Unfinished
	if total < 1e-300 {
		return automaton.Shares{Failed: 1}, 0
	}
	return automaton.Shares{Finished: shares.Finished / total, Failed: shares.Failed / total, Unfinished: shares.Unfinished / total}, 1 / total
}
