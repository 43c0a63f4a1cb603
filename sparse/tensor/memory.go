package tensor

import (
	"fmt"
	"unsafe"
)

// alwaysFits is a size in bytes below which the system is not asked about its memory.
const alwaysFits = 1 << 28

// Fits returns an error that wraps [ErrTooLarge] if n values of type T are more than
// [MaxElements] or, on Linux, more than the machine or container has memory for.
// A Go program cannot recover from such an allocation, so ask first.
func Fits[T any](n int) error {
	if n > MaxElements {
		return fmt.Errorf("an array of %d elements is %w: the limit is %d", n, ErrTooLarge, MaxElements)
	}
	bytes := uint64(n) * uint64(unsafe.Sizeof(*new(T)))
	if bytes > alwaysFits && bytes > memoryBytes() {
		return fmt.Errorf("an array of %d MiB is %w: there is memory for %d MiB", bytes>>20, ErrTooLarge, memoryBytes()>>20)
	}
	return nil
}
