//go:build !amd64 || purego

package kernel

func fastestWalk() *walkSet { return nil }
