package sparse

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/internal/kernel"
)

// An Entry places Scale times the table's block number Block in the column Col.
type Entry = kernel.Entry

// A BlockMatrix is a sparse matrix of Size×Size blocks, stored by rows. Its entries do not
// own their blocks but scale one from a table, which is small when blocks repeat. Entries
// in the same position add up.
//
// Each table gives one layer: a matrix of the same pattern with other values.
type BlockMatrix struct {
	Size, Cols int         // the side of a block, and the number of block columns
	Start      []int32     // row r is Entries[Start[r]:Start[r+1]]
	Entries    []Entry     // in any order within a row
	Tables     [][]float64 // [layer][block][row state][column state]
}

// Rows returns the number of block rows.
func (m *BlockMatrix) Rows() int { return len(m.Start) - 1 }

// Row returns the entries of one block row.
func (m *BlockMatrix) Row(r int32) []Entry { return m.Entries[m.Start[r]:m.Start[r+1]] }

// Block returns one block of a layer's table.
func (m *BlockMatrix) Block(layer int, block int32) []float64 {
	area := m.Size * m.Size
	return m.Tables[layer][int(block)*area:][:area]
}

// mixAt returns the weight of each layer in one row.
func (m *BlockMatrix) mixAt(row int32, weights func(row int32) []float64) ([]float64, error) {
	mix := weights(row)
	if len(mix) != len(m.Tables) {
		return nil, fmt.Errorf("row %d has %d weights for %d layers", row, len(mix), len(m.Tables))
	}
	return mix, nil
}

// Head returns the first rows of m, sharing its memory.
func (m *BlockMatrix) Head(rows int) *BlockMatrix {
	head := *m
	head.Start, head.Entries = m.Start[:rows+1], m.Entries[:m.Start[rows]]
	return &head
}

// Validate reports whether every index of m is in range. The other methods assume so.
func (m *BlockMatrix) Validate() error {
	switch {
	case m == nil || m.Size < 1 || m.Cols < 0 || len(m.Tables) == 0:
		return errors.New("a block matrix needs a positive block size and a table")
	case len(m.Start) == 0 || m.Start[0] != 0 || int(m.Start[m.Rows()]) != len(m.Entries) || !slices.IsSorted(m.Start):
		return errors.New("the row starts must rise from 0 to the number of entries")
	}
	blocks := len(m.Tables[0]) / m.Size / m.Size
	for _, table := range m.Tables {
		if len(table) != blocks*m.Size*m.Size {
			return errors.New("the tables must hold the same whole number of blocks")
		}
	}
	for k, e := range m.Entries {
		if uint(e.Col) >= uint(m.Cols) || uint(e.Block) >= uint(blocks) {
			return fmt.Errorf("entry %d (column %d, block %d) is outside %d columns and %d blocks", k, e.Col, e.Block, m.Cols, blocks)
		}
	}
	return nil
}

// Split returns the same matrix in smaller blocks, whose size must divide m.Size. It leaves
// out those that are zero in every layer. With n = m.Size/size, the tile in row a and
// column b of block k becomes block (k·n + a)·n + b. With size 1 it shares m's tables.
func (m *BlockMatrix) Split(size int) (*BlockMatrix, error) {
	if size < 1 || m.Size%size != 0 {
		return nil, fmt.Errorf("blocks of size %d do not split into blocks of size %d", m.Size, size)
	}
	n := m.Size / size
	if n == 1 {
		return m, nil
	}
	split := &BlockMatrix{Size: size, Cols: m.Cols * n, Start: make([]int32, 1, m.Rows()*n+1), Tables: m.tiledTables(size)}
	first, busy := split.busyTiles(n)
	count := 0
	for _, e := range m.Entries {
		count += first[(int(e.Block)+1)*n] - first[int(e.Block)*n]
	}
	if max(count, m.Cols*m.Size) > MaxEntries {
		return nil, fmt.Errorf("%d entries of size %d are past the limit of %d", count, size, MaxEntries)
	}
	split.Entries = make([]Entry, 0, count)
	for r, n := int32(0), int32(n); int(r) < m.Rows(); r++ {
		for a := range n {
			for _, e := range m.Row(r) {
				strip := e.Block*n + a
				for _, b := range busy[first[strip]:first[strip+1]] {
					split.Entries = append(split.Entries, Entry{Col: e.Col*n + b, Block: strip*n + b, Scale: e.Scale})
				}
			}
			split.Start = append(split.Start, int32(len(split.Entries)))
		}
	}
	return split, nil
}

// tiledTables lays the tables out tile by tile. Single numbers already are.
func (m *BlockMatrix) tiledTables(size int) (tables [][]float64) {
	if size == 1 {
		return m.Tables
	}
	n := m.Size / size
	for _, table := range m.Tables {
		tiles := make([]float64, len(table))
		for i, value := range table {
			if value != 0 {
				row, col := i/m.Size, i%m.Size
				tiles[((row/size*n+col/size)*size+row%size)*size+col%size] = value
			}
		}
		tables = append(tables, tiles)
	}
	return tables
}

// busyTiles cuts the tables into strips of n blocks. The positions in strip s of those that
// are not zero in every layer are busy[first[s]:first[s+1]].
func (m *BlockMatrix) busyTiles(n int) (first []int, busy []int32) {
	area := m.Size * m.Size
	first = make([]int, len(m.Tables[0])/area/n+1)
	for strip := range len(first) - 1 {
		for _, table := range m.Tables {
			for i, value := range table[strip*n*area:][:n*area] {
				if value != 0 {
					busy = append(busy, int32(i/area))
				}
			}
		}
		found := busy[first[strip]:]
		slices.Sort(found)
		busy = busy[:first[strip]+len(slices.Compact(found))]
		first[strip+1] = len(busy)
	}
	return first, busy
}

// MaxEntries is the most entries that a BlockMatrix may hold, 16 GB of them.
const MaxEntries = 1 << 30
