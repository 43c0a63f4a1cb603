package npy

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"iter"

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

// WriteStrings writes an array of strings, none of which has more than width characters. An
// empty shape with one value gives a scalar, such as the "format" that scipy.sparse.load_npz reads.
func WriteStrings(w io.Writer, values iter.Seq[string], width int, shape ...int) error {
	left, err := tensor.Size(shape...)
	if err != nil {
		return err
	}
	width = max(width, 1) // NumPy has no narrower type
	out := bufio.NewWriterSize(w, 1<<16)
	if err := writeHeader(out, fmt.Sprintf("<U%d", width), shape); err != nil {
		return err
	}
	cell := make([]byte, 4*width)
	for s := range values {
		clear(cell)
		text := cell[:0]
		for _, r := range s {
			text = binary.LittleEndian.AppendUint32(text, uint32(r))
		}
		if len(text) > len(cell) {
			return fmt.Errorf("%q has more than %d characters", s, width)
		}
		if _, err := out.Write(cell); err != nil {
			return err
		}
		left--
	}
	if left != 0 {
		return fmt.Errorf("the number of strings does not fit the shape %v", shape)
	}
	return out.Flush()
}
