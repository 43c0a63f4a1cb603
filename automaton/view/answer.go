package view

import (
	"cmp"
	"context"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// An answer is the part of one start's row that is worth showing.
type answer struct {
	start   graph.NodeID
	targets []target // the likeliest first
	automaton.Shares
	others int // how many more nodes have a positive probability
}

type target struct {
	Node    graph.NodeID `json:"node"`
	Prob    float64      `json:"p"`
	Verdict verdict      `json:"verdict,omitzero"`
}

func likelierFirst(a, b target) int {
	return cmp.Or(cmp.Compare(b.Prob, a.Prob), cmp.Compare(a.Node, b.Node))
}

// negligible is the share of a start's finishing walkers below which a target is not listed.
const negligible = 1e-6

// solve answers some starts. Each keeps its top targets, and its true ones.
func (v *View) solve(ctx context.Context, starts []graph.NodeID, output, top int) ([]answer, error) {
	answers := make([]answer, 0, len(starts))
	_, err := v.chain.Stream(ctx, v.solveOptions(starts, output), func(rows []automaton.Row) error {
		for _, row := range rows {
			answers = append(answers, v.answerOf(row, output, top))
		}
		return nil
	})
	return answers, err
}

func (v *View) answerOf(row automaton.Row, output, top int) answer {
	a := answer{start: row.Start, Shares: row.Shares}
	for node, p := range row.Trim(top, min(negligible*row.Finished, v.threshold)).All() {
		a.targets = append(a.targets, target{Node: node, Prob: p})
	}
	if v.relation != "" && output == v.opts.Output {
		a.targets = v.judged(row, a.targets, top)
	}
	slices.SortFunc(a.targets, likelierFirst)
	for range row.All() {
		a.others++
	}
	a.others -= len(filter(a.targets, func(t target) bool { return t.Prob > 0 }))
	return a
}

// judged gives verdicts to some targets of a row, which are in node order, and adds up to so
// many of the true targets that are not among them.
func (v *View) judged(row automaton.Row, targets []target, most int) []target {
	truth, listed := v.trueTargets(row.Start), targets
	for _, node := range truth {
		_, found := slices.BinarySearchFunc(listed, node, func(t target, n graph.NodeID) int { return cmp.Compare(t.Node, n) })
		if !found && len(targets) < len(listed)+most {
			targets = append(targets, target{Node: node, Prob: row.At(node)})
		}
	}
	predicts := v.predicts(row.Start)
	for i, t := range targets {
		_, isTrue := slices.BinarySearch(truth, t.Node)
		switch predicted := predicts && t.Prob >= v.threshold && !(v.model.NoLoops && t.Node == row.Start); {
		case predicted && isTrue:
			targets[i].Verdict = right
		case predicted:
			targets[i].Verdict = wrong
		case isTrue:
			targets[i].Verdict = missed
		}
	}
	return targets
}

// mostArcs is the most arcs from one start.
const mostArcs = 24

// arcs draws an answer's judged edges. In source code, where no edges are drawn that they could
// be taken for, it draws the predicted ones even without a true relation.
func (v *View) arcs(a answer) (arcs []shape) {
	from, drawn := v.stage.markOf[a.start]
	if !drawn {
		return nil
	}
	for _, t := range a.targets {
		to, drawn := v.stage.markOf[t.Node]
		wanted := t.Verdict != unjudged || v.stage.form == codeForm && t.Prob >= v.threshold && v.predicts(a.start)
		if drawn && wanted && len(arcs) < 2*mostArcs {
			arcs = append(arcs, arc(t.Verdict.style(), v.stage.Marks[from], v.stage.Marks[to])...)
		}
	}
	return arcs
}
