package pad

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A Batch holds examples that are padded alike, as arrays with the same leading axes.
// The arrays have the names that they have in a file; see docs/batches.md.
type Batch struct {
	Axes   []int  // the leading axes of every array
	Config Config // the padded sizes
	Names  []Names

	kind   *Example // what the examples have in common
	arrays map[string]any
}

// Stack pads and stacks examples, which must have the same schema and relations. A bound
// of 0 becomes the largest of their sizes.
//
// With no axes, the arrays have one leading axis, of the examples. Otherwise the axes give
// the shape of a batch, such as devices and examples on each. The leading axes are then the
// batches and those, and filler completes the last batch.
func Stack(examples []*Example, cfg Config, axes ...int) (*Batch, error) {
	if len(examples) == 0 {
		return nil, errNoExamples
	}
	b := &Batch{kind: examples[0].blank(), arrays: map[string]any{}}
	var largest Config
	for _, e := range examples {
		if !sameDialect(e, b.kind) || (e.Misuse == nil) != (b.kind.Misuse == nil) {
			return nil, fmt.Errorf("example %d differs from the first in its schema, relations or kind", e.Index)
		}
		largest, b.Names = largest.max(e.Sizes), append(b.Names, e.Names)
	}
	var err error
	if b.Config, err = cfg.resolve(largest); err != nil {
		return nil, err
	}
	if b.Axes, err = leadingAxes(len(examples), axes); err != nil {
		return nil, err
	}
	if err := fits[int32]("of all the examples", []int{b.Len(), b.Config.words()}); err != nil {
		return nil, err
	}
	for _, c := range columnsOf(b.kind.Misuse != nil) {
		if err := c.stack(b, examples); err != nil {
			return nil, err
		}
	}
	return b, nil
}

var errNoExamples = errors.New("there are no examples to batch")

func sameDialect(a, b *Example) bool {
	return a.Builder.Schema().Equal(b.Builder.Schema()) && slices.Equal(a.Relations, b.Relations)
}

// MaxBatchSize is the most examples that one batch may have: the product of its axes.
const MaxBatchSize = 1 << 20

// leadingAxes returns the axes that hold n examples in batches of the given shape.
func leadingAxes(n int, batch []int) ([]int, error) {
	size, err := tensor.Size(batch...)
	if err != nil || size < 1 || size > MaxBatchSize {
		return nil, fmt.Errorf("a batch must have from 1 to %d examples, not the shape %v", MaxBatchSize, batch)
	}
	return append([]int{(n + size - 1) / size}, batch...), nil
}

func product(axes []int) int {
	n := 1
	for _, size := range axes {
		n *= size
	}
	return n
}

// Len returns the number of examples, filler included.
func (b *Batch) Len() int { return product(b.Axes) }

// Arrays returns the names of the batch's arrays, sorted.
func (b *Batch) Arrays() []string { return slices.Sorted(maps.Keys(b.arrays)) }

// Array returns one of a batch's arrays, sharing its memory.
func Array[T Element](b *Batch, name string) (tensor.Dense[T], error) {
	array, ok := b.arrays[name].(tensor.Dense[T])
	if !ok {
		return array, fmt.Errorf("the batch has no array %q of %T", name, *new(T))
	}
	return array, nil
}

// Examples takes the batch apart again, leaving out the filler and all padding.
func (b *Batch) Examples() ([]*Example, error) {
	columns := columnsOf(b.kind.Misuse != nil)
	examples := make([]*Example, len(b.Names))
	for slot, names := range b.Names {
		e := b.kind.blank()
		for _, c := range columns {
			if err := c.unstack(e, b, slot); err != nil {
				return nil, err
			}
		}
		e.noteSizes()
		e.Names, examples[slot] = names, e
	}
	return examples, nil
}
