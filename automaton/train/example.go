package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// A query is a start node with its right answers, in order.
type query struct {
	start   graph.NodeID
	targets []graph.NodeID
	known   []graph.NodeID // right too, but not asked for here: they count neither way
}

// An example is some queries on one graph.
type example struct {
	encoded   func() (*automaton.EncodedGraph, error) // shared by the graph's examples
	queries   []query
	tolerance float64 // of the solve, or 0 for the default
	missed    int     // pairs that no query asks for, because their source is of the wrong type
}

// A problem is what a search learns from.
type problem struct {
	relation             string
	builder              *automaton.Builder
	variants             automaton.VariantKind
	sources              []string
	training, validation []example
	plain                bool // walkers cannot see how they arrived
	ranked               bool // the pairs are a sample, so other nodes only have to rank lower
	noLoops              bool // the pairs are a sample, and none joins a node to itself
}

// encoder encodes a graph on first use, since a short run may never reach it. The result
// is kept for the ordering that the solver stores in it.
func encoder(b *automaton.Builder, g *graph.Graph) func() (*automaton.EncodedGraph, error) {
	return sync.OnceValues(func() (*automaton.EncodedGraph, error) {
		enc, err := b.EncodeGraph(g)
		if name := g.Origin().Name; err != nil && name != "" {
			err = fmt.Errorf("%s: %w", name, err)
		}
		return enc, err
	})
}

// targetsOf returns the targets of one source among sorted pairs.
func targetsOf(pairs []graph.Pair, source graph.NodeID) (targets []graph.NodeID) {
	at, _ := slices.BinarySearchFunc(pairs, graph.Pair{source}, comparePairs)
	for ; at < len(pairs) && pairs[at][0] == source; at++ {
		targets = append(targets, pairs[at][1])
	}
	return targets
}

func comparePairs(a, b graph.Pair) int {
	return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1]))
}

// wholeGraph asks for all of a relation's pairs, from every node of the source types.
func wholeGraph(b *automaton.Builder, g *graph.Graph, pairs []graph.Pair, sources []string) example {
	types := g.Schema().Types()
	isSource := make([]bool, len(types))
	for i, t := range types {
		isSource[i] = sources == nil || slices.Contains(sources, t.Name)
	}
	e := example{encoded: encoder(b, g), missed: len(pairs)}
	for node := range graph.NodeID(g.NumNodes()) {
		if isSource[g.TypeIndex(node)] {
			q := query{start: node, targets: targetsOf(pairs, node)}
			e.queries, e.missed = append(e.queries, q), e.missed-len(q.targets)
		}
	}
	return e
}

// pieces cuts an example into equal ones of at most size queries.
func (e example) pieces(size int) (pieces []example) {
	n := len(e.queries)
	count := (n + size - 1) / size
	for i := range count {
		pieces = append(pieces, example{encoded: e.encoded, tolerance: e.tolerance, queries: e.queries[n*i/count : n*(i+1)/count]})
	}
	return pieces
}

// prepare sets a model on the example's graph, and says which rows to solve for.
func (e example) prepare(m *automaton.Model, threads int) (*automaton.Chain, automaton.Options, error) {
	opts := automaton.Options{Starts: make([]graph.NodeID, len(e.queries)), Tolerance: e.tolerance, Threads: threads}
	for i, q := range e.queries {
		opts.Starts[i] = q.start
	}
	enc, err := e.encoded()
	if err != nil {
		return nil, opts, err
	}
	chain, err := m.Chain(enc)
	return chain, opts, err
}

// answer shows each query its row, in order.
func (e example) answer(ctx context.Context, m *automaton.Model, threads int, see func(query, automaton.Row)) error {
	chain, opts, err := e.prepare(m, threads)
	if err != nil {
		return err
	}
	next := 0
	_, err = chain.Stream(ctx, opts, func(rows []automaton.Row) error {
		for _, row := range rows {
			see(e.queries[next], row)
			next++
		}
		return nil
	})
	return err
}

// differentiate adds the gradient of the example's loss to grad, and returns that loss.
func (e example) differentiate(ctx context.Context, m *automaton.Model, threads int, l loss, grad *automaton.Gradient) (float64, error) {
	chain, opts, err := e.prepare(m, threads)
	if err != nil {
		return 0, err
	}
	losses := make([]float64, len(e.queries)) // rows arrive in any order, but are summed in this one
	err = chain.Differentiate(ctx, opts, func(i int, row automaton.Row, cotangent []float64) {
		losses[i] = l(e.queries[i], row.Probs, cotangent)
	}, grad)
	var sum float64
	for _, value := range losses {
		sum += value
	}
	return sum, err
}
