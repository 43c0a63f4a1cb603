package pad

import (
	"slices"

	"github.com/gfsa-go/gfsa/sparse"
)

// maskName is the array that tells examples from filler.
const maskName = "mask"

// columnsOf lists the arrays of a batch. Padding, stacking, writing and reading all go by it.
// The sizes come first, because the lengths of the others depend on them.
func columnsOf(misuse bool) []column {
	columns := slices.Concat(
		[]column{
			size("num_nodes", Nodes),
			size("num_in_tagged", InTagged),
			size("num_initial_transitions", InitialTransitions),
			size("num_in_tagged_transitions", InTaggedTransitions),
			size("num_edges", Edges),
			number("graph_index", -1, func(e *Example) *int { return &e.Index }),
			&typedColumn[bool]{
				name: maskName, bound: scalar,
				get: func(*Example) []bool { return []bool{true} }, set: func(*Example, []bool) {},
			},
			indices("node_type", Nodes, nodeTypeIndex, func(e *Example) *[]int32 { return &e.NodeTypes }),
			list("node_label", Nodes, func(e *Example) *[]int32 { return &e.Graph.Labels }),
			indices("node_in_route", Nodes, inRouteIndex, func(e *Example) *[]int32 { return &e.Graph.InitialToSpecial }),
			indices("in_tagged_in_route", InTagged, inRouteIndex, func(e *Example) *[]int32 { return &e.Graph.InTaggedToSpecial }),
			list("in_tagged_node", InTagged, func(e *Example) *[]int32 { return &e.Graph.InTaggedNodes }),
		},
		operator("initial_", InitialTransitions, routeIndex, func(e *Example) *sparse.COO { return &e.Graph.InitialToInTagged }, "route", "source", "target"),
		operator("in_tagged_", InTaggedTransitions, routeIndex, func(e *Example) *sparse.COO { return &e.Graph.InTaggedToInTagged }, "route", "source", "target"),
		operator("edge_", Edges, relationIndex, func(e *Example) *sparse.COO { return &e.Edges }, "relation", "source", "target"),
	)
	if !misuse {
		return columns
	}
	return slices.Concat(
		columns,
		[]column{
			size("num_tokens", Tokens),
			number("bug_node", NoBug, func(e *Example) *int { return &e.Misuse.Bug }),
			number("repair_id", 0, func(e *Example) *int { return &e.Misuse.RepairID }),
			list("candidate_mask", Nodes, func(e *Example) *[]bool { return &e.Misuse.Candidates }),
			list("repair_mask", Nodes, func(e *Example) *[]bool { return &e.Misuse.Repairs }),
		},
		operator("token_", Tokens, ownIndex, func(e *Example) *sparse.COO { return &e.Misuse.Tokens }, "id", "node"),
		operator("candidate_", Nodes, ownIndex, func(e *Example) *sparse.COO { return &e.Misuse.CandidateIDs }, "node", "id"),
	)
}

// list is a column of one slice in an example.
func list[T Element](name string, bound Bound, field func(*Example) *[]T) *typedColumn[T] {
	return &typedColumn[T]{
		name: name, bound: bound,
		get: func(e *Example) []T { return *field(e) },
		set: func(e *Example, values []T) { *field(e) = values },
	}
}

// indices is a list whose numbers depend on a schema or a list of relations.
func indices(name string, bound Bound, kind indexKind, field func(*Example) *[]int32) column {
	c := list(name, bound, field)
	if kind != ownIndex {
		c.renumber = func(values []int32, n *numbering) {
			for i, value := range values {
				values[i] = n[kind][value]
			}
		}
	}
	return c
}

func number(name string, filler int32, field func(*Example) *int) column {
	return &typedColumn[int32]{
		name: name, bound: scalar, filler: filler,
		get: func(e *Example) []int32 { return []int32{int32(*field(e))} },
		set: func(e *Example, values []int32) { *field(e) = int(values[0]) },
	}
}

func size(name string, b Bound) column {
	return number(name, 0, func(e *Example) *int { return e.Sizes.at(b) })
}

// operator makes a column of an operator's input axis, of each output axis, and of its values.
func operator(prefix string, bound Bound, input indexKind, field func(*Example) *sparse.COO, in string, out ...string) []column {
	columns := []column{indices(prefix+in, bound, input, func(e *Example) *[]int32 { return &field(e).In[0] })}
	for axis, name := range out {
		columns = append(columns, list(prefix+name, bound, func(e *Example) *[]int32 { return &field(e).Out[axis] }))
	}
	return append(columns, list(prefix+"value", bound, func(e *Example) *[]float64 { return &field(e).Values }))
}
