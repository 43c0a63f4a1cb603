// Package bulk moves memory for the ragged and stride packages.
//
// Its loops are plain Go. For numbers of 4 and 8 bytes, the busiest have generated AVX2
// twins, which the build tag purego leaves out.
package bulk

//go:generate go run -C ../../../internal/kernel/gen ./bulk -pkg bulk -out ../../../pad/internal/bulk/kernel_amd64.s -stubs ../../../pad/internal/bulk/kernel_amd64.go

import (
	"context"
	"reflect"
	"strings"
	"unsafe"

	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

const (
	// parallelBytes is the least output that repays waking other cores.
	parallelBytes = 2 << 20
	// partBytes is about how much output a core takes at a time.
	partBytes = 512 << 10
	// unclearedBytes is the least allocation that is worth not clearing.
	unclearedBytes = 4 << 10
)

// Reserve returns room for n values, whose contents are unspecified: the caller must write
// them all. It reuses buf if that is large enough and shares no memory with input.
func Reserve[T any](buf []T, n int, input []T) ([]T, error) {
	if buf != nil && n <= cap(buf) && !overlap(buf[:n], input) {
		return buf[:n], nil
	}
	if err := tensor.Fits[T](n); err != nil {
		return nil, err
	}
	if bytes := n * numberSize[T](); bytes >= unclearedBytes {
		return unsafe.Slice((*T)(uncleared(bytes)), n), nil
	}
	return make([]T, n), nil
}

// uncleared allocates memory that must hold no pointers. Clearing costs as much as writing
// a result, and a strings.Builder is the one thing in Go that reserves room without it.
// Nothing else sees the string, so nothing relies on its staying the same.
func uncleared(bytes int) unsafe.Pointer {
	var b strings.Builder
	b.Grow(bytes)
	b.WriteByte(0) // an empty string need not point at the buffer
	return unsafe.Pointer(unsafe.StringData(b.String()))
}

// numberSize returns the size of T if it is an integer or a float, and otherwise 0.
// Numbers may be moved behind the garbage collector's back.
func numberSize[T any]() int {
	if kind := reflect.TypeFor[T]().Kind(); kind < reflect.Int || kind > reflect.Float64 {
		return 0
	}
	return int(unsafe.Sizeof(*new(T)))
}

func overlap[T any](a, b []T) bool {
	return len(a) > 0 && len(b) > 0 &&
		uintptr(unsafe.Pointer(&a[0])) <= uintptr(unsafe.Pointer(&b[len(b)-1])) &&
		uintptr(unsafe.Pointer(&b[0])) <= uintptr(unsafe.Pointer(&a[len(a)-1]))
}

// Parts returns how many parts to cut work on data into, given that data has so many
// rows. The answer does not depend on the number of cores, so sums over parts do not.
func Parts[T any](data []T, rows int) int {
	bytes := len(data) * int(unsafe.Sizeof(*new(T)))
	if bytes < parallelBytes {
		return 1
	}
	return max(1, min(rows, bytes/partBytes))
}

// Spread cuts rows into parts and calls do for each range [lo, hi), on every core.
func Spread(parts, rows int, do func(part, lo, hi int)) {
	edge := func(part int) int { return part*(rows/parts) + min(part, rows%parts) }
	// Neither the context nor the work can fail.
	_ = parallel.For(context.Background(), 0, parts, func(_, part int) error {
		do(part, edge(part), edge(part+1))
		return nil
	})
}
