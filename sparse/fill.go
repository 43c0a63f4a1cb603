package sparse

import "math/bits"

// A fillGraph is the pattern of the rows that are not yet eliminated. A link is never
// removed: each list is read only once, when its row is eliminated, skipping dead ends.
type fillGraph struct {
	rows  []fillRow
	links []link    // links[0] ends every list
	table []int32   // a hash set of the links
	bits  *bitGraph // once it is set, it replaces those two
	size  int       // the number of links, live or dead

	// Rows wait in queues, one for each range of costs. Taking the oldest keeps the chains of
	// dependence short.
	heads, tails [256]int32
	lowest       int
}

type link struct{ from, to, nextOut, nextIn int32 }

type fillRow struct {
	firstOut, firstIn int32
	outs, ins         int32 // live links
	prev, next        int32
	bucket            uint8
	eliminated        bool
}

const noRow = -1

func newFillGraph(m *BlockMatrix) *fillGraph {
	n := int32(m.Rows())
	g := &fillGraph{
		rows:  make([]fillRow, n),
		links: make([]link, 1, len(m.Entries)*3/2+1),
		table: make([]int32, 2<<bits.Len(uint(len(m.Entries)))),
	}
	for from := range n {
		for _, e := range m.Row(from) {
			if e.Col < n && e.Col != from {
				g.connect(from, e.Col)
			}
		}
	}
	for b := range g.heads {
		g.heads[b], g.tails[b] = noRow, noRow
	}
	for k := range n {
		g.enqueue(k)
	}
	return g
}

// find returns the table's cell for a link, which holds 0 if there is none.
func (g *fillGraph) find(from, to int32) *int32 {
	mask := uint64(len(g.table) - 1)
	for at := (uint64(from)<<32 | uint64(to)) * 0x9E3779B97F4A7C15 >> (bits.LeadingZeros64(mask) & 63); ; at++ {
		cell := &g.table[at&mask]
		if l := &g.links[*cell]; *cell == 0 || l.from == from && l.to == to {
			return cell
		}
	}
}

func (g *fillGraph) connect(from, to int32) {
	cell := g.find(from, to)
	if *cell != 0 {
		return
	}
	source, target := &g.rows[from], &g.rows[to]
	*cell = int32(len(g.links))
	g.links = append(g.links, link{from, to, source.firstOut, target.firstIn})
	source.firstOut, target.firstIn = *cell, *cell
	g.size++
	source.outs++
	target.ins++
	if 2*len(g.links) > len(g.table) {
		g.table = make([]int32, 2*len(g.table))
		for i, l := range g.links[1:] {
			*g.find(l.from, l.to) = int32(i + 1)
		}
	}
}

// eliminate removes row k, and links each of its predecessors to each of its successors.
// It appends those to the two lists.
func (g *fillGraph) eliminate(k int32, before, after []int32) (predecessors, successors []int32) {
	g.dequeue(k)
	g.rows[k].eliminated = true
	known := len(after)
	if g.bits != nil {
		before, after = g.bypassInBits(k, before, after)
	} else {
		before, after = g.bypassInLists(k, before, after)
	}
	for _, neighbours := range [...][]int32{before, after[known:]} {
		for _, i := range neighbours {
			if row := &g.rows[i]; bucketOf(row.cost()) != row.bucket {
				g.dequeue(i)
				g.enqueue(i)
			}
		}
	}
	return before, after
}

func (g *fillGraph) bypassInLists(k int32, before, after []int32) (predecessors, successors []int32) {
	known := len(after)
	for l := g.rows[k].firstOut; l != 0; l = g.links[l].nextOut {
		if to := g.links[l].to; !g.rows[to].eliminated {
			after = append(after, to)
			g.rows[to].ins--
		}
	}
	for l := g.rows[k].firstIn; l != 0; l = g.links[l].nextIn {
		if from := g.links[l].from; !g.rows[from].eliminated {
			before = append(before, from)
			g.rows[from].outs--
			for _, to := range after[known:] {
				if to != from {
					g.connect(from, to)
				}
			}
		}
	}
	return before, after
}

// cost counts products of blocks: each predecessor meets the pivot, each successor and the exits.
func (r *fillRow) cost() int { return int(r.ins) * int(r.outs+2) }

// bucketOf keeps a cost's four leading bits: exact below 16, and within an eighth above.
func bucketOf(cost int) uint8 {
	shift := max(bits.Len(uint(cost))-4, 0)
	return uint8(min(shift*8+cost>>shift, 255))
}

func (g *fillGraph) cheapest() (k int32, cost int) {
	for g.heads[g.lowest] == noRow {
		g.lowest++
	}
	k = g.heads[g.lowest]
	return k, g.rows[k].cost()
}

func (g *fillGraph) enqueue(k int32) {
	row := &g.rows[k]
	row.bucket = bucketOf(row.cost())
	row.prev, row.next = g.tails[row.bucket], noRow
	if row.prev != noRow {
		g.rows[row.prev].next = k
	} else {
		g.heads[row.bucket] = k
	}
	g.tails[row.bucket] = k
	g.lowest = min(g.lowest, int(row.bucket))
}

func (g *fillGraph) dequeue(k int32) {
	row := &g.rows[k]
	if row.next != noRow {
		g.rows[row.next].prev = row.prev
	} else {
		g.tails[row.bucket] = row.prev
	}
	if row.prev != noRow {
		g.rows[row.prev].next = row.next
	} else {
		g.heads[row.bucket] = row.next
	}
}
