package view

import (
	"context"
	"math"

	"github.com/gfsa-go/gfsa/automaton/explain"
	"github.com/gfsa-go/gfsa/graph"
)

// A walk is the likeliest way from a start to a target.
type walk struct {
	Log10 float32 `json:"log10"` // of the chance that an attempt is this walk
	Steps []int   `json:"steps"` // node, state, and the position of the move in the page's list, …
}

// A walkFinder finds the walks to a page's targets.
type walkFinder struct {
	*View
	moves map[string]int // the position of each out-edge type; FINISH, which is "", has 0
}

func (v *View) newWalkFinder() (f walkFinder, moves []string) {
	f, moves = walkFinder{v, map[string]int{"": 0}}, []string{"finish"}
	for _, t := range v.model.Params.Builder().Schema().Types() {
		for _, out := range t.Out {
			if _, listed := f.moves[out]; !listed {
				f.moves[out], moves = len(moves), append(moves, legible(out))
			}
		}
	}
	return f, moves
}

// searchWork estimates what a search of the whole chain costs, in the units of an allowance.
func (v *View) searchWork() int {
	const perEntry, perChoice = 60, 20
	m := v.chain.Matrix()
	return len(m.Blocks().Entries) * (perEntry + perChoice*m.States()*m.States())
}

// find returns walks to an answer's targets, the likeliest first, as far as the allowance goes.
// If that does not cover a whole search, it looks for a few targets only, which is over sooner.
func (f walkFinder) find(ctx context.Context, a answer, output int, allowed allowance) (map[graph.NodeID]walk, error) {
	const perPosition, worthwhile = 25, 0.01
	m := f.chain.Matrix()
	few := max(allowed.work/(perPosition*m.Blocks().Rows()*m.States()), 1)
	var all *explain.Walks
	var err error
	if f.searchWork() <= allowed.work {
		if all, err = explain.From(ctx, f.chain, a.start, output); err != nil {
			return nil, err
		}
	}
	walks := map[graph.NodeID]walk{}
	for rank, t := range a.targets {
		var found *explain.Walk
		switch {
		case allowed.numbers <= 0:
		case all != nil:
			found = all.To(t.Node)
		case rank < few && t.Prob >= worthwhile:
			if found, err = explain.Likeliest(ctx, f.chain, a.start, t.Node, output); err != nil {
				return nil, err
			}
		}
		if found == nil {
			continue
		}
		w := walk{Log10: float32(found.LogProbability / math.Ln10)}
		for _, step := range found.Steps {
			w.Steps = append(w.Steps, int(step.Node), step.State, f.moves[step.Out])
		}
		walks[t.Node], allowed.numbers = w, allowed.numbers-len(w.Steps)-4
	}
	return walks, nil
}
