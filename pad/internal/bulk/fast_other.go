//go:build !amd64 || purego

package bulk

func fillRunsFast[T any](_, _ []T, _ []int) int { return 0 }

func gatherFast[T any](_, _ []T, _ Grid) bool { return false }
