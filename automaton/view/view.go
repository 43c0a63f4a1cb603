package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// MaxStarts is the most nodes that [Options.Starts] may hold.
const MaxStarts = 1500

// Options say what to show. The zero value chooses a start, and shows the exact answer.
type Options struct {
	// Starts are the nodes whose walks a figure shows. A page opens at the first, and can
	// start from other nodes too.
	Starts []graph.NodeID

	// These are as in [automaton.Options].
	Output, Steps int
	Tolerance     float64
	Threads       int

	// Relation is the graph's true relation that edges are judged against. By default it is
	// the model's or, if that names none, the graph's only one, or one that the walkers follow.
	Relation string
	// Threshold is the least probability that counts as an edge: by default the model's, or
	// [DefaultThreshold].
	Threshold float64

	Title string // by default the graph's name
}

// A View is one automaton on one graph, laid out and ready to be written.
type View struct {
	graph *graph.Graph
	model *automaton.Model
	chain *automaton.Chain
	opts  Options

	judge

	focus    []graph.NodeID // opts.Starts, or else the one that was chosen
	stage    *stage
	nameUses map[string]int
}

// New sets a model on a graph and lays the graph out.
func New(ctx context.Context, g *graph.Graph, m *automaton.Model, opts Options) (*View, error) {
	switch {
	case g.NumNodes() == 0:
		return nil, errors.New("the graph has no nodes to show")
	case !(opts.Threshold >= 0 && opts.Threshold <= 1):
		return nil, fmt.Errorf("the threshold must be from 0 to 1, not %v", opts.Threshold)
	case len(opts.Starts) > MaxStarts:
		return nil, fmt.Errorf("%d starts are past the limit of %d for one view: choose fewer", len(opts.Starts), MaxStarts)
	}
	chain, err := automaton.Compile(g, m)
	if err != nil {
		return nil, err
	}
	v := &View{graph: g, model: m, chain: chain, opts: opts, nameUses: map[string]int{}}
	v.opts.Title = legible(cmp.Or(opts.Title, g.Origin().Name, "Graph"))
	for n := range graph.NodeID(g.NumNodes()) {
		if name := v.bareName(n); name != g.ID(n) {
			v.nameUses[name]++
		}
	}
	if err := v.chooseJudge(ctx); err != nil {
		return nil, err
	}
	if v.focus, err = v.chooseFocus(ctx); err != nil {
		return nil, err
	}
	if v.stage, err = v.chooseStage(ctx); err != nil {
		return nil, err
	}
	return v, nil
}

// name returns what to call a node: its label or id or, in source code, its place. The id is
// added where that is not unique.
func (v *View) name(n graph.NodeID) string {
	name := v.bareName(n)
	if id := v.graph.ID(n); name != id && (v.nameUses[name] > 1 || v.graph.Origin().Source != "" && v.graph.Node(n).Line == 0) {
		name += " #" + id
	}
	return legible(name)
}

func (v *View) bareName(n graph.NodeID) string {
	switch node := v.graph.Node(n); {
	case node.Line > 0:
		return fmt.Sprintf("%s %d:%d", cmp.Or(node.Label, node.Type), node.Line, node.Col+1)
	case v.graph.Origin().Source != "":
		return cmp.Or(node.Label, node.Type)
	default:
		return cmp.Or(node.Label, node.ID)
	}
}

// subtitle says in a line what is shown.
func (v *View) subtitle() string {
	parts := []string{counted(v.graph.NumNodes(), "node"), counted(v.graph.NumEdges(), "edge")}
	if v.opts.Steps != 0 {
		parts = append(parts, "walks of at most "+counted(max(v.opts.Steps, 0), "move"))
	}
	if v.relation != "" {
		parts = append(parts, fmt.Sprintf("judged against %s at probability ≥ %.3g", legible(v.relation), v.threshold))
	}
	return strings.Join(parts, " · ")
}

func (v *View) outputs() int { return len(v.chain.Setup().StartStates) }

func (v *View) solveOptions(starts []graph.NodeID, output int) automaton.Options {
	return automaton.Options{Starts: starts, Output: output, Steps: v.opts.Steps, Tolerance: v.opts.Tolerance, Threads: v.opts.Threads}
}
