package sampling

import "context"

// A reach says what can still become of a walker. Its answers are kept for as long as the
// starts that it is asked about are of one class. Once a context has ended, they mean nothing.
type reach struct {
	*viewpoint
	stops, escapes, weighed search
	odds                    []odds // for the positions that have been weighed
}

func (r *reach) lookFrom(v *viewpoint) {
	if r.viewpoint != nil && v.chain.Class(v.start) != v.chain.Class(r.start) {
		r.stops.forget(0)
		r.escapes.forget(0)
		r.weighed.forget(0)
	}
	r.viewpoint = v
}

// canStop reports whether some special action can follow a position. If not, the walker is
// in a closed loop.
func (r *reach) canStop(ctx context.Context, at position) bool {
	return r.stops.finds(ctx, r.viewpoint, at, position.ended)
}

// doomed reports whether no attempt can finish or enter a closed loop.
func (r *reach) doomed(ctx context.Context) bool {
	escape := func(at position) bool { return at.state == endFinish || !at.ended() && !r.canStop(ctx, at) }
	for at := range r.beginnings() {
		if r.escapes.finds(ctx, r.viewpoint, at, escape) {
			return false
		}
	}
	return true
}

// A search goes depth first towards one kind of goal, and remembers what it learns.
type search struct {
	marks  []mark     // [row][state]
	marked []position // all that are not unknown
	stack  []frame
	states int
}

type mark uint8

const (
	unknown mark = iota
	barren       // no goal follows, or the present search has been here
	fruitful
)

type frame struct {
	position
	onPath bool
}

func (s *search) begin(v *viewpoint, from position) {
	if s.marks == nil {
		s.marks, s.states = make([]mark, v.blocks.Rows()*len(v.states)), len(v.states)
	}
	s.stack = append(s.stack[:0], frame{position: from})
}

func (s *search) index(at position) int { return int(at.row)*s.states + int(at.state) }

func (s *search) markOf(at position) *mark { return &s.marks[s.index(at)] }

// forget clears the marks that were made since there were n.
func (s *search) forget(n int) {
	for _, at := range s.marked[n:] {
		*s.markOf(at) = unknown
	}
	s.marked = s.marked[:n]
}

func (s *search) mark(at position, m mark) { *s.markOf(at), s.marked = m, append(s.marked, at) }

// finds reports whether a goal can be reached from a position within one attempt.
func (s *search) finds(ctx context.Context, v *viewpoint, from position, goal func(position) bool) bool {
	known, found := len(s.marked), false
	for s.begin(v, from); len(s.stack) > 0 && !found && ctx.Err() == nil; {
		top := &s.stack[len(s.stack)-1]
		at := top.position
		if m := *s.markOf(at); m != unknown {
			s.stack, found = s.stack[:len(s.stack)-1], m == fruitful
			continue
		}
		top.onPath, found = true, goal(at)
		s.mark(at, barren)
		v.eachNext(at, func(next position, _ float64) {
			switch {
			case next.ended():
				found = found || goal(next)
			case *s.markOf(next) == fruitful:
				found = true
			case *s.markOf(next) == unknown:
				s.stack = append(s.stack, frame{position: next})
			}
		})
	}
	if found {
		// The rest of what was visited may yet lead back to the path.
		s.forget(known)
		for _, f := range s.stack {
			if f.onPath {
				s.mark(f.position, fruitful)
			}
		}
	}
	return found
}
