package npy

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Write writes t as one array.
func Write[T Element](w io.Writer, t tensor.Dense[T]) error {
	if err := t.Validate(); err != nil {
		return err
	}
	if err := WriteHeader[T](w, t.Shape...); err != nil {
		return err
	}
	return WriteValues(w, t.Data)
}

// WriteHeader starts an array. Calls of [WriteValues] with the same T must then supply
// all its values, in row-major order.
func WriteHeader[T Element](w io.Writer, shape ...int) error {
	return writeHeader(w, dtypeOf[T]().String(), shape)
}

// WriteValues continues an array with one call of w.Write, copying nothing.
func WriteValues[T Element](w io.Writer, values []T) error {
	_, err := w.Write(view[byte](values))
	return err
}

// ReadValues fills values with what WriteValues wrote on this machine.
func ReadValues[T Element](r io.Reader, values []T) error {
	_, err := io.ReadFull(r, view[byte](values))
	return err
}

// WriteStrings writes an array of fixed-width Unicode strings. An empty shape with one
// value gives a scalar, such as the "format" entry that scipy.sparse.load_npz reads.
func WriteStrings(w io.Writer, shape []int, values []string) error {
	if err := tensor.Of(values, shape...).Validate(); err != nil {
		return err
	}
	width := 1
	for _, s := range values {
		width = max(width, utf8.RuneCountInString(s))
	}
	out := bufio.NewWriterSize(w, 1<<16)
	if err := writeHeader(out, fmt.Sprintf("<U%d", width), shape); err != nil {
		return err
	}
	cell := make([]byte, 4*width)
	for _, s := range values {
		clear(cell)
		rest := cell
		for _, r := range s {
			binary.LittleEndian.PutUint32(rest, uint32(r))
			rest = rest[4:]
		}
		if _, err := out.Write(cell); err != nil {
			return err
		}
	}
	return out.Flush()
}
