package sampling

import (
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// A tally counts the ends of one start's rollouts. After its first use, a start costs
// nothing in proportion to the graph.
type tally struct {
	counts   []int          // by node
	answered []graph.NodeID // the nodes whose count is not 0
	outcomes [absent + 1]int
}

func (t *tally) add(j *job, ends []end) {
	if t.counts == nil && len(ends) > 0 {
		t.counts = make([]int, j.matrix.Nodes())
	}
	// Outcomes are unpredictable, so they are added up without a branch.
	n := len(t.answered)
	answered, counts, places := slices.Grow(t.answered, len(ends))[:n+len(ends)], t.counts, j.Places
	for _, e := range ends {
		t.outcomes[e.outcome]++
		node, finished := places[e.row].Node, oneIf(e.outcome == Finished)
		answered[n] = node
		n += finished & oneIf(counts[node] == 0)
		counts[node] += finished
	}
	t.answered = answered[:n]
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// row returns the estimate, and empties the tally.
func (t *tally) row(start graph.NodeID) automaton.Row {
	n := len(t.answered)
	nodes := append(make([]graph.NodeID, 0, n+1), t.answered...)
	if n*32 < len(t.counts) {
		slices.Sort(nodes)
	} else {
		k, room := 0, nodes[:n+1]
		for node, count := range t.counts {
			room[k] = graph.NodeID(node)
			k += oneIf(count > 0)
		}
	}
	finished, failed, unfinished := t.outcomes[Finished], t.outcomes[Failed]+t.outcomes[absent], t.outcomes[Unfinished]
	total, values := float64(finished+failed+unfinished), make([]float64, 2*n)
	row := automaton.Row{Start: start, Nodes: nodes, Probs: values[:n:n], StdErrs: values[n:]}
	row.Finished, row.Failed, row.Unfinished = float64(finished)/total, float64(failed)/total, float64(unfinished)/total
	for i, node := range nodes {
		p := float64(t.counts[node]) / total
		row.Probs[i], row.StdErrs[i], t.counts[node] = p, math.Sqrt(p*(1-p)/total), 0
	}
	t.answered, t.outcomes = t.answered[:0], [absent + 1]int{}
	return row
}
