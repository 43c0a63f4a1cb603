// Package bulk moves memory for the ragged and stride packages.
package bulk

import (
	"context"
	"unsafe"

	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

const (
	// parallelBytes is the least output that repays waking other cores.
	parallelBytes = 2 << 20
	// partBytes is about how much output a core takes at a time.
	partBytes = 512 << 10
)

// Reserve returns room for n values, whose contents are unspecified. It reuses buf if
// that is large enough and shares no memory with input.
func Reserve[T any](buf []T, n int, input []T) ([]T, error) {
	if buf != nil && n <= cap(buf) && !overlap(buf[:n], input) {
		return buf[:n], nil
	}
	if err := tensor.Fits[T](n); err != nil {
		return nil, err
	}
	return make([]T, n), nil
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

// Repeat fills dst with copies of pattern, whose length must divide dst's.
func Repeat[T any](dst, pattern []T) {
	if len(pattern) == 1 {
		Fill(dst, pattern[0])
		return
	}
	const cachedValues = 4096 // doubling stops here, so that the source stays in cache
	done := copy(dst, pattern)
	for source := done; done < len(dst); {
		done += copy(dst[done:], dst[:source])
		if done <= cachedValues {
			source = done
		}
	}
}

// Fill sets every value of dst to v.
func Fill[T any](dst []T, v T) {
	const width = 16
	if len(dst) < width {
		for i := range dst {
			dst[i] = v
		}
		return
	}
	// The compiler assigns arrays with vector moves, which it does not do for a loop.
	block := [width]T{v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v}
	*(*[width]T)(dst), *(*[width]T)(dst[len(dst)-width:]) = block, block
	// With both ends done, the rest can start where no move straddles two cache lines.
	aligned := -uintptr(unsafe.Pointer(&dst[0])) / max(1, unsafe.Sizeof(v)) % width
	for dst = dst[aligned:]; len(dst) > width; dst = dst[width:] {
		*(*[width]T)(dst) = block
	}
}

// Gather sets dst[i] = src[start+i*step].
func Gather[T any](dst, src []T, start, step int) {
	switch step {
	case 1:
		copy(dst, src[start:start+len(dst)])
		return
	case 2:
		// Constant indices need no bounds checks.
		for ; len(dst) > 8; dst, start = dst[8:], start+16 {
			d, s := (*[8]T)(dst), (*[16]T)(src[start:start+16])
			d[0], d[1], d[2], d[3] = s[0], s[2], s[4], s[6]
			d[4], d[5], d[6], d[7] = s[8], s[10], s[12], s[14]
		}
	}
	for i := range dst {
		dst[i] = src[start]
		start += step
	}
}
