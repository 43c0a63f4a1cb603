package python

import (
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/internal/flow"
)

// A Variable is a name as one scope sees it. A nested function that uses a variable of the
// function around it has a Variable of its own for it, which is not Local.
type Variable struct {
	Name  string
	Scope graph.NodeID // the module, class, function, lambda or comprehension
	Local bool         // the scope binds it, and does not declare it global or nonlocal
	// Uses and Writes are its occurrences in node order. A parameter is a write, and the
	// target of an augmented assignment is both.
	Uses, Writes []graph.NodeID
}

// Variables lists the variables of a graph in either Python schema, outer scopes first.
// It needs only the graph's nodes and edges.
func Variables(g *graph.Graph) ([]Variable, error) {
	nodes, err := syntax.Nodes(g)
	if err != nil {
		return nil, err
	}
	if nodes[0].Type != "Module" {
		return nil, &syntax.Error{File: g.Origin().File, Message: "the graph is not Python: its root is not a Module"}
	}
	ids := make(map[*syntax.Node]graph.NodeID, len(nodes))
	for id, n := range nodes {
		ids[n] = graph.NodeID(id)
	}
	occurrences := func(v *variable, role flow.Role) (found []graph.NodeID) {
		for _, e := range v.events {
			if e.Role&role != 0 && e.Node != nil {
				found = append(found, ids[e.Node])
			}
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	type key struct {
		owner *syntax.Node
		name  string
	}
	var variables []Variable
	seen := map[key]bool{} // a comprehension in a finally block is traced more than once
	err = eachScope(g.Origin().File, nodes[0], func(s *scope) error {
		for _, v := range s.variables {
			if seen[key{v.owner, v.name}] {
				continue
			}
			seen[key{v.owner, v.name}] = true
			writes := occurrences(v, flow.Writes)
			variables = append(variables, Variable{
				Name: v.name, Scope: ids[v.owner], Local: !v.outer && (v.declared || len(writes) > 0),
				Uses: occurrences(v, flow.Reads), Writes: writes,
			})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return variables, nil
}
