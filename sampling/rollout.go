package sampling

import (
	"context"
	"fmt"
	"math"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/kernel"
)

// A Step is one action, and the node and state in which it was taken.
type Step struct {
	Node    graph.NodeID
	State   int
	Special bool             // whether it is Action rather than a move
	Action  automaton.Action // a move along a missing type counts as the action that it becomes
}

// A Rollout is all that one walker did, over all its attempts.
type Rollout struct {
	Steps   []Step
	End     graph.NodeID // where it was at the end
	Outcome Outcome

	// LogProb is the natural logarithm of the chance of this rollout: of each start state, each
	// move's target, in-edge type and next state, each special action, and whether each
	// BACKTRACK failed. It is summed over the variants.
	LogProb float64
}

// Roll returns in full one of the rollouts that [Walks] takes from start, by its number from 0.
// Of opts it uses Output, Steps and Seed. From a padded node, it fails with no steps.
func Roll(ctx context.Context, chain *automaton.Chain, start graph.NodeID, number int, opts Options) (Rollout, error) {
	if number < 0 {
		return Rollout{}, fmt.Errorf("rollouts are numbered from 0, so there is no rollout %d", number)
	}
	j, err := newJob(chain, opts.from(start))
	if err != nil {
		return Rollout{}, err
	}
	var r Rollout
	b, view := j.batch(0), j.viewpoint(start, j.Output)
	b.watch = func(walkers []kernel.Walker) {
		at, ahead := position{walkers[0].Row, walkers[0].State % j.States}, [1]kernel.Walker{walkers[0]}
		j.Advance(ahead[:], b.stopped[:])
		r.add(view, at, position{ahead[0].Row, ahead[0].State})
	}
	if _, err := b.run(ctx, task{j.Starts, number, 1}); err != nil {
		return Rollout{}, err
	}
	if r.End, r.Outcome = j.Places[b.ends[0].row].Node, b.ends[0].outcome; r.Outcome == absent {
		r.Outcome = Failed
	}
	return r, nil
}

// add appends the action that led from one position to another.
func (r *Rollout) add(view *viewpoint, from, to position) {
	step := Step{Node: view.matrix.Node(int32(from.row)), State: int(from.state), Special: to.ended()}
	if step.Special {
		step.Action = actionOf(to.state)
	}
	if int32(from.row) >= view.tagged {
		r.LogProb += math.Log(view.states[from.state])
	}
	chance := 0.0
	view.eachNext(from, func(next position, p float64) {
		if next == to {
			chance += p
		}
	})
	r.Steps, r.LogProb = append(r.Steps, step), r.LogProb+math.Log(chance)
}
