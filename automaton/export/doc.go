// Package export writes where walkers stop, in formats that other tools open.
//
// A [Writer] takes rows as [automaton.Chain.Stream] gives them, and keeps none in memory.
// Announce each graph with [Writer.Begin], pass its rows to [Writer.WriteRows], and end
// with [Writer.Close]:
//
//   - [CSV], [TSV] and [JSONL] have a line for each positive probability.
//   - [NPY] is a dense array, [starts, nodes].
//   - [NPZ] is a sparse matrix for SciPy, and an edge list for PyTorch Geometric.
//   - [Table] is for people.
//
// Only the last two have room for the shares of walkers that finished, failed or were left
// unfinished. With the others, report [Writer.Summary].
//
// A [WalkWriter] writes the paths of rollouts. The layouts are in docs/results.md.
package export
