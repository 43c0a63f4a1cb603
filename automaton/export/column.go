package export

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/internal/spool"
)

// columnBatch is how many values a column gathers before it passes them to its spool.
const columnBatch = 32 << 10

// A column is an array that grows at its end, in bounded memory.
type column[T npy.Element] struct {
	length int
	recent []T
	held   spool.Spool
	err    error // the first
}

// heldColumn is a column of any type.
type heldColumn interface {
	flush() error
	store() *spool.Spool
}

func (c *column[T]) add(value T) {
	c.length++
	if c.recent = append(c.recent, value); len(c.recent) >= columnBatch {
		c.flush() // a later call reports the error
	}
}

func (c *column[T]) flush() error {
	if c.err == nil {
		c.err = npy.WriteValues(&c.held, c.recent)
	}
	c.recent = c.recent[:0]
	return c.err
}

func (c *column[T]) store() *spool.Spool { return &c.held }

// addPositive adds shift plus each value whose probability is positive.
func addPositive[T int32 | float64](c *column[T], values []T, shift T, probs []float64) {
	length := len(c.recent)
	recent := slices.Grow(c.recent, len(values))[:length+len(values)]
	for i, p := range probs {
		if recent[length] = shift + values[i]; p > 0 {
			length++
		}
	}
	c.length += length - len(c.recent)
	if c.recent = recent[:length]; length >= columnBatch {
		c.flush() // a later call reports the error
	}
}

// each reads the values back, up to columnBatch at a time.
func (c *column[T]) each(visit func([]T) error) error {
	if err := c.flush(); err != nil {
		return err
	}
	held, values := c.held.Reader(), make([]T, min(columnBatch, c.length))
	for left := c.length; left > 0; left -= len(values) {
		values = values[:min(len(values), left)]
		if err := npy.ReadValues(held, values); err != nil {
			return err
		}
		if err := visit(values); err != nil {
			return err
		}
	}
	return nil
}

func (c *column[T]) writeArray(w io.Writer) error {
	if err := npy.WriteHeader[T](w, c.length); err != nil {
		return err
	}
	return c.each(func(values []T) error { return npy.WriteValues(w, values) })
}

// A textColumn is a column of strings, each held as its length and then its bytes.
type textColumn struct {
	column[byte]
	count, width int // of the strings, and of the widest in characters
}

func (c *textColumn) add(s string) {
	c.count, c.width = c.count+1, max(c.width, utf8.RuneCountInString(s))
	if c.recent = append(binary.AppendUvarint(c.recent, uint64(len(s))), s...); len(c.recent) >= columnBatch {
		c.flush() // a later call reports the error
	}
}

func (c *textColumn) writeArray(w io.Writer) error {
	err := c.flush()
	held := bufio.NewReaderSize(c.held.Reader(), columnBatch)
	values := func(yield func(string) bool) {
		var text []byte
		for i := 0; i < c.count && err == nil; i++ {
			var size uint64
			if size, err = binary.ReadUvarint(held); err == nil {
				text = slices.Grow(text[:0], int(size))[:size]
				_, err = io.ReadFull(held, text)
			}
			if err == nil && !yield(string(text)) {
				return
			}
		}
	}
	writeErr := npy.WriteStrings(w, values, c.width, c.count)
	return cmp.Or(err, writeErr)
}
