package sampling

import (
	"cmp"
	"fmt"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// DefaultRollouts is the default of Options.Rollouts.
const DefaultRollouts = 1000

// Options say what to sample. The zero value is DefaultRollouts rollouts of any length from every node.
type Options struct {
	Starts []graph.NodeID  // nil means every node
	Shard  automaton.Shard // the part of Starts to answer
	Output int             // which of Setup.StartStates to start in

	Rollouts int // from each start
	// Steps allows a rollout that many actions over all its attempts, special ones included.
	// 0 means no limit.
	Steps int
	Seed  uint64

	// Top and MinProb shorten each row as Row.Trim does.
	Top     int
	MinProb float64

	Threads int // 0 means every core
}

// resolve checks the options, fills in their defaults, and cuts Starts down to the shard.
func (o Options) resolve(chain *automaton.Chain) (Options, error) {
	switch {
	case o.Rollouts < 0 || o.Steps < 0 || o.Top < 0:
		return o, fmt.Errorf("the number of rollouts (%d), of steps (%d) and of top targets (%d) cannot be negative", o.Rollouts, o.Steps, o.Top)
	case !(o.MinProb >= 0 && o.MinProb <= 1):
		return o, fmt.Errorf("the least probability must lie between 0 and 1, not %v", o.MinProb)
	}
	o.Rollouts = cmp.Or(o.Rollouts, DefaultRollouts)
	starts, err := chain.Starts(o.Starts, o.Output)
	if err != nil {
		return o, err
	}
	o.Starts, err = o.Shard.Of(starts)
	return o, err
}

func (o Options) from(start graph.NodeID) Options {
	o.Starts, o.Shard = []graph.NodeID{start}, automaton.Shard{}
	return o
}
