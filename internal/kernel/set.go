package kernel

// A set is the generated kernels for one instruction set and lane count.
type set struct {
	vector [MaxSize]Vector
	weigh  func(x, weights []float64, list []Weighing, states int)
	relax  func(x, d, weights []float64, sources, order []int32, states []State, sweep *Sweep, first bool)
}
