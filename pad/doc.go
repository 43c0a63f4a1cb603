// Package pad turns graphs of many sizes into arrays of a fixed shape, as accelerators want them.
//
//	graph ── NewExample, NewMisuse ──▶ Example ─┬─ Stack ──────────────▶ Batch
//	                                            └─ Set.Add, Set.Write ─▶ .npz ── Load ──▶ Batch
//
// Padding appends zeros, and keeps the true sizes beside them. An operator's entry of value 0
// does nothing, so a padded graph has the same answers and gradients as the graph itself, and
// no walker reaches a padded node.
//
// A [Config] gives the padded sizes, and [Calibrate] finds one from data. An example that does
// not fit gives a [*TooLargeError]. Sizes that overflow, or that the machine has no memory
// for, wrap [tensor.ErrTooLarge] and are refused before anything is allocated.
//
// [Stack] works in memory. A [Set] takes a data set of any length, and writes it by a [Plan]
// that can drop, bucket and shuffle examples. docs/batches.md describes every array.
//
// Packages ragged and stride, beneath this one, do the padding of rows and the slicing.
package pad
