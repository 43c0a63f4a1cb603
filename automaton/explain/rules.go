package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gfsa-go/gfsa/automaton"
)

// A Rule is one choice of a policy, and the situation in which it is offered.
type Rule struct {
	Variant, State int
	NodeType       string
	In             string // the in-edge type, or "" at the start

	// A rule moves along Out and takes the state Next or, if Out is "", takes Action.
	Out    string
	Next   int
	Action automaton.Action

	Prob float64 // the chance of this choice in that situation
	Uses float64 // how often the counted walks are expected to make it, in all
}

// rules yields the rules of one distribution, each with its position in the params' values.
func rules(p *automaton.RoutingParams, d automaton.Distribution) iter.Seq2[int, Rule] {
	return func(yield func(int, Rule) bool) {
		route, choices := p.Builder().InRoutes()[d.InRoute], slices.Collect(p.Choices(d))
		largest, sum := 0.0, 0.0
		for _, i := range choices {
			largest = max(largest, p.Values()[i])
		}
		for _, i := range choices {
			sum += p.Values()[i] / largest
		}
		moves := len(route.Out) * p.States()
		for choice, i := range choices {
			r := Rule{Variant: d.Variant, State: d.State, NodeType: route.NodeType, In: route.In, Prob: p.Values()[i] / largest / sum}
			if choice < moves {
				r.Out, r.Next = route.Out[choice/p.States()], choice%p.States()
			} else {
				r.Action = p.Builder().Actions()[choice-moves]
			}
			if !yield(i, r) {
				return
			}
		}
	}
}

// Usage counts how often walks use each rule of one policy, over any number of graphs. It
// follows one walker from each start, and looks at the attempt that decides its outcome:
// those that it backtracked from are left out. The zero value is empty.
type Usage struct {
	Starts int     // how many walkers set out
	Walks  float64 // how many of them are expected to have the outcome that was counted

	params *automaton.RoutingParams
	counts []float64
}

// Answers counts the rules of the walks that finish: those that make the automaton's answers.
func Answers(ctx context.Context, chain *automaton.Chain, opts automaton.Options) (*Usage, error) {
	return count(ctx, chain, opts, true)
}

// Failures counts the rules of the walks that give no answer.
func Failures(ctx context.Context, chain *automaton.Chain, opts automaton.Options) (*Usage, error) {
	return count(ctx, chain, opts, false)
}

func count(ctx context.Context, chain *automaton.Chain, opts automaton.Options, finished bool) (*Usage, error) {
	starts, err := chain.Starts(opts.Starts, opts.Output)
	if err != nil {
		return nil, err
	}
	if starts, err = opts.Shard.Of(starts); err != nil {
		return nil, err
	}
	counts, walks, err := chain.CountChoices(ctx, opts, finished)
	if err != nil {
		return nil, err
	}
	return &Usage{len(starts), walks, chain.Matrix().Params(), counts.Values()}, nil
}

// Add adds the usage of the same routing params on another graph.
func (u *Usage) Add(other *Usage) error {
	switch {
	case other.params == nil:
		return nil
	case u.params == nil:
		u.params, u.counts = other.params, make([]float64, len(other.counts))
	case u.params != other.params:
		return errors.New("the two usages count the rules of different routing params")
	}
	u.Starts += other.Starts
	u.Walks += other.Walks
	floats.Add(u.counts, other.counts)
	return nil
}

// Rules returns the rules that are used at all, the most used first.
func (u *Usage) Rules() (used []Rule) {
	if u.params == nil {
		return nil
	}
	for d := range u.params.Distributions() {
		for i, r := range rules(u.params, d) {
			if r.Uses = u.counts[i]; r.Uses > 0 {
				used = append(used, r)
			}
		}
	}
	slices.SortStableFunc(used, func(a, b Rule) int { return cmp.Compare(b.Uses, a.Uses) })
	return used
}

// Policy reads a model without any graph. It returns the main rules, the surest first: in each
// situation the choices that are at least half as likely as the likeliest. It leaves out the
// states that no main rule leads to from the start of the given output relation.
func Policy(m *automaton.Model, output int) ([]Rule, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	starts := m.StartStates
	if len(starts) == 0 {
		starts = []int{0}
	}
	if output < 0 || output >= len(starts) {
		return nil, fmt.Errorf("there is no output %d: the model's are 0 to %d", output, len(starts)-1)
	}
	var main []Rule
	moved := make([][]Rule, m.Params.States()) // the main rules after a move, by state
	largest := m.Params.Max()
	for d := range m.Params.Distributions() {
		for i, r := range rules(m.Params, d) {
			switch {
			case m.Params.Values()[i] < largest.At(d.Variant, d.InRoute)[d.State]/2:
			case r.In != "":
				moved[r.State] = append(moved[r.State], r)
			case r.State == starts[output]:
				main = append(main, r)
			}
		}
	}
	for i := 0; i < len(main); i++ {
		if r := main[i]; r.Out != "" {
			main, moved[r.Next] = append(main, moved[r.Next]...), nil
		}
	}
	slices.SortStableFunc(main, func(a, b Rule) int { return cmp.Compare(b.Prob, a.Prob) })
	return main, nil
}

// ByChoice groups the rules in which one state and variant make the same choice, at whatever
// kind of node. The groups, and the rules in each, keep the order in which they first appear.
func ByChoice(rules []Rule) (groups [][]Rule) {
	numbers := map[Rule]int{}
	for _, r := range rules {
		choice := Rule{Variant: r.Variant, State: r.State, Out: r.Out, Next: r.Next, Action: r.Action}
		if _, seen := numbers[choice]; !seen {
			numbers[choice], groups = len(groups), append(groups, nil)
		}
		groups[numbers[choice]] = append(groups[numbers[choice]], r)
	}
	return groups
}
