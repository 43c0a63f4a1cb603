package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A piece is the part of a block's row that one register holds.
type piece struct {
	unit
	first int
}

// pieces cuts a row into the widest registers that fit, so that nothing needs a mask.
func pieces(size int) (list []piece) {
	for u, at := ymm, 0; at < size; {
		if at+int(u) > size {
			u /= 2
			continue
		}
		list = append(list, piece{u, at})
		at += int(u)
	}
	return list
}

// in addresses the piece in one row of a block.
func (p piece) in(block Register, size, row int) Mem { return float(block, row*size+p.first) }

// blend replaces the element in column col, if the piece holds it, by that of from.
func (p piece) blend(r, from VecVirtual, col int) {
	if at := col - p.first; at >= 0 && at < int(p.unit) {
		VBLENDPD(U8(1<<at), p.of(from), r, r)
	}
}

func scatter(size int) string {
	name := function(fmt.Sprint("scatter", size), "(blocks, table []float64, entries []Entry, at []int32, weight float64)")
	blocks, table, at := base("blocks"), base("table"), base("at")
	address, err := Param("weight").Resolve()
	if err != nil {
		panic(err)
	}
	weight := ymm.broadcast(address.Addr)
	each("entries", 16, func(entry Register) {
		dst := element(blocks, index(Mem{Base: at, Index: index(field(entry, 0)), Scale: 4}), 8*size*size)
		src, scale := element(table, index(field(entry, 1)), 8*size*size), ymm.broadcast(float(entry, 1))
		ymm.mul(weight, scale, scale)
		for row := range size {
			for _, p := range pieces(size) {
				sum := p.load(p.in(dst, size, row))
				p.fma(p.in(src, size, row), p.of(scale), sum)
				p.move(sum, p.in(dst, size, row))
			}
		}
	})
	finish()
	return name
}

// multiply stores a·b in c, or adds it. c may be a.
func multiply(c, a, b Register, size int, add bool) {
	row := pieces(size)
	right := make([][]Op, size)
	for k := range right {
		for _, p := range row {
			var operand Op = p.in(b, size, k)
			if size*len(row) <= 12 {
				operand = p.load(p.in(b, size, k))
			}
			right[k] = append(right[k], operand)
		}
	}
	for i := range size {
		sums := make([]VecVirtual, len(row))
		for j, p := range row {
			if add {
				sums[j] = p.load(p.in(c, size, i))
			} else {
				sums[j] = p.zero(p.fresh())
			}
		}
		for k := range size {
			left := row[0].broadcast(float(a, i*size+k))
			for j, p := range row {
				p.fma(right[k][j], p.of(left), sums[j])
			}
		}
		for j, p := range row {
			p.move(sums[j], p.in(c, size, i))
		}
	}
}

func eliminate(size int) string {
	name := function(fmt.Sprint("eliminate", size), "(blocks []float64, spans []Span, cols, at []int32, first, pivot int)")
	blocks, cols, at := base("blocks"), base("cols"), base("at")
	block := func(i Register) Register { return element(blocks, i, 8*size*size) }
	col := func(i Register) Register { return index(Mem{Base: cols, Index: i, Scale: 4}) }
	e := Load(Param("first"), GP64())
	loop(e, Load(Param("pivot"), GP64()), 1, func() {
		lower, earlier := block(e), element(base("spans"), col(e), 12)
		u, end := index(field(earlier, 1)), index(field(earlier, 2))
		multiply(lower, lower, block(u), size, false)
		INCQ(u)
		loop(u, end, 1, func() {
			multiply(block(index(Mem{Base: at, Index: col(u), Scale: 4})), lower, block(u), size, true)
		})
	})
	finish()
	return name
}

func invert(size int) string {
	name := function(fmt.Sprint("invert", size), "(row []float64) bool")
	a, leave, row := base("row"), AllocLocal(8*size), pieces(size)
	sumLeaving(a, leave, size)

	one, zero := ymm.broadcast(constant(math.Float64bits(1))), ymm.zero(ymm.fresh())
	least, closed, ok := constant(math.Float64bits(minPivot)), newLabel(), GP8()
	MOVB(U8(0), ok)
	for p := range size {
		leaves := scalar.load(leave.Offset(8 * p))
		pivot := scalar.fresh()
		VMOVAPD(leaves, pivot)
		for later := p + 1; later < size; later++ {
			scalar.add(float(a, p*size+later), pivot, pivot)
		}
		VUCOMISD(least, pivot)
		JCS(LabelRef(closed))
		VDIVSD(pivot, scalar.of(one), pivot)
		scalar.mul(pivot, leaves, leaves)
		inverse, own := row[0].broadcast(pivot), make([]VecVirtual, len(row))
		for j, part := range row {
			own[j] = part.load(part.in(a, size, p))
			part.blend(own[j], one, p)
			part.mul(part.of(inverse), own[j], own[j])
			part.move(own[j], part.in(a, size, p))
		}
		// Start with the next pivot's row, which everything waits for.
		for step := 1; step < size; step++ {
			i := (p + step) % size
			share := row[0].broadcast(float(a, i*size+p))
			for j, part := range row {
				other := part.load(part.in(a, size, i))
				part.blend(other, zero, p)
				part.fma(own[j], part.of(share), other)
				part.move(other, part.in(a, size, i))
			}
			if i > p {
				sum := scalar.load(leave.Offset(8 * i))
				scalar.fma(leaves, scalar.of(share), sum)
				scalar.move(sum, leave.Offset(8*i))
			}
		}
	}
	MOVB(U8(1), ok)
	Label(closed)
	Store(ok, ReturnIndex(0))
	finish()
	return name
}

// sumLeaving stores in leave the row sums of the blocks that follow a.
func sumLeaving(a Register, leave Mem, size int) {
	row := pieces(size)
	end := element(a, Load(Param("row").Len(), GP64()), 8)
	for first, rowsAtOnce := 0, 12/len(row); first < size; first += rowsAtOnce {
		sums := make([]VecVirtual, min(rowsAtOnce, size-first)*len(row))
		for i := range sums {
			p := row[i%len(row)]
			sums[i] = p.zero(p.fresh())
		}
		block := GP64()
		LEAQ(float(a, size*size), block)
		loop(block, end, 8*size*size, func() {
			for i, sum := range sums {
				p := row[i%len(row)]
				p.add(p.in(block, size, first+i/len(row)), sum, sum)
			}
		})
		for i := 0; i < len(sums); i += len(row) {
			sum := row[0].total(sums[i])
			for j, p := range row[1:] {
				scalar.add(p.total(sums[i+1+j]), sum, sum)
			}
			scalar.move(sum, leave.Offset(8*(first+i/len(row))))
		}
	}
}
