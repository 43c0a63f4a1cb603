package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These mirror package kernel.
const (
	walkerBytes  = 24
	groupBits    = 16
	randomStep   = 0xa0761d6478bd642f
	randomMask   = 0xe7037ed1a0b428db
	randomSpread = 0x9e3779b97f4a7c15
)

// advance writes the twin of Routes.advance. It has no branch that depends on a draw, and no
// walker waits for another, so the processor overlaps the loads of many. It needs no vector
// instructions: every load is from another place, and gathers would only issue them one by one.
func advance(name string, weighted bool) string {
	function(name, "(walkers []Walker, stopped []uint64, places []Place, choices []Slot, links []uint32, weighted []Slot, states uint32)")
	local := func(value Register) Mem {
		m := AllocLocal(8)
		MOVQ(value, m)
		return m
	}
	constant := func(value uint64) Mem {
		MOVQ(U64(value), RAX)
		return local(RAX)
	}
	step, mask, spread := constant(randomStep), constant(randomMask), constant(randomSpread)
	first, words, targets := local(base("walkers")), local(base("stopped")), local(base("weighted"))
	word := local(Load(Param("stopped").Len(), GP64()))
	places, choices, links := base("places"), base("choices"), base("links")
	states := GP64()
	Load(Param("states"), states.As32())
	walker := element(base("walkers"), Load(Param("walkers").Len(), GP64()), walkerBytes)

	// The walkers go last first, so that shifting in their bits leaves the first one lowest.
	nextWord, nextWalker, done := newLabel(), newLabel(), newLabel()
	Label(nextWord)
	SUBQ(U8(1), word)
	JLT(LabelRef(done))
	IMUL3Q(U32(64*walkerBytes), word, RAX)
	ADDQ(first, RAX)
	last, stopped := local(RAX), GP64()
	XORL(stopped.As32(), stopped.As32())
	Label(nextWalker)
	SUBQ(U8(walkerBytes), walker)
	row, state, label := field(walker, 2), field(walker, 3), field(walker, 4)

	draw := GP64()
	MOVQ(field(walker, 0), RAX)
	ADDQ(step, RAX)
	MOVQ(RAX, field(walker, 0))
	MOVQ(RAX, RDX)
	XORQ(mask, RDX)
	MULQ(RDX)
	XORQ(RDX, RAX)
	MOVQ(RAX, draw)
	IMULQ(spread, draw)

	place, slot, width := GP64(), GP64(), GP64()
	MOVL(row, place.As32())
	LEAQ(Mem{Base: place, Index: place, Scale: 4}, place)
	ofPlace := func(i int) Mem { return Mem{Base: places, Index: place, Scale: 4, Disp: 4 * i} }
	MOVL(state, slot.As32())
	LEAQ(Mem{Base: slot, Index: states, Scale: 1}, width)
	MOVL(label, EDX)
	CMPL(EDX, ofPlace(3))
	CMOVQEQ(width, slot)
	MOVL(ofPlace(1), width.As32())
	IMULL(width.As32(), slot.As32())
	ADDL(ofPlace(0), slot.As32())
	MULQ(width)
	ADDQ(slot, RDX)
	choice := GP64()
	pick(choices, choice)

	group := GP64()
	MOVWLZX(choice.As16(), group.As32())
	ADDL(group.As32(), group.As32())
	ADDL(ofPlace(2), group.As32())
	MOVL(Mem{Base: links, Index: group, Scale: 4, Disp: 4}, EAX)
	MULQ(draw)
	ADDL(Mem{Base: links, Index: group, Scale: 4}, EDX)
	target := GP64()
	if weighted {
		table := GP64()
		MOVQ(targets, table)
		pick(table, target)
	} else {
		MOVL(Mem{Base: links, Index: RDX, Scale: 4}, target.As32())
	}

	BTL(U8(31), choice.As32())
	CMOVLCS(row, target.As32())
	ADCQ(stopped, stopped)
	SHRL(U8(groupBits), choice.As32())
	MOVL(target.As32(), row)
	MOVL(choice.As32(), state)
	CMPQ(walker, last)
	JHI(LabelRef(nextWalker))

	MOVQ(words, RAX)
	MOVQ(word, RDX)
	MOVQ(stopped, Mem{Base: RAX, Index: RDX, Scale: 8})
	JMP(LabelRef(nextWord))
	Label(done)
	RET()
	return name
}

// pick sets outcome from slot number RDX of a table, and the rest of the draw in RAX.
func pick(table Register, outcome GPVirtual) {
	ADDQ(RDX, RDX)
	slot := Mem{Base: table, Index: RDX, Scale: 8}
	MOVL(slot.Offset(12), outcome.As32())
	CMPQ(RAX, slot)
	CMOVLCS(slot.Offset(8), outcome.As32())
}
