package sampling

import (
	"context"

	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/internal/wide"
)

// The odds of a position are its last chance, and the best last chance of what can come next.
type odds struct{ last, best wide.Float }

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
	if s.begin(r.viewpoint, from); r.odds == nil {
		r.odds = make([]odds, len(s.marks))
	}
	for len(s.stack) > 0 {
		top := &s.stack[len(s.stack)-1]
		switch at := top.position; {
		case top.onPath:
			var o odds
			r.eachNext(at, func(next position, chance float64) {
				last := r.lastChance(next)
				o = odds{o.last.Add(last.Mul(wide.Of(chance))), o.best.Max(last)}
			})
			r.odds[s.index(at)], *s.markOf(at) = o, fruitful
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
	return r.odds[r.weighed.index(at)].last
}

// skip ends a team's live rollouts by drawing only the last attempt of each, if it can. Every
// step is weighted by the chance that the attempt then is the last, which gives that attempt
// just the distribution that it would have had after all the others.
func (b *batch) skip(ctx context.Context, index int) {
	r := b.reachFrom(&b.teams[index])
	if !r.canSkip(ctx) {
		return
	}
	last := lastAttempt{batch: b, reach: r}
	b.retire(func(w *kernel.Walker) (end, bool) {
		if int(w.Team) != index {
			return end{}, false
		}
		return last.walk(*w), true
	})
}

// A lastAttempt takes one walker at a time to its end.
type lastAttempt struct {
	batch  *batch
	reach  *reach
	walker [1]kernel.Walker
	offers []position
}

func (l *lastAttempt) walk(from kernel.Walker) end {
	b, r, w := l.batch, l.reach, &l.walker[0]
	*w = from
	at := position{w.Row, w.State}
	if !happens(r.lastChance(at), w.Draw()) { // the attempt under way is not the last
		total := r.lastChanceAtStart()
		for first, chance := range r.beginnings() {
			l.offer(first, chance, total)
		}
		at = l.take()
	}
	for ; !at.ended(); at = l.step(at) {
		if w.Row = at.row; b.watch != nil {
			b.watch(l.walker[:])
		}
		b.actions++
	}
	return end{at.row, outcomeOf(at.state)}
}

// step draws what follows a position. To spare a hub the weighing of all its edges, it first
// tries ordinary actions, and keeps one in proportion to its last chance. Both ways are exact.
func (l *lastAttempt) step(at position) position {
	b, r, w := l.batch, l.reach, &l.walker[0]
	odds := r.odds[r.weighed.index(at)]
	var stopped [1]uint64
	for tries := len(b.moves(int32(at.row))) / 2; tries > 0 && !b.given; tries-- {
		w.Row, w.State = at.row, at.state
		b.Advance(l.walker[:], stopped[:])
		if next := (position{w.Row, w.State}); happens(r.lastChance(next).Div(odds.best), w.Draw()) {
			return next
		}
	}
	r.eachNext(at, func(next position, chance float64) { l.offer(next, chance, odds.last) })
	return l.take()
}

func (l *lastAttempt) offer(next position, chance float64, total wide.Float) {
	l.batch.alias.add(uint32(len(l.offers)), l.reach.lastChance(next).Mul(wide.Of(chance)).Div(total).Float64())
	l.offers = append(l.offers, next)
}

// take draws one of the offers, and forgets them.
func (l *lastAttempt) take() position {
	offers := l.offers
	l.offers = offers[:0]
	return offers[l.batch.alias.pick(l.walker[0].Draw())]
}

func happens(chance wide.Float, draw uint64) bool { return float64(draw>>11) < chance.Float64()*0x1p53 }
