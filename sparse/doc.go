// Package sparse holds the linear algebra beneath the automaton.
//
// A [COO] is a general sparse operator between tensors. A [BlockMatrix] is a sparse
// matrix of small square blocks.
//
// A BlockMatrix with more columns than rows describes an absorbing Markov chain [Q R]:
// the extra columns are the states that end a walk. It is solved in three steps, each of
// which can be kept and reused. [Order] picks an order of elimination from the pattern
// alone. [LU.Factor] factorises I − Q without a single subtraction, so that exits as
// unlikely as 1e-300 keep their relative accuracy. [LU.Visits] and [LU.Values] solve with
// the matrix and its transpose. [FactorWide] is for chances that a float64 cannot hold.
//
// Vectors are laid out as [column][state][lane], and have one lane or [Lanes].
package sparse
