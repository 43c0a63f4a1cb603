package sampling

import (
	"context"
	"fmt"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/kernel"
)

// An Outcome is how a rollout ends.
type Outcome uint8

const (
	Finished   Outcome = iota // it answered its last node
	Failed                    // it gave no answer
	Unfinished                // it was cut off, or caught in a closed loop

	absent // it never set out, because its start is padding
)

func (o Outcome) String() string {
	if o > Unfinished {
		return fmt.Sprintf("Outcome(%d)", uint8(o))
	}
	return [...]string{"finished", "failed", "unfinished"}[o]
}

// A Walk is the nodes of a rollout's last attempt, from its start to where it ended.
type Walk struct {
	Nodes   []graph.NodeID
	Outcome Outcome
}

// walkBatchSize is small so that the growing ends of all the walks stay in the cache.
const walkBatchSize = 128

// Walks is [Stream] with the walks themselves: opts.Rollouts of them from each start that is
// not padding, in order, whatever their outcome. Each call of emit also gets the rows of the
// starts whose walks are then complete, if any. Both are valid only until emit returns.
//
// A walker that meets a sink backtracks. With a BacktrackFails of 1 its walk therefore ends
// there, which is what DeepWalk and its kin expect. With 0 it starts again, and the walks are
// those that get past every sink.
func Walks(ctx context.Context, chain *automaton.Chain, opts Options, emit func([]Walk, []automaton.Row) error) (actions int64, err error) {
	if emit == nil {
		return 0, errNoEmit
	}
	j, err := newJob(chain, opts)
	if err != nil {
		return 0, err
	}
	j.skips, j.size = true, walkBatchSize
	recorders := make([]*recorder, len(j.batches))
	run := func(worker int, p *part) (err error) {
		b := j.batch(worker)
		if recorders[worker] == nil {
			recorders[worker] = &recorder{places: j.Places, tagged: uint32(j.tagged)}
			b.watch = recorders[worker].record
		}
		if p.actions, err = b.run(ctx, p.task); err == nil {
			recorders[worker].collect(p, b.ends)
		}
		return err
	}
	return j.stream(ctx, run, emit)
}

// A recorder keeps the nodes of each walker's present attempt.
type recorder struct {
	places []kernel.Place
	tagged uint32
	paths  [walkBatchSize][]graph.NodeID
}

func (r *recorder) record(walkers []kernel.Walker) {
	for i := range walkers {
		r.visit(int(walkers[i].ID), walkers[i].Row)
	}
}

func (r *recorder) visit(id int, row uint32) {
	path := &r.paths[id]
	if row >= r.tagged { // an attempt begins
		*path = (*path)[:0]
	}
	*path = append(*path, r.places[row].Node)
}

// collect copies the walks that have ended into p.
func (r *recorder) collect(p *part, ends []end) {
	total := 0
	for id, e := range ends {
		if e.outcome == Unfinished { // it took no action at its last node
			r.visit(id, e.row)
		}
		total += len(r.paths[id])
	}
	if cap(p.nodes) < total || cap(p.nodes) > 4*total+4096 {
		p.nodes = make([]graph.NodeID, 0, total+total/8)
	}
	p.walks, p.nodes = p.walks[:0], p.nodes[:0]
	for id, e := range ends {
		if first := len(p.nodes); e.outcome != absent {
			p.nodes = append(p.nodes, r.paths[id]...)
			p.walks = append(p.walks, Walk{p.nodes[first:len(p.nodes):len(p.nodes)], e.outcome})
		}
	}
}
