// Package scratch recycles large buffers. Solving one small graph after another would
// otherwise spend more time clearing and collecting memory than using it.
package scratch

import (
	"math/bits"
	"sync"
)

// Buffers are pooled by capacity, which is a power of two. The untouched end of a fresh
// buffer costs no memory, and anything larger than the last pool is allocated to size.
var pools [23]sync.Pool

// Floats returns n values of unspecified content.
func Floats(n int) []float64 {
	class := bits.Len(uint(max(n, 1) - 1))
	if class >= len(pools) {
		return make([]float64, n)
	}
	if buffer, ok := pools[class].Get().(*[]float64); ok {
		return (*buffer)[:n]
	}
	return make([]float64, n, 1<<class)
}

// Zeros returns n zeros.
func Zeros(n int) []float64 {
	buffer := Floats(n)
	clear(buffer)
	return buffer
}

// Release takes back buffers that the caller will not use again. Any may be nil.
func Release(buffers ...[]float64) {
	for _, buffer := range buffers {
		if class := bits.TrailingZeros(uint(cap(buffer))); class < len(pools) && cap(buffer) == 1<<class {
			pools[class].Put(&buffer)
		}
	}
}
