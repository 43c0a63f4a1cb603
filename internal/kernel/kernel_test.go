//go:build amd64 && !purego

package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// A trial is one random call of a generated kernel and of its plain twin.
type trial struct {
	*rapid.T
	*rand.Rand
	set         *set
	size, lanes int
}

const slots = 7

func eachTrial(t *testing.T, check func(trial)) {
	if fastest(1) == nil {
		t.Skip("this processor runs only the plain loops")
	}
	sets := []*set{&setNarrow, &setAVX2, fastest(Lanes)}
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for size := 1; size <= MaxSize; size++ {
			for i, lanes := range []int{1, Lanes, Lanes} {
				check(trial{t, r, sets[i], size, lanes})
			}
		}
	})
}

func (c trial) floats(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = c.Float64() * float64(c.IntN(2))
	}
	return values
}

// index never returns the first or last slot, which are guards.
func (c trial) index() int32 { return 1 + c.Int32N(slots-2) }

func (c trial) ops(items int32) []Op {
	ops := make([]Op, c.IntN(5))
	for i := range ops {
		first := c.Int32N(items + 1)
		ops[i] = Op{c.index(), first, first + c.Int32N(items-first+1), c.Int32N(2)}
	}
	return ops
}

// compare runs both twins on copies of data. They differ only by fused rounding and the order of sums.
func (c trial) compare(data []float64, plain, generated func([]float64)) {
	want, got := slices.Clone(data), slices.Clone(data)
	plain(want)
	generated(got)
	c.requireNear(want, got)
}

func (c trial) requireNear(want, got []float64) {
	for i := range want {
		if !(math.Abs(want[i]-got[i]) <= 1e-12*(1+math.Abs(want[i]))) {
			c.Fatalf("size %d, %d lanes: value %d is %v, not %v", c.size, c.lanes, i, got[i], want[i])
		}
	}
}

func TestGatherAndOuter(t *testing.T) {
	eachTrial(t, func(c trial) {
		n, blocks := slots*c.size*c.lanes, c.floats(slots*c.size*c.size)
		terms, pairs := make([]Term, 6), make([]Pair, 6)
		for i := range terms {
			terms[i], pairs[i] = Term{c.index(), c.index()}, Pair{c.index(), c.index(), c.Float64()}
		}
		ops, totals := c.ops(6), c.IntN(2)*n
		plain, generated := plainVector(c.size, c.lanes), c.set.vector[c.size-1]
		inPlace := func(gather GatherFunc) func([]float64) {
			return func(x []float64) { gather(x[:n], x[:n], x[n:], blocks, ops, terms) }
		}
		c.compare(c.floats(n+totals), inPlace(plain.Gather), inPlace(generated.Gather))
		c.compare(c.floats(n+totals), inPlace(plain.GatherTransposed), inPlace(generated.GatherTransposed))
		left, right := c.floats(n), c.floats(n)
		c.compare(blocks,
			func(b []float64) { plain.Outer(b, left, right, ops, pairs) },
			func(b []float64) { generated.Outer(b, left, right, ops, pairs) })
	})
}

func TestWeigh(t *testing.T) {
	eachTrial(t, func(c trial) {
		weights, list := c.floats(slots*c.lanes), make([]Weighing, c.IntN(5))
		for i := range list {
			list[i] = Weighing{c.index(), c.index(), c.index(), c.Int32N(2)}
		}
		c.compare(c.floats(slots*c.size*c.lanes),
			func(x []float64) { plainWeigh(x, weights, list, c.size, c.lanes) },
			func(x []float64) { c.set.weigh(x, weights, list, c.size) })
	})
}

func TestRelax(t *testing.T) {
	eachTrial(t, func(c trial) {
		const links = 9
		n, first := slots*c.lanes, c.IntN(2) == 0
		weights, sources, states := c.floats(links), make([]int32, links+Lookahead), make([]State, slots)
		for i := range links {
			sources[i] = c.index()
		}
		var order []int32
		for _, op := range c.ops(links) {
			order, states[op.Dst] = append(order, op.Dst), State{op.First, op.End, c.Float64(), c.Float64()}
		}
		want := Sweep{Gain: [Lanes]float64(c.floats(Lanes)), Ratio: [Lanes]float64(c.floats(Lanes))}
		got := want
		c.compare(c.floats(2*n),
			func(x []float64) { plainRelax(x[:n], x[n:], weights, sources, order, states, &want, first, c.lanes) },
			func(x []float64) { c.set.relax(x[:n], x[n:], weights, sources, order, states, &got, first) })
		sums := func(s *Sweep) []float64 { return slices.Concat(s.Moving[:], s.Misfit[:], s.Counted[:], s.Fresh[:]) }
		c.requireNear(sums(&want), sums(&got))
	})
}

func TestFactor(t *testing.T) {
	eachTrial(t, func(c trial) {
		area := c.size * c.size
		plain, generated := plainFactor(c.size), factorKernels[c.size-1]
		both := func(blocks int, call func(Factor, []float64)) {
			c.compare(c.floats(blocks*area), func(b []float64) { call(plain, b) }, func(b []float64) { call(generated, b) })
		}
		table, entries := c.floats(slots*area), []Entry{{0, c.index(), 0.5}, {2, c.index(), 0.25}, {0, c.index(), 1}}
		both(slots, func(f Factor, b []float64) { f.Scatter(b, table, entries, []int32{3, 0, 1}, 0.7) })

		// Row 2 moves to rows 0 and 1, and every row to column 3.
		spans, cols := []Span{{0, 0, 4}, {4, 4, 6}}, []int32{0, 1, 2, 3, 1, 3, 0, 1, 2, 3}
		both(len(cols)+1, func(f Factor, b []float64) { f.Eliminate(b, spans, cols, []int32{6, 7, 8, 9}, 6, 8) })

		want := c.floats((2 + c.IntN(2)) * area)
		got := slices.Clone(want)
		ok := plain.Invert(want)
		if require.Equal(c, ok, generated.Invert(got)); ok {
			c.requireNear(want, got)
		}
	})
}

func TestUnpack(t *testing.T) {
	eachTrial(t, func(c trial) {
		items, scales := 1+c.IntN(13), c.floats(1+c.IntN(c.lanes))
		src, stride := c.floats(items*c.lanes), items+c.IntN(2)
		src[c.IntN(len(src))] = []float64{7, 7, math.Inf(1), math.NaN()}[c.IntN(4)]
		var want, got bool
		c.compare(c.floats((len(scales)-1)*stride+items),
			func(dst []float64) { want = plainUnpack(dst, src, scales, 0, stride, c.lanes) },
			func(dst []float64) { got = Unpack(dst, src, scales, stride, c.lanes) })
		require.Equal(c, want, got)
	})
}
