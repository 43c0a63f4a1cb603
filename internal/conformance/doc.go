// Package conformance replays recorded cases against the library. It holds only tests.
//
// They read the golden, ragged and stride folders under $GFSA_DATA, or under the
// repository's testdata when that is unset. "make conformance DATA=dir" sets it.
package conformance
