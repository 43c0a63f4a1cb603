package kernel

import (
	"math"
	"sync"
)

const (
	// Lanes is the number of walkers in a wide vector. A narrow one has a single lane.
	Lanes = 16
	// MaxSize is the side of the largest block.
	MaxSize = 8
)

// An Op fills the slot Dst from the items First up to End of a list.
type Op struct {
	Dst, First, End int32
	Keep            int32 // if not 0, add to the slot instead of replacing it
}

// A Term is a slot of the source times a block.
type Term struct{ Src, Block int32 }

// A Pair is the outer product of a slot of one vector and a slot of another, times Scale.
type Pair struct {
	Left, Right int32
	Scale       float64
}

// A GatherFunc sets dst[op.Dst] = Σ src[term.Src]·blocks[term.Block] for each op in turn,
// and adds the new value to total[op.Dst] unless total is empty. dst may be src.
type GatherFunc func(dst, src, total, blocks []float64, ops []Op, terms []Term)

// Vector holds the kernels for one block size and lane count.
type Vector struct {
	Gather GatherFunc
	// GatherTransposed is Gather with every block transposed.
	GatherTransposed GatherFunc
	// Outer adds Σ Scale·left[pair.Left]ᵀ·right[pair.Right], summed over lanes, to blocks[op.Dst].
	Outer func(blocks, left, right []float64, ops []Op, pairs []Pair)
}

// ForVector returns the fastest kernels for blocks of a size up to MaxSize, and 1 or Lanes lanes.
func ForVector(size, lanes int) Vector {
	if set := fastest(lanes); set != nil {
		return set.vector[size-1]
	}
	return plainVectors()[lanes/Lanes][size-1]
}

// plainVectors holds the narrow kernels and then the wide ones, so that asking for one allocates nothing.
var plainVectors = sync.OnceValue(func() *[2][MaxSize]Vector {
	var vectors [2][MaxSize]Vector
	for i := range MaxSize {
		vectors[0][i], vectors[1][i] = plainVector(i+1, 1), plainVector(i+1, Lanes)
	}
	return &vectors
})

func plainVector(size, lanes int) Vector {
	return Vector{
		Gather:           plainGather(size, lanes, size, 1),
		GatherTransposed: plainGather(size, lanes, 1, size),
		Outer:            plainOuter(size, lanes),
	}
}

func plainGather(size, lanes, fromStride, toStride int) GatherFunc {
	width := size * lanes
	return func(dst, src, total, blocks []float64, ops []Op, terms []Term) {
		var scratch [MaxSize * Lanes]float64
		sum := scratch[:width]
		for _, op := range ops {
			out := slot(dst, op.Dst, width)
			if clear(sum); op.Keep != 0 {
				copy(sum, out)
			}
			for _, term := range terms[op.First:op.End] {
				in, block := slot(src, term.Src, width), slot(blocks, term.Block, size*size)
				for from := range size {
					for to := range size {
						axpy(sum[to*lanes:][:lanes], block[from*fromStride+to*toStride], in[from*lanes:])
					}
				}
			}
			if copy(out, sum); len(total) > 0 {
				axpy(slot(total, op.Dst, width), 1, sum)
			}
		}
	}
}

func plainOuter(size, lanes int) func(blocks, left, right []float64, ops []Op, pairs []Pair) {
	return func(blocks, left, right []float64, ops []Op, pairs []Pair) {
		for _, op := range ops {
			block := slot(blocks, op.Dst, size*size)
			for _, pair := range pairs[op.First:op.End] {
				l, r := slot(left, pair.Left, size*lanes), slot(right, pair.Right, size*lanes)
				for at := range block {
					dot := 0.0
					for lane := range lanes {
						dot += l[at/size*lanes+lane] * r[at%size*lanes+lane]
					}
					block[at] += pair.Scale * dot
				}
			}
		}
	}
}

// A Weighing is the slot Src times a vector of one weight a lane, bound for the slot Dst.
type Weighing struct {
	Dst, Src, Weight int32
	Keep             int32 // as in Op
}

// Weigh carries out each weighing in turn on x, whose slots have any number of states.
func Weigh(x, weights []float64, list []Weighing, states, lanes int) {
	if set := fastest(lanes); set != nil {
		set.weigh(x, weights, list, states)
		return
	}
	plainWeigh(x, weights, list, states, lanes)
}

func plainWeigh(x, weights []float64, list []Weighing, states, lanes int) {
	for _, w := range list {
		dst, src, weight := slot(x, w.Dst, states*lanes), slot(x, w.Src, states*lanes), slot(weights, w.Weight, lanes)
		for i, value := range src {
			if value *= weight[i%lanes]; w.Keep != 0 {
				value += dst[i]
			}
			dst[i] = value
		}
	}
}

func slot(x []float64, i int32, width int) []float64 { return x[int(i)*width:][:width] }

// axpy adds a·x to y.
func axpy(y []float64, a float64, x []float64) {
	x = x[:len(y)]
	for i := range y {
		y[i] += a * x[i]
	}
}

// Unpack turns lanes into rows of probabilities: dst[lane·stride + i] = min(1, src[i][lane]·scales[lane]),
// for each lane that has a scale. It reports whether every product was finite.
func Unpack(dst, src, scales []float64, stride, lanes int) bool {
	finite, done := true, 0
	if items := len(src) / lanes &^ 3; fastest(1) != nil && items > 0 {
		for ; done+4 <= len(scales); done += 4 {
			rows := dst[done*stride:][:3*stride+items]
			finite = unpackFour(rows, src[done:items*lanes], scales[done:], stride) && finite
			finite = plainUnpack(dst[done*stride+items:], src[items*lanes:], scales[:done+4], done, stride, lanes) && finite
		}
	}
	return plainUnpack(dst[min(done*stride, len(dst)):], src, scales, done, stride, lanes) && finite
}

// plainUnpack unpacks the lanes from first on, into rows that start with dst.
func plainUnpack(dst, src, scales []float64, first, stride, lanes int) bool {
	finite := true
	for lane := first; lane < len(scales); lane++ {
		row := dst[(lane-first)*stride:][:len(src)/lanes]
		for i := range row {
			p := src[i*lanes+lane] * scales[lane]
			if !(p <= 1) {
				p, finite = 1, finite && p <= math.MaxFloat64
			}
			row[i] = p
		}
	}
	return finite
}
