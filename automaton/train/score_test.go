package train

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

func TestTiesShareTheirMeanRank(t *testing.T) {
	q := query{targets: []graph.NodeID{2}}
	assert.Equal(t, []float64{3}, q.appendRanks(nil, automaton.Row{}, 5))
}

func TestRanksAndCountsMatchTheirDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		probs := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0, 0.01, 0.1, 0.2}), 1, 12).Draw(t, "probs")
		var q query
		var row automaton.Row
		var wrong []float64
		for node, p := range probs {
			switch rapid.IntRange(0, 3).Draw(t, "kind") {
			case 0:
				q.targets = append(q.targets, graph.NodeID(node))
			case 1:
				q.known = append(q.known, graph.NodeID(node))
			default:
				wrong = append(wrong, p)
			}
			if p > 0 || rapid.Bool().Draw(t, "listed") {
				row.Nodes, row.Probs = append(row.Nodes, graph.NodeID(node)), append(row.Probs, p)
			}
		}
		want, got := Score{Threshold: 0.1}, Score{Threshold: 0.1}
		want.False = len(slices.DeleteFunc(slices.Clone(wrong), func(p float64) bool { return p < 0.1 }))
		for _, node := range q.targets {
			rank := 1.0
			for _, p := range wrong {
				if p > probs[node] {
					rank++
				} else if p == probs[node] {
					rank += 0.5
				}
			}
			if want.Ranks = append(want.Ranks, rank); probs[node] >= 0.1 {
				want.Found++
			} else {
				want.Missed++
			}
		}
		got.count(new(automaton.Model), q, row)
		got.Ranks = q.appendRanks(nil, row, len(probs))
		require.Equal(t, want, got)
	})
}

func TestScore(t *testing.T) {
	s := Score{Found: 6, False: 2, Missed: 6, Ranks: []float64{1, 2, 4, 4}}
	assert.Equal(t, []float64{0.75, 0.5, 0.6, 0.5, 0.5}, []float64{s.Precision(), s.Recall(), s.F1(), s.MRR(), s.Hits(3)})
	assert.Zero(t, Score{Missed: 1}.Precision())
	assert.Equal(t, 1.0, Score{}.F1())
}

func TestALevelsThresholdCountsExactlyItsProbabilities(t *testing.T) {
	for _, p := range []float64{1, 0.75, 0.5, 0.4999, 0x1p-20, 3e-9, 1e-40, 0} {
		var h histogram
		h.right[levelOf(p)]++
		for level := 1; level < levels-1; level++ {
			s := h.scoreAt(level)
			assert.Equal(t, p >= s.Threshold, s.Found == 1, "%v at level %d", p, level)
		}
	}
}
