package sampling

import (
	"context"

	"github.com/gfsa-go/gfsa/internal/kernel"
)

// With no limit on steps, a team is reviewed each time that its walkers' age doubles. These
// say when a review looks closer, so that looking costs little beside the walking.
const (
	suspectRestarts = 256     // restarts with no answer, before asking whether there can be one
	rareRestarts    = 1024    // restarts for each rollout that has ended, before skipping to last attempts
	suspectSteps    = 128     // steps, before asking whether a walker is in a closed loop
	leapEffort      = 1 << 22 // the work spent on a team, in actions, before it tries to leap
	stepEffort      = 16      // what a step costs beyond its actions
)

// Patience is how many actions a rollout takes at the least before it can be given up, when
// Options.Steps is 0. The package's documentation says what else must hold.
const Patience = 1 << 20

// progress is what reviews know of a team.
type progress struct {
	liveBefore int  // at the last review
	leapedWith int  // the effort of its last try at a leap
	stalled    bool // whether no rollout ended between the last two reviews
	examined   bool // whether doomed is known
	doomed     bool // whether all its rollouts must fail, so that restarting is futile
	weighed    bool // whether it has tried to skip
}

// review ends the rollouts that would otherwise go on for ever, or as good as.
func (b *batch) review(ctx context.Context, step int) error {
	// A path expression may have as many steps as states, and a path through the graph as rows.
	suspect, hopeless := step >= max(suspectSteps, 2*int(b.States)), step >= max(Patience, len(b.Places))
	anyStalled := false
	for i := range b.teams {
		t := &b.teams[i]
		t.stalled, t.liveBefore = t.live == t.liveBefore, t.live
		if t.live == 0 {
			continue
		}
		anyStalled = anyStalled || t.stalled
		effort := (t.live + stepEffort) * step
		if !t.examined && t.finished == 0 && (t.restarts >= suspectRestarts || effort >= leapEffort) {
			t.examined, t.doomed = true, b.reachFrom(t).doomed(ctx)
		}
		if b.skips && !t.weighed && !t.doomed && t.restarts >= rareRestarts*(1+t.size-t.live) {
			t.weighed = true
			b.skip(ctx, i)
		}
		if b.leaps && t.live > 0 && effort >= leapEffort {
			if err := b.leap(ctx, i, effort); err != nil {
				return err
			}
		}
	}
	if suspect && anyStalled {
		b.cutOff(func(w *kernel.Walker) bool {
			t := &b.teams[w.Team]
			return t.stalled && (hopeless || !b.reachFrom(t).canStop(ctx, position{w.Row, w.State}))
		})
	}
	return ctx.Err()
}

func (b *batch) reachFrom(t *team) *reach {
	if b.reach.viewpoint == nil || b.reach.start != t.start {
		b.reach.lookFrom(b.viewpoint(t.start, b.Output))
	}
	return &b.reach
}
