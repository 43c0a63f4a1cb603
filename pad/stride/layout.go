package stride

import (
	"fmt"
	"slices"
)

// minLayoutRank is the lowest rank at which the Model Optimizer moves the channel axis.
const minLayoutRank = 4

// ExtendMask lengthens a per-entry list (a mask, or the bounds or strides) until it has an
// item for each output axis and each shrunk axis. The new items, all fill, go just after
// the ellipsis, or at the end if the list has none. A list is never shortened.
func ExtendMask[T any](list []T, fill T, ellipsisMask, shrinkAxisMask []int, outputRank int) ([]T, error) {
	if countSet(ellipsisMask) > 1 {
		return nil, ErrMultipleEllipses
	}
	entries, err := entryCount(shrinkAxisMask, outputRank)
	if err != nil {
		return nil, err
	}
	at := len(list)
	if i := slices.IndexFunc(ellipsisMask, func(item int) bool { return item != 0 }); i >= 0 {
		at = min(at, i+1)
	}
	return slices.Insert(slices.Clone(list), at, slices.Repeat([]T{fill}, max(0, entries-len(list)))...), nil
}

// PermuteArray returns an extended per-entry list reordered from channels-last (NHWC) to
// channels-first (NCHW): the last entry moves to position 1. Nothing moves if both ranks
// are below 4, or there are fewer than 4 entries.
//
// With a new or shrunk axis the reordered slice may select other values; see [Slice.Permute].
func PermuteArray[T any](list []T, shrinkAxisMask []int, inputRank, outputRank int) ([]T, error) {
	return moveChannel(list, shrinkAxisMask, inputRank, outputRank, func(tail []T) {
		channel := tail[len(tail)-1]
		copy(tail[1:], tail)
		tail[0] = channel
	})
}

// UnpermuteArray undoes [PermuteArray], going from channels-first to channels-last.
func UnpermuteArray[T any](list []T, shrinkAxisMask []int, inputRank, outputRank int) ([]T, error) {
	return moveChannel(list, shrinkAxisMask, inputRank, outputRank, func(tail []T) {
		channel := tail[0]
		copy(tail, tail[1:])
		tail[len(tail)-1] = channel
	})
}

// Permute replaces one mask by its [PermuteArray], going by the shrink mask as it now is.
// A nil mask stays nil.
func (m *Masks) Permute(which Mask, inputRank, outputRank int) error {
	return m.reorder(which, inputRank, outputRank, PermuteArray)
}

// Unpermute replaces one mask by its [UnpermuteArray]. A nil mask stays nil.
func (m *Masks) Unpermute(which Mask, inputRank, outputRank int) error {
	return m.reorder(which, inputRank, outputRank, UnpermuteArray)
}

func (m *Masks) reorder(which Mask, inputRank, outputRank int, move func(list, shrink []int, in, out int) ([]int, error)) error {
	if which < BeginMask || which > ShrinkAxisMask {
		return fmt.Errorf("%w: there is no mask %d", ErrSyntax, which)
	}
	if m[which] == nil {
		return nil
	}
	moved, err := move(m[which], m[ShrinkAxisMask], inputRank, outputRank)
	if err == nil {
		m[which] = moved
	}
	return err
}

// moveChannel copies list and, if the ranks call for it, rotates the entries after the first.
func moveChannel[T any](list []T, shrinkAxisMask []int, inputRank, outputRank int, rotate func([]T)) ([]T, error) {
	entries, err := entryCount(shrinkAxisMask, outputRank)
	if err != nil {
		return nil, err
	}
	out := slices.Clone(list)
	if max(inputRank, outputRank) < minLayoutRank {
		return out, nil
	}
	if len(list) < entries {
		return nil, fmt.Errorf("%w: it has %d items for %d entries; extend it first", ErrTooShort, len(list), entries)
	}
	if entries >= minLayoutRank {
		rotate(out[1:entries])
	}
	return out, nil
}

// entryCount returns the number of entries in a slice that has no ellipsis left.
func entryCount(shrinkAxisMask []int, outputRank int) (int, error) {
	if outputRank < 0 || outputRank > MaxEntries {
		return 0, fmt.Errorf("%w: the output rank must be from 0 to %d, not %d", ErrRank, MaxEntries, outputRank)
	}
	return outputRank + countSet(shrinkAxisMask), nil
}
