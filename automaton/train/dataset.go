package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// The rest of a data set is left unread after this share of the time, or after this many
// edges, whose encodings take a few gigabytes.
const readingShare, mostEdges = 0.4, 1 << 24

// OnGraphs learns a relation that the graphs carry. Every pair of nodes that a graph does not
// list is taken to be wrong. Graphs without the relation are passed over.
//
// If ctx ends first, the result is the best so far, if there is one, with ctx's error.
func OnGraphs(ctx context.Context, graphs iter.Seq2[*graph.Graph, error], relation string, opts Options) (*Result, error) {
	s, err := newSearch(opts)
	if err != nil {
		return nil, err
	}
	var kept []*graph.Graph
	var unlabelled, edges int
	for g, err := range labelled(graphs, relation, &unlabelled) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if kept, edges = append(kept, g), edges+g.NumEdges(); edges > mostEdges && len(kept) > 1 {
			s.note("only the first %d graphs are used, since they pass the limit of %d edges", len(kept), mostEdges)
			break
		}
		if s.budget.timeSpent() > readingShare {
			s.note("only the first %d graphs could be read in the time allowed", len(kept))
			break
		}
	}
	if unlabelled > 0 {
		s.note("%d graphs were passed over because they have no relation %s", unlabelled, relation)
	}
	p, err := newProblem(kept, relation, func(g *graph.Graph) []graph.Pair {
		pairs, _ := g.Relation(relation)
		return pairs
	}, opts)
	if err != nil {
		return nil, err
	}
	p.split(kept, s.budget.validationCells())
	return s.solve(ctx, p)
}

// labelled yields the graphs that have a relation and counts the others. It fails if none has it.
func labelled(graphs iter.Seq2[*graph.Graph, error], relation string, unlabelled *int) iter.Seq2[*graph.Graph, error] {
	return func(yield func(*graph.Graph, error) bool) {
		found, others := false, map[string]bool{}
		for g, err := range graphs {
			if err != nil {
				yield(nil, err)
				return
			}
			if _, ok := g.Relation(relation); !ok {
				*unlabelled++
				for _, name := range g.Relations() {
					others[name] = true
				}
			} else if found = true; !yield(g, nil) {
				return
			}
		}
		if !found {
			yield(nil, &UnknownRelationError{relation, slices.Sorted(maps.Keys(others))})
		}
	}
}

// An UnknownRelationError reports a relation that the data does not have.
type UnknownRelationError struct {
	Name  string
	Known []string // what it has instead
}

func (e *UnknownRelationError) Error() string {
	const most = 30
	if len(e.Known) == 0 {
		return fmt.Sprintf("the data has no relation %q, nor any other", e.Name)
	}
	list := strings.Join(e.Known[:min(most, len(e.Known))], ", ")
	if len(e.Known) > most {
		list += ", …"
	}
	return fmt.Sprintf("the data has no relation %q: it has %s", e.Name, list)
}

// newProblem settles the shape of the automaton for some graphs and their pairs.
func newProblem(graphs []*graph.Graph, relation string, pairsOf func(*graph.Graph) []graph.Pair, opts Options) (p *problem, err error) {
	p = &problem{relation: relation, plain: graphs[0].Plain()}
	sources := map[string]bool{}
	var total, sameLabel int
	for _, g := range graphs {
		for _, pair := range pairsOf(g) {
			source := g.Node(pair[0])
			sources[source.Type] = true
			if total++; source.Label != "" && source.Label == g.Label(pair[1]) {
				sameLabel++
			}
		}
	}
	if total == 0 {
		return nil, fmt.Errorf("the relation %q has no pairs to learn from", relation)
	}
	p.sources = slices.Sorted(maps.Keys(sources))

	if m := opts.Resume; m != nil {
		if m.Relation != "" && m.Relation != relation {
			return nil, fmt.Errorf("the model to resume was trained for %q, not %q", m.Relation, relation)
		}
		p.builder, p.variants = m.Params.Builder(), m.Variants
	} else {
		schema, err := mergeSchemas(graphs)
		if err != nil {
			return nil, err
		}
		if p.builder, err = automaton.NewBuilder(schema); err != nil {
			return nil, err
		}
		// Labels make every step slower, so they are used only where the pairs depend on them.
		if opts.Variants != nil {
			p.variants = *opts.Variants
		} else if 2*sameLabel > total {
			p.variants = automaton.SameLabel
		}
	}
	if p.variants == automaton.Given {
		return nil, errors.New(`only the variants "none" and "same-label" can be trained without a model around the automaton`)
	}
	return p, nil
}
