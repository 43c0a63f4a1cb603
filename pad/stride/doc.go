// Package stride takes strided slices of dense tensors, as NumPy's basic indexing does.
//
// A [Slice] is a list of entries: ranges, indices, new axes and at most one ellipsis.
// It can be written in Go, parsed from text such as "[1, None, ..., ::-2]", or converted
// from the bounds and five masks of a [TensorFlow] or [OpenVINO] StridedSlice operation.
// [Apply] copies what it selects. [Slice.Resolve] says what that would be, given only a shape.
//
// To move a slice to another axis order, use [Slice.Permute], which keeps its meaning.
// [ExtendMask], [PermuteArray] and [Masks.Permute] reproduce the list handling of
// OpenVINO's Model Optimizer, which does so only for slices made of ranges.
//
// Bad input gives an error that wraps one of this package's Err values.
package stride
