package sampling

import (
	"context"

	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/internal/wide"
)

// canSkip reports whether the last attempt of a rollout can be drawn directly. That needs the
// chance, at each position, that the attempt is the last. If attempts cannot go round a cycle,
// as with a path expression of bounded length, one pass finds those chances exactly.
func (r *reach) canSkip(ctx context.Context) bool {
	for at := range r.beginnings() {
		if !r.weigh(ctx, at) {
			return false
		}
	}
	return !r.lastChanceAtStart().IsZero()
}

func (r *reach) lastChanceAtStart() (sum wide.Float) {
	for at, chance := range r.beginnings() {
		sum = sum.Add(r.lastChance(at).Mul(wide.Of(chance)))
	}
	return sum
}

// weigh finds the last chance of all that follows a position, unless a cycle does. A position
// is barren until it has been weighed, and stays so if a cycle follows it.
func (r *reach) weigh(ctx context.Context, from position) bool {
	s := &r.weighed
	if s.begin(r.viewpoint, from); r.lastChances == nil {
		r.lastChances = make([]wide.Float, len(s.marks))
	}
	for len(s.stack) > 0 {
		top := &s.stack[len(s.stack)-1]
		switch at := top.position; {
		case top.onPath:
			var sum wide.Float
			r.eachNext(at, func(next position, chance float64) { sum = sum.Add(r.lastChance(next).Mul(wide.Of(chance))) })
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
// Along a thousand steps it may be too small for a float64.
func (r *reach) lastChance(at position) wide.Float {
	if at.ended() {
		return wide.Of(float64(oneIf(at.state != endRestart)))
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
	var total wide.Float // of the offers to come
	offerIfLast := func(next position, chance float64) {
		offer(next, r.lastChance(next).Mul(wide.Of(chance)).Div(total).Float64())
	}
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
		offer(at, r.lastChance(at).Float64())
		offer(position{state: endRestart}, 1-r.lastChance(at).Float64())
		if at = take(); at.ended() {
			total = r.lastChanceAtStart()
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
			total = r.lastChance(at)
			r.eachNext(at, offerIfLast)
		}
		return end{at.row, outcomeOf(at.state)}, true
	})
}
