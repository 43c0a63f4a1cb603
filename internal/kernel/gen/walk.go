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

const advanceSignature = "(walkers []Walker, stopped []uint64, places []Place, choices []Slot, links []uint32, weighted []Slot, states uint32)"

// advance writes the twin of Routes.advance. It takes 64 walkers through one stage at a time,
// with no branch that depends on a draw, so that the processor overlaps the loads of many.
func advance(name string, weighted bool) string {
	function(name, advanceSignature)
	Attributes(0) // the notes are too large for NOSPLIT
	notes := AllocLocal(64 * walkerBytes)
	walkers, left, word := base("walkers"), Load(Param("walkers").Len(), GP64()), base("stopped")
	nextWord, done := newLabel(), newLabel()
	Label(nextWord)
	TESTQ(left, left)
	JLE(LabelRef(done))
	size := GP64()
	MOVQ(U32(64), size)
	CMPQ(left, size)
	CMOVQLT(left, size)
	IMUL3Q(U32(walkerBytes), size, size)

	// Each walker has a note of its own size, for what one stage hands to the next.
	at := GP64()
	walker, note := Mem{Base: walkers, Index: at, Scale: 1}, notes.Idx(at, 1)
	row, state, label := walker.Offset(8), walker.Offset(12), walker.Offset(16)
	rest, second, found, groups := note, note.Offset(8), note.Offset(16), note.Offset(20)
	// The walkers go last first, so that shifting in their bits leaves the first one lowest.
	stage := func(body func()) {
		top := newLabel()
		LEAQ(Mem{Base: size, Disp: -walkerBytes}, at)
		Label(top)
		body()
		SUBQ(U8(walkerBytes), at)
		JGE(LabelRef(top))
	}

	places, states, step, mask, spread := base("places"), GP64(), GP64(), GP64(), AllocLocal(8)
	Load(Param("states"), states.As32())
	MOVQ(U64(randomStep), step)
	MOVQ(U64(randomMask), mask)
	MOVQ(U64(randomSpread), RAX)
	MOVQ(RAX, spread)
	stage(func() { // draw, and find the slot of the choice
		MOVQ(walker, RAX)
		ADDQ(step, RAX)
		MOVQ(RAX, walker)
		MOVQ(RAX, RDX)
		XORQ(mask, RDX)
		MULQ(RDX)
		XORQ(RDX, RAX)
		MOVQ(RAX, RDX)
		IMULQ(spread, RDX)
		MOVQ(RDX, second)

		place, slot := GP64(), GP64()
		MOVL(row, place.As32())
		LEAQ(Mem{Base: place, Index: place, Scale: 4}, place)
		ofPlace := func(i int) Mem { return Mem{Base: places, Index: place, Scale: 4, Disp: 4 * i} }
		MOVL(ofPlace(2), EDX)
		MOVL(EDX, groups)
		MOVL(state, slot.As32())
		MOVL(label, EDX)
		CMPL(EDX, ofPlace(3))
		LEAQ(Mem{Base: slot, Index: states, Scale: 1}, RDX)
		CMOVQEQ(RDX, slot)
		MOVL(ofPlace(1), EDX)
		IMULL(EDX, slot.As32())
		ADDL(ofPlace(0), slot.As32())
		MULQ(RDX)
		ADDL(slot.As32(), EDX)
		MOVQ(RAX, rest)
		MOVL(EDX, found)
	})

	choices := base("choices")
	stage(func() { // choose
		choice := GP64()
		MOVL(found, EDX)
		MOVQ(rest, RAX)
		pick(choices, choice)
		MOVWLZX(choice.As16(), EDX)
		ADDL(EDX, EDX)
		ADDL(groups, EDX)
		MOVL(EDX, groups)
		SHRL(U8(groupBits), choice.As32())
		MOVL(choice.As32(), state)
	})

	links, stopped := base("links"), GP64()
	XORL(stopped.As32(), stopped.As32())
	targets := links
	if weighted {
		targets = base("weighted")
	}
	stage(func() { // move
		group, target := GP64(), GP64()
		MOVL(groups, group.As32())
		MOVL(Mem{Base: links, Index: group, Scale: 4, Disp: 4}, EAX)
		MULQ(second)
		ADDL(Mem{Base: links, Index: group, Scale: 4}, EDX)
		if weighted {
			pick(targets, target)
		} else {
			MOVL(Mem{Base: targets, Index: RDX, Scale: 4}, target.As32())
		}
		MOVL(state, EDX)
		ADDW(DX, DX) // carries if the state is Stop or more
		CMOVLCS(row, target.As32())
		ADCQ(stopped, stopped)
		MOVL(target.As32(), row)
	})

	MOVQ(stopped, Mem{Base: word})
	ADDQ(U8(8), word)
	ADDQ(size, walkers)
	SUBQ(U8(64), left)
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
