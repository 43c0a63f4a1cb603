package sparse

import (
	"context"
	"errors"
	"fmt"

	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/internal/scratch"
)

// MaxBlockSize is the largest block that an [LU] takes. [BlockMatrix.Split] makes smaller ones.
const MaxBlockSize = kernel.MaxSize

// An LU holds the factors of I − Q for an absorbing chain [Q R] with entries that are not
// negative. The diagonal of Q is never read: it is whatever makes each row sum to 1.
//
// Walkers that enter a closed loop, or one with less than a 1e-300 chance of leaving, are
// sent on to the matrix's last column, which the caller should keep free for them.
type LU struct {
	ordering *Ordering
	matrix   *BlockMatrix
	kernels  kernel.Factor
	blocks   []float64 // each row's L, inverted pivot and U

	factored bool
	stale    []bool  // rows to factorise again
	at       []int32 // the block of each column, in the row at hand
}

// NewLU makes room for the factors of m, which must fit the ordering.
func NewLU(m *BlockMatrix, o *Ordering) (*LU, error) {
	if err := o.check(m); err != nil {
		return nil, err
	}
	if m.Size > MaxBlockSize {
		return nil, fmt.Errorf("blocks of size %d must be split to at most %d", m.Size, MaxBlockSize)
	}
	return &LU{
		ordering: o, matrix: m, kernels: kernel.ForFactor(m.Size),
		blocks: scratch.Floats(o.Blocks() * m.Size * m.Size),
		stale:  make([]bool, m.Rows()), at: make([]int32, m.Cols),
	}, nil
}

// Invalidate notes that a row's weights differ from those of the last [LU.Factor].
func (lu *LU) Invalidate(row int32) { lu.stale[row] = true }

// Factor factorises the chain in which each row mixes its layers by weights(row). After
// the first call, it redoes only the invalidated rows and those that depend on them, with
// the same result to the bit.
func (lu *LU) Factor(ctx context.Context, weights func(row int32) []float64) error {
	if lu.ordering == nil || weights == nil {
		return errors.New("factorising needs an LU from NewLU, and weights for its layers")
	}
	all, work := !lu.factored, int32(0)
	lu.factored = false
	for step, k := range lu.ordering.order {
		if !all && !lu.stale[k] {
			continue
		}
		if work += lu.ordering.spans[k].End - lu.ordering.spans[k].First; work > 1<<14 {
			if err := ctx.Err(); err != nil {
				return err
			}
			work = 0
		}
		mix, err := lu.matrix.mixAt(k, weights)
		if err != nil {
			return err
		}
		if !lu.kernels.Invert(lu.reduce(k, mix)) {
			kernel.InvertTrapping(lu.reduce(k, mix), lu.matrix.Size)
		}
		lu.stale[k] = false
		if column := lu.ordering.backOps[len(lu.ordering.order)-1-step]; !all {
			for _, term := range lu.ordering.backTerms[column.First:column.End] {
				lu.stale[term.Src] = true
			}
		}
	}
	lu.factored = true
	return nil
}

// reduce assembles row k and eliminates the earlier rows from it. It returns the blocks
// from the pivot on.
func (lu *LU) reduce(k int32, mix []float64) []float64 {
	span, area := lu.ordering.spans[k], lu.matrix.Size*lu.matrix.Size
	clear(lu.blocks[int(span.First)*area : int(span.End)*area])
	for i, col := range lu.ordering.cols[span.First:span.End] {
		lu.at[col] = span.First + int32(i)
	}
	for layer, weight := range mix {
		if weight != 0 {
			lu.kernels.Scatter(lu.blocks, lu.matrix.Tables[layer], lu.matrix.Row(k), lu.at, weight)
		}
	}
	if span.First < span.Pivot {
		lu.kernels.Eliminate(lu.blocks, lu.ordering.spans, lu.ordering.cols, lu.at, int(span.First), int(span.Pivot))
	}
	return lu.blocks[int(span.Pivot)*area : int(span.End)*area]
}

// Release gives up the factors' memory for reuse. It is optional, and ends the LU's use.
func (lu *LU) Release() {
	scratch.Release(lu.blocks)
	*lu = LU{}
}
