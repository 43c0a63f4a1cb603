package train

import (
	"context"
	"math"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// Probabilities are counted by level: level i holds those from 2^−i up to the level before.
// The last holds all that are smaller, and 0.
const levels = 64

// lowestThreshold is the level below which training no longer pushes wrong answers down.
const lowestThreshold = 26

func levelOf(p float64) int {
	const one = 1023 // the exponent bits of 1
	return min(max(one-int(math.Float64bits(p)>>52), 0), levels-1)
}

// A histogram counts the right and wrong answers on each level.
type histogram struct{ right, wrong [levels]int }

func (h *histogram) add(other *histogram) {
	for i := range levels {
		h.right[i] += other.right[i]
		h.wrong[i] += other.wrong[i]
	}
}

// scoreAt returns the score with the threshold at the foot of a level.
func (h *histogram) scoreAt(level int) Score {
	s := Score{Threshold: math.Ldexp(1, -level)}
	for i := range levels {
		if i <= level {
			s.Found, s.False = s.Found+h.right[i], s.False+h.wrong[i]
		} else {
			s.Missed += h.right[i]
		}
	}
	return s
}

// riskAt is 1 − F1 as it may be expected on new and larger graphs. An answer near the
// threshold counts partly as a mistake. And since a probability is a product along a walk,
// some of the right answers are moved to where longer walks would put them.
func (h *histogram) riskAt(level int, stretch float64) float64 {
	crosses := func(distance float64) float64 { return 1 / (1 + math.Exp(distance)) }
	edge := float64(level) + 0.5
	var right, missed, wrong float64
	for i := range levels {
		at := float64(i)
		right += float64(h.right[i])
		missed += float64(h.right[i]) * (crosses(edge-at) + crosses(edge-at*stretch)) / 2
		if i < levels-1 {
			wrong += float64(h.wrong[i]) * crosses(at-edge)
		}
	}
	return (missed + wrong) / max(2*right-missed+wrong, 1)
}

// A verdict is a model's result on the validation data, at its best threshold.
type verdict struct {
	Score
	risk float64 // what the search minimises; unlike a count of mistakes, it rarely ties
}

func (v verdict) perfect() bool { return v.False+v.Missed == 0 }

// validate scores a model on the validation data, and chooses a threshold if it has none.
func (p *problem) validate(ctx context.Context, m *automaton.Model, threads int) (verdict, error) {
	type part struct {
		histogram
		ranks []float64
	}
	parts := make([]part, len(p.validation))
	err := parallel.For(ctx, threads, len(parts), func(_, i int) error {
		e, part := p.validation[i], &parts[i]
		enc, err := e.encoded()
		if err != nil {
			return err
		}
		return e.answer(ctx, m, 1, func(q query, row automaton.Row) {
			for _, node := range q.targets {
				part.right[levelOf(row.At(node))]++
			}
			q.eachWrong(row, func(p float64) { part.wrong[levelOf(p)]++ })
			if p.ranked {
				part.ranks = q.appendRanks(part.ranks, row, enc.Nodes)
			}
		})
	})
	if err != nil {
		return verdict{}, err
	}
	var all part
	for i := range parts {
		all.add(&parts[i].histogram)
		all.ranks = append(all.ranks, parts[i].ranks...)
	}

	stretch := 1.5
	if p.ranked {
		stretch = 1 // the model stays on this graph
	}
	best := verdict{risk: math.Inf(1)}
	first, last := 1, lowestThreshold
	if m.Threshold > 0 {
		first, last = levelOf(m.Threshold), levelOf(m.Threshold)
	}
	for level := first; level <= last; level++ {
		if risk := all.riskAt(level, stretch); risk < best.risk {
			best = verdict{all.scoreAt(level), risk}
		}
	}
	if best.Ranks = all.ranks; p.ranked {
		best.risk = 1 - best.MRR() + best.risk/1000
	}
	return best, nil
}
