package sparse

import (
	"context"
	"errors"
	"fmt"

	"github.com/gfsa-go/gfsa/internal/wide"
)

// A WideLU is an [LU] of single states whose numbers never underflow. It is many times
// slower, and is for chains in which all that matters is less likely than 1e-308.
type WideLU struct {
	ordering *Ordering
	factors  []wide.Float // laid out as in an LU
}

// FactorWide is [NewLU] and [LU.Factor] for a matrix whose blocks have the size 1.
func FactorWide(ctx context.Context, m *BlockMatrix, o *Ordering, weights func(row int32) []float64) (*WideLU, error) {
	if err := o.check(m); err != nil {
		return nil, err
	}
	if m.Size != 1 || weights == nil {
		return nil, errors.New("wide factors need blocks of size 1, and weights for their layers")
	}
	lu, row := &WideLU{o, make([]wide.Float, o.Blocks())}, make([]wide.Float, m.Cols)
	for _, k := range o.order {
		mix, err := m.mixAt(k, weights)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, e := range m.Row(k) {
			for layer, weight := range mix {
				row[e.Col] = row[e.Col].Add(wide.Of(weight).Mul(wide.Of(e.Scale)).Mul(wide.Of(m.Tables[layer][e.Block])))
			}
		}
		lu.factorRow(k, row)
	}
	return lu, nil
}

// factorRow eliminates the earlier rows from row k, stores it, and leaves row at 0.
func (lu *WideLU) factorRow(k int32, row []wide.Float) {
	span, cols := lu.ordering.spans[k], lu.ordering.cols
	for _, earlier := range cols[span.First:span.Pivot] {
		lu.passOn(row, earlier)
	}
	for e := span.First; e < span.End; e++ {
		lu.factors[e], row[cols[e]] = row[cols[e]], wide.Float{}
	}
	var leave wide.Float
	for _, chance := range lu.factors[span.Pivot+1 : span.End] {
		leave = leave.Add(chance)
	}
	if leave.IsZero() { // a closed loop
		leave, lu.factors[span.End-1] = wide.Of(1), wide.Of(1)
	}
	lu.factors[span.Pivot] = wide.Of(1).Div(leave)
}

// passOn is x[k] ·= pivot(k), and x += x[k]·U(k).
func (lu *WideLU) passOn(x []wide.Float, k int32) {
	if x[k].IsZero() {
		return
	}
	span, cols := lu.ordering.spans[k], lu.ordering.cols
	x[k] = x[k].Mul(lu.factors[span.Pivot])
	for e := span.Pivot + 1; e < span.End; e++ {
		x[cols[e]] = x[cols[e]].Add(x[k].Mul(lu.factors[e]))
	}
}

// Visits is [LU.Visits] for one lane. It returns the visits to each state.
func (lu *WideLU) Visits(seeds []Seed) ([]wide.Float, error) {
	o := lu.ordering
	x := make([]wide.Float, o.pattern.Cols)
	for _, seed := range seeds {
		if uint(seed.State) >= uint(len(x)) {
			return nil, fmt.Errorf("a seed on state %d is outside the vector", seed.State)
		}
		x[seed.State] = x[seed.State].Add(wide.Of(seed.Mass))
	}
	for _, k := range o.order {
		lu.passOn(x, k)
	}
	for _, op := range o.backOps {
		for _, term := range o.backTerms[op.First:op.End] {
			x[op.Dst] = x[op.Dst].Add(x[term.Src].Mul(lu.factors[term.Block]))
		}
	}
	return x, nil
}
