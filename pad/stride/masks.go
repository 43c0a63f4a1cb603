package stride

import (
	"fmt"
	"math/bits"
)

// maskBits is the number of entries that an integer mask can describe.
const maskBits = 64

// TensorFlow holds the arguments of TensorFlow's StridedSlice. Bit i of a mask, counting
// from the lowest, belongs to entry i. A set bit of BeginMask or EndMask means that the
// bound is ignored.
type TensorFlow struct {
	Begin, End, Strides []int64

	BeginMask, EndMask, EllipsisMask, NewAxisMask, ShrinkAxisMask int64
}

// OpenVINO holds the arguments of StridedSlice as OpenVINO's Model Optimizer keeps them.
type OpenVINO struct {
	Begin, End, Strides []int64
	Masks               Masks
}

// Masks holds OpenVINO's five masks, indexed by [Mask]. Item i of each belongs to entry i,
// and is set unless it is zero or missing. A set item of the begin or end mask means that
// the bound is used: the opposite of TensorFlow.
type Masks [ShrinkAxisMask + 1][]int

// A Mask names one of the five masks.
type Mask int

// The five masks. An entry that is set in several of the last three takes the first.
const (
	BeginMask Mask = iota
	EndMask
	EllipsisMask
	NewAxisMask
	ShrinkAxisMask
)

// Slice returns the slice that the arguments describe.
func (tf TensorFlow) Slice() (Slice, error) {
	if bits.OnesCount64(uint64(tf.EllipsisMask)) > 1 {
		return nil, ErrMultipleEllipses
	}
	masks := tf.masks()
	return fromMasks(tf.Begin, tf.End, tf.Strides, func(m Mask, i int) bool {
		return (uint64(*masks[m])>>i&1 == 1) != m.inverted()
	})
}

// Slice returns the slice that the arguments describe.
func (ov OpenVINO) Slice() (Slice, error) {
	if countSet(ov.Masks[EllipsisMask]) > 1 {
		return nil, ErrMultipleEllipses
	}
	return fromMasks(ov.Begin, ov.End, ov.Strides, func(m Mask, i int) bool {
		return i < len(ov.Masks[m]) && ov.Masks[m][i] != 0
	})
}

// OpenVINO returns s in OpenVINO's convention.
func (s Slice) OpenVINO() OpenVINO {
	n := len(s)
	ov := OpenVINO{Begin: make([]int64, n), End: make([]int64, n), Strides: make([]int64, n)}
	for m := range ov.Masks {
		ov.Masks[m] = make([]int, n)
	}
	for i, e := range s {
		if e.Kind != KindRange {
			e.End, e.Step, e.OpenBegin, e.OpenEnd = e.Begin+1, 1, false, false
		}
		ov.Begin[i], ov.End[i], ov.Strides[i] = e.Begin, e.End, e.Step
		for m, set := range [...]bool{
			BeginMask:      !e.OpenBegin,
			EndMask:        !e.OpenEnd,
			EllipsisMask:   e.Kind == KindEllipsis,
			NewAxisMask:    e.Kind == KindNewAxis,
			ShrinkAxisMask: e.Kind == KindIndex,
		} {
			if set {
				ov.Masks[m][i] = 1
			}
		}
	}
	return ov
}

// TensorFlow returns s in TensorFlow's convention, which has room for 64 entries.
func (s Slice) TensorFlow() (TensorFlow, error) {
	if len(s) > maskBits {
		return TensorFlow{}, fmt.Errorf("%w: a mask has %d bits, too few for %d entries", ErrLength, maskBits, len(s))
	}
	ov := s.OpenVINO()
	tf := TensorFlow{Begin: ov.Begin, End: ov.End, Strides: ov.Strides}
	for m, mask := range tf.masks() {
		for i, item := range ov.Masks[m] {
			if (item != 0) != Mask(m).inverted() {
				*mask |= 1 << i
			}
		}
	}
	return tf, nil
}

// masks returns the five masks, indexed by Mask.
func (tf *TensorFlow) masks() []*int64 {
	return []*int64{&tf.BeginMask, &tf.EndMask, &tf.EllipsisMask, &tf.NewAxisMask, &tf.ShrinkAxisMask}
}

// inverted reports whether the two conventions give m opposite meanings.
func (m Mask) inverted() bool { return m == BeginMask || m == EndMask }

// fromMasks builds a slice from masks that isSet reads in OpenVINO's convention.
func fromMasks(begin, end, strides []int64, isSet func(m Mask, entry int) bool) (Slice, error) {
	if len(end) != len(begin) || len(strides) != len(begin) {
		return nil, fmt.Errorf("%w: begin has %d, end %d and strides %d", ErrLength, len(begin), len(end), len(strides))
	}
	s := make(Slice, len(begin))
	for i, step := range strides {
		switch {
		case isSet(EllipsisMask, i):
			s[i] = Ellipsis()
		case isSet(NewAxisMask, i):
			s[i] = NewAxis()
		case step == 0:
			return nil, fmt.Errorf("strides[%d]: %w", i, ErrZeroStride)
		case !isSet(ShrinkAxisMask, i):
			s[i] = Range(begin[i], end[i], step)
			s[i].OpenBegin, s[i].OpenEnd = !isSet(BeginMask, i), !isSet(EndMask, i)
		case step < 0:
			return nil, fmt.Errorf("strides[%d]: %w, not %d", i, ErrShrinkStride, step)
		default:
			s[i] = Index(begin[i])
		}
	}
	return s, nil
}

func countSet(mask []int) int {
	n := 0
	for _, item := range mask {
		if item != 0 {
			n++
		}
	}
	return n
}
