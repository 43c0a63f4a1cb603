package train

import (
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// A Score counts how a model's predictions compare with the right pairs.
type Score struct {
	Threshold float64 // the least probability that was taken for an edge

	Found, False, Missed int // right pairs predicted, wrong pairs predicted, right pairs not predicted

	// Ranks holds, for pairs that were ranked, the place of each target among the nodes that
	// are not known to be right, from 1. Nodes that tie share the mean of their places.
	Ranks []float64
}

// Precision is the share of predicted pairs that are right, or 0 if all were missed.
func (s Score) Precision() float64 { return s.share(s.Found, s.Found+s.False) }

// Recall is the share of right pairs that were predicted.
func (s Score) Recall() float64 { return s.share(s.Found, s.Found+s.Missed) }

// F1 is the harmonic mean of precision and recall. All three are 1 if there is no mistake.
func (s Score) F1() float64 { return s.share(2*s.Found, 2*s.Found+s.False+s.Missed) }

func (s Score) share(part, whole int) float64 {
	if s.False+s.Missed == 0 {
		return 1
	}
	return float64(part) / float64(max(whole, 1))
}

// MRR is the mean of the reciprocals of Ranks, or 0 if there are none.
func (s Score) MRR() float64 {
	var sum float64
	for _, rank := range s.Ranks {
		sum += 1 / rank
	}
	return sum / float64(max(len(s.Ranks), 1))
}

// Hits is the share of Ranks that are at most k.
func (s Score) Hits(k int) float64 {
	var hits float64
	for _, rank := range s.Ranks {
		if rank <= float64(k) {
			hits++
		}
	}
	return hits / float64(max(len(s.Ranks), 1))
}

func (s *Score) add(other Score) {
	s.Found, s.False, s.Missed = s.Found+other.Found, s.False+other.False, s.Missed+other.Missed
	s.Ranks = append(s.Ranks, other.Ranks...)
}

// count adds a model's predictions for one query.
func (s *Score) count(m *automaton.Model, q query, row automaton.Row) {
	if m.NoLoops {
		row = WithoutSelf(row)
	}
	for _, node := range q.targets {
		if row.At(node) >= s.Threshold {
			s.Found++
		} else {
			s.Missed++
		}
	}
	q.eachWrong(row, func(p float64) {
		if p >= s.Threshold {
			s.False++
		}
	})
}

// WithoutSelf returns a row in which its own start has the probability 0.
func WithoutSelf(row automaton.Row) automaton.Row {
	if i, found := slices.BinarySearch(row.Nodes, row.Start); found {
		row.Probs = slices.Clone(row.Probs)
		row.Probs[i] = 0
	}
	return row
}

// eachWrong visits the probabilities of the wrong answers that a row lists.
func (q query) eachWrong(row automaton.Row, visit func(p float64)) {
	targets, known := q.targets, q.known
	reaches := func(list *[]graph.NodeID, node graph.NodeID) bool {
		for len(*list) > 0 && (*list)[0] < node {
			*list = (*list)[1:]
		}
		return len(*list) > 0 && (*list)[0] == node
	}
	for i, node := range row.Nodes {
		if !reaches(&targets, node) && !reaches(&known, node) {
			visit(row.Probs[i])
		}
	}
}

// tie is the relative difference below which two probabilities are equal but for rounding.
const tie = 1e-9

// appendRanks appends the filtered rank of each of the query's targets, in a graph of so many nodes.
func (q query) appendRanks(ranks []float64, row automaton.Row, nodes int) []float64 {
	var wrong []float64
	q.eachWrong(row, func(p float64) {
		if p > 0 {
			wrong = append(wrong, p)
		}
	})
	slices.Sort(wrong)
	zeros := nodes - len(q.targets) - len(q.known) - len(wrong)
	for _, node := range q.targets {
		p := row.At(node)
		from, _ := slices.BinarySearch(wrong, p*(1-tie))
		to, _ := slices.BinarySearch(wrong, p*(1+tie))
		tied := to - from
		if p == 0 {
			tied = zeros
		}
		ranks = append(ranks, 1+float64(len(wrong)-to)+float64(tied)/2)
	}
	return ranks
}

// AddUnanswerable counts n pairs with a node that the graph lacks. Each is missed, and ranks
// as if all of the graph's nodes tied.
func (s *Score) AddUnanswerable(n int, g *graph.Graph) {
	s.add(Score{Missed: n, Ranks: slices.Repeat([]float64{float64(g.NumNodes()+1) / 2}, n)})
}
