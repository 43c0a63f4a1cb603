//go:build !linux

package tensor

import "math"

// memoryBytes returns the most that a program can address.
func memoryBytes() uint64 { return min(math.MaxInt, 1<<47) }
