package syntax

import (
	"maps"
	"slices"
	"strconv"

	"github.com/gfsa-go/gfsa/graph"
)

// childRelations is how many positions of a sequence have a "Child:n" relation.
const childRelations = 32

// relate stores relations between tree nodes as relations between graph nodes.
func (c *conversion) relate(b *graph.Builder, relations map[string][]Link) error {
	if len(relations) == 0 {
		return nil
	}
	ids := make(map[*Node]graph.NodeID, len(c.slots))
	for id, s := range c.slots {
		if s.node != nil {
			ids[s.node] = graph.NodeID(id)
		}
	}
	var pairs []graph.Pair
	for _, name := range slices.Sorted(maps.Keys(relations)) {
		pairs = pairs[:0]
		for _, link := range relations[name] {
			source, hasSource := ids[link[0]]
			target, hasTarget := ids[link[1]]
			if !hasSource || !hasTarget {
				return c.errorf(0, "the relation %q links a node that is not in the graph", name)
			}
			pairs = append(pairs, graph.Pair{source, target})
		}
		b.SetRelation(name, pairs)
	}
	return nil
}

// relateStructure stores the structural relations.
func (c *conversion) relateStructure(b *graph.Builder) error {
	same, err := c.sameIdentifier()
	if err != nil {
		return err
	}
	b.SetRelation("SameIdentifier", same)

	byOut := map[string][]graph.Pair{}
	c.edges(func(source graph.NodeID, out string, target graph.NodeID, _ string) {
		byOut[out] = append(byOut[out], graph.Pair{source, target})
	})
	for out, pairs := range byOut {
		b.SetRelation("Edge:"+out, pairs)
	}

	var byPosition [childRelations][]graph.Pair
	position := make([]int, len(c.slots))
	for id, s := range c.slots {
		if s.node != nil {
			continue
		}
		if s.prev != none {
			position[id] = position[s.prev] + 1
		}
		if n := position[id]; n < childRelations {
			byPosition[n] = append(byPosition[n], graph.Pair{s.parent, graph.NodeID(id)})
		}
	}
	for n, pairs := range byPosition {
		if pairs != nil {
			b.SetRelation("Child:"+strconv.Itoa(n), pairs)
		}
	}
	return nil
}

func (c *conversion) sameIdentifier() ([]graph.Pair, error) {
	byLabel, total := map[string][]graph.NodeID{}, 0
	for id, s := range c.slots {
		if s.node == nil || s.node.Label == "" {
			continue
		}
		earlier := byLabel[s.node.Label]
		if total += 2 * len(earlier); total > MaxPairs {
			return nil, c.errorf(s.node.Line, "SameIdentifier has more than %d pairs: make a graph for each function", MaxPairs)
		}
		byLabel[s.node.Label] = append(earlier, graph.NodeID(id))
	}
	pairs := make([]graph.Pair, 0, total)
	for _, group := range byLabel {
		for _, source := range group {
			for _, target := range group {
				if source != target {
					pairs = append(pairs, graph.Pair{source, target})
				}
			}
		}
	}
	return pairs, nil
}
