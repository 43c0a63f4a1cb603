package automaton

import (
	"iter"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
)

// Shares split the walkers from one start by how they end. They sum to 1.
type Shares struct {
	Finished   float64
	Failed     float64
	Unfinished float64 // caught in a closed loop, cut off, or within the tolerance
}

// A Row says where the walkers from one start finish. Rows may share Nodes, so it must not be changed.
type Row struct {
	Start   graph.NodeID
	Nodes   []graph.NodeID // ascending; any other node has probability 0, and so may these
	Probs   []float64      // for each of Nodes
	StdErrs []float64      // for each of Nodes, in an estimate; otherwise nil
	Shares
}

// All yields the nodes of positive probability, in order.
func (r Row) All() iter.Seq2[graph.NodeID, float64] {
	return func(yield func(graph.NodeID, float64) bool) {
		for i, p := range r.Probs {
			if p > 0 && !yield(r.Nodes[i], p) {
				return
			}
		}
	}
}

// At returns the probability of one node.
func (r Row) At(node graph.NodeID) float64 {
	if i, ok := slices.BinarySearch(r.Nodes, node); ok {
		return r.Probs[i]
	}
	return 0
}

// Trim returns a copy of the row with only the positive probabilities of at least minProb,
// and of those the top largest, unless top is 0. A tie goes to the lower node.
func (r Row) Trim(top int, minProb float64) Row {
	kept := func(p float64) bool { return p > 0 && p >= minProb }
	count := 0
	for _, p := range r.Probs {
		if kept(p) {
			count++
		}
	}
	ties := count // how many more may equal minProb
	if 0 < top && top < count {
		count = top
		minProb, ties = kthLargest(r.Probs, top)
	}
	trimmed := Row{Start: r.Start, Shares: r.Shares, Nodes: make([]graph.NodeID, 0, count), Probs: make([]float64, 0, count)}
	for i, p := range r.Probs {
		if !kept(p) || p == minProb && ties == 0 {
			continue
		}
		if p == minProb {
			ties--
		}
		trimmed.Nodes, trimmed.Probs = append(trimmed.Nodes, r.Nodes[i]), append(trimmed.Probs, p)
		if r.StdErrs != nil {
			trimmed.StdErrs = append(trimmed.StdErrs, r.StdErrs[i])
		}
	}
	return trimmed
}

// kthLargest also returns how many of the k largest values equal it.
func kthLargest(values []float64, k int) (value float64, ties int) {
	heap := slices.Clone(values[:k])
	slices.Sort(heap)
	for _, v := range values[k:] {
		if v <= heap[0] {
			continue
		}
		at := 0
		for child := 1; child < k; child = 2*at + 1 {
			if child+1 < k && heap[child+1] < heap[child] {
				child++
			}
			if heap[child] >= v {
				break
			}
			heap[at], at = heap[child], child
		}
		heap[at] = v
	}
	for _, v := range heap {
		if v == heap[0] {
			ties++
		}
	}
	return heap[0], ties
}

// A Result holds a row for each start, in the order that they were asked for.
type Result struct {
	Rows   []Row
	Engine Engine // the first that was tried; it may have handed some starts on
}

// outcomes is the mass of one attempt that ends in each Action, and then in none.
type outcomes [numOutcomes]float64

const unfinished = numActions

// divisor is the chance that an attempt is the last one.
func (o outcomes) divisor(backtrackFails float64) float64 {
	return o[Finish] + (o[Fail] + backtrackFails*o[Backtrack]) + o[unfinished]
}

// shares also returns the factor that turns one attempt's mass into probability.
func (o outcomes) shares(backtrackFails float64) (Shares, float64) {
	divisor := o.divisor(backtrackFails)
	if divisor < 0x1p-1022 { // 0, or too small to invert
		return Shares{Failed: 1}, 0
	}
	return Shares{o[Finish] / divisor, (o[Fail] + backtrackFails*o[Backtrack]) / divisor, o[unfinished] / divisor}, 1 / divisor
}
