//go:build !purego

package kernel

// fastestWalk returns the best walking kernels that this processor runs.
func fastestWalk() *walkSet {
	if fastest(Lanes) == &setAVX512 {
		return &walkAVX512
	}
	return &walkScalar
}
