package sampling

import (
	"iter"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sparse"
)

// A layout reads a chain's transition matrix.
type layout struct {
	chain          *automaton.Chain
	matrix         *automaton.TransitionMatrix
	blocks         *sparse.BlockMatrix
	tagged         int32 // the number of in-tagged nodes, and so the row of node 0 before it moves
	ends           int32 // the number of entries that end each row
	backtrackFails float64
}

func layoutOf(chain *automaton.Chain) layout {
	m := chain.Matrix()
	return layout{chain, m, m.Blocks(), int32(m.InTagged()), int32(m.Blocks().Cols - m.InTagged()), chain.Setup().BacktrackFails}
}

func (l *layout) moves(row int32) []sparse.Entry {
	return l.blocks.Entries[l.blocks.Start[row] : l.blocks.Start[row+1]-l.ends]
}

// firstEnd returns the first of the blocks that end a row.
func (l *layout) firstEnd(row int32) int32 {
	return l.blocks.Entries[l.blocks.Start[row+1]-l.ends].Block
}

// moveCell returns where in a variant's table the chances of a block's next states begin.
func (l *layout) moveCell(block int32, state uint32) int {
	return (int(block)*l.blocks.Size + int(state)) * l.blocks.Size
}

// endCell returns where in a variant's table the chance of a special action lies.
func (l *layout) endCell(firstEnd int32, state uint32, action automaton.Action) int {
	column := int(action)
	for ; column >= l.blocks.Size; column -= l.blocks.Size {
		firstEnd++
	}
	return l.moveCell(firstEnd, state) + column
}

// endings returns the chance of each ending, from endFinish on.
func (l *layout) endings(table []float64, firstEnd int32, state uint32) [4]float64 {
	of := func(action automaton.Action) float64 { return table[l.endCell(firstEnd, state, action)] }
	backtrack := of(automaton.Backtrack)
	return [...]float64{of(automaton.Finish), of(automaton.Fail), backtrack * l.backtrackFails, backtrack * (1 - l.backtrackFails)}
}

// A position is a row, and a state or an ending.
type position struct{ row, state uint32 }

func (p position) ended() bool { return p.state >= endFinish }

// A viewpoint is the chain as the walkers from one start meet it, with its exact chances.
type viewpoint struct {
	*layout
	start  graph.NodeID
	states []float64 // the chance of starting in each
	mix    []float64
}

func (l *layout) viewpoint(start graph.NodeID, output int) *viewpoint {
	v := &viewpoint{l, start, make([]float64, l.matrix.States()), make([]float64, l.matrix.Variants())}
	l.chain.StartWeights(v.states, start, output)
	return v
}

// beginnings yields where an attempt can begin, with the chance of each.
func (v *viewpoint) beginnings() iter.Seq2[position, float64] {
	return func(yield func(position, float64) bool) {
		for state, p := range v.states {
			if p > 0 && !yield(position{uint32(v.tagged + v.start), uint32(state)}, p) {
				return
			}
		}
	}
}

// eachNext calls do for all that one action can lead to. The chances of repeats add up.
func (v *viewpoint) eachNext(at position, do func(next position, chance float64)) {
	row := int32(at.row)
	v.chain.VariantWeights(v.mix, v.start, v.matrix.Node(row))
	for variant, weight := range v.mix {
		if weight == 0 {
			continue
		}
		table := v.blocks.Tables[variant]
		for moves := v.moves(row); len(moves) > 0; {
			run := 1
			for run < len(moves) && moves[run].Block == moves[0].Block {
				run++
			}
			for state, p := range table[v.moveCell(moves[0].Block, at.state):][:len(v.states)] {
				for i := 0; p > 0 && i < run; i++ {
					do(position{uint32(moves[i].Col), uint32(state)}, weight*p*moves[i].Scale)
				}
			}
			moves = moves[run:]
		}
		for i, p := range v.endings(table, v.firstEnd(row), at.state) {
			if p > 0 {
				do(position{at.row, endFinish + uint32(i)}, weight*p)
			}
		}
	}
}
