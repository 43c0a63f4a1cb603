package automaton

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/sparse"
)

// DefaultTolerance is the default of Options.Tolerance.
const DefaultTolerance = 1e-9

// NoMoves, as Options.Steps, allows only a special action at the start node.
const NoMoves = -1

// Options say what to solve for. The zero value is the exact answer for every start.
type Options struct {
	Starts []graph.NodeID // nil means every node
	Shard  Shard          // the part of Starts to answer
	Output int            // which of Setup.StartStates to start in

	// Steps allows each attempt that many moves and then one special action. 0 means no limit.
	Steps int
	// Tolerance bounds the sum of a row's errors where an engine has to iterate. At the
	// default or below, a probability is also 0 only if it is truly 0 or underflows,
	// unless Top or MinProb leave it out.
	Tolerance float64

	// Top and MinProb shorten each row as Row.Trim does, without ever storing it whole.
	Top     int
	MinProb float64

	Threads int    // 0 means every core
	Engine  Engine // Auto, unless a test or a benchmark forces one
}

// A Shard is one of Count consecutive parts of a list, numbered from 0. Its zero value is
// the whole. The rows of the shards equal those of the whole to the bit.
type Shard struct{ Index, Count int }

// Of returns the shard's part of a list of starts.
func (s Shard) Of(starts []graph.NodeID) ([]graph.NodeID, error) {
	count := cmp.Or(s.Count, 1)
	if s.Index < 0 || s.Index >= count || count > 1<<30 {
		return nil, fmt.Errorf("there is no shard %d among %d", s.Index, count)
	}
	return starts[len(starts)*s.Index/count : len(starts)*(s.Index+1)/count], nil
}

func (o *Options) validate() error {
	switch {
	case o.Steps < NoMoves || o.Top < 0:
		return fmt.Errorf("the number of steps (%d) and of top targets (%d) cannot be negative", o.Steps, o.Top)
	case !(o.Tolerance >= 0 && o.Tolerance < 1):
		return fmt.Errorf("the tolerance must lie between 0 and 1, not %v", o.Tolerance)
	case !(o.MinProb >= 0 && o.MinProb <= 1):
		return fmt.Errorf("the least probability must lie between 0 and 1, not %v", o.MinProb)
	case o.Engine > Stepping || o.Engine != Auto && (o.Engine == Stepping) != (o.Steps != 0):
		return fmt.Errorf("the engine %q cannot solve with a limit of %d steps", o.Engine, o.Steps)
	}
	return nil
}

func (o *Options) trims() bool { return o.Top > 0 || o.MinProb > 0 }

// keepsFaint reports whether a row that has some targets already must also show those whose
// probability is within the tolerance of 0. Trimming would drop them again.
func (o *Options) keepsFaint(targets int) bool {
	return o.Tolerance <= DefaultTolerance && o.MinProb < o.Tolerance && (o.Top == 0 || targets < o.Top)
}

// Solve returns where the walkers stop. It holds every row in memory; [Chain.Stream] does not.
func (c *Chain) Solve(ctx context.Context, opts Options) (*Result, error) {
	p, err := c.newPlan(ctx, opts, nil)
	if err != nil {
		return nil, err
	}
	defer p.release()
	rows := make([]Row, len(p.starts))
	if err := p.answer(ctx, p.starts, rows); err != nil {
		return nil, err
	}
	return &Result{Rows: rows, Engine: p.engine()}, nil
}

var errNoReceiver = errors.New("there is no function to pass the rows to")

// windowBytes is the most memory that a stream's rows take, unless more is needed to keep every core busy.
const windowBytes = 32 << 20

// Stream passes the rows of [Chain.Solve] to emit, some at a time and in order, and returns
// the engine that it chose. The rows are valid only until emit returns. Nothing is computed
// while it runs.
func (c *Chain) Stream(ctx context.Context, opts Options, emit func([]Row) error) (Engine, error) {
	if emit == nil {
		return Auto, errNoReceiver
	}
	p, err := c.newPlan(ctx, opts, nil)
	if err != nil {
		return Auto, err
	}
	defer p.release()
	rowBytes := 128 + 8*c.matrix.Nodes()
	if p.local { // the rows are short, and a wider window factorises each label less often
		rowBytes /= 16
	}
	if opts.Top > 0 {
		rowBytes = min(rowBytes, 128+12*min(opts.Top, c.matrix.Nodes()))
	}
	// Short rows may still be slow ones, so a window is also limited by the work in it.
	round := sparse.Lanes * len(p.workers)
	window := min(windowBytes/rowBytes, (1<<31)/(len(c.matrix.blocks.Entries)+1))
	window = max(window/round, 1) * round
	rows := make([]Row, min(window, len(p.starts)))
	for starts := range slices.Chunk(p.starts, window) {
		if err := p.answer(ctx, starts, rows); err != nil {
			return Auto, err
		}
		if err := emit(rows[:len(starts)]); err != nil {
			return Auto, err
		}
		p.recycleRows()
	}
	return p.engine(), nil
}

// Each passes every row of [Chain.Solve] to visit as soon as it is ready, with its position
// in the shard's starts. The calls come in no order, from several goroutines at once, and a
// row is valid only during its call. It is the fastest way to solve, and holds the least.
func (c *Chain) Each(ctx context.Context, opts Options, visit func(index int, row Row) error) (Engine, error) {
	if visit == nil {
		return Auto, errNoReceiver
	}
	p, err := c.newPlan(ctx, opts, nil)
	if err != nil {
		return Auto, err
	}
	defer p.release()
	p.visit = visit
	return p.engine(), p.answer(ctx, p.starts, make([]Row, len(p.starts)))
}

// answer fills in a row for each start.
func (p *plan) answer(ctx context.Context, starts []graph.NodeID, rows []Row) error {
	for i, start := range starts {
		rows[i] = Row{Start: start}
	}
	tasks := p.tasks(rows[:len(starts)])
	return parallel.For(ctx, len(p.workers), len(tasks), func(worker, i int) error {
		return p.workers[worker].answer(ctx, tasks[i])
	})
}

// A request is one row to fill in, and its position in the list of starts.
type request struct {
	*Row
	index int
}

// tasks cuts rows into pieces of work that do not depend on the number of threads. Except
// for stepping, a piece has one class, because those engines solve one matrix at a time.
func (p *plan) tasks(rows []Row) (tasks [][]request) {
	requests := make([]request, len(rows))
	for i := range rows {
		requests[i] = request{&rows[i], i}
	}
	class := func(r request) int32 { return p.Class(r.Start) }
	if p.engine() == Stepping || p.classes == nil {
		return slices.Collect(slices.Chunk(requests, sparse.Lanes))
	}
	// Class 0 comes last: it is usually the largest, and its small pieces even out the load.
	slices.SortFunc(requests, func(a, b request) int { return cmp.Or(cmp.Compare(class(b), class(a)), a.index-b.index) })
	for len(requests) > 0 {
		n, most := 1, 4*sparse.Lanes
		if class(requests[0]) == 0 {
			most = sparse.Lanes
		}
		for n < min(most, len(requests)) && class(requests[n]) == class(requests[0]) {
			n++
		}
		tasks, requests = append(tasks, requests[:n]), requests[n:]
	}
	return tasks
}
