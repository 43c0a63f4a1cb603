package sampling

import (
	"context"
	"math/bits"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/internal/rng"
)

// batchSize is the most walkers that advance together.
const batchSize = 1024

// A task is the rollouts numbered from first, count of them, for each of some starts.
type task struct {
	starts       []graph.NodeID
	first, count int
}

// An end is how and where a rollout ended.
type end struct {
	row     uint32
	outcome Outcome
}

// A team is the walkers of a batch that share a start. What becomes of them never depends
// on the other teams.
type team struct {
	start  graph.NodeID
	class  int32
	home   position      // where its attempts begin,
	states []kernel.Slot // unless the state is drawn from these

	size, live, finished, restarts int
	progress
}

// A batch advances the walkers of one task in lockstep. All have then taken the same number
// of actions, and none waits on the memory that another needs. Each goroutine has one.
type batch struct {
	*job
	// watch, if set, is shown the live walkers before each of their actions.
	watch func([]kernel.Walker)

	teams   []team
	live    []kernel.Walker
	ends    []end // by walker, team after team
	stopped [batchSize / 64]uint64
	actions int64

	random      *rng.Rand
	alias       aliaser
	weights     []float64
	startStates []kernel.Slot
	mixes       []kernel.Slot // [node][variant], for given variants
	mixClass    []int32       // the class that each node's mix was made for
	reach       reach
	tally       tally
}

// run takes a task's rollouts to their ends, and returns the number of actions.
func (b *batch) run(ctx context.Context, t task) (actions int64, err error) {
	b.line(t)
	for step := 1; len(b.live) > 0 && err == nil; step++ {
		if b.given {
			b.drawVariants()
		}
		if b.watch != nil {
			b.watch(b.live)
		}
		b.Advance(b.live, b.stopped[:])
		b.actions += int64(len(b.live))
		b.settle()
		switch {
		case step == b.Steps:
			b.cutOff(func(*kernel.Walker) bool { return true })
		case b.Steps == 0 && step&(step-1) == 0:
			err = b.review(ctx, step)
		case step%1024 == 0:
			err = ctx.Err()
		}
	}
	return b.actions, err
}

// line puts a task's walkers at their starts.
func (b *batch) line(t task) {
	size := len(t.starts) * t.count
	b.actions = 0
	b.teams, b.startStates, b.live = b.teams[:0], b.startStates[:0], slices.Grow(b.live[:0], size)
	b.ends = slices.Grow(b.ends[:0], size)[:size]
	for i, start := range t.starts {
		b.teams = append(b.teams, team{start: start, class: b.chain.Class(start), home: position{row: uint32(b.tagged + start)}})
		team := &b.teams[i]
		if !b.findStates(team) {
			for id := i * t.count; id < (i+1)*t.count; id++ {
				b.ends[id] = end{team.home.row, absent}
			}
			continue
		}
		label := int32(-1)
		if team.class != 0 && !b.given {
			label = team.class
		}
		b.random.Reset(b.Seed, uint64(start))
		key := b.random.Uint64()
		team.size, team.live, team.liveBefore = t.count, t.count, t.count
		walkers := b.live[len(b.live):][:t.count]
		for k := range walkers {
			w := &walkers[k]
			w.Random, w.Label, w.ID, w.Team = rng.Hash(key+uint64(t.first+k)), label, uint16(i*t.count+k), uint16(i)
			team.begin(w)
		}
		b.live = b.live[:len(b.live)+t.count]
	}
}

// findStates notes the states that a team starts in, and reports whether there are any.
func (b *batch) findStates(t *team) bool {
	weights := b.weights[:b.States]
	b.chain.StartWeights(weights, t.start, b.Output)
	if !b.drawsState {
		t.home.state = b.startState
		return weights[b.startState] > 0
	}
	if slices.Max(weights) == 0 {
		return false
	}
	b.startStates = b.alias.appendIndices(b.startStates, weights)
	t.states = b.startStates[len(b.startStates)-len(weights):]
	return true
}

// begin starts an attempt.
func (t *team) begin(w *kernel.Walker) {
	w.Row, w.State = t.home.row, t.home.state
	if t.states != nil {
		w.State = kernel.Pick(t.states, w.Draw())
	}
}

// drawVariants moves each walker's state to its copy in a variant drawn from the given weights.
func (b *batch) drawVariants() {
	variants := b.matrix.Variants()
	if b.mixes == nil {
		b.mixes, b.mixClass = make([]kernel.Slot, b.matrix.Nodes()*variants), make([]int32, b.matrix.Nodes())
	}
	live, teams, places, mixes, mixClass, states := b.live, b.teams, b.Places, b.mixes, b.mixClass, b.States
	for i := range live {
		w := &live[i]
		team, node := &teams[w.Team], places[w.Row].Node
		mix := mixes[int(node)*variants:][:variants]
		if mixClass[node] != team.class {
			mixClass[node] = team.class
			b.chain.VariantWeights(b.weights[:variants], team.start, node)
			b.alias.appendIndices(mix[:0], b.weights[:variants])
		}
		w.State += kernel.Pick(mix, w.Draw()) * states
	}
}

// settle restarts or retires the walkers whose attempt has just ended. It goes backwards, so
// the walker that fills a gap has been dealt with.
func (b *batch) settle() {
	live := b.live
	for word := (len(live)+63)/64 - 1; word >= 0; word-- {
		for mask := b.stopped[word]; mask != 0; {
			bit := bits.Len64(mask) - 1
			mask ^= 1 << (bit & 63)
			w := &live[word*64+bit]
			team := &b.teams[w.Team]
			if w.State == endRestart && !team.doomed {
				team.restarts++
				team.begin(w)
				continue
			}
			b.ends[w.ID] = end{w.Row, outcomeOf(w.State)}
			team.live--
			team.finished += oneIf(w.State == endFinish)
			*w, live = live[len(live)-1], live[:len(live)-1]
		}
	}
	b.live = live
}

// retire removes the walkers for which decide gives an end.
func (b *batch) retire(decide func(*kernel.Walker) (end, bool)) {
	kept := b.live[:0]
	for i := range b.live {
		w := &b.live[i]
		if e, ok := decide(w); ok {
			b.ends[w.ID] = e
			b.teams[w.Team].live--
		} else {
			kept = append(kept, *w)
		}
	}
	b.live = kept
}

// cutOff leaves some walkers unfinished.
func (b *batch) cutOff(chosen func(*kernel.Walker) bool) {
	b.retire(func(w *kernel.Walker) (end, bool) { return end{w.Row, Unfinished}, chosen(w) })
}
