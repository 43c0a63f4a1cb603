package sampling

import (
	"context"

	"github.com/gfsa-go/gfsa/internal/kernel"
)

// canSkip reports whether the last attempt of a rollout can be drawn directly. That needs the
// chance, at each position, that the attempt is the last. If attempts cannot go round a cycle,
// as with a path expression of bounded length, one pass finds those chances exactly.
func (r *reach) canSkip(ctx context.Context) bool {
	total := 0.0
	for at, chance := range r.beginnings() {
		if !r.weigh(ctx, at) {
			return false
		}
		total += float64(chance * r.lastChance(at)) // such conversions forbid fusing
	}
	return total > 0
}

// weigh finds the last chance of all that follows a position, unless a cycle does. A position
// is barren until it has been weighed, and stays so if a cycle follows it.
func (r *reach) weigh(ctx context.Context, from position) bool {
	s := &r.weighed
	if s.begin(r.viewpoint, from); r.lastChances == nil {
		r.lastChances = make([]float64, len(s.marks))
	}
	for len(s.stack) > 0 {
		top := &s.stack[len(s.stack)-1]
		switch at := top.position; {
		case top.onPath:
			sum := 0.0
			r.eachNext(at, func(next position, chance float64) { sum += float64(chance * r.lastChance(next)) })
			r.lastChances[s.index(at)], *s.markOf(at) = sum, fruitful
			fallthrough
		case *s.markOf(at) == fruitful:
			s.stack = s.stack[:len(s.stack)-1]
		case *s.markOf(at) == barren || ctx.Err() != nil:
			return false
		default:
			top.onPath = true
			s.mark(at, barren)
			r.eachNext(at, func(next position, _ float64) {
				if !next.ended() && *s.markOf(next) != fruitful {
					s.stack = append(s.stack, frame{position: next})
				}
			})
		}
	}
	return true
}

// lastChance returns the chance that an attempt at a weighed position is its rollout's last.
func (r *reach) lastChance(at position) float64 {
	if at.ended() {
		return float64(oneIf(at.state != endRestart))
	}
	return r.lastChances[r.weighed.index(at)]
}

// skip ends a team's live rollouts by drawing only the last attempt of each, if it can. Every
// step is weighted by the chance that the attempt then is the last, which gives that attempt
// just the distribution that it would have had after all the others.
func (b *batch) skip(ctx context.Context, index int) {
	r := b.reachFrom(&b.teams[index])
	if !r.canSkip(ctx) {
		return
	}
	var offers []position
	offer := func(next position, weight float64) {
		b.alias.add(uint32(len(offers)), weight)
		offers = append(offers, next)
	}
	offerIfLast := func(next position, chance float64) { offer(next, chance*r.lastChance(next)) }
	var one [1]kernel.Walker
	w := &one[0]
	take := func() position {
		at := offers[b.alias.pick(w.Draw())]
		w.Row, offers = at.row, offers[:0]
		return at
	}
	b.retire(func(walker *kernel.Walker) (end, bool) {
		if int(walker.Team) != index {
			return end{}, false
		}
		*w = *walker
		// The attempt under way may yet be the last.
		at := position{w.Row, w.State}
		offer(at, r.lastChance(at))
		offer(position{state: endRestart}, 1-r.lastChance(at))
		if at = take(); at.ended() {
			for first, chance := range r.beginnings() {
				offerIfLast(first, chance)
			}
			at = take()
		}
		for ; !at.ended(); at = take() {
			if b.watch != nil {
				b.watch(one[:])
			}
			b.actions++
			r.eachNext(at, offerIfLast)
		}
		return end{at.row, outcomeOf(at.state)}, true
	})
}
