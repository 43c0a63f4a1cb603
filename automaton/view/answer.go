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

// solve answers some starts. Each keeps its top targets, and any others that have a verdict.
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
	verdicts := map[graph.NodeID]verdict{}
	judged := v.relation != "" && output == v.opts.Output
	if judged {
		for _, node := range v.trueTargets(row.Start) {
			verdicts[node] = missed
		}
	}
	a := answer{start: row.Start, Shares: row.Shares}
	for node, p := range row.All() {
		a.others++
		if !judged || p < v.threshold || !v.predicts(row.Start) {
			continue
		}
		if verdicts[node] == missed {
			verdicts[node] = right
		} else {
			verdicts[node] = wrong
		}
	}
	for node, p := range row.Trim(top, 0).All() {
		a.targets = append(a.targets, target{node, p, verdicts[node]})
		delete(verdicts, node)
	}
	for node, verdict := range verdicts {
		a.targets = append(a.targets, target{node, row.At(node), verdict})
	}
	slices.SortFunc(a.targets, likelierFirst)
	for _, t := range a.targets {
		if t.Prob > 0 {
			a.others--
		}
	}
	return a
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
