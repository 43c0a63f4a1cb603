//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// fastest returns the best kernels that this processor runs, or nil for the plain loops.
func fastest(lanes int) *set {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case lanes == 1:
		return &setNarrow
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL:
		return &setAVX512
	}
	return &setAVX2
}
