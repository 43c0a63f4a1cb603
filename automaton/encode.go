package automaton

import (
	"cmp"
	"errors"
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

// An encoder turns one graph's moves into an EncodedGraph, reading them twice: once to
// count, and once to put each in its place.
type encoder struct {
	*schemaMatch
	*EncodedGraph
	graph *graph.Graph

	// Each in-edge type of each node has a tag. It holds the in-route plus 1 if a move uses
	// it, and later the number of the in-tagged node.
	tags, firstTag []int32
	firstMove      []int32 // of each node, in InitialToInTagged
}

// encode leaves out the edges for which taken[node type][out] is false, unless taken is nil.
func (b *Builder) encode(g *graph.Graph, taken [][]bool) (*EncodedGraph, error) {
	if b.isMissing() {
		return nil, errNoBuilder
	}
	if g == nil || g.Schema() == nil {
		return nil, errors.New("there is no graph to encode: build or read one")
	}
	n := g.NumNodes()
	e := &encoder{schemaMatch: b.match(g.Schema(), taken), graph: g, firstTag: make([]int32, n+1)}
	e.EncodedGraph = &EncodedGraph{
		InitialToSpecial: make([]int32, n), Labels: numberLabels(g), Nodes: n, ordering: new(atomic.Pointer[keptOrdering]),
	}
	for node := range graph.NodeID(n) {
		t := e.of(g.TypeIndex(node))
		e.InitialToSpecial[node] = t.startRoute
		if e.firstTag[node+1] = e.firstTag[node] + int32(len(t.inRank)); e.firstTag[node+1] < 0 {
			return nil, fmt.Errorf("the graph has more than %d pairs of a node and an in-edge type", math.MaxInt32)
		}
	}
	if err := e.count(); err != nil {
		return nil, err
	}
	e.placeFirstMoves()
	e.copyLaterMoves()
	return e.EncodedGraph, nil
}

func (e *encoder) typeOf(node graph.NodeID) *typeMatch { return e.types[e.graph.TypeIndex(node)] }

// count finds the in-tagged nodes, and makes room for both operators.
func (e *encoder) count() error {
	e.tags, e.firstMove = make([]int32, e.firstTag[e.Nodes]), make([]int32, e.Nodes+2)
	for m, weight := range e.graph.Moves() {
		source, target := e.typeOf(m.Source), e.typeOf(m.Target)
		if out := source.out[m.Out]; out == absent || target.inRoute[m.In] == absent {
			e.noteEdge(source, m.Out, target, m.In)
		} else if out != neverTaken && weight > 0 {
			e.tags[e.firstTag[m.Target]+target.inRank[m.In]] = target.inRoute[m.In] + 1
			e.firstMove[m.Source+2]++
		}
	}
	if err := e.err(); err != nil {
		return err
	}
	first, later := 0, 0
	e.InTaggedToSpecial, e.InTaggedNodes = make([]int32, 0, len(e.tags)), make([]graph.NodeID, 0, len(e.tags))
	for node := range graph.NodeID(e.Nodes) {
		moves := int(e.firstMove[node+2])
		first += moves
		e.firstMove[node+2] = int32(first)
		for tag := e.firstTag[node]; tag < e.firstTag[node+1]; tag++ {
			if e.tags[tag] != 0 {
				e.InTaggedToSpecial, e.InTaggedNodes = append(e.InTaggedToSpecial, e.tags[tag]-1), append(e.InTaggedNodes, node)
				e.tags[tag] = int32(e.InTagged)
				e.InTagged++
				later += moves
			}
		}
	}
	if most := sparse.MaxEntries / 2; first+later > most {
		return fmt.Errorf("the graph has %d transitions, and the limit is %d", first+later, most)
	}
	e.InitialToInTagged, e.InTaggedToInTagged = newOperator(first), newOperator(later)
	return nil
}

func newOperator(n int) sparse.COO {
	return sparse.COO{In: [][]int32{make([]int32, n)}, Out: [][]int32{make([]int32, n), make([]int32, n)}, Values: make([]float64, n)}
}

// placeFirstMoves sorts the moves by source, and turns their weights into shares of their route.
func (e *encoder) placeFirstMoves() {
	op := e.InitialToInTagged
	routes, sources, targets, shares := op.In[0], op.Out[0], op.Out[1], op.Values
	for m, weight := range e.graph.Moves() {
		if out := e.typeOf(m.Source).out[m.Out]; out != neverTaken && weight > 0 {
			k := e.firstMove[m.Source+1]
			e.firstMove[m.Source+1]++
			routes[k], targets[k], shares[k] = out, e.tags[e.firstTag[m.Target]+e.typeOf(m.Target).inRank[m.In]], weight
		}
	}
	var sums []float64 // zeros, for each out-edge type
	for node, inRoute := range e.InitialToSpecial {
		route, first, end := &e.builder.inRoutes[inRoute], e.firstMove[node], e.firstMove[node+1]
		if len(sums) < len(route.Out) {
			sums = make([]float64, len(route.Out))
		}
		outs, weights := routes[first:end], shares[first:end]
		for i, out := range outs {
			sums[out] += weights[i]
		}
		if slices.ContainsFunc(outs, func(out int32) bool { return sums[out] > math.MaxFloat64 }) {
			shrink(outs, weights, sums)
		}
		for i, out := range outs {
			weights[i] /= sums[out]
		}
		for i, out := range outs {
			sums[out], outs[i], sources[int(first)+i] = 0, int32(route.First)+out, int32(node)
		}
	}
}

// shrink scales down the weights whose sum overflowed, and adds them up again.
func shrink(outs []int32, weights, sums []float64) {
	for i, out := range outs {
		if sums[out] > math.MaxFloat64 {
			weights[i] *= overflowScale
		}
	}
	clear(sums)
	for i, out := range outs {
		sums[out] += weights[i]
	}
}

// copyLaterMoves gives each in-tagged node the moves of its node, under its own routes.
func (e *encoder) copyLaterMoves() {
	from, to, k := e.InitialToInTagged, e.InTaggedToInTagged, 0
	routes, sources := to.In[0], to.Out[0]
	for source, node := range e.InTaggedNodes {
		first, end := e.firstMove[node], e.firstMove[node+1]
		shift := int32(e.builder.inRoutes[e.InTaggedToSpecial[source]].First - e.builder.inRoutes[e.InitialToSpecial[node]].First)
		copy(to.Out[1][k:], from.Out[1][first:end])
		copy(to.Values[k:], from.Values[first:end])
		for _, route := range from.In[0][first:end] {
			routes[k], sources[k] = route+shift, int32(source)
			k++
		}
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
	if enc == nil {
		return errors.New("there is no encoded graph")
	}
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
