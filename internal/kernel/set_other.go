//go:build !amd64 || purego

package kernel

var factorKernels []Factor

func fastest(int) *set { return nil }

var unpackFour func(dst, src, scales []float64, stride int) bool
