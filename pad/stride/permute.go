package stride

import "github.com/gfsa-go/gfsa/sparse/tensor"

// Permute rewrites s for an input whose axes are reordered as by [tensor.Dense.Transpose].
// The new slice selects the same values, and outputOrder tells how their axes have moved:
//
//	Apply(x.Transpose(order...), permuted) = Apply(x, s).Transpose(outputOrder...)
//
// A new axis travels with the input axis after it, or stays last if there is none.
func (s Slice) Permute(order ...int) (permuted Slice, outputOrder []int, err error) {
	rank := len(order)
	if err := tensor.CheckOrder(order, rank); err != nil {
		return nil, nil, err
	}
	entries, err := s.appendExplicit(nil, rank)
	if err != nil {
		return nil, nil, err
	}
	// A group is an input axis's entry with the new axes before it, and the output axes they make.
	type group struct {
		entries Slice
		outputs []int
	}
	groups := make([]group, rank+1)
	input, output := 0, 0
	for _, e := range entries {
		g := &groups[input]
		g.entries = append(g.entries, e)
		if e.Kind != KindIndex {
			g.outputs = append(g.outputs, output)
			output++
		}
		if e.Kind != KindNewAxis {
			input++
		}
	}
	for _, axis := range append(order[:rank:rank], rank) {
		permuted = append(permuted, groups[axis].entries...)
		outputOrder = append(outputOrder, groups[axis].outputs...)
	}
	return permuted, outputOrder, nil
}
