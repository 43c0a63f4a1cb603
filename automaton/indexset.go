package automaton

import (
	"iter"
	"math/bits"
	"slices"
)

// An indexSet collects indices in any order, and returns them sorted at a cost that does not
// depend on their limit.
type indexSet struct {
	bits []uint64
	list []int32
}

// reset empties the set, and makes room for the indices below limit.
func (s *indexSet) reset(limit int) {
	if s.bits == nil {
		s.bits = make([]uint64, ceilDiv(limit, 64))
	}
	if len(s.list) > len(s.bits) {
		clear(s.bits)
	} else {
		for _, i := range s.list {
			s.bits[i>>6] = 0
		}
	}
	s.list = s.list[:0]
}

func (s *indexSet) add(i int32) {
	if word, bit := &s.bits[i>>6], uint64(1)<<(i&63); *word&bit == 0 {
		*word, s.list = *word|bit, append(s.list, i)
	}
}

func (s *indexSet) sorted() []int32 {
	if len(s.list) < len(s.bits)/16 {
		slices.Sort(s.list)
		return s.list
	}
	list, next := s.list, 0
	for at, word := range s.bits {
		for ; word != 0; word &= word - 1 {
			list[next] = int32(at<<6 + bits.TrailingZeros64(word))
			next++
		}
	}
	return list
}

// groupBy sorts items by a key below keys, keeping their order otherwise. The items of key k
// are sorted[start[k]:start[k+1]]. It reads the sequence twice.
func groupBy[T any](keys int, items iter.Seq2[int32, T]) (start []int32, sorted []T) {
	next := make([]int32, keys+2)
	for key := range items {
		next[key+2]++
	}
	for key := range keys {
		next[key+2] += next[key+1]
	}
	sorted = make([]T, next[keys+1])
	for key, item := range items {
		sorted[next[key+1]] = item
		next[key+1]++
	}
	return next[:keys+1], sorted
}
