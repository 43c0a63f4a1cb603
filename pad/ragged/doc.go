// Package ragged holds tensors whose rows differ in length, and pads, tiles and
// broadcasts them.
//
// # Layout
//
// Each axis of a tensor is a sequence of rows, and each row holds some items. The items
// of one axis are the rows of the next; axis 0 has a single row. On a uniform axis all
// rows are equally long. A ragged axis records row splits: row i holds the items from
// splits[i] up to splits[i+1]. The items of the last ragged axis are the elements, dense
// blocks that lie end to end in one slice.
//
//	[[[1 2] [3]] []]   splits [0 2 2] and [0 2 3], values [1 2 3], shape [2, [2, 0], [2, 1]]
//
// The number of ragged axes is the ragged rank. A [Tensor] of ragged rank 0 is dense.
//
// # Memory
//
// Constructors keep the slices that they are given and accessors return them uncopied, so
// do not change row splits afterwards. Tensors and shapes may be shared by goroutines.
// Each operation whose name ends in Into writes over an earlier result, which saves
// allocating memory in a loop. Large results are written by every core.
//
// # Errors
//
// Bad input gives an error that wraps one of this package's Err values. A result that
// overflows or cannot fit in memory wraps [tensor.ErrTooLarge].
package ragged
