package automaton

import (
	"slices"
	"sync"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/sparse"
)

// A system is one class's chain between single states, laid out for Gauss-Seidel sweeps.
//
// The states are ordered so that moves go forward except within a cycle. Self-loops are
// solved in advance, and states whose outcome is already certain are cut off from the rest:
// mass in a closed loop would otherwise move for ever.
type system struct {
	forward  sweep
	backward func() sweep // its transpose
	leave    []float64    // the chance of not staying, or 1 for a state that is cut off
	ends     []float64    // [state][outcome], for one visit

	component []int32 // of each state
	first     []int32 // component c is forward.order[first[c]:first[c+1]]
	nextStart []int32 // and moves on to next[nextStart[c]:nextStart[c+1]]
	next      []int32
	counts    []bool // whether some of a component's walkers count toward the divisor
}

// A sweep holds the arguments of kernel.Relax.
type sweep struct {
	order   []int32
	states  []kernel.State
	sources []int32
	weights []float64
}

// moveList is a sparse matrix by rows.
type moveList struct {
	start, to []int32
	chance    []float64
}

func (l *moveList) of(state int32) []int32 { return l.to[l.start[state]:l.start[state+1]] }

// systemOf returns the system of a start's class.
func (w *worker) systemOf(start graph.NodeID) (_ *system, err error) {
	class := w.Class(start)
	if class == 0 {
		return w.plainSystem()
	}
	if w.system == nil || w.systemClass != class {
		w.system, err = w.newSystem(w.mixOf(start))
		w.systemClass = class
	}
	return w.system, err
}

func (c *Chain) newSystem(mix mix) (*system, error) {
	m, err := c.scalar()
	if err != nil {
		return nil, err
	}
	n, size := int32(m.Rows()), int32(c.matrix.blocks.Size)
	s := &system{leave: make([]float64, n), ends: make([]float64, int(n)*numOutcomes)}
	moves := moveList{make([]int32, 1, n+1), make([]int32, 0, len(m.Entries)), make([]float64, 0, len(m.Entries))}
	for state := range n {
		weights := mix.at(state / size)
		for _, e := range m.Row(state) {
			chance := 0.0
			for v, weight := range weights {
				chance += weight * m.Tables[v][e.Block]
			}
			if chance *= e.Scale; chance == 0 || e.Col == state {
				continue
			}
			if s.leave[state] += chance; e.Col < n {
				moves.to, moves.chance = append(moves.to, e.Col), append(moves.chance, chance)
			} else {
				s.endsOf(state)[e.Col-n] += chance
			}
		}
		if first := moves.start[state]; s.leave[state] < kernel.MinPivot {
			moves.to, moves.chance, *s.endsOf(state) = moves.to[:first], moves.chance[:first], outcomes{}
		}
		moves.start = append(moves.start, int32(len(moves.to)))
	}

	var count int
	s.component, count = components(&moves)
	s.first, s.forward.order = groupBy(count, func(yield func(int32, int32) bool) {
		for state := int32(0); state < n && yield(s.component[state], state); state++ {
		}
	})
	cut := s.settle(&moves, c.setup.BacktrackFails)
	s.layOut(&moves, cut, c.setup.BacktrackFails)
	s.backward = sync.OnceValue(s.transpose)
	return s, nil
}

func (s *system) endsOf(state int32) *outcomes { return (*outcomes)(s.ends[int(state)*numOutcomes:]) }

// canCount reports whether a seed is still moving, and some of it will count toward the divisor.
func (s *system) canCount(seed sparse.Seed) bool {
	return int(seed.State) < len(s.component) && s.counts[s.component[seed.State]]
}

func (s *system) statesOf(component int32) []int32 {
	return s.forward.order[s.first[component]:s.first[component+1]]
}

// settle links the components, and cuts off those whose walkers all stay unfinished or all
// backtrack at no cost. It reports which it cut.
func (s *system) settle(moves *moveList, backtrackFails float64) (cut []bool) {
	count := len(s.first) - 1
	canStop, canCount := make([]bool, count), make([]bool, count)
	s.counts = canCount
	lastSeenBy := slices.Repeat([]int32{-1}, count)
	cut, s.nextStart = make([]bool, count), make([]int32, count+1)
	for c := int32(count - 1); c >= 0; c-- {
		known := len(s.next)
		lastSeenBy[c] = c
		for _, state := range s.statesOf(c) {
			canStop[c] = canStop[c] || *s.endsOf(state) != outcomes{}
			canCount[c] = canCount[c] || s.endsOf(state).divisor(backtrackFails) > 0
			for _, to := range moves.of(state) {
				if other := s.component[to]; lastSeenBy[other] != c {
					lastSeenBy[other], s.next = c, append(s.next, other)
					canStop[c], canCount[c] = canStop[c] || canStop[other], canCount[c] || canCount[other]
				}
			}
		}
		if cut[c] = !canStop[c] || !canCount[c]; cut[c] {
			certain := outcomes{Backtrack: 1}
			if !canStop[c] {
				certain, canCount[c] = outcomes{unfinished: 1}, true
			}
			for _, state := range s.statesOf(c) {
				*s.endsOf(state), s.leave[state] = certain, 1
			}
			s.next = s.next[:known]
		}
		s.nextStart[c] = int32(len(s.next))
	}
	// The lists were written last component first.
	slices.Reverse(s.next)
	for c := range s.nextStart {
		s.nextStart[c] = int32(len(s.next)) - s.nextStart[c]
	}
	return cut
}

// layOut stores the moves by target, divided by its chance of leaving so that they count visits.
func (s *system) layOut(moves *moveList, cut []bool, backtrackFails float64) {
	s.forward.states = make([]kernel.State, len(s.leave))
	s.forward.fill(func(link func(to, from int32, weight float64)) {
		for from := range int32(len(s.leave)) {
			own, back := s.component[from], 0.0
			for e := moves.start[from]; e < moves.start[from+1] && !cut[own]; e++ {
				to := moves.to[e]
				if link(to, from, moves.chance[e]); to < from && s.component[to] == own {
					back += moves.chance[e]
				}
			}
			s.forward.states[from].Back, s.forward.states[from].Counted = back, s.endsOf(from).divisor(backtrackFails)
		}
	})
	for to, state := range s.forward.states {
		for e := state.First; e < state.End; e++ {
			s.forward.weights[e] /= s.leave[to]
		}
	}
}

func (s *system) transpose() sweep {
	t := sweep{order: slices.Clone(s.forward.order), states: make([]kernel.State, len(s.leave))}
	slices.Reverse(t.order)
	t.fill(func(link func(to, from int32, weight float64)) {
		for to, state := range s.forward.states {
			for e := state.First; e < state.End; e++ {
				from := s.forward.sources[e]
				if link(from, int32(to), s.forward.weights[e]); s.component[from] == s.component[to] && int32(to) < from {
					t.states[to].Back = 1
				}
			}
		}
	})
	return t
}

// fill sorts links by their first argument, and lays them out in the order of the sweep.
// It calls links twice.
func (s *sweep) fill(links func(link func(to, from int32, weight float64))) {
	next := make([]int32, len(s.states))
	links(func(to, _ int32, _ float64) { next[to]++ })
	at := int32(0)
	for _, state := range s.order {
		s.states[state].First, s.states[state].End = at, at+next[state]
		next[state], at = at, at+next[state]
	}
	s.sources, s.weights = make([]int32, at+kernel.Lookahead), make([]float64, at)
	links(func(to, from int32, weight float64) {
		s.sources[next[to]], s.weights[next[to]] = from, weight
		next[to]++
	})
}

// components numbers the strongly connected components so that no move leads to a lower
// one. It is Tarjan's algorithm with a stack of its own, since chains can be long.
func components(moves *moveList) (component []int32, count int) {
	type frame struct{ state, nextMove, index int32 }
	n := int32(len(moves.start) - 1)
	// low is 0 for a state not yet seen, and above n for one in a finished component.
	low, done := make([]int32, n), 2*n+1
	var path []frame
	var open []int32
	enter := func(state int32) {
		open = append(open, state)
		low[state] = int32(len(open))
		path = append(path, frame{state, moves.start[state], low[state]})
	}
	for root := range n {
		if low[root] == 0 {
			enter(root)
		}
		for len(path) > 0 {
			f := &path[len(path)-1]
			for end := moves.start[f.state+1]; f.nextMove < end && low[moves.to[f.nextMove]] != 0; f.nextMove++ {
				low[f.state] = min(low[f.state], low[moves.to[f.nextMove]])
			}
			if f.nextMove < moves.start[f.state+1] {
				enter(moves.to[f.nextMove])
				continue
			}
			if path = path[:len(path)-1]; low[f.state] == f.index {
				done--
				for _, state := range open[f.index-1:] {
					low[state] = done
				}
				open = open[:f.index-1]
			}
		}
	}
	for state := range low {
		low[state] -= done
	}
	return low, int(2*n + 1 - done)
}
