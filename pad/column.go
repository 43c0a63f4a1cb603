package pad

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/pad/ragged"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Element is a type that the arrays of a batch hold.
type Element interface{ bool | int32 | float64 }

// scalar is the bound of a column that has one value for each example.
const scalar = numBounds

// chunkValues is how many values of a padded array are made at a time while it is written.
const chunkValues = 1 << 16

// A column is one array of every example, whatever its element type.
type column interface {
	pad(dst, src *Example, cfg Config) error
	stack(b *Batch, examples []*Example) error
	unstack(dst *Example, b *Batch, slot int) error

	// These keep it, unpadded, in a [Set].
	bytes(sizes Config) int
	encode(w io.Writer, e *Example) error
	decode(dst *Example, r io.Reader, from *entry) error

	// These keep it in a file.
	fits(b *Bucket) error
	write(ctx context.Context, to arrayWriter, b *Bucket, open func(example int) (io.Reader, *entry)) error
	read(b *Batch, archive *npy.Archive, prefix string) error
}

type typedColumn[T Element] struct {
	name     string
	bound    Bound
	filler   T
	get      func(*Example) []T
	set      func(*Example, []T)
	renumber func([]T, *numbering) // nil if the values are the same in any schema
}

func (c *typedColumn[T]) length(sizes Config) int {
	if c.bound == scalar {
		return 1
	}
	return *sizes.at(c.bound)
}

func (c *typedColumn[T]) shape(axes []int, cfg Config) []int {
	if c.bound == scalar {
		return slices.Clone(axes)
	}
	return append(slices.Clone(axes), c.length(cfg))
}

// row returns an example's values without any padding.
func (c *typedColumn[T]) row(e *Example) ([]T, error) {
	values, n := c.get(e), c.length(e.Sizes)
	if n < 0 || n > len(values) {
		return nil, fmt.Errorf("example %d has %d values of %s, but its sizes say %d", e.Index, len(values), c.name, n)
	}
	return values[:n], nil
}

func (c *typedColumn[T]) pad(dst, src *Example, cfg Config) error {
	row, err := c.row(src)
	if err == nil {
		row, err = extend(row, c.length(cfg))
	}
	if err == nil {
		c.set(dst, row)
	}
	return err
}

// dense pads rows to the length that cfg gives them.
func (c *typedColumn[T]) dense(dst *tensor.Dense[T], rows [][]T, cfg Config) error {
	padding := ragged.Padding[T]{Default: tensor.Scalar(c.filler), Shape: []int{len(rows), c.length(cfg)}}
	return ragged.FromRows(rows).ToDenseInto(dst, padding)
}

func (c *typedColumn[T]) stack(b *Batch, examples []*Example) (err error) {
	rows := make([][]T, b.Len())
	for i, e := range examples {
		if rows[i], err = c.row(e); err != nil {
			return err
		}
	}
	var stacked tensor.Dense[T]
	err = c.dense(&stacked, rows, b.Config)
	b.arrays[c.name] = tensor.Of(stacked.Data, c.shape(b.Axes, b.Config)...)
	return err
}

func (c *typedColumn[T]) unstack(dst *Example, b *Batch, slot int) error {
	stacked, err := Array[T](b, c.name)
	if err != nil {
		return err
	}
	n, width := c.length(dst.Sizes), c.length(b.Config)
	if n < 0 || n > width {
		return fmt.Errorf("example %d claims %d %v, and the batch has room for %d", slot, n, c.bound, width)
	}
	c.set(dst, slices.Clone(stacked.Data[slot*width:][:n]))
	return nil
}

func (c *typedColumn[T]) bytes(sizes Config) int { return c.length(sizes) * binary.Size(c.filler) }

func (c *typedColumn[T]) encode(w io.Writer, e *Example) error {
	row, err := c.row(e)
	if err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, row)
}

func (c *typedColumn[T]) decodeRow(r io.Reader, from *entry) ([]T, error) {
	row := make([]T, c.length(from.sizes))
	if err := binary.Read(r, binary.LittleEndian, row); err != nil {
		return nil, err
	}
	if c.renumber != nil {
		c.renumber(row, &from.dialect.numbering)
	}
	return row, nil
}

func (c *typedColumn[T]) decode(dst *Example, r io.Reader, from *entry) error {
	row, err := c.decodeRow(r, from)
	if err == nil {
		c.set(dst, row)
	}
	return err
}

func (c *typedColumn[T]) fits(b *Bucket) error { return fits[T](c.name, c.shape(b.Axes, b.Config)) }

// fits refuses an array that could not be held in memory, and so could not be loaded either.
func fits[T Element](name string, shape []int) error {
	n, err := tensor.Size(shape...)
	if err = cmp.Or(err, tensor.Fits[T](n)); err != nil {
		return fmt.Errorf("array %q: %w", name, err)
	}
	return nil
}

func (c *typedColumn[T]) write(ctx context.Context, to arrayWriter, b *Bucket, open func(example int) (io.Reader, *entry)) error {
	w, err := begin[T](to, c.name, c.shape(b.Axes, b.Config))
	if err != nil {
		return err
	}
	var padded tensor.Dense[T]
	for chunk := range slices.Chunk(b.slots(), max(chunkValues/max(c.length(b.Config), 1), 1)) {
		rows := make([][]T, len(chunk))
		for i, example := range chunk {
			if example == filler {
				break
			}
			if rows[i], err = c.decodeRow(open(example)); err != nil {
				return err
			}
		}
		if err := cmp.Or(ctx.Err(), c.dense(&padded, rows, b.Config)); err != nil {
			return err
		}
		if err := npy.WriteValues(w, padded.Data); err != nil {
			return err
		}
	}
	return nil
}

func (c *typedColumn[T]) read(b *Batch, archive *npy.Archive, prefix string) error {
	stacked, err := npy.Get[T](archive, prefix+c.name)
	if err != nil {
		return err
	}
	if want := c.shape(b.Axes, b.Config); !slices.Equal(stacked.Shape, want) {
		return fmt.Errorf(`array %q has the shape %v, but "meta" gives it %v`, prefix+c.name, stacked.Shape, want)
	}
	b.arrays[c.name] = stacked
	return nil
}
