package automaton

import (
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/kernel"
)

// A fan lets the lanes of one vector mix their variants differently. It gives each in-tagged
// node whose mix can vary a slot for each variant, after the matrix's columns. Splitting
// shares out the walkers among those slots, and merging averages values back.
type fan struct {
	slots    int
	variants int
	inPlace  bool           // variant 0 keeps the node's own slot
	varied   []int32        // the rows that have slots
	groupOf  []int32        // for each row: rows of a group mix alike, and group 0 takes variant 0
	groups   []graph.NodeID // a node of each group
	extra    []int32        // for each row, its first slot past the columns

	splitList, mergeList []kernel.Weighing
}

func (c *Chain) newFan() *fan {
	m := c.matrix
	f := &fan{slots: m.blocks.Cols, variants: m.Variants(), inPlace: c.setup.Variants != Given, groups: []graph.NodeID{0}}
	if c.classes == nil {
		return f
	}
	f.groupOf, f.extra = make([]int32, m.InTagged()), make([]int32, m.InTagged())
	groupByKey := make([]int32, m.Nodes()+1)
	for row, node := range m.graph.InTaggedNodes {
		key := node + 1
		if f.inPlace {
			key = c.Class(node)
		}
		if key == 0 {
			continue
		}
		if groupByKey[key] == 0 {
			groupByKey[key], f.groups = int32(len(f.groups)), append(f.groups, node)
		}
		f.groupOf[row], f.extra[row], f.varied = groupByKey[key], int32(f.slots), append(f.varied, int32(row))
		if f.slots += f.variants; f.inPlace {
			f.slots--
		}
	}
	for _, row := range f.varied {
		f.splitList = f.appendSplit(f.splitList, row)
		for v := range f.variants {
			f.mergeList = append(f.mergeList, kernel.Weighing{Dst: row, Src: f.slot(row, v), Weight: f.weightAt(row, v), Keep: int32(v)})
		}
	}
	return f
}

// appendSplit lists how a varied row is shared out. It overwrites the node's own slot last.
func (f *fan) appendSplit(list []kernel.Weighing, row int32) []kernel.Weighing {
	for v := f.variants - 1; v >= 0; v-- {
		list = append(list, kernel.Weighing{Dst: f.slot(row, v), Src: row, Weight: f.weightAt(row, v)})
	}
	return list
}

func (f *fan) group(row int32) int32 {
	if f.groupOf == nil {
		return 0
	}
	return f.groupOf[row]
}

// variantsAt returns how many variants a row can take.
func (f *fan) variantsAt(row int32) int {
	if f.group(row) == 0 {
		return 1
	}
	return f.variants
}

func (f *fan) slot(row int32, variant int) int32 {
	switch {
	case f.group(row) == 0, f.inPlace && variant == 0:
		return row
	case f.inPlace:
		variant--
	}
	return f.extra[row] + int32(variant)
}

func (f *fan) weightAt(row int32, variant int) int32 {
	return f.group(row)*int32(f.variants) + int32(variant)
}

// weigh sets a batch's weights.
func (f *fan) weigh(c *Chain, b *batch) {
	n := len(f.groups) * f.variants * b.lanes
	b.weights = slices.Grow(b.weights[:0], n)[:n]
	clear(b.weights)
	for group := 1; group < len(f.groups); group++ {
		weights := b.weights[group*f.variants*b.lanes:]
		for lane, r := range b.requests {
			if lane == 0 || c.Class(r.Start) != c.Class(b.requests[lane-1].Start) {
				c.VariantWeights(b.mix, r.Start, f.groups[group])
			}
			for v, weight := range b.mix {
				weights[v*b.lanes+lane] = weight
			}
		}
	}
}

func (w *worker) split(x []float64) {
	kernel.Weigh(x, w.batch.weights, w.fan().splitList, w.matrix.blocks.Size, w.batch.lanes)
}

func (w *worker) merge(h []float64) {
	kernel.Weigh(h, w.batch.weights, w.fan().mergeList, w.matrix.blocks.Size, w.batch.lanes)
}

// A mix holds the variant weights of one class of starts.
type mix struct {
	*fan
	weights []float64 // [group][variant]
}

// plainMix returns the mix of class 0.
func (f *fan) plainMix() mix {
	weights := make([]float64, len(f.groups)*f.variants)
	for group := range f.groups {
		weights[group*f.variants] = 1
	}
	return mix{f, weights}
}

func (c *Chain) mixOf(start graph.NodeID) mix {
	m := c.fan().plainMix()
	for group := 1; group < len(m.groups); group++ {
		c.VariantWeights(m.weights[group*m.variants:][:m.variants], start, m.groups[group])
	}
	return m
}

func (m mix) at(row int32) []float64 { return m.weights[m.weightAt(row, 0):][:m.variants] }
