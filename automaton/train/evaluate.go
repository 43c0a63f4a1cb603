package train

import (
	"cmp"
	"context"
	"iter"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// DefaultThreshold is used to score a model that has no threshold.
const DefaultThreshold = 0.5

// An Evaluation is a model's score on a data set.
type Evaluation struct {
	Score
	Graphs     int // that were scored
	Unlabelled int // graphs that were passed over because they lack the relation
}

// Evaluate scores a model's predictions of a relation, at the model's threshold and from its
// source types. It streams the graphs. threads is 0 for every core.
func Evaluate(ctx context.Context, m *automaton.Model, graphs iter.Seq2[*graph.Graph, error], relation string, threads int) (Evaluation, error) {
	if err := m.Validate(); err != nil {
		return Evaluation{}, err
	}
	threshold := cmp.Or(m.Threshold, DefaultThreshold)
	total := Evaluation{Score: Score{Threshold: threshold}}
	scores := parallel.Map(threads, labelled(graphs, relation, &total.Unlabelled), func(g *graph.Graph) (Score, error) {
		pairs, _ := g.Relation(relation)
		e := wholeGraph(m.Params.Builder(), g, pairs, m.Sources)
		s := Score{Threshold: threshold, Missed: e.missed}
		inner := 1
		if g.NumNodes() > largeGraph {
			inner = threads
		}
		err := e.answer(ctx, m, inner, func(q query, row automaton.Row) { s.count(m, q, row) })
		return s, err
	})
	for s, err := range scores {
		if err != nil {
			return Evaluation{}, err
		}
		total.add(s)
		total.Graphs++
	}
	return total, nil
}

// largeGraph is the number of nodes from which one graph is worth several threads.
const largeGraph = 2000
