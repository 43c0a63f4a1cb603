package sparse

import "math/bits"

// maxBitRows keeps a bitGraph within 256 MB.
const maxBitRows = 1 << 15

// A bitGraph holds the links of the last rows as two matrices of bits. Those rows cause
// nearly all the updates, and here one word does 64 of them.
type bitGraph struct {
	rows    []int32 // the row that each position stands for
	at      []int32 // the position of each row
	out, in bitMatrix
}

// A bitMatrix is square, and its diagonal is set so that a self-loop is never a new link.
type bitMatrix struct {
	words int
	bits  []uint64
	busy  []int32 // the words of the pivot's row that are not 0
}

// suitsBits reports whether the rows that are left will repay the clearing of their
// bits, given what the cheapest costs and how many updates may still be spent.
func suitsBits(left, cost, updates int) bool {
	return left <= maxBitRows && cost >= max(32, left/64) && updates >= left*left/8
}

// useBits moves the live links out of the lists.
func (g *fillGraph) useBits() {
	b := &bitGraph{at: make([]int32, len(g.rows))}
	for k := range g.rows {
		if !g.rows[k].eliminated {
			b.at[k], b.rows = int32(len(b.rows)), append(b.rows, int32(k))
		}
	}
	b.out, b.in = newBitMatrix(len(b.rows)), newBitMatrix(len(b.rows))
	for _, l := range g.links[1:] {
		if !g.rows[l.from].eliminated && !g.rows[l.to].eliminated {
			b.out.flip(b.at[l.from], b.at[l.to])
			b.in.flip(b.at[l.to], b.at[l.from])
		}
	}
	g.bits, g.links, g.table = b, nil, nil
}

func (g *fillGraph) bypassInBits(k int32, before, after []int32) (predecessors, successors []int32) {
	b, known := g.bits, len(after)
	pivot := b.at[k]
	before, after = b.in.takePivot(before, pivot, b.rows), b.out.takePivot(after, pivot, b.rows)
	for _, from := range before {
		added := b.out.inherit(b.at[from], pivot)
		g.rows[from].outs += int32(added - 1)
		g.size += added
	}
	for _, to := range after[known:] {
		g.rows[to].ins += int32(b.in.inherit(b.at[to], pivot) - 1)
	}
	return before, after
}

func newBitMatrix(n int) bitMatrix {
	m := bitMatrix{words: (n + 63) / 64}
	m.bits = make([]uint64, n*m.words)
	for i := range int32(n) {
		m.flip(i, i)
	}
	return m
}

func (m *bitMatrix) row(i int32) []uint64 { return m.bits[int(i)*m.words:][:m.words] }

func (m *bitMatrix) flip(i, j int32) { m.row(i)[j>>6] ^= 1 << (j & 63) }

// takePivot prepares for inherit, and appends the names of the pivot's neighbours to dst.
func (m *bitMatrix) takePivot(dst []int32, pivot int32, names []int32) []int32 {
	m.flip(pivot, pivot)
	m.busy = m.busy[:0]
	for at, word := range m.row(pivot) {
		if word != 0 {
			m.busy = append(m.busy, int32(at))
		}
		for ; word != 0; word &= word - 1 {
			dst = append(dst, names[at<<6+bits.TrailingZeros64(word)])
		}
	}
	return dst
}

// inherit replaces row i's link to the pivot by the pivot's own links, and counts the new ones.
func (m *bitMatrix) inherit(i, pivot int32) (added int) {
	m.flip(i, pivot)
	row, links := m.row(i), m.row(pivot)
	for _, at := range m.busy {
		added += bits.OnesCount64(links[at] &^ row[at])
		row[at] |= links[at]
	}
	return added
}
