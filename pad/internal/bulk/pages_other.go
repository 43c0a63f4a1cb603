//go:build !linux

package bulk

// preferHugePages does nothing: only Linux takes the hint.
func preferHugePages([]byte) {}
