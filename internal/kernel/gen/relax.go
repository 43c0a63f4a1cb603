package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The fields of kernel.Sweep.
const (
	gain = iota
	ratio
	moving
	misfit
	counted
	fresh
)

func (t target) relax() string {
	name := function("relax"+t.name,
		"(x, d, weights []float64, sources, order []int32, states []State, sweep *Sweep, first bool)")
	d, weights, sources, sweep := base("d"), base("weights"), base("sources"), Load(Param("sweep"), GP64())
	first := Load(Param("first"), GP64())
	noSign, zero := t.broadcast(constant(math.MaxInt64)), t.zero(t.fresh())
	slotBytes := 8 * t.lanes

	each("order", 4, func(item Register) {
		state, sum := element(base("states"), index(field(item, 0)), 24), element(base("x"), index(field(item, 0)), slotBytes)
		next := t.zeros(t.parts())
		unlessZero(first, func() {
			for part, value := range next {
				t.move(t.at(sum, 0, part), value)
				t.move(zero, t.at(sum, 0, part))
			}
		})
		e := index(field(state, 0))
		loop(e, index(field(state, 1)), 1, func() {
			source := Mem{Base: sources, Index: e, Scale: 4}
			prefetch(element(d, index(source.Offset(4*lookahead)), slotBytes), slotBytes)
			in, weight := element(d, index(source), slotBytes), t.broadcast(Mem{Base: weights, Index: e, Scale: 8})
			for part, value := range next {
				t.fma(t.at(in, 0, part), weight, value)
			}
		})

		increment := element(d, index(field(item, 0)), slotBytes)
		back, stops := t.broadcast(float(state, 1)), t.broadcast(float(state, 2))
		for part, value := range next {
			lanes := func(f int) Mem { return float(sweep, f*wideLanes+part*int(t.unit)) }
			accumulate := func(m Mem, a Op, b VecVirtual) VecVirtual {
				r := t.load(m)
				t.fma(a, b, r)
				t.move(r, m)
				return r
			}
			last := t.load(t.at(increment, 0, part))
			t.move(value, t.at(increment, 0, part))
			total := accumulate(t.at(sum, 0, part), lanes(gain), last)
			accumulate(lanes(counted), stops, value)
			t.either(VFNMADD132SD, VFNMADD132PD)(lanes(ratio), value, last) // last = value − ratio·last
			VANDPD(noSign, last, last)
			accumulate(lanes(misfit), back, last)
			VANDPD(noSign, value, value)
			accumulate(lanes(moving), back, value)
			t.keepWhereEqual(total, zero, value)
			t.addTo(lanes(fresh), value)
		}
	})
	finish()
	return name
}

// keepWhereEqual zeroes the elements of value at which a and b differ, spoiling a.
func (u unit) keepWhereEqual(a, b, value VecVirtual) {
	if u == zmm {
		mask := K()
		VCMPPD(U8(0), a, b, mask)
		VMOVAPD_Z(value, mask, value)
		return
	}
	VCMPPD(U8(0), a, b, a)
	VANDPD(a, value, value)
}

// constant returns a scalar register that holds the given bits.
func constant(bits uint64) VecVirtual {
	word, r := GP64(), scalar.fresh()
	MOVQ(U64(bits), word)
	VMOVQ(word, r)
	return r
}
