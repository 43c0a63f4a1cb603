package npy

import (
	"fmt"
	"math"
	"slices"
)

// decode converts the values stored in raw, which it may overwrite, into dst.
func decode[T Element](dst []T, raw []byte, from dtype) error {
	if from.bigEndian != hostIsBigEndian() {
		for value := range slices.Chunk(raw, from.size) {
			slices.Reverse(value)
		}
	}
	switch from.code() {
	case "b1":
		for i, b := range raw {
			raw[i] = min(b, 1)
		}
		return store(dst, raw)
	case "u1":
		return store(dst, raw)
	case "u2":
		return store(dst, view[uint16](raw))
	case "u4":
		return store(dst, view[uint32](raw))
	case "u8":
		return store(dst, view[uint64](raw))
	case "i1":
		return store(dst, view[int8](raw))
	case "i2":
		return store(dst, view[int16](raw))
	case "i4":
		return store(dst, view[int32](raw))
	case "i8":
		return store(dst, view[int64](raw))
	case "f2":
		return store(dst, widenHalves(view[uint16](raw)))
	case "f4":
		return store(dst, view[float32](raw))
	default:
		return store(dst, view[float64](raw))
	}
}

// store converts src into dst, by way of the built-in type that underlies T.
func store[T Element, From number](dst []T, src []From) error {
	switch dtypeOf[T]().code() {
	case "b1":
		return storeExact(view[uint8](dst), src, 0, 1)
	case "u1":
		return storeExact(view[uint8](dst), src, 0, math.MaxUint8)
	case "u2":
		return storeExact(view[uint16](dst), src, 0, math.MaxUint16)
	case "u4":
		return storeExact(view[uint32](dst), src, 0, math.MaxUint32)
	case "u8":
		return storeExact(view[uint64](dst), src, 0, math.MaxUint64)
	case "i1":
		return storeExact(view[int8](dst), src, math.MinInt8, math.MaxInt8)
	case "i2":
		return storeExact(view[int16](dst), src, math.MinInt16, math.MaxInt16)
	case "i4":
		return storeExact(view[int32](dst), src, math.MinInt32, math.MaxInt32)
	case "i8":
		return storeExact(view[int64](dst), src, math.MinInt64, math.MaxInt64)
	case "f4":
		storeRounded(view[float32](dst), src)
	default:
		storeRounded(view[float64](dst), src)
	}
	return nil
}

func storeRounded[To, From number](dst []To, src []From) {
	for i, v := range src {
		dst[i] = To(v)
	}
}

func storeExact[To, From number](dst []To, src []From, lowest, highest To) error {
	isFloat := From(1)/2 != 0
	for i, v := range src {
		x := To(v)
		// Some processors saturate a float that is out of range, and it can then round back to v.
		if From(x) != v || (x < 0) != (v < 0) || x > highest || isFloat && float64(v) >= float64(highest)+1 {
			return fmt.Errorf("the array holds %v, but its values must be whole numbers from %v to %v", v, lowest, highest)
		}
		dst[i] = x
	}
	return nil
}

// widenHalves converts IEEE 754 half-precision floats.
func widenHalves(halves []uint16) []float32 {
	const exponentBits = 0x1f << 10
	out := make([]float32, len(halves))
	for i, h := range halves {
		bits := uint32(h>>15)<<31 | uint32(h&0x7fff)<<13
		if h&exponentBits == exponentBits { // infinite or NaN
			out[i] = math.Float32frombits(bits | 0xff<<23)
		} else { // the exponent biases are 127 and 15
			out[i] = math.Float32frombits(bits) * 0x1p112
		}
	}
	return out
}
