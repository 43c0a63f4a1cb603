package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A unit is a kind of register, named by the number of float64s that it holds.
type unit int

const (
	scalar unit = 1
	xmm    unit = 2
	ymm    unit = 4
	zmm    unit = 8
)

func (u unit) registers() int {
	if u == zmm {
		return 32
	}
	return 16
}

func (u unit) fresh() VecVirtual { return u.of(ZMM()) }

// of returns the low part of a register.
func (u unit) of(r VecVirtual) VecVirtual {
	switch u {
	case zmm:
		return r.AsZ().(VecVirtual)
	case ymm:
		return r.AsY().(VecVirtual)
	}
	return r.AsX().(VecVirtual)
}

func (u unit) zero(r VecVirtual) VecVirtual {
	VXORPD(r, r, r)
	return r
}

func (u unit) move(from, to Op) {
	if u == scalar {
		VMOVSD(from, to)
	} else {
		VMOVUPD(from, to)
	}
}

func (u unit) load(m Mem) VecVirtual {
	r := u.fresh()
	u.move(m, r)
	return r
}

func (u unit) broadcast(from Op) VecVirtual {
	r := u.fresh()
	if u <= xmm {
		VMOVDDUP(from, r)
	} else {
		VBROADCASTSD(from, r)
	}
	return r
}

// fma adds a·b to sum. In it, mul and add, a may be in memory.
func (u unit) fma(a, b, sum Op) { u.either(VFMADD231SD, VFMADD231PD)(a, b, sum) }
func (u unit) mul(a, b, dst Op) { u.either(VMULSD, VMULPD)(a, b, dst) }
func (u unit) add(a, b, dst Op) { u.either(VADDSD, VADDPD)(a, b, dst) }

func (u unit) either(single, packed func(...Op)) func(...Op) {
	if u == scalar {
		return single
	}
	return packed
}

// addTo adds r to memory, and leaves r as it is.
func (u unit) addTo(m Mem, r VecVirtual) {
	sum := u.fresh()
	u.add(m, r, sum)
	u.move(sum, m)
}

// total adds up a register's elements, spoiling it.
func (u unit) total(r VecVirtual) VecVirtual {
	for whole := u; whole > scalar; whole /= 2 {
		half := whole / 2
		high := half.fresh()
		switch {
		case whole == zmm:
			VEXTRACTF64X4(U8(1), whole.of(r), high)
		case whole == xmm:
			VUNPCKHPD(whole.of(r), whole.of(r), high)
		case u == zmm: // the older instruction cannot name registers above 15
			VEXTRACTF64X2(U8(1), whole.of(r), high)
		default:
			VEXTRACTF128(U8(1), whole.of(r), high)
		}
		half.add(high, half.of(r), half.of(r))
	}
	return scalar.of(r)
}

// float addresses the i-th float64 from a pointer, and field the i-th int32.
func float(base Register, i int) Mem { return Mem{Base: base, Disp: 8 * i} }
func field(base Register, i int) Mem { return Mem{Base: base, Disp: 4 * i} }

func base(name string) Register { return Load(Param(name).Base(), GP64()) }

func index(m Mem) Register {
	r := GP64()
	MOVLQSX(m, r)
	return r
}

// element returns the address of item i of an array, whose items have the given bytes.
func element(array, i Register, bytes int) Register {
	r := GP64()
	IMUL3Q(U32(bytes), i, r)
	ADDQ(array, r)
	return r
}

var labels int

func newLabel() string {
	labels++
	return fmt.Sprint("l", labels)
}

// loop runs body for each cursor below end, moving cursor on by step.
func loop(cursor, end Register, step int, body func()) {
	top, done := newLabel(), newLabel()
	CMPQ(cursor, end)
	JGE(LabelRef(done))
	Label(top)
	body()
	ADDQ(U32(step), cursor)
	CMPQ(cursor, end)
	JLT(LabelRef(top))
	Label(done)
}

// each runs body on a pointer to each item of a slice argument.
func each(name string, bytes int, body func(item Register)) {
	item := base(name)
	loop(item, endOf(name, bytes), bytes, func() { body(item) })
}

func endOf(name string, bytes int) Register {
	return element(base(name), Load(Param(name).Len(), GP64()), bytes)
}

// laterItem returns a later item of a list of 16-byte items, or near its end the same one.
func laterItem(item, end Register) Register {
	ahead := GP64()
	LEAQ(Mem{Base: item, Disp: 6 * 16}, ahead)
	CMPQ(ahead, end)
	CMOVQGE(item, ahead)
	return ahead
}

func prefetch(at Register, bytes int) {
	for line := 0; line < bytes; line += 64 {
		PREFETCHT0(Mem{Base: at, Disp: line})
	}
}

// eachOfOp runs body on a pointer to each item of list from op.First up to op.End.
func eachOfOp(op, list Register, bytes int, body func(item Register)) {
	item := element(list, index(field(op, 1)), bytes)
	loop(item, element(list, index(field(op, 2)), bytes), bytes, func() { body(item) })
}

// unlessZero runs body if a register is not 0.
func unlessZero(r Register, body func()) {
	skip := newLabel()
	TESTQ(r, r)
	JZ(LabelRef(skip))
	body()
	Label(skip)
}

func finish() {
	VZEROUPPER()
	RET()
}
