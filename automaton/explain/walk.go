package explain

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sparse"
)

// A Walk is one attempt, from its start to its FINISH. Walks that differ only in the variants
// drawn, or in which of some parallel edges they take, count as one.
type Walk struct {
	Steps []Step // the start first; the last one finishes

	// Probability is the chance that one attempt is this very walk. It may underflow to 0,
	// which its logarithm does not.
	Probability, LogProbability float64
}

// A Step is one node of a walk, and what the walker does there.
type Step struct {
	Node  graph.NodeID
	State int     // the state in which it chooses
	In    string  // the in-edge type by which it came, or "" at the start
	Out   string  // the out-edge type by which it leaves, or "" where it finishes
	Prob  float64 // the chance of finishing, or of going on to the next step's node and state
}

// Walks holds the likeliest walks from one start.
type Walks struct {
	matrix   *automaton.TransitionMatrix
	arrivals []arrival // [row of the matrix][state]
	finishes []arrival // [node]
}

// An arrival is the last choice of the best way to a position, or to a FINISH.
type arrival struct {
	cost, prob  float64 // −log of the whole way's chance, and the chance of this choice
	from, block int32   // the position before, or none, and the block of the move
}

const none = -1

// Likeliest returns the likeliest walk between two nodes for one output relation, or nil
// if no walker from start ever finishes at target.
func Likeliest(ctx context.Context, chain *automaton.Chain, start, target graph.NodeID, output int) (*Walk, error) {
	if nodes := chain.Matrix().Nodes(); target < 0 || int(target) >= nodes {
		return nil, fmt.Errorf("the target %d is outside the graph's %d nodes", target, nodes)
	}
	walks, err := search(ctx, chain, start, target, output)
	if err != nil {
		return nil, err
	}
	return walks.To(target), nil
}

// From finds the likeliest walk from start to every node, for one output relation. It is
// Dijkstra's search over positions and states, in O(transitions·S²·log) time.
func From(ctx context.Context, chain *automaton.Chain, start graph.NodeID, output int) (*Walks, error) {
	return search(ctx, chain, start, none, output)
}

// To returns the likeliest walk that finishes at target, or nil if there is none.
func (w *Walks) To(target graph.NodeID) *Walk {
	if target < 0 || int(target) >= len(w.finishes) || w.finishes[target].from == none {
		return nil
	}
	last, states := w.finishes[target], int32(w.matrix.States())
	walk := &Walk{Probability: math.Exp(-last.cost), LogProbability: -last.cost}
	for a := last; a.from != none; a = w.arrivals[a.from] {
		row := a.from / states
		step := Step{Node: w.matrix.Node(row), State: int(a.from % states), In: w.matrix.Observation(row).In, Prob: a.prob}
		if a.block != none {
			step.Out = w.matrix.Observation(row).Out[w.matrix.OutType(a.block)]
		}
		walk.Steps = append(walk.Steps, step)
	}
	slices.Reverse(walk.Steps)
	return walk
}

// search stops once the walk to target is settled, unless that is none.
func search(ctx context.Context, chain *automaton.Chain, start, target graph.NodeID, output int) (*Walks, error) {
	if _, err := chain.Starts([]graph.NodeID{start}, output); err != nil {
		return nil, err
	}
	m := chain.Matrix()
	unreached := []arrival{{cost: math.Inf(1), from: none}}
	s := searcher{
		Walks: &Walks{m, slices.Repeat(unreached, m.Blocks().Rows()*m.States()), slices.Repeat(unreached, m.Nodes())},
		mix:   make([]float64, m.Variants()),
	}
	startWeights := make([]float64, m.States())
	chain.StartWeights(startWeights, start, output)
	for state, weight := range startWeights {
		s.arrive((m.InTagged()+int(start))*m.States()+state, arrival{cost: -math.Log(weight), from: none})
	}
	for popped := 0; len(s.queue) > 0; popped++ {
		if popped%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		next := heap.Pop(&s.queue).(candidate)
		if target != none && next.cost >= s.finishes[target].cost {
			break
		}
		if next.cost == s.arrivals[next.position].cost {
			chain.VariantWeights(s.mix, start, m.Node(next.position/int32(m.States())))
			s.expand(next)
		}
	}
	return s.Walks, nil
}

type searcher struct {
	*Walks
	queue   queue
	mix     []float64 // the variant weights at the node being expanded
	entries []sparse.Entry
}

func (s *searcher) arrive(position int, a arrival) {
	if a.cost < s.arrivals[position].cost {
		s.arrivals[position] = a
		heap.Push(&s.queue, candidate{a.cost, int32(position)})
	}
}

// expand tries every choice at a position whose best way is known.
func (s *searcher) expand(at candidate) {
	m, blocks, states := s.matrix, s.matrix.Blocks(), s.matrix.States()
	row, state := at.position/int32(states), int(at.position)%states
	choose := func(e sparse.Entry, column int) arrival {
		prob := 0.0
		for variant, weight := range s.mix {
			prob += weight * blocks.Block(variant, e.Block)[state*blocks.Size+column]
		}
		prob = min(prob*e.Scale, 1) // rounding must not make a loop pay
		return arrival{at.cost - math.Log(prob), prob, at.position, e.Block}
	}
	for _, e := range s.merged(blocks.Row(row)) {
		if int(e.Col) < m.InTagged() {
			for next := range states {
				s.arrive(int(e.Col)*states+next, choose(e, next))
			}
			continue
		}
		if finish, best := choose(e, int(automaton.Finish)), &s.finishes[m.Node(row)]; finish.cost < best.cost {
			*best, best.block = finish, none
		}
		return
	}
}

// merged returns a row's entries in the order of their columns, with parallel edges added up.
func (s *searcher) merged(row []sparse.Entry) []sparse.Entry {
	compare := func(a, b sparse.Entry) int { return cmp.Or(cmp.Compare(a.Col, b.Col), cmp.Compare(a.Block, b.Block)) }
	s.entries = append(s.entries[:0], row...)
	slices.SortFunc(s.entries, compare)
	merged := s.entries[:1]
	for _, e := range s.entries[1:] {
		if last := &merged[len(merged)-1]; compare(*last, e) == 0 {
			last.Scale += e.Scale
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

type candidate struct {
	cost     float64
	position int32
}

// A queue is a heap of candidates, the cheapest first.
type queue []candidate

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].cost < q[j].cost }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)        { *q = append(*q, x.(candidate)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
