package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A target is an instruction set and the lanes of the vectors that it works on.
type target struct {
	name string
	unit
	lanes int
}

// parts is the number of registers that hold the lanes of one state.
func (t target) parts() int { return t.lanes / int(t.unit) }

// at addresses one register's worth of a state's lanes.
func (t target) at(slot Register, state, part int) Mem {
	return float(slot, state*t.lanes+part*int(t.unit))
}

func (t target) zeros(n int) []VecVirtual {
	sums := make([]VecVirtual, n)
	for i := range sums {
		sums[i] = t.zero(t.fresh())
	}
	return sums
}

func (t target) gather(size int, transposed bool) string {
	kind, fromStride, toStride := "gather", size, 1
	if transposed {
		kind, fromStride, toStride = "gatherTransposed", 1, size
	}
	name := function(fmt.Sprint(kind, t.name, "x", size), "(dst, src, total, blocks []float64, ops []Op, terms []Term)")
	dst, src, total, blocks, terms := base("dst"), base("src"), base("total"), base("blocks"), base("terms")
	hasTotal := Load(Param("total").Len(), GP64())
	slotBytes := 8 * size * t.lanes

	// Take as many lanes at once as leave every sum in a register.
	group := t.parts()
	for (size+1)*group+1 > t.registers() {
		group /= 2
	}
	opsEnd := endOf("ops", 16)
	each("ops", 16, func(op Register) {
		if t.lanes > 1 && size > 1 { // such slots soon outgrow the cache, and come in no order
			ahead := laterItem(op, opsEnd)
			prefetch(element(dst, index(field(ahead, 0)), slotBytes), slotBytes)
			eachOfOp(ahead, terms, 8, func(term Register) {
				prefetch(element(src, index(field(term, 0)), slotBytes), slotBytes)
				prefetch(element(blocks, index(field(term, 1)), 8*size*size), 8*size*size)
			})
		}
		for first := 0; first < t.parts(); first += group {
			sums := t.zeros(size * group)
			eachSum := func(vector Register, do func(Mem, VecVirtual)) {
				slot := element(vector, index(field(op, 0)), slotBytes)
				for i, sum := range sums {
					do(t.at(slot, i/group, first+i%group), sum)
				}
			}
			unlessZero(index(field(op, 3)), func() { eachSum(dst, func(m Mem, sum VecVirtual) { t.move(m, sum) }) })
			eachOfOp(op, terms, 8, func(term Register) {
				in, block := element(src, index(field(term, 0)), slotBytes), element(blocks, index(field(term, 1)), 8*size*size)
				for from := range size {
					var values []VecVirtual
					for part := range group {
						values = append(values, t.load(t.at(in, from, first+part)))
					}
					for to := range size {
						var p Op = float(block, from*fromStride+to*toStride)
						if t.unit != scalar {
							p = t.broadcast(p)
						}
						for part, value := range values {
							t.fma(p, value, sums[to*group+part])
						}
					}
				}
			})
			eachSum(dst, func(m Mem, sum VecVirtual) { t.move(sum, m) })
			unlessZero(hasTotal, func() { eachSum(total, t.addTo) })
		}
	})
	finish()
	return name
}

func (t target) outer(size int) string {
	name := function(fmt.Sprint("outer", t.name, "x", size), "(blocks, left, right []float64, ops []Op, pairs []Pair)")
	blocks, left, right, pairs := base("blocks"), base("left"), base("right"), base("pairs")
	slotBytes := 8 * size * t.lanes

	// Take as many rows of the block at once as leave every sum in a register.
	rowsAtOnce := (t.registers() - 2) / (size + 1)
	pairsEnd := endOf("pairs", 16)
	each("ops", 16, func(op Register) {
		for first := 0; first < size; first += rowsAtOnce {
			rows := min(rowsAtOnce, size-first)
			sums := t.zeros(rows * size)
			eachOfOp(op, pairs, 16, func(pair Register) {
				l, r := element(left, index(field(pair, 0)), slotBytes), element(right, index(field(pair, 1)), slotBytes)
				if first == 0 && t.lanes > 1 {
					ahead := laterItem(pair, pairsEnd)
					prefetch(element(left, index(field(ahead, 0)), slotBytes), slotBytes)
					prefetch(element(right, index(field(ahead, 1)), slotBytes), slotBytes)
				}
				scale := t.broadcast(float(pair, 1))
				for part := range t.parts() {
					scaled := make([]VecVirtual, rows)
					for row := range scaled {
						scaled[row] = t.fresh()
						t.mul(t.at(l, first+row, part), scale, scaled[row])
					}
					for col := range size {
						value := t.load(t.at(r, col, part))
						for row := range rows {
							t.fma(value, scaled[row], sums[row*size+col])
						}
					}
				}
			})
			block := element(blocks, index(field(op, 0)), 8*size*size)
			for i, sum := range sums {
				scalar.addTo(float(block, first*size+i), t.total(sum))
			}
		}
	})
	finish()
	return name
}

func (t target) weigh() string {
	name := function("weigh"+t.name, "(x, weights []float64, list []Weighing, states int)")
	x, weights, states := base("x"), base("weights"), Load(Param("states"), GP64())
	stateBytes := 8 * t.lanes
	each("list", 16, func(item Register) {
		slot := func(f int) Register {
			i := index(field(item, f))
			IMULQ(states, i)
			return element(x, i, stateBytes)
		}
		dst, src, weight, keep := slot(0), slot(1), element(weights, index(field(item, 2)), stateBytes), index(field(item, 3))
		loop(src, element(src, states, stateBytes), stateBytes, func() {
			values := make([]VecVirtual, t.parts())
			for part := range values {
				values[part] = t.load(t.at(src, 0, part))
				t.mul(t.at(weight, 0, part), values[part], values[part])
			}
			unlessZero(keep, func() {
				for part, value := range values {
					t.add(t.at(dst, 0, part), value, value)
				}
			})
			for part, value := range values {
				t.move(value, t.at(dst, 0, part))
			}
			ADDQ(U32(stateBytes), dst)
		})
	})
	finish()
	return name
}

// unpackFour transposes four lanes, four items at a time.
func unpackFour() {
	function("unpackFour", "(dst, src, scales []float64, stride int) bool")
	dst, stride, scales := base("dst"), Load(Param("stride"), GP64()), ymm.load(float(base("scales"), 0))
	SHLQ(U8(3), stride)
	one, zero := ymm.broadcast(constant(math.Float64bits(1))), ymm.zero(ymm.fresh())
	spoilt := ymm.zero(ymm.fresh()) // the bits of every 0·p: NaN unless every p is finite
	src := base("src")
	loop(src, element(src, Load(Param("src").Len(), GP64()), 8), 4*8*wideLanes, func() {
		var items, pairs [4]VecVirtual
		for i := range items {
			items[i], pairs[i] = ymm.fresh(), ymm.fresh()
			ymm.mul(float(src, i*wideLanes), scales, items[i])
			ymm.mul(zero, items[i], pairs[i])
			VORPD(pairs[i], spoilt, spoilt)
			VMINPD(one, items[i], items[i])
		}
		for i := 0; i < 4; i += 2 {
			VUNPCKLPD(items[i+1], items[i], pairs[i])
			VUNPCKHPD(items[i+1], items[i], pairs[i+1])
		}
		row := GP64()
		MOVQ(dst, row)
		for lane, halves := range []U8{0x20, 0x20, 0x31, 0x31} {
			VPERM2F128(halves, pairs[2+lane%2], pairs[lane%2], items[lane])
			ymm.move(items[lane], float(row, 0))
			ADDQ(stride, row)
		}
		ADDQ(U8(32), dst)
	})
	finite, sum := GP8(), ymm.total(spoilt)
	VUCOMISD(sum, sum)
	SETPC(finite)
	Store(finite, ReturnIndex(0))
	finish()
}
