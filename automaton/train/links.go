package train

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/rng"
)

const (
	folds            = 10   // a pair's own edge is hidden along with those of one in so many others
	linkQueries      = 16   // the most queries in one example
	linkTolerance    = 1e-3 // such graphs are solved by iteration, and learning needs few digits
	iterationCost    = 15   // against elimination
	mostHeldOutPairs = 400
)

// Links are a sample of the right pairs in one graph, as in a knowledge graph. Other pairs
// may be right too, so a model only has to rank them lower.
//
// No walker that is asked for a pair can cross the pair's own edge, in either direction.
// That is an edge of the type Relation or, if the graph has no such type, of the type that
// nine in ten of the pairs are edges of.
type Links struct {
	Graph    *graph.Graph
	Relation string       // in a plain graph, "^r" asks for the edges of type r from their targets
	Pairs    []graph.Pair // nil means the graph's edges of the type Relation
	Known    []graph.Pair // more right pairs, which like those edges count neither way
}

// OnLinks learns to rank the targets of some links. It validates by their mean reciprocal rank.
//
// If ctx ends first, the result is the best so far, if there is one, with ctx's error.
func OnLinks(ctx context.Context, links Links, opts Options) (*Result, error) {
	s, err := newSearch(opts)
	if err != nil {
		return nil, err
	}
	l, err := links.resolve()
	if err != nil {
		return nil, err
	}
	if len(l.Pairs) < 2 {
		return nil, fmt.Errorf("training needs at least 2 pairs, and %q has %d", l.Relation, len(l.Pairs))
	}
	p, err := newProblem([]*graph.Graph{l.Graph}, l.Relation, func(*graph.Graph) []graph.Pair { return l.Pairs }, opts)
	if err != nil {
		return nil, err
	}
	p.ranked = true
	// A walker from a node unlike any source was never taught, and tends to finish where it began.
	p.noLoops = !slices.ContainsFunc(l.Known, func(pair graph.Pair) bool { return pair[0] == pair[1] })
	pairs := l.shuffled()
	affordable := max(s.budget.validationCells()/(iterationCost*l.Graph.NumNodes()), linkQueries)
	count := max(heldOut(len(pairs), min(affordable, mostHeldOutPairs)), 1)
	held := pairs[:count]
	p.validation = l.examples(p.builder, held, nil)
	for _, fold := range l.folds(pairs[count:]) {
		p.training = append(p.training, l.examples(p.builder, fold, held)...)
	}
	return s.solve(ctx, p)
}

// Rank scores a model on some links: its Ranks are filtered, and it predicts from the pairs'
// sources at the model's threshold. threads is 0 for every core.
func Rank(ctx context.Context, m *automaton.Model, links Links, threads int) (Score, error) {
	if err := m.Validate(); err != nil {
		return Score{}, err
	}
	l, err := links.resolve()
	if err != nil {
		return Score{}, err
	}
	parts := [][]graph.Pair{l.Pairs}
	if links.Pairs == nil {
		parts = l.folds(l.shuffled())
	}
	s := Score{Threshold: cmp.Or(m.Threshold, DefaultThreshold)}
	counted := map[graph.NodeID]bool{} // a source may come up in several folds
	for _, part := range parts {
		err := l.example(m.Params.Builder(), part, nil).answer(ctx, m, threads, func(q query, row automaton.Row) {
			one := Score{Threshold: s.Threshold, Ranks: q.appendRanks(nil, row, l.Graph.NumNodes())}
			if one.count(m, q, row); counted[q.start] {
				one.False = 0
			}
			counted[q.start] = true
			s.add(one)
		})
		if err != nil {
			return Score{}, err
		}
	}
	return s, nil
}

// resolvedLinks have sorted and distinct Pairs, and every right pair among Known.
type resolvedLinks struct {
	Links
	own string // the move that crosses a pair's own edge, or ""
}

func (l Links) resolve() (*resolvedLinks, error) {
	g := l.Graph
	for _, pair := range slices.Concat(l.Pairs, l.Known) {
		if n := uint(g.NumNodes()); uint(pair[0]) >= n || uint(pair[1]) >= n {
			return nil, fmt.Errorf("the pair %v is outside the graph's %d nodes", pair, n)
		}
	}
	edges := map[string][]graph.Pair{}
	for m := range g.Moves() {
		name := g.Schema().Types()[g.TypeIndex(m.Source)].Out[m.Out]
		edges[name] = append(edges[name], graph.Pair{m.Source, m.Target})
	}
	names := slices.Sorted(maps.Keys(edges))
	r := &resolvedLinks{Links: l}
	r.Pairs = distinct(l.Pairs)
	switch {
	case edges[l.Relation] != nil:
		if r.own = l.Relation; l.Pairs == nil {
			r.Pairs = distinct(edges[r.own])
		}
	case l.Pairs == nil:
		forward := slices.DeleteFunc(names, func(name string) bool { return g.Plain() && isInverse(name) })
		return nil, &UnknownRelationError{l.Relation, slices.Concat(g.Relations(), forward)}
	default:
		most := len(r.Pairs) * 9 / 10
		for _, name := range names {
			others := func(pair graph.Pair) bool { return !hasPair(r.Pairs, pair) }
			if shared := len(slices.DeleteFunc(distinct(edges[name]), others)); shared > most {
				r.own, most = name, shared
			}
		}
	}
	r.Known = distinct(slices.Concat(l.Known, r.Pairs, edges[r.own]))
	return r, nil
}

func isInverse(move string) bool { return strings.HasPrefix(move, graph.Inverse("")) }

func distinct(pairs []graph.Pair) []graph.Pair {
	return slices.Compact(slices.SortedFunc(slices.Values(pairs), comparePairs))
}

func hasPair(sorted []graph.Pair, pair graph.Pair) bool {
	_, found := slices.BinarySearchFunc(sorted, pair, comparePairs)
	return found
}

func (l *resolvedLinks) shuffled() []graph.Pair {
	pairs := slices.Clone(l.Pairs)
	rng.New(splitSeed).Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
	return pairs
}

// folds cuts pairs into sets that are asked for in turn, each with its own edges hidden.
// The other edges of their type stay, since a brother's brother is a brother.
func (l *resolvedLinks) folds(pairs []graph.Pair) [][]graph.Pair {
	if l.own == "" {
		return [][]graph.Pair{pairs}
	}
	return slices.Collect(slices.Chunk(pairs, (len(pairs)+folds-1)/folds))
}

func (l *resolvedLinks) examples(b *automaton.Builder, asked, alsoHidden []graph.Pair) []example {
	e := l.example(b, asked, alsoHidden)
	e.tolerance = linkTolerance
	return e.pieces(linkQueries)
}

// example asks for some pairs, on the graph without their own edges and those of some others.
func (l *resolvedLinks) example(b *automaton.Builder, asked, alsoHidden []graph.Pair) example {
	asked = distinct(asked)
	e := example{encoded: sync.OnceValues(func() (*automaton.EncodedGraph, error) {
		g, err := l.without(distinct(slices.Concat(asked, alsoHidden)))
		if err != nil {
			return nil, err
		}
		return b.EncodeGraph(g)
	})}
	for rest := asked; len(rest) > 0; {
		q := query{start: rest[0][0], targets: targetsOf(rest, rest[0][0])}
		q.known = slices.DeleteFunc(targetsOf(l.Known, q.start), func(node graph.NodeID) bool {
			return hasPair(asked, graph.Pair{q.start, node})
		})
		e.queries, rest = append(e.queries, q), rest[len(q.targets):]
	}
	return e
}

// without copies the graph, leaving out the own edges of some sorted pairs. In a graph with a
// schema the way back is an edge of another type, so every edge back is left out too.
func (l *resolvedLinks) without(pairs []graph.Pair) (*graph.Graph, error) {
	g := l.Graph
	if l.own == "" {
		return g, nil
	}
	var schema *graph.Schema
	if !g.Plain() {
		schema = g.Schema()
	}
	b := graph.NewBuilder(schema)
	b.Grow(g.NumNodes(), g.NumEdges())
	for node := range graph.NodeID(g.NumNodes()) {
		b.AddNode(g.Node(node))
	}
	for i := range g.NumEdges() {
		e := g.Edge(i)
		along := func() bool { return hasPair(pairs, graph.Pair{e.Source, e.Target}) }
		against := func() bool { return hasPair(pairs, graph.Pair{e.Target, e.Source}) }
		if !g.Plain() {
			if !(e.Out == l.own && along() || against()) {
				b.Connect(e.Source, e.Out, e.Target, e.In).Weight(e.Weight)
			}
			continue
		}
		forward, backward := e.Out == l.own, graph.Inverse(e.Out) == l.own
		if e.Undirected && (forward || backward) {
			forward, backward = true, true
		}
		if forward && along() || backward && against() {
			continue
		}
		if edge := b.Link(e.Source, e.Out, e.Target).Weight(e.Weight); e.Undirected {
			edge.Undirected()
		}
	}
	return b.Build()
}
