package explain_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/explain"
	"github.com/gfsa-go/gfsa/graph"
)

// An oracle follows walkers on a plain graph, straight from its edges and the model's params.
type oracle struct {
	*graph.Graph
	model *automaton.Model
	chain *automaton.Chain
	start graph.NodeID
}

type position struct {
	node  graph.NodeID
	state int
	in    string
}

// A choice is a rule, and where it leads: to a position if its Out is set and the edge exists.
type choice struct {
	rule    explain.Rule
	prob    float64
	to      position
	moves   bool
	outcome automaton.Action
}

func drawOracle(t *rapid.T) *oracle {
	b, nodes := graph.NewBuilder(nil), rapid.IntRange(1, 5).Draw(t, "nodes")
	node := rapid.Int32Range(0, int32(nodes-1))
	for i := range nodes {
		b.AddNode(graph.Node{ID: fmt.Sprint(i), Type: []string{"p", "q"}[i%2], Label: []string{"x", "", "x"}[i%3]})
	}
	for range rapid.IntRange(0, 7).Draw(t, "edges") {
		b.Link(node.Draw(t, "source"), rapid.SampledFrom([]string{"a", "b"}).Draw(t, "type"), node.Draw(t, "target")).Weight(rapid.Float64Range(1, 3).Draw(t, "weight"))
	}
	o := &oracle{Graph: must(b.Build()), start: node.Draw(t, "start"), model: &automaton.Model{}}
	init := automaton.Init{States: rapid.SampledFrom([]int{1, 2, 9}).Draw(t, "states"), Stop: 0.6, StateChange: 0.4, Noise: 0.1, Seed: rapid.Uint64().Draw(t, "seed")}
	if rapid.Bool().Draw(t, "same label") {
		init.Variants, o.model.Variants = 2, automaton.SameLabel
	}
	o.model.Params = must(must(automaton.NewBuilder(o.Schema())).InitRoutingParams(init))
	o.model.BacktrackFails = rapid.SampledFrom([]float64{0.001, 0.3}).Draw(t, "backtrack fails")
	o.chain = must(automaton.Compile(o.Graph, o.model))
	return o
}

func (o *oracle) choices(at position) (all []choice) {
	p, rule := o.model.Params, explain.Rule{State: at.state, NodeType: o.Node(at.node).Type, In: at.in}
	if o.model.Variants == automaton.SameLabel && o.Label(at.node) != "" && o.Label(at.node) == o.Label(o.start) {
		rule.Variant = 1
	}
	inRoute := slices.IndexFunc(p.Builder().InRoutes(), func(r automaton.InRoute) bool { return r.NodeType == rule.NodeType && r.In == at.in })
	for i, prob := range p.Special().At(rule.Variant, inRoute, at.state) {
		special := rule
		special.Action = automaton.Action(i)
		all = append(all, choice{rule: special, prob: prob, outcome: special.Action})
	}
	route := p.Builder().InRoutes()[inRoute]
	for out, name := range route.Out {
		weights, total := map[graph.NodeID]float64{}, 0.0
		for m, weight := range o.Moves() {
			if m.Source == at.node && int(m.Out) == out {
				weights[m.Target], total = weights[m.Target]+weight, total+weight
			}
		}
		for next, prob := range p.Move().At(rule.Variant, route.First+out, at.state) {
			if rule.Out, rule.Next = name, next; total == 0 {
				all = append(all, choice{rule: rule, prob: prob, outcome: automaton.Backtrack})
			}
			for target, weight := range weights {
				all = append(all, choice{rule: rule, prob: prob * weight / total, moves: true, to: position{target, next, graph.PlainIn}})
			}
		}
	}
	return all
}

func (o *oracle) everyChoice() map[position][]choice {
	first := position{node: o.start}
	all := map[position][]choice{first: o.choices(first)}
	for node := range graph.NodeID(o.NumNodes()) {
		for state := range o.model.Params.States() {
			at := position{node, state, graph.PlainIn}
			all[at] = o.choices(at)
		}
	}
	return all
}

// likeliest relaxes every choice until nothing improves, as Bellman and Ford do.
func (o *oracle) likeliest() []float64 {
	all, best, finishes := o.everyChoice(), map[position]float64{{node: o.start}: 1}, make([]float64, o.NumNodes())
	for changed := true; changed; {
		changed = false
		for at, prob := range maps.Clone(best) {
			for _, c := range all[at] {
				if c.moves && prob*c.prob > best[c.to] {
					best[c.to], changed = prob*c.prob, true
				} else if !c.moves && c.outcome == automaton.Finish {
					finishes[at.node] = max(finishes[at.node], prob*c.prob)
				}
			}
		}
	}
	return finishes
}

func TestLikeliestWalks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := drawOracle(t)
		walks := must(explain.From(context.Background(), o.chain, o.start, 0))
		for target, want := range o.likeliest() {
			walk := walks.To(graph.NodeID(target))
			require.Equal(t, walk, must(explain.Likeliest(context.Background(), o.chain, o.start, graph.NodeID(target), 0)))
			if want == 0 {
				require.Nil(t, walk)
				continue
			}
			require.InEpsilon(t, want, walk.Probability, 1e-9)
			require.Equal(t, o.start, walk.Steps[0].Node)
			require.EqualValues(t, target, walk.Steps[len(walk.Steps)-1].Node)
			product := 1.0
			for i, s := range walk.Steps {
				product *= s.Prob
				require.True(t, slices.ContainsFunc(o.choices(position{s.Node, s.State, s.In}), func(c choice) bool {
					next := walk.Steps[min(i+1, len(walk.Steps)-1)]
					leads := c.moves && c.to == position{next.Node, next.State, next.In} || s.Out == "" && c.outcome == automaton.Finish
					return c.rule.Out == s.Out && leads && math.Abs(c.prob-s.Prob) < 1e-12
				}), "step %d of %+v is no choice", i, walk)
			}
			require.InEpsilon(t, want, product, 1e-9)
		}
	})
}

// uses iterates the visits to each position, and the weight of the endings that count from there on.
func (o *oracle) uses(counted [3]float64) (map[explain.Rule]float64, float64) {
	all, first := o.everyChoice(), position{node: o.start}
	visits, worth, decisive := map[position]float64{}, map[position]float64{}, map[position]float64{}
	after := func(c choice, values map[position]float64, endings [3]float64) float64 {
		if c.moves {
			return c.prob * values[c.to]
		}
		return c.prob * endings[c.outcome]
	}
	for change := 1.0; change > 1e-13; {
		next := map[position]float64{first: 1}
		change = 0
		for at, choices := range all {
			var w, d float64
			for _, c := range choices {
				w, d = w+after(c, worth, counted), d+after(c, decisive, [3]float64{1, o.model.BacktrackFails, 1})
				if c.moves {
					next[c.to] += visits[at] * c.prob
				}
			}
			change, worth[at], decisive[at] = max(change, d-decisive[at]), w, d
		}
		for at, count := range next {
			change = max(change, count-visits[at])
		}
		visits = next
	}
	uses := map[explain.Rule]float64{}
	for at, choices := range all {
		for _, c := range choices {
			uses[c.rule] += visits[at] * after(c, worth, counted) / decisive[first]
		}
	}
	return uses, worth[first] / decisive[first]
}

func TestUsage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o, count, counted := drawOracle(t), explain.Answers, [3]float64{automaton.Finish: 1}
		if rapid.Bool().Draw(t, "failures") {
			count, counted = explain.Failures, [3]float64{automaton.Backtrack: o.model.BacktrackFails, automaton.Fail: 1}
		}
		engine := rapid.SampledFrom([]automaton.Engine{automaton.Elimination, automaton.Iteration}).Draw(t, "engine")
		once := must(count(context.Background(), o.chain, automaton.Options{Starts: []graph.NodeID{o.start}, Engine: engine, Tolerance: 1e-13}))
		var twice explain.Usage
		require.NoError(t, twice.Add(once))
		require.NoError(t, twice.Add(once))
		want, walks := o.uses(counted)
		require.Equal(t, 2, twice.Starts)
		require.InDelta(t, 2*walks, twice.Walks, 1e-8)
		last := math.Inf(1)
		for _, r := range twice.Rules() {
			got := r.Uses
			require.LessOrEqual(t, got, last)
			last, r.Uses, r.Prob = got, 0, 0
			require.Positive(t, want[r], "%+v is never used", r)
			require.InDelta(t, 2*want[r], got, 1e-8)
			delete(want, r)
		}
		for r, uses := range want {
			require.Less(t, uses, 1e-8, "%+v is left out", r)
		}
	})
}

// ring returns a cycle, and a model with no choices yet. Its in-route 0 follows a move, and 1 is the start.
func ring(nodes, states int) (*graph.Graph, *automaton.Model) {
	b := graph.NewBuilder(nil)
	for i := range nodes {
		b.Link(b.Node(fmt.Sprint(i)), "next", b.Node(fmt.Sprint((i+1)%nodes)))
	}
	g := must(b.Build())
	return g, &automaton.Model{Params: must(must(automaton.NewBuilder(g.Schema())).NewRoutingParams(1, states))}
}

func TestClosedLoopsAndUnreachedStates(t *testing.T) {
	g, model := ring(3, 3)
	move, special := model.Params.Move(), model.Params.Special()
	for inRoute, route := range model.Params.Builder().InRoutes() {
		move.At(0, route.First, 0)[1], special.At(0, inRoute, 0)[automaton.Finish] = 3, 1
		move.At(0, route.First, 1)[1] = 1
		special.At(0, inRoute, 2)[automaton.Fail] = 1
	}
	chain := must(automaton.Compile(g, model))
	answers := must(explain.Answers(t.Context(), chain, automaton.Options{}))
	assert.Equal(t, []explain.Rule{{NodeType: "node", Action: automaton.Finish, Prob: 0.25, Uses: 0.75}}, answers.Rules())
	failures := must(explain.Failures(t.Context(), chain, automaton.Options{}))
	assert.InDelta(t, 2.25, failures.Walks, 1e-12)
	assert.Len(t, failures.Rules(), 2)
	assert.Nil(t, must(explain.Likeliest(t.Context(), chain, 0, 1, 0)))

	assert.Equal(t, []explain.Rule{
		{State: 1, NodeType: "node", In: graph.PlainIn, Out: "next", Next: 1, Prob: 1},
		{NodeType: "node", Out: "next", Next: 1, Prob: 0.75},
	}, must(explain.Policy(model, 0)))
}

func TestLongWalkKeepsItsLogProbability(t *testing.T) {
	const nodes = 2000
	g, model := ring(nodes, 1)
	for inRoute, route := range model.Params.Builder().InRoutes() {
		model.Params.Move().At(0, route.First, 0)[0], model.Params.Special().At(0, inRoute, 0)[automaton.Finish] = 1, 1
	}
	chain := must(automaton.Compile(g, model))
	walk := must(explain.Likeliest(t.Context(), chain, 0, nodes-1, 0))
	assert.Len(t, walk.Steps, nodes)
	assert.InEpsilon(t, -nodes*math.Ln2, walk.LogProbability, 1e-12)

	_, err := explain.Likeliest(t.Context(), chain, 0, nodes, 0)
	assert.ErrorContains(t, err, "the target 2000 is outside")
	_, err = explain.From(t.Context(), chain, 0, 1)
	assert.ErrorContains(t, err, "no output 1")
	_, err = explain.Policy(model, 1)
	assert.ErrorContains(t, err, "no output 1")
}
