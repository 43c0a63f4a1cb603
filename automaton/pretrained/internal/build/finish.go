package main

import (
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// lendRules gives each node type that the corpus lacks, such as one from a newer Python, the
// rules of the commonest type that has the same edges. It returns the types that have no such twin.
func lendRules(m *automaton.Model, corpus []*graph.Graph) (untrained []string) {
	seen := map[string]int{}
	for _, g := range corpus {
		for node := range graph.NodeID(g.NumNodes()) {
			seen[g.Node(node).Type]++
		}
	}
	types := m.Params.Builder().Schema().Types()
	for _, t := range types {
		if seen[t.Name] > 0 {
			continue
		}
		twin := t.Name
		for _, other := range types {
			if slices.Equal(other.In, t.In) && slices.Equal(other.Out, t.Out) && seen[other.Name] > seen[twin] {
				twin = other.Name
			}
		}
		if twin == t.Name {
			untrained = append(untrained, t.Name)
			continue
		}
		values, from := m.Params.Values(), positionsOf(m.Params, twin)
		for i, to := range positionsOf(m.Params, t.Name) {
			values[to] = values[from[i]]
		}
		if slices.Contains(m.Sources, twin) {
			m.Sources = append(m.Sources, t.Name)
		}
	}
	return untrained
}

// positionsOf lists where the params hold the choices at one node type.
func positionsOf(p *automaton.RoutingParams, nodeType string) (positions []int) {
	for d := range p.Distributions() {
		if p.Builder().InRoutes()[d.InRoute].NodeType == nodeType {
			positions = slices.AppendSeq(positions, p.Choices(d))
		}
	}
	return positions
}

// coarsen rounds the params to three binary digits, which makes the file several times smaller.
func coarsen(p *automaton.RoutingParams) {
	const dropped = 1<<50 - 1
	for i, value := range p.Values() {
		p.Values()[i] = math.Float64frombits((math.Float64bits(value) + dropped/2) &^ dropped)
	}
}
