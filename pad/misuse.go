package pad

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
	"github.com/gfsa-go/gfsa/internal/rng"
	"github.com/gfsa-go/gfsa/sparse"
)

// NoBug is the Bug of a function that was left as it is.
const NoBug = -1

// ErrNoVariables is returned for a graph with nothing to swap. A caller can skip it and go on.
var ErrNoVariables = errors.New("no function reads a local variable where another could stand")

// Misuse is what a variable-misuse example adds: the task is to point to the use of a wrong
// variable, if there is one, and to an occurrence of the right one.
type Misuse struct {
	Tokens sparse.COO // takes a token to each node whose label has it, with the count

	Bug        int    // the node that was changed, or NoBug
	Candidates []bool // for each node, whether it is an occurrence of one of the function's variables
	Repairs    []bool // and whether it is one of the variable that the bug replaced

	// CandidateIDs takes each candidate to the number of its name, from 1. It is padded to
	// an entry for each node.
	CandidateIDs sparse.COO
	RepairID     int // the number of the right name, or 0 if there is no bug
}

func newMisuse() *Misuse {
	return &Misuse{Tokens: newOperator(1), Bug: NoBug, CandidateIDs: newOperator(1)}
}

// MisuseOptions say how variable-misuse examples are drawn.
type MisuseOptions struct {
	Seed  uint64
	Clean float64 // the chance that a function is left as it is
}

// NewMisuse makes an example of a Python graph, in which one read of a function's local
// variable is replaced by another that is bound earlier. The draw depends only on the graph,
// its index in the data set and the options.
//
// The relations that follow variables' names would give the bug away, so they have no pairs;
// see [RevealsMisuse].
func NewMisuse(g *graph.Graph, index int, b *automaton.Builder, opts MisuseOptions, relations ...string) (*Example, error) {
	if !(opts.Clean >= 0 && opts.Clean <= 1) {
		return nil, fmt.Errorf("the chance of no bug must be from 0 to 1, not %v", opts.Clean)
	}
	sites, err := findSites(g)
	if err != nil {
		return nil, err
	}
	if len(sites) == 0 {
		return nil, ErrNoVariables
	}
	// A clean example has a site too, so that its candidates do not set it apart.
	random, m := rng.New(opts.Seed, uint64(index)), newMisuse()
	at, label := sites[random.Intn(len(sites))], ""
	if random.Float64() >= opts.Clean {
		others := slices.Collect(at.replacements)
		m.Bug, label = int(at.use), others[random.Intn(len(others))].Name
	}
	if g, err = relabel(g, m.Bug, label); err != nil {
		return nil, err
	}
	e, err := NewExample(g, b, relations...)
	if err != nil {
		return nil, err
	}
	m.countTokens(g)
	e.Index, e.Misuse, e.Sizes.Tokens = index, m, m.Tokens.Len()
	return e, m.markCandidates(g, at)
}

// RevealsMisuse reports whether a relation depends on which variable a node names.
func RevealsMisuse(relation string) bool {
	return relation == python.LastRead || relation == python.LastWrite || relation == "SameIdentifier"
}

// A site is a read that can be changed.
type site struct {
	use      graph.NodeID
	variable *python.Variable
	function *function
}

type function struct {
	locals []*python.Variable // in the order of their first writes
	hidden map[string]bool    // names that a comprehension binds, and that may mean its variable
}

// replacements yields the variables that could stand at the site.
func (s site) replacements(yield func(*python.Variable) bool) {
	for _, v := range s.function.locals {
		if v.Writes[0] > s.use || v != s.variable && !s.function.hidden[v.Name] && !yield(v) {
			return
		}
	}
}

func findSites(g *graph.Graph) ([]site, error) {
	variables, err := python.Variables(g)
	if err != nil {
		return nil, err
	}
	variables = slices.DeleteFunc(variables, func(v python.Variable) bool { return !v.Local || len(v.Writes) == 0 })
	slices.SortStableFunc(variables, func(a, b python.Variable) int { return cmp.Compare(a.Writes[0], b.Writes[0]) })
	functions, hidden := map[graph.NodeID]*function{}, map[string]bool{}
	var reads []site
	for i := range variables {
		v := &variables[i]
		switch g.Node(v.Scope).Type {
		case "FunctionDef", "AsyncFunctionDef", "Lambda":
			f := cmp.Or(functions[v.Scope], &function{hidden: hidden})
			functions[v.Scope], f.locals = f, append(f.locals, v)
			for _, use := range v.Uses {
				if _, written := slices.BinarySearch(v.Writes, use); !written && g.Label(use) == v.Name {
					reads = append(reads, site{use, v, f})
				}
			}
		case "ListComp", "SetComp", "DictComp", "GeneratorExp":
			hidden[v.Name] = true
		}
	}
	return slices.DeleteFunc(reads, func(s site) bool {
		for range s.replacements {
			return false
		}
		return true
	}), nil
}

// relabel copies g with a new label on one node, unless that is NoBug, and without the
// relations that could tell which.
func relabel(g *graph.Graph, changed int, label string) (*graph.Graph, error) {
	b := graph.NewBuilder(g.Schema())
	b.Grow(g.NumNodes(), g.NumEdges())
	b.SetOrigin(graph.Origin{Name: g.Origin().Name})
	for i := range g.NumNodes() {
		node := g.Node(graph.NodeID(i))
		if i == changed {
			node.Label = label
		}
		b.AddNode(node)
	}
	for i := range g.NumEdges() {
		e := g.Edge(i)
		b.Connect(e.Source, e.Out, e.Target, e.In).Weight(e.Weight)
	}
	for _, name := range g.Relations() {
		if pairs, _ := g.Relation(name); !RevealsMisuse(name) {
			b.SetRelation(name, slices.Clone(pairs))
		}
	}
	return b.Build()
}

// markCandidates goes by the changed graph, and numbers names in its order.
func (m *Misuse) markCandidates(g *graph.Graph, at site) (err error) {
	m.Candidates, m.Repairs = make([]bool, g.NumNodes()), make([]bool, g.NumNodes())
	for _, v := range at.function.locals {
		for _, node := range slices.Concat(v.Uses, v.Writes) {
			m.Candidates[node] = g.Label(node) == v.Name || int(node) == m.Bug
		}
	}
	ids := map[string]int32{}
	for node := range graph.NodeID(g.NumNodes()) {
		if name := g.Label(node); m.Candidates[node] {
			ids[name] = cmp.Or(ids[name], int32(len(ids)+1))
			appendEntry(&m.CandidateIDs, 1, node, ids[name])
			if m.Bug != NoBug && name == at.variable.Name {
				m.Repairs[node], m.RepairID = true, int(ids[name])
			}
		}
	}
	m.CandidateIDs, err = m.CandidateIDs.PadNonzeros(g.NumNodes())
	return err
}
