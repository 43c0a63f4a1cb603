package bulk

import "unsafe"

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

// FillRuns sets dst[splits[i]:splits[i+1]] to values[i], for each i. The splits must ascend.
func FillRuns[T any](dst, values []T, splits []int) {
	for i := fillRunsFast(dst, values, splits); i < len(values); i++ {
		Fill(dst[splits[i]:splits[i+1]], values[i])
	}
}
