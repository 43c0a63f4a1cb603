// Package kernel holds the inner loops of the solvers.
//
// Each kernel is specified by its plain Go loop, and has generated twins for AVX2 and
// AVX-512 (for walking, scalar and AVX-512).
// A kernel runs a whole list of operations in one call and checks no bounds:
// its callers build those lists from indices that they have validated. The build tag
// purego selects the plain loops, which do check.
//
// Vectors are laid out as [slot][state][lane], with one walker to a lane. Lanes never
// mix, except in Outer, so a walker's answer does not depend on its neighbours.
// Blocks are square and row-major, one after another.
package kernel

//go:generate go run -C gen . -out ../kernel_amd64.s -tables ../tables_amd64.go
