package automaton

// An arena hands out slices that all end their life together.
type arena[T any] struct {
	chunks [][]T
	next   int // the first unused chunk
	free   []T
}

// take returns n values of unspecified content.
func (a *arena[T]) take(n int) []T {
	for len(a.free) < n {
		if a.next == len(a.chunks) {
			a.chunks = append(a.chunks, make([]T, max(n, 256<<min(a.next, 6))))
		}
		a.free = a.chunks[a.next]
		if a.next++; len(a.free) < n { // outgrown: replace it, so that the list stays short
			a.free = make([]T, n)
			a.chunks[a.next-1] = a.free
		}
	}
	taken := a.free[:n:n]
	a.free = a.free[n:]
	return taken
}

func (a *arena[T]) reset() { a.next, a.free = 0, nil }
