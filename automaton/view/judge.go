package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
)

// DefaultThreshold is the least probability that counts as an edge, for a model that has no threshold.
const DefaultThreshold = 0.1

// A judge knows which edges are predicted, and which are true.
type judge struct {
	threshold float64
	sources   []string // the node types that edges are predicted from; nil means all

	relation string // or "" if nothing is known to be true
	truth    []graph.Pair
}

func (v *View) chooseJudge(ctx context.Context) (err error) {
	v.judge = judge{threshold: cmp.Or(v.opts.Threshold, v.model.Threshold, DefaultThreshold), sources: v.model.Sources}
	name := cmp.Or(v.opts.Relation, v.model.Relation)
	if name == "" {
		if name, err = v.followedRelation(ctx); err != nil {
			return err
		}
	}
	truth, known := v.graph.Relation(name)
	if !known && v.opts.Relation != "" {
		return fmt.Errorf("the graph has no relation %q: it has %q", name, v.graph.Relations())
	}
	if !known {
		return nil
	}
	v.relation, v.truth = name, truth
	if name != v.model.Relation {
		// The model was not told where this relation's edges start.
		v.sources = nil
		for _, pair := range truth {
			if kind := v.graph.Node(pair[0]).Type; !slices.Contains(v.sources, kind) {
				v.sources = append(v.sources, kind)
			}
		}
	}
	return nil
}

// followedRelation returns the graph's only relation, or else the one along which the most of
// a sample of walkers go, if a fair share do.
func (v *View) followedRelation(ctx context.Context) (best string, err error) {
	names := v.graph.Relations()
	if len(names) == 1 {
		return names[0], nil
	}
	const sampled, fairShare = 16, 0.25
	bestShare := fairShare
	for _, name := range names {
		var trial judge
		if trial.truth, _ = v.graph.Relation(name); len(trial.truth) == 0 {
			continue
		}
		var starts []graph.NodeID
		for _, pair := range spread(trial.truth, min(sampled, v.affordableStarts())) {
			starts = append(starts, pair[0])
		}
		result, err := v.chain.Solve(ctx, v.solveOptions(starts, v.opts.Output))
		if err != nil {
			return "", err
		}
		share := 0.0
		for _, row := range result.Rows {
			for _, node := range trial.trueTargets(row.Start) {
				share += row.At(node) / float64(len(starts))
			}
		}
		if share > bestShare {
			best, bestShare = name, share
		}
	}
	return best, nil
}

// predicts reports whether edges are predicted from a node.
func (v *View) predicts(n graph.NodeID) bool {
	return v.sources == nil || slices.Contains(v.sources, v.graph.Node(n).Type)
}

// trueTargets returns the nodes that the true relation pairs with a start, in order.
func (j judge) trueTargets(start graph.NodeID) (targets []graph.NodeID) {
	at, _ := slices.BinarySearchFunc(j.truth, start, func(p graph.Pair, n graph.NodeID) int { return cmp.Compare(p[0], n) })
	for ; at < len(j.truth) && j.truth[at][0] == start; at++ {
		targets = append(targets, j.truth[at][1])
	}
	return targets
}
