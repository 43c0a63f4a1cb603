//go:build !amd64 || purego

package kernel

var factorKernels []Factor

func fastest(int) *set { return nil }
