package graph

import (
	"cmp"
	"errors"
	"slices"
)

// MakeUndirected lets every edge added so far be followed both ways. A directed edge that
// mirrors an earlier one of its type is merged into it, with the mean of their weights;
// edges that run the same way stay parallel. It returns how many pairs were merged, and how
// many of those differed in weight. Earlier values of [EdgeRef] must not be used afterwards.
func (b *Builder) MakeUndirected() (merged, unequal int) {
	g := &b.g
	if !g.plain {
		b.fail(errors.New("a graph with a schema cannot be made undirected: its edge types say how each edge is crossed"))
	}
	if b.err != nil {
		return 0, 0
	}
	dropped := make([]bool, len(g.ends))
	g.mirroredEdges(func(first, second int) {
		dropped[second] = true
		merged++
		if v, w := g.weight(first), g.weight(second); v != w {
			g.weights[first] = v/2 + w/2
			unequal++
		}
	})
	g.ends, g.outs, g.weights = without(g.ends, dropped), without(g.outs, dropped), without(g.weights, dropped)
	g.undirected = slices.Repeat([]bool{true}, len(g.ends))
	return merged, unequal
}

// mirroredEdges matches the k-th directed edge from u to v with the k-th of its type from
// v to u. It buckets the edges by their lower end, so only short runs need sorting.
func (g *Graph) mirroredEdges(match func(first, second int)) {
	next := make([]int, g.NumNodes()+1)
	for _, e := range g.ends {
		next[min(e[0], e[1])+1]++
	}
	for n := range g.NumNodes() {
		next[n+1] += next[n]
	}
	keys := make([]uint64, len(g.ends)) // higher end<<32 | edge
	for i, e := range g.ends {
		low := min(e[0], e[1])
		keys[next[low]] = uint64(max(e[0], e[1]))<<32 | uint64(i)
		next[low]++
	}
	start := 0
	for _, end := range next[:g.NumNodes()] {
		bucket := keys[start:end]
		slices.Sort(bucket)
		for len(bucket) > 0 {
			n := 1
			for n < len(bucket) && bucket[n]>>32 == bucket[0]>>32 {
				n++
			}
			if n > 1 {
				g.matchRun(bucket[:n], match)
			}
			bucket = bucket[n:]
		}
		start = end
	}
}

// matchRun matches among the edges between two nodes, given in order.
func (g *Graph) matchRun(keys []uint64, match func(first, second int)) {
	edge := func(key uint64) int { return int(uint32(key)) }
	slices.SortStableFunc(keys, func(p, q uint64) int { return cmp.Compare(g.outs.at(edge(p)), g.outs.at(edge(q))) })
	waiting := keys[:0] // unmatched edges of one type, which all run the same way
	for _, key := range keys {
		i := edge(key)
		switch {
		case g.undirected.at(i):
		case len(waiting) == 0 || g.outs.at(edge(waiting[0])) != g.outs.at(i):
			waiting = append(waiting[:0], key)
		case g.ends[edge(waiting[0])] == g.ends[i]:
			waiting = append(waiting, key)
		default:
			match(edge(waiting[0]), i)
			waiting = waiting[1:]
		}
	}
}

func without[T any](column []T, dropped []bool) []T {
	kept := column[:0]
	for i, value := range column {
		if !dropped[i] {
			kept = append(kept, value)
		}
	}
	return kept
}
