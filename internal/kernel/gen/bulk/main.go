// Bulk writes the AVX2 twins of the plain loops in pad/internal/bulk.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These mirror package bulk, whose tests run every twin between guard cells.
const (
	vectorBytes  = 32
	overrunBytes = 128
)

func main() {
	ConstraintExpr("amd64,!purego")
	for _, size := range []uint8{4, 8} {
		fillRuns(size)
		gatherRows(fmt.Sprint("everyOther", size), 2, func(v VecVirtual, from Mem) {
			// The second load starts a value early, so that it ends on the last value wanted.
			second := from.Offset(vectorBytes - int(size))
			if size == 4 {
				VSHUFPS(U8(0b11_01_10_00), second, v, v)
			} else {
				VSHUFPD(U8(0b1010), second, v, v)
			}
			VPERMPD(U8(0b11_01_10_00), v, v)
		})
	}
	gatherRows("copyRows", 1, func(VecVirtual, Mem) {})
	Generate()
}

func argument(name string) Register { return Load(Param(name), GP64()) }

// fillRuns has no loop for the end of a run: it writes past it, and the next run mends that.
func fillRuns(size uint8) {
	TEXT(fmt.Sprint("fillRuns", size), NOSPLIT, "func(dst, values *byte, splits *int, runs int)")
	Pragma("noescape")
	dst, values, splits, runs := argument("dst"), argument("values"), argument("splits"), argument("runs")
	at, end, v := GP64(), GP64(), YMM()
	MOVQ(Mem{Base: splits}, end)
	LEAQ(Mem{Base: dst, Index: end, Scale: size}, end)

	Label("run")
	if size == 4 {
		VBROADCASTSS(Mem{Base: values}, v)
	} else {
		VBROADCASTSD(Mem{Base: values}, v)
	}
	VMOVUPS(v, Mem{Base: end})
	Comment("Go on from a vector boundary, or as near to one as whole values come.")
	LEAQ(Mem{Base: end, Disp: vectorBytes}, at)
	ANDQ(I8(-1-(vectorBytes-int8(size))), at)
	ADDQ(U8(8), splits)
	MOVQ(Mem{Base: splits}, end)
	LEAQ(Mem{Base: dst, Index: end, Scale: size}, end)

	Label("block")
	for offset := 0; offset < overrunBytes; offset += vectorBytes {
		VMOVUPS(v, Mem{Base: at, Disp: offset})
	}
	ADDQ(U32(overrunBytes), at)
	CMPQ(at, end)
	JB(LabelRef("block"))

	ADDQ(U8(size), values)
	DECQ(runs)
	JNZ(LabelRef("run"))
	VZEROUPPER()
	RET()
}

// gatherRows writes rows of at least two vectors, each made from step vectors of the source.
// Given the first of those in v, pick leaves there the values to keep.
func gatherRows(name string, step uint8, pick func(v VecVirtual, from Mem)) {
	TEXT(name, NOSPLIT, "func(dst, src *byte, rows, rowBytes, rowStepBytes int)")
	Pragma("noescape")
	dst, src, rows := argument("dst"), argument("src"), argument("rows")
	rowBytes, rowStep := argument("rowBytes"), argument("rowStepBytes")
	at, last, next := GP64(), GP64(), GP64()
	LEAQ(Mem{Base: rowBytes, Disp: -2 * vectorBytes}, last)
	move := func(at Register) {
		for i := range 2 {
			v, from := YMM(), Mem{Base: src, Index: at, Scale: step, Disp: i * int(step) * vectorBytes}
			VMOVUPS(from, v)
			pick(v, from)
			VMOVUPS(v, Mem{Base: dst, Index: at, Scale: 1, Disp: i * vectorBytes})
		}
		// The processor does not foresee the jump to the next row.
		for line := range int(step) {
			PREFETCHT0(Mem{Base: next, Index: at, Scale: step, Disp: line * 2 * vectorBytes})
		}
	}

	Label("row")
	LEAQ(Mem{Base: src, Index: rowStep, Scale: 1}, next)
	XORQ(at, at)
	Label("block")
	move(at)
	ADDQ(U8(2*vectorBytes), at)
	CMPQ(at, last)
	JL(LabelRef("block"))
	Comment("The last block ends with the row, and may overlap the one before.")
	move(last)

	ADDQ(rowBytes, dst)
	MOVQ(next, src)
	DECQ(rows)
	JNZ(LabelRef("row"))
	VZEROUPPER()
	RET()
}
