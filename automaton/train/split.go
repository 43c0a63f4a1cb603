package train

import (
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/rng"
)

const (
	splitSeed = 0 // not the run's, so that runs and their resumptions are judged alike

	heldOutOneIn = 10
	leastHeldOut = 20 // unless that is more than a fifth
	mostHeldOut  = 200

	fewGraphs = 5 // with fewer, source nodes are held out instead of graphs

	// A training example has fewer queries on a larger graph, so that updates stay quick.
	leastQueries, mostQueries, pieceCells = 8, 96, 70_000
)

// A group is some queries that are held out together, or not at all.
type group struct {
	example
	nodes int
}

// split deals the graphs' queries into training examples, and validation ones of limited size.
func (p *problem) split(graphs []*graph.Graph, mostCells int) {
	// Groups with and without pairs are dealt apart, so that both sides get some pairs.
	groups := p.groups(graphs)
	var withPairs, without []group
	for _, g := range groups {
		if g.hasPairs() {
			withPairs = append(withPairs, g)
		} else {
			without = append(without, g)
		}
	}
	share := float64(heldOut(len(groups), mostHeldOut)) / float64(len(groups))
	for _, kind := range [...][]group{withPairs, without} {
		wanted := min(max(int(share*float64(len(kind))+0.5), 1), len(kind)/2)
		for _, g := range kind {
			if cells := len(g.queries) * g.nodes; wanted > 0 && cells <= mostCells {
				p.validation, wanted, mostCells = append(p.validation, g.example), wanted-1, mostCells-cells
			} else {
				p.training = append(p.training, g.pieces(min(max(pieceCells/g.nodes, leastQueries), mostQueries))...)
			}
		}
	}
	if !slices.ContainsFunc(p.validation, example.hasPairs) { // some pairs must serve twice
		p.validation = append(p.validation, p.training[slices.IndexFunc(p.training, example.hasPairs)])
	}
}

// groups returns every query of the graphs, shuffled by group.
func (p *problem) groups(graphs []*graph.Graph) (groups []group) {
	for _, g := range graphs {
		pairs, _ := g.Relation(p.relation)
		e := wholeGraph(p.builder, g, pairs, p.sources)
		if p.variants == automaton.SameLabel { // starts with one label share a factorisation
			slices.SortStableFunc(e.queries, func(a, b query) int { return strings.Compare(g.Label(a.start), g.Label(b.start)) })
		}
		size := len(e.queries)
		if len(graphs) < fewGraphs {
			size = min(size/leastHeldOut, mostQueries)
		}
		for _, piece := range e.pieces(max(size, 1)) {
			groups = append(groups, group{piece, g.NumNodes()})
		}
	}
	rng.New(splitSeed).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	return groups
}

func (e example) hasPairs() bool {
	return slices.ContainsFunc(e.queries, func(q query) bool { return len(q.targets) > 0 })
}

// heldOut returns how many of n items to validate on.
func heldOut(n, most int) int { return min(max(n/heldOutOneIn, min(n/5, leastHeldOut)), most) }
