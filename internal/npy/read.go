package npy

import (
	"fmt"
	"io"
	"slices"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// chunkValues is how many values are read and converted at a time.
const chunkValues = 1 << 15

// Read reads one array and converts it to T. A value that an integer or boolean T
// cannot hold exactly is an error; floats are rounded to a narrower float.
//
// Memory grows with the bytes that r really holds, whatever its header claims.
func Read[T Element](r io.Reader) (tensor.Dense[T], error) {
	h, err := readHeader(r)
	if err != nil {
		return tensor.Dense[T]{}, err
	}
	return readBody[T](r, h, bytesLeft(r))
}

// bytesLeft returns how much r is known to hold, which is 0 for a pipe.
func bytesLeft(r io.Reader) int64 {
	seeker, ok := r.(io.Seeker)
	if !ok {
		return 0
	}
	here, err := seeker.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0
	}
	end, err := seeker.Seek(0, io.SeekEnd)
	if err != nil {
		return 0
	}
	if _, err := seeker.Seek(here, io.SeekStart); err != nil {
		return 0
	}
	return max(0, end-here)
}

// readBody reads what follows a header. It takes memory for the known bytes at once.
func readBody[T Element](r io.Reader, h header, known int64) (tensor.Dense[T], error) {
	count, err := tensor.Size(h.shape...)
	if err != nil {
		return tensor.Dense[T]{}, fmt.Errorf("the header claims more than can be read: %w", err)
	}
	data, err := readValues[T](r, h, count, known)
	if err != nil {
		return tensor.Dense[T]{}, err
	}
	if !h.fortran {
		return tensor.Of(data, h.shape...), nil
	}
	slices.Reverse(h.shape)
	order := make([]int, len(h.shape))
	for axis := range order {
		order[axis] = len(order) - 1 - axis
	}
	return tensor.Of(data, h.shape...).Transpose(order...)
}

func readValues[T Element](r io.Reader, h header, count int, known int64) ([]T, error) {
	size := h.dtype.size
	var scratch []byte // stays nil if the bytes are already Ts, which a bool of 2 is not
	if h.dtype != dtypeOf[T]() || h.dtype.kind == 'b' {
		scratch = view[byte](make([]uint64, min(count, chunkValues)))
	}
	data := make([]T, 0, min(int64(count), known/int64(size)))
	for done := 0; done < count; done = len(data) {
		n := min(count-done, chunkValues)
		if done+n > cap(data) {
			data = slices.Grow(data, min(count-done, max(n, done)))
		}
		data = data[:done+n]
		raw := view[byte](data[done:])
		if scratch != nil {
			raw = scratch[:n*size]
		}
		if got, err := io.ReadFull(r, raw); endedEarly(err) {
			return nil, fmt.Errorf("the header claims shape %v, or %d values, but the file holds only %d: it is cut short or damaged",
				h.shape, count, done+got/size)
		} else if err != nil {
			return nil, err
		}
		if scratch != nil {
			if err := decode(data[done:], raw, h.dtype); err != nil {
				return nil, err
			}
		}
	}
	return data, nil
}
