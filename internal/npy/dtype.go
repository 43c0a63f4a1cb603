// Package npy reads and writes NumPy's .npy arrays and .npz archives.
//
// It reads booleans, integers and floats in any layout that NumPy writes, and writes
// C-ordered arrays that load without pickle. The format is described at
// https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html.
package npy

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// Element is a Go type that an array can be read as or written from.
type Element interface{ ~bool | number }

type number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// A dtype says how one value is stored.
type dtype struct {
	kind      byte // NumPy's letter: b, i, u or f
	size      int  // in bytes
	bigEndian bool // false if size is 1
}

func hostIsBigEndian() bool { return binary.NativeEndian.Uint16([]byte{0, 1}) == 1 }

// dtypeOf returns how a T is stored in this machine's memory.
func dtypeOf[T Element]() dtype {
	t := reflect.TypeFor[T]()
	size := int(t.Size())
	// The kinds are named bool, int…, uint… and float…, which start with NumPy's letters.
	return dtype{kind: t.Kind().String()[0], size: size, bigEndian: size > 1 && hostIsBigEndian()}
}

// A DtypeError reports a sound array of something other than real numbers.
type DtypeError string

func (e DtypeError) Error() string { return string(e) }

// parseDtype reads a description such as "<f8".
func parseDtype(descr string) (dtype, error) {
	code := strings.TrimLeft(descr, "<>|=")
	if strings.HasPrefix(code, "O") {
		return dtype{}, DtypeError("the array holds pickled Python objects: save numbers instead, such as a.astype(float)")
	}
	if !slices.Contains([]string{"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"}, code) {
		return dtype{}, DtypeError(fmt.Sprintf("dtype %.20q is not supported: save booleans, integers or floats of up to 64 bits", descr))
	}
	size := int(code[1] - '0')
	big := descr[0] == '>' || descr[0] != '<' && hostIsBigEndian()
	return dtype{kind: code[0], size: size, bigEndian: big && size > 1}, nil
}

// String returns the description that NumPy would write.
func (d dtype) String() string {
	order := '<'
	if d.size == 1 {
		order = '|'
	} else if d.bigEndian {
		order = '>'
	}
	return string(order) + d.code()
}

// code returns the description without its byte order, such as "f8".
func (d dtype) code() string { return string([]byte{d.kind, '0' + byte(d.size)}) }

// view returns the memory of values as a slice of another type. The memory must be
// aligned for To.
func view[To, From Element](values []From) []To {
	size := uintptr(len(values)) * unsafe.Sizeof(*new(From))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), size/unsafe.Sizeof(*new(To)))
}
