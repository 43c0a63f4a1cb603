package view

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gfsa-go/gfsa/automaton/explain"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/maze"
)

// A stage is the graph as it is drawn before any walker sets out.
type stage struct {
	drawing
	form   form
	markOf map[graph.NodeID]int // for the nodes that are drawn

	onlyTakenEdges bool // those that the walker never takes are left out
}

type form string

const (
	codeForm    form = "code"
	gridForm    form = "grid"
	networkForm form = "network"
)

// Past these sizes, only the part of a graph that the walk reaches is drawn.
const (
	wholeCode    = 4000 // nodes
	wholeGrid    = 64 * 64
	wholeNetwork = 200

	reachedNodes = 80
)

// nodes returns the nodes that are drawn, in order.
func (s *stage) nodes() []graph.NodeID { return slices.Sorted(maps.Keys(s.markOf)) }

func (v *View) allNodes() []graph.NodeID {
	nodes := make([]graph.NodeID, v.graph.NumNodes())
	for n := range nodes {
		nodes[n] = graph.NodeID(n)
	}
	return nodes
}

func (v *View) chooseStage(ctx context.Context) (*stage, error) {
	code := readCode(v.graph)
	cells, isMaze := maze.Cells(v.graph)
	nodes := v.allNodes()
	whole := len(nodes) <= wholeNetwork || code != nil && len(nodes) <= wholeCode || isMaze && boundsOf(cells, nodes).area() <= wholeGrid
	if !whole {
		var err error
		if nodes, err = v.reached(ctx); err != nil {
			return nil, err
		}
	}
	if code != nil {
		return v.drawCode(code, nodes, whole), nil
	}
	if isMaze && boundsOf(cells, nodes).area() <= wholeGrid {
		return v.drawGrid(cells, boundsOf(cells, nodes)), nil
	}
	return v.drawNetwork(nodes), nil
}

// chooseFocus returns the starts that were asked for or else, of a sample of the nodes, the one
// whose walkers have the most to show.
func (v *View) chooseFocus(ctx context.Context) ([]graph.NodeID, error) {
	if len(v.opts.Starts) > 0 {
		return v.chain.Starts(distinct(v.opts.Starts), v.opts.Output)
	}
	m, pool := v.chain.Matrix(), v.allNodes()
	for _, suits := range []func(graph.NodeID) bool{
		func(n graph.NodeID) bool { return int(m.Blocks().Row(int32(m.InTagged()) + n)[0].Col) < m.InTagged() },
		v.predicts,
		func(n graph.NodeID) bool { return v.trueTargets(n) != nil },
		func(n graph.NodeID) bool { return len(v.trueTargets(n)) > 1 },
		func(n graph.NodeID) bool { return v.graph.Label(n) != "" },
	} {
		if suited := filter(pool, suits); suited != nil {
			pool = suited
		}
	}
	const sampled, clearly = 16, 0.02
	answers, err := v.solve(ctx, spread(pool, min(sampled, v.affordableStarts())), v.opts.Output, 1/clearly)
	if err != nil {
		return nil, err
	}
	shown := func(a answer) int {
		return len(filter(a.targets, func(t target) bool { return t.Prob >= clearly && t.Node != a.start }))
	}
	return []graph.NodeID{slices.MaxFunc(answers, func(a, b answer) int { return shown(a) - shown(b) }).start}, nil
}

// starts returns the focus, and then as many of the other nodes as can be clicked and afforded.
func (v *View) starts() []graph.NodeID {
	others := filter(v.stage.nodes(), func(n graph.NodeID) bool {
		return v.stage.form != codeForm || v.graph.Node(n).Line > 0 || v.trueTargets(n) != nil
	})
	slices.SortStableFunc(others, func(a, b graph.NodeID) int { return v.prominence(b) - v.prominence(a) })
	starts := distinct(slices.Concat(v.focus, others))
	return starts[:min(len(starts), max(v.affordableStarts(), len(v.focus)))]
}

// affordableStarts is how many starts can be solved in about a second.
func (v *View) affordableStarts() int {
	const totalWork, totalRows = 500_000_000, 4 * MaxStarts
	m := v.chain.Matrix()
	work := len(m.Blocks().Entries) * max(m.States()*m.States(), 16)
	return max(min(totalWork/work, totalRows/v.outputs(), MaxStarts), 1)
}

// reached returns the first starts, their likeliest targets, and the nodes on the way to those.
func (v *View) reached(ctx context.Context) ([]graph.NodeID, error) {
	starts := v.focus[:min(len(v.focus), reachedNodes/4)]
	answers, err := v.solve(ctx, starts, v.opts.Output, reachedNodes)
	if err != nil {
		return nil, err
	}
	nodes := slices.Clone(starts)
	for i, a := range answers {
		walks, err := explain.From(ctx, v.chain, a.start, v.opts.Output)
		if err != nil {
			return nil, err
		}
		for _, t := range a.targets {
			if len(nodes) >= reachedNodes*(i+1)/len(answers) {
				break
			}
			nodes = append(nodes, t.Node)
			if walk := walks.To(t.Node); walk != nil {
				for _, step := range walk.Steps {
					nodes = append(nodes, step.Node)
				}
			}
			nodes = distinct(nodes)
		}
	}
	return nodes[:min(len(nodes), wholeNetwork)], nil
}

// leftOut says how much of the graph, and of some answers, is not drawn.
func (v *View) leftOut(answers []answer) (notes []string) {
	if v.stage.onlyTakenEdges {
		notes = []string{"Edges that the walker never takes are not drawn."}
	}
	if note := v.nodesLeftOut(answers); note != "" {
		notes = append(notes, note)
	}
	return notes
}

func (v *View) nodesLeftOut(answers []answer) string {
	drawn, all := len(v.stage.markOf), v.graph.NumNodes()
	if drawn == all {
		return ""
	}
	outside := 0.0
	for _, a := range answers {
		outside += a.Finished
		for _, t := range a.targets {
			if _, drawn := v.stage.markOf[t.Node]; drawn {
				outside -= t.Prob
			}
		}
	}
	from := shorten(v.name(answers[0].start), longestLabel)
	if len(answers) > 1 {
		from = fmt.Sprintf("the %s starts", count(len(answers)))
	}
	return fmt.Sprintf("%s of %s nodes are drawn. Of the walkers from %s, %.1f%% finish at the %s left out.",
		count(drawn), count(all), from, 100*max(outside, 0)/float64(len(answers)), count(all-drawn))
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// distinct keeps the first of each node.
func distinct(nodes []graph.NodeID) []graph.NodeID {
	seen := map[graph.NodeID]bool{}
	return filter(nodes, func(n graph.NodeID) bool {
		first := !seen[n]
		seen[n] = true
		return first
	})
}

// spread returns at most so many items, evenly spaced.
func spread[T any](items []T, most int) []T {
	picked := make([]T, min(most, len(items)))
	for i := range picked {
		picked[i] = items[i*len(items)/len(picked)]
	}
	return picked
}
