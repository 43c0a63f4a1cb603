package sampling

import (
	"context"
	"iter"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/internal/rng"
)

// A job is one call's options and all that its goroutines share.
type job struct {
	Options
	layout
	*tables
	given      bool // whether variants are drawn from given weights
	drawsState bool // whether the start state is drawn, rather than startState
	startState uint32

	skips bool // whether rollouts that restart very often may skip to their last attempt
	leaps bool // whether slow rollouts may skip to their ends, which leaves no path
	size  int  // the most walkers in a task

	batches []*batch // for each worker
}

func newJob(chain *automaton.Chain, opts Options) (*job, error) {
	opts, err := opts.resolve(chain)
	if err != nil {
		return nil, err
	}
	setup := chain.Setup()
	j := &job{
		Options: opts, layout: layoutOf(chain),
		given:      setup.Variants == automaton.Given,
		drawsState: setup.StartDistribution.Shape != nil,
		startState: uint32(setup.StartStates[opts.Output]),
		size:       batchSize,
		batches:    make([]*batch, parallel.Workers(opts.Threads)),
	}
	j.tables, err = tablesOf(chain)
	return j, err
}

func (j *job) batch(worker int) *batch {
	if j.batches[worker] == nil {
		j.batches[worker] = &batch{job: j, random: rng.New(0), weights: make([]float64, max(j.matrix.States(), j.matrix.Variants()))}
	}
	return j.batches[worker]
}

// tasks yields the work for some starts in order: several whole starts at a time if they
// fit in a batch, and otherwise pieces of one.
func (j *job) tasks(starts []graph.NodeID) iter.Seq[task] {
	return func(yield func(task) bool) {
		for some := range slices.Chunk(starts, max(j.size/j.Rollouts, 1)) {
			for first := 0; first < j.Rollouts; first += j.size {
				if !yield(task{some, first, min(j.size, j.Rollouts-first)}) {
					return
				}
			}
		}
	}
}

// A part is a task and its results. Its memory is reused from one window to the next.
type part struct {
	task
	actions int64
	rows    []automaton.Row // if it has whole starts
	ends    []end           // if not
	walks   []Walk
	nodes   []graph.NodeID // what the walks share
}

// A window is at most windowTasks for each worker, and should hold about windowNodes nodes of walks for each.
const (
	windowTasks = 128
	windowNodes = 1 << 19
)

// stream runs the tasks a window at a time, and passes each window's results to emit. For each
// task it calls run, which must leave the task's ends in the worker's batch.
func (j *job) stream(ctx context.Context, run func(worker int, p *part) error, emit func([]Walk, []automaton.Row) error) (actions int64, err error) {
	var (
		parts   []part
		walks   []Walk
		rows    []automaton.Row
		pieces  tally // of the start that is split among tasks
		workers = len(j.batches)
		window  = workers // it grows once the length of the walks is known
	)
	if j.leaps {
		window *= windowTasks
	}
	flush := func() error {
		err := parallel.For(ctx, workers, len(parts), func(worker, i int) error {
			p := &parts[i]
			if err := run(worker, p); err != nil {
				return err
			}
			j.batch(worker).summarise(p)
			return nil
		})
		if err != nil {
			return err
		}
		nodes := 1
		walks, rows = walks[:0], rows[:0]
		for i := range parts {
			p := &parts[i]
			actions, nodes = actions+p.actions, nodes+len(p.nodes)
			walks, rows = append(walks, p.walks...), append(rows, p.rows...)
			if pieces.add(j, p.ends); p.first > 0 && p.first+p.count == j.Rollouts {
				rows = append(rows, j.trim(pieces.row(p.starts[0])))
			}
		}
		window = workers * min(max(windowNodes*len(parts)/nodes, 1), windowTasks, 4*window/workers)
		parts = parts[:0]
		return emit(walks, rows)
	}
	for t := range j.tasks(j.Starts) {
		if len(parts) == window {
			if err := flush(); err != nil {
				return actions, err
			}
		}
		parts = slices.Grow(parts, 1)[:len(parts)+1]
		parts[len(parts)-1].task = t
	}
	if len(parts) > 0 {
		err = flush()
	}
	return actions, err
}

// summarise keeps what the rows need of the batch's ends.
func (b *batch) summarise(p *part) {
	p.rows, p.ends = p.rows[:0], p.ends[:0]
	if p.count < b.Rollouts {
		p.ends = append(p.ends, b.ends...)
		return
	}
	for i, start := range p.starts {
		b.tally.add(b.job, b.ends[i*p.count:][:p.count])
		p.rows = append(p.rows, b.trim(b.tally.row(start)))
	}
}

func (j *job) trim(row automaton.Row) automaton.Row {
	if j.Top > 0 || j.MinProb > 0 {
		return row.Trim(j.Top, j.MinProb)
	}
	return row
}
