package kernel

// An Entry is one block of a sparse row: Scale times a block of a shared table.
type Entry struct {
	Col, Block int32
	Scale      float64
}

// A Span locates one row of LU factors. The blocks from First are the row's part of L,
// in order of elimination; then comes Pivot; and the rest, up to End, are its part of U.
type Span struct{ First, Pivot, End int32 }

// MinPivot is the least chance of leaving a loop that does not count as 0. It leaves room
// for the expected number of visits, its inverse, to be added up without overflow.
const MinPivot = 1e-300

// Factor holds the kernels that factorise one row, for one block size. The argument
// at maps each column of that row to its block.
type Factor struct {
	// Scatter adds weight times each entry to blocks[at[entry.Col]].
	Scatter func(blocks, table []float64, entries []Entry, at []int32, weight float64)
	// Eliminate folds into row the earlier rows that it moves to. For each, k, it sets
	// L = row[k]·pivot(k), and adds L·U(k) to row. cols gives the column of each block.
	Eliminate func(blocks []float64, spans []Span, cols, at []int32, first, pivot int)
	// Invert replaces the first block A, which the row's part of U follows, by (I − A)⁻¹.
	// At a pivot below MinPivot it reports false and leaves A spoilt.
	Invert func(row []float64) bool
}

// ForFactor returns the fastest kernels for blocks of a size up to MaxSize.
func ForFactor(size int) Factor {
	if fastest(1) != nil {
		return factorKernels[size-1]
	}
	return plainFactor(size)
}

func plainFactor(size int) Factor {
	area := size * size
	return Factor{
		Scatter: func(blocks, table []float64, entries []Entry, at []int32, weight float64) {
			for _, e := range entries {
				axpy(slot(blocks, at[e.Col], area), weight*e.Scale, slot(table, e.Block, area))
			}
		},
		Eliminate: func(blocks []float64, spans []Span, cols, at []int32, first, pivot int) {
			var moves [MaxSize * MaxSize]float64
			for e := int32(first); e < int32(pivot); e++ {
				lower, earlier := slot(blocks, e, area), spans[cols[e]]
				copy(moves[:], lower)
				clear(lower)
				addProduct(lower, moves[:], slot(blocks, earlier.Pivot, area), size)
				for u := earlier.Pivot + 1; u < earlier.End; u++ {
					addProduct(slot(blocks, at[cols[u]], area), lower, slot(blocks, u, area), size)
				}
			}
		},
		Invert: func(row []float64) bool { return invert(row, size, false) },
	}
}

func addProduct(c, a, b []float64, size int) {
	for i := range size {
		for k := range size {
			axpy(c[i*size:][:size], a[i*size+k], b[k*size:])
		}
	}
}

// InvertTrapping is Invert for a row that holds a closed loop. It opens each one with an
// exit to the last column of the row's last block.
func InvertTrapping(row []float64, size int) { invert(row, size, true) }

// invert is Gauss-Jordan elimination in place. Each pivot is the sum of what leaves its
// state, never 1 minus what stays, so nothing cancels (Grassmann, Taksar and Heyman, 1985).
func invert(row []float64, size int, trap bool) bool {
	area := size * size
	var leave [MaxSize]float64
	for i, p := range row[area:] {
		leave[i%area/size] += p
	}
	for p := range size {
		own := row[p*size:][:size]
		pivot := leave[p]
		for _, later := range own[p+1:] {
			pivot += later
		}
		if !(pivot >= MinPivot) {
			if !trap {
				return false
			}
			row[len(row)-area+p*size+size-1]++
			leave[p]++
			pivot++
		}
		own[p] = 1
		for j := range own {
			own[j] /= pivot
		}
		leave[p] /= pivot
		for i := range size {
			if other := row[i*size:][:size]; i != p {
				share := other[p]
				other[p] = 0
				axpy(other, share, own)
				leave[i] += share * leave[p]
			}
		}
	}
	return true
}
