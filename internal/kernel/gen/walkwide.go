package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// wideRound is how many eights of walkers go through a stage together.
const wideRound = 16

// advanceWide writes the AVX-512 twin of Routes.advance, for even targets and a multiple of
// eight walkers. Each has a 64-bit lane. It works in stages for the reason that advance does.
func advanceWide() string {
	name := function("advanceAVX512", advanceSignature)
	Attributes(0)
	const eightBytes, noteCount = 8 * walkerBytes, 5
	notes := GP64()
	LEAQ(AllocLocal((wideRound*noteCount+1)*64).Offset(63), notes)
	ANDQ(I8(-64), notes)
	places, choices, links, stopped := base("places"), base("choices"), base("links"), base("stopped")
	first := base("walkers")
	end := element(first, Load(Param("walkers").Len(), GP64()), walkerBytes)

	low, step, mask, spread := splat(1<<32-1), splat(randomStep), splat(randomMask), splat(randomSpread)
	groupMask, stop, states := splat(1<<groupBits-1), splat(1<<(groupBits-1)), ZMM()
	VPBROADCASTD(Load(Param("states"), GP32()), states)
	VPANDQ(low, states, states)

	nextRound, done, limit, eight, note := newLabel(), newLabel(), GP64(), GP64(), GP64()
	words := newWalkerWords(eight)
	Label(nextRound)
	CMPQ(first, end)
	JGE(LabelRef(done))
	LEAQ(Mem{Base: first, Disp: wideRound * eightBytes}, limit)
	CMPQ(end, limit)
	CMOVQLT(end, limit)
	stage := func(body func()) {
		MOVQ(first, eight)
		MOVQ(notes, note)
		loop(eight, limit, eightBytes, func() {
			body()
			ADDQ(U32(noteCount*64), note)
		})
	}
	noted := func(i int) Mem { return Mem{Base: note, Disp: 64 * i} }
	found, rest, second, groups, position := noted(0), noted(1), noted(2), noted(3), noted(4)

	stage(func() { // draw, and find the slot of the choice
		random, at, label := apply(VPADDQ, step, words.load(0)), words.load(1), words.load(2)
		other := apply(VPXORQ, mask, random)
		draw := apply(VPXORQ, mulHigh(random, other, low), apply(VPMULLQ, random, other))
		VMOVDQA64(apply(VPMULLQ, spread, draw), second)

		table, site := fetch(func(lane int) Mem {
			row := GP64()
			MOVL(Mem{Base: eight, Disp: lane*walkerBytes + 8}, row.As32())
			LEAQ(Mem{Base: row, Index: row, Scale: 4}, row)
			return Mem{Base: places, Index: row, Scale: 4}
		})
		VMOVDQA64(apply(VPANDQ, low, site), groups)
		same := K()
		VMOVDQA64(at, position)
		state, width := high(at), high(table)
		VPCMPEQQ(apply(VPANDQ, low, label), high(site), same)
		VPADDQ(states, state, same, state)
		slot := apply(VPADDQ, apply(VPMULUDQ, width, state), apply(VPANDQ, low, table))
		VMOVDQA64(apply(VPSLLQ, U8(4), apply(VPADDQ, slot, mulHigh32(draw, width))), found)
		VMOVDQA64(apply(VPMULLQ, draw, width), rest)
		words.store(0, random) // last, since a load from a masked store must wait
	})

	stage(func() { // choose
		threshold, outcomes := fetch(func(lane int) Mem {
			offset := GP64()
			MOVQ(found.Offset(8*lane), offset)
			return Mem{Base: choices, Index: offset, Scale: 1}
		})
		choice, below := high(outcomes), K()
		VPCMPUQ(U8(6), rest, threshold, below) // threshold > rest
		VPANDQ(low, outcomes, below, choice)
		VMOVDQA64(apply(VPSRLQ, U8(groupBits), choice), rest)
		VMOVDQA64(apply(VPADDQ, groups, apply(VPSLLQ, U8(1), apply(VPANDQ, groupMask, choice))), groups)
	})
	state := rest

	stage(func() { // find the target
		group, all := zmm.zero(ZMM()), K()
		KXNORB(K0, K0, all)
		VPGATHERQQ(Mem{Base: links, Index: zmm.load(groups), Scale: 4}, all, group)
		VMOVDQA64(apply(VPADDQ, apply(VPANDQ, low, group), mulHigh32(zmm.load(second), high(group))), found)
	})

	stage(func() { // move
		next, row, moves, ended := zmm.load(state), YMM(), K(), K()
		VPTESTMQ(stop, next, ended)
		KMOVB(ended, Mem{Base: stopped})
		INCQ(stopped)
		KNOTB(ended, moves)
		VPMOVQD(zmm.load(position), row)
		VPGATHERQD(Mem{Base: links, Index: zmm.load(found), Scale: 4}, moves, row)
		words.store(1, apply(VPORQ, apply(VPSLLQ, U8(32), next), apply(VPMOVZXDQ, row)))
	})

	MOVQ(limit, first)
	JMP(LabelRef(nextRound))
	Label(done)
	VZEROUPPER()
	RET()
	return name
}

// apply returns the result of an instruction in a fresh register.
func apply(instruction func(...Op), operands ...Op) VecVirtual {
	result := ZMM()
	instruction(append(operands, result)...)
	return result
}

func splat(value uint64) VecVirtual {
	r := GP64()
	MOVQ(U64(value), r)
	return apply(VPBROADCASTQ, r)
}

func high(x VecVirtual) VecVirtual { return apply(VPSRLQ, U8(32), x) }

// mulHigh32 returns the high word of x·y, for y below 2^32.
func mulHigh32(x, y VecVirtual) VecVirtual { return high(mulMiddle(x, y)) }

// mulMiddle returns x times the low half of y, without the lowest 32 bits.
func mulMiddle(x, y VecVirtual) VecVirtual {
	return apply(VPADDQ, apply(VPMULUDQ, high(x), y), high(apply(VPMULUDQ, x, y)))
}

// mulHigh returns the high word of x·y. The mask low selects the low halves.
func mulHigh(x, y, low VecVirtual) VecVirtual {
	middle, upper := mulMiddle(x, y), high(y)
	carry := apply(VPADDQ, apply(VPMULUDQ, x, upper), apply(VPANDQ, low, middle))
	return apply(VPADDQ, apply(VPMULUDQ, high(x), upper), apply(VPADDQ, high(middle), high(carry)))
}

// fetch loads two words for each lane. That takes half the loads of two gathers.
func fetch(address func(lane int) Mem) (first, second VecVirtual) {
	pairs := [...]VecVirtual{ZMM(), ZMM()}
	for lane := range 8 {
		if r := pairs[lane%2]; lane < 2 {
			VBROADCASTI32X4(address(lane), r)
		} else {
			VINSERTI32X4(U8(lane/2), address(lane), r, r)
		}
	}
	return apply(VPUNPCKLQDQ, pairs[1], pairs[0]), apply(VPUNPCKHQDQ, pairs[1], pairs[0])
}

// walkerWords moves one of the three words of eight walkers between memory and a register.
// In the three vectors that they fill, each lane holds that word exactly once.
type walkerWords struct {
	eight  Register
	thirds [3]OpmaskVirtual // every third lane, from 0, 1 and 2
	order  VecVirtual       // lane i comes from lane 3i mod 8, which is its own inverse
}

func newWalkerWords(eight Register) walkerWords {
	w, r, bytes := walkerWords{eight: eight}, GP64(), XMM()
	for i := range w.thirds {
		w.thirds[i] = K()
		MOVQ(U32(0b01001001<<i&0xff), r)
		KMOVB(r.As32(), w.thirds[i])
	}
	MOVQ(U64(0x05_02_07_04_01_06_03_00), r)
	VMOVQ(r, bytes)
	w.order = apply(VPMOVZXBQ, bytes)
	return w
}

func (w walkerWords) load(word int) VecVirtual {
	r := zmm.load(Mem{Base: w.eight})
	for i := 1; i < 3; i++ {
		VMOVDQU64(Mem{Base: w.eight, Disp: 64 * i}, w.thirds[(word+i)%3], r)
	}
	if word > 0 {
		VALIGNQ(U8(word), r, r, r)
	}
	return apply(VPERMQ, r, w.order)
}

func (w walkerWords) store(word int, value VecVirtual) {
	r := apply(VPERMQ, value, w.order)
	if word > 0 {
		VALIGNQ(U8(8-word), r, r, r)
	}
	for i := range 3 {
		VMOVDQU64(r, w.thirds[(word+i)%3], Mem{Base: w.eight, Disp: 64 * i})
	}
}
