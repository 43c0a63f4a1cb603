//go:build !purego

package bulk

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

const (
	vectorBytes = 32
	// overrunBytes is how far beyond a run's end, or its first vector, the kernels may fill.
	overrunBytes = 128
)

// laneSize returns the size of T if there are kernels for it, and otherwise 0.
func laneSize[T any]() int {
	if size := numberSize[T](); size >= 4 && cpu.X86.HasAVX2 {
		return size
	}
	return 0
}

func address[T any](v *T) *byte { return (*byte)(unsafe.Pointer(v)) }

// fillRunsFast does the first runs of [FillRuns] and returns how many. It may spoil the rest.
func fillRunsFast[T any](dst, values []T, splits []int) int {
	size := laneSize[T]()
	if size == 0 {
		return 0
	}
	// The kernels check no bounds, so they get only runs that lie well before the end.
	limit := min(splits[len(values)], len(dst)) - (vectorBytes+overrunBytes)/size
	runs := slices.IndexFunc(splits, func(split int) bool { return split < 0 || split > limit }) - 1
	if runs <= 0 {
		return 0
	}
	if size == 4 {
		fillRuns4(address(&dst[0]), address(&values[0]), &splits[0], runs)
	} else {
		fillRuns8(address(&dst[0]), address(&values[0]), &splits[0], runs)
	}
	return runs
}

// gatherFast does [Gather] if there is a kernel for the grid, and reports whether it did.
func gatherFast[T any](dst, src []T, g Grid) bool {
	size := laneSize[T]()
	if g.Width*size < 2*vectorBytes {
		return false
	}
	rows := len(dst) / g.Width
	var kernel func(dst, src *byte, rows, rowBytes, rowStepBytes int)
	switch {
	case g.Step == 1 && rows > 1: // copy does better on one long row
		kernel = copyRows
	case g.Step == 2 && size == 4:
		kernel = everyOther4
	case g.Step == 2:
		kernel = everyOther8
	default:
		return false
	}
	lastRow, across := g.Start+(rows-1)*g.RowStep, (g.Width-1)*g.Step
	_, _, _ = src[lastRow], src[g.Start+across], src[lastRow+across] // the kernels check no bounds
	kernel(address(&dst[0]), address(&src[g.Start]), rows, g.Width*size, g.RowStep*size)
	return true
}
