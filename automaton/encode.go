package automaton

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sparse"
)

// An EncodedGraph is a graph as sparse operators from routing params to transitions.
//
// An in-tagged node is a node together with an in-edge type by which it can be reached.
// They are sorted by node, then by the name of that type. Any array may end in zeros as
// padding: Nodes and InTagged give the true sizes.
type EncodedGraph struct {
	// Both operators take an in-out route to a (source, in-tagged target), with the chance
	// of that target among the route's edges. The source of a first move is a node, and
	// that of a later move an in-tagged node.
	InitialToInTagged, InTaggedToInTagged sparse.COO

	InitialToSpecial  []int32        // the in-route at the start, for each node
	InTaggedToSpecial []int32        // the in-route of each in-tagged node
	InTaggedNodes     []graph.NodeID // the node of each in-tagged node
	Labels            []int32        // for each node a number that stands for its label, or 0

	Nodes, InTagged int

	// ordering outlives any one set of params, because it costs more than factorising.
	ordering *atomic.Pointer[keptOrdering]
}

// A SchemaError lists the names in a graph that a model's schema lacks.
type SchemaError struct{ Missing []string }

func (e *SchemaError) Error() string {
	const most = 12
	list := strings.Join(e.Missing[:min(most, len(e.Missing))], ", ")
	if len(e.Missing) > most {
		list += fmt.Sprintf(" and %d more", len(e.Missing)-most)
	}
	return "the model is for another schema: it lacks " + list
}

// EncodeGraph encodes a graph whose types the builder's schema has, by name, in any order.
// If it lacks some, the error is a [*SchemaError].
func (b *Builder) EncodeGraph(g *graph.Graph) (*EncodedGraph, error) { return b.encode(g, nil) }

// A move is an edge as the builder numbers it.
type move struct {
	out, target int32 // a position in the Out list, and in the end an in-tagged node
	weight      float64
}

// encode leaves out the edges for which taken[node type][out] is false, unless taken is nil.
func (b *Builder) encode(g *graph.Graph, taken [][]bool) (*EncodedGraph, error) {
	names, n := b.match(g.Schema()), g.NumNodes()
	enc := &EncodedGraph{
		InitialToSpecial: make([]int32, n), Labels: numberLabels(g), Nodes: n,
		ordering: new(atomic.Pointer[keptOrdering]),
	}
	types := make([]*typeMatch, n)
	firstTag := make([]int32, n+1) // every in-edge type of every node has a tag, used or not
	for node := range types {
		t := names.of(g.TypeIndex(graph.NodeID(node)))
		types[node], enc.InitialToSpecial[node] = t, t.startRoute
		if firstTag[node+1] = firstTag[node] + int32(len(t.inRank)); firstTag[node+1] < 0 {
			return nil, fmt.Errorf("the graph has more than %d pairs of a node and an in-edge type", math.MaxInt32)
		}
	}
	wanted := func(m graph.Move) bool {
		t := types[m.Source]
		return t.out[m.Out] != absent && m.Weight > 0 && (taken == nil || taken[t.index][t.out[m.Out]])
	}

	// Count, then sort the moves by source.
	tags, firstMove := make([]int32, firstTag[n]), make([]int32, n+2)
	for m := range g.Moves() {
		source, target := types[m.Source], types[m.Target]
		if source.out[m.Out] == absent || target.inRoute[m.In] == absent {
			names.noteEdge(source, m.Out, target, m.In)
		} else if wanted(m) {
			tags[firstTag[m.Target]+target.inRank[m.In]] = target.inRoute[m.In] + 1
			firstMove[m.Source+2]++
		}
	}
	if err := names.err(); err != nil {
		return nil, err
	}
	for node := range graph.NodeID(n) {
		firstMove[node+2] += firstMove[node+1]
		for tag := firstTag[node]; tag < firstTag[node+1]; tag++ {
			if tags[tag] != 0 {
				enc.InTaggedToSpecial = append(enc.InTaggedToSpecial, tags[tag]-1)
				enc.InTaggedNodes = append(enc.InTaggedNodes, node)
				tags[tag] = int32(enc.InTagged)
				enc.InTagged++
			}
		}
	}
	moves := make([]move, firstMove[n+1])
	for m := range g.Moves() {
		if wanted(m) {
			target := tags[firstTag[m.Target]+types[m.Target].inRank[m.In]]
			moves[firstMove[m.Source+1]] = move{types[m.Source].out[m.Out], target, m.Weight}
			firstMove[m.Source+1]++
		}
	}
	movesOf := func(node graph.NodeID) []move { return moves[firstMove[node]:firstMove[node+1]] }
	var shares shareTable
	for node := range graph.NodeID(n) {
		shares.divide(movesOf(node), len(b.inRoutes[enc.InitialToSpecial[node]].Out))
	}

	var err error
	if enc.InitialToInTagged, err = b.operator(enc.InitialToSpecial, movesOf); err != nil {
		return nil, err
	}
	enc.InTaggedToInTagged, err = b.operator(enc.InTaggedToSpecial, func(t int32) []move { return movesOf(enc.InTaggedNodes[t]) })
	return enc, err
}

// operator lists the moves of each source, whose in-routes are given.
func (b *Builder) operator(inRoutes []int32, movesOf func(source int32) []move) (sparse.COO, error) {
	count := 0
	for source := range inRoutes {
		count += len(movesOf(int32(source)))
	}
	if count > sparse.MaxEntries/4 {
		return sparse.COO{}, fmt.Errorf("the graph has %d transitions, and the limit is %d", count, sparse.MaxEntries/4)
	}
	routes, sources, targets := make([]int32, count), make([]int32, count), make([]int32, count)
	values, k := make([]float64, count), 0
	for source, inRoute := range inRoutes {
		first := int32(b.inRoutes[inRoute].First)
		for _, m := range movesOf(int32(source)) {
			routes[k], sources[k], targets[k], values[k] = first+m.out, int32(source), m.target, m.weight
			k++
		}
	}
	return sparse.COO{In: [][]int32{routes}, Out: [][]int32{sources, targets}, Values: values}, nil
}

// A shareTable is zeroed scratch, for each out-edge type.
type shareTable []struct{ largest, sum float64 }

// divide turns the weights of one node's moves into shares of their out-edge type.
func (t *shareTable) divide(moves []move, outTypes int) {
	if len(*t) < outTypes {
		*t = make(shareTable, outTypes)
	}
	of := *t
	for _, m := range moves {
		of[m.out].largest = max(of[m.out].largest, m.weight)
	}
	for i, m := range moves {
		moves[i].weight /= of[m.out].largest // so that the sum cannot overflow
		of[m.out].sum += moves[i].weight
	}
	for i, m := range moves {
		moves[i].weight /= of[m.out].sum
	}
	for _, m := range moves {
		of[m.out].largest, of[m.out].sum = 0, 0
	}
}

func numberLabels(g *graph.Graph) []int32 {
	labels, numbers := make([]int32, g.NumNodes()), map[string]int32{}
	for node := range labels {
		if label := g.Label(graph.NodeID(node)); label != "" {
			numbers[label] = cmp.Or(numbers[label], int32(len(numbers)+1))
			labels[node] = numbers[label]
		}
	}
	return labels
}

// validate reports whether every index of an encoding is in range for the builder.
func (b *Builder) validate(enc *EncodedGraph) error {
	n, t := len(enc.InitialToSpecial), len(enc.InTaggedToSpecial)
	within := func(indices []int32, limit int) bool {
		return !slices.ContainsFunc(indices, func(i int32) bool { return uint(i) >= uint(limit) })
	}
	if len(enc.Labels) != n || len(enc.InTaggedNodes) != t || uint(enc.Nodes) > uint(n) || uint(enc.InTagged) > uint(t) {
		return fmt.Errorf("the encoded graph's arrays disagree on its %d nodes and %d in-tagged nodes", n, t)
	}
	if !within(enc.InitialToSpecial, len(b.inRoutes)) || !within(enc.InTaggedToSpecial, len(b.inRoutes)) ||
		!within(enc.InTaggedNodes, n) || !within(enc.Labels, n+1) {
		return fmt.Errorf("the encoded graph has an index outside its %d nodes or the schema's %d in-routes", n, len(b.inRoutes))
	}
	if err := enc.InitialToInTagged.Validate([]int{b.routes}, []int{n, t}); err != nil {
		return fmt.Errorf("first moves: %w", err)
	}
	if err := enc.InTaggedToInTagged.Validate([]int{b.routes}, []int{t, t}); err != nil {
		return fmt.Errorf("later moves: %w", err)
	}
	return nil
}
