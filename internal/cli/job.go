package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/export"
	"github.com/gfsa-go/gfsa/automaton/train"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/pad"
)

// collectedEntries is the largest starts × nodes that a graph of a data set may have to be
// answered on one thread and held in memory. A larger one is streamed on all threads.
const collectedEntries = 1 << 20

// maxPaddingNodes may be added to any graph, and a larger one may be doubled. Each costs as
// much memory as a real node without edges.
const maxPaddingNodes = 1 << 20

// A job is a query on one graph.
type job struct {
	part  export.Part
	model *automaton.Model
	chain *automaton.Chain

	// What to ask the chain.
	starts  []graph.NodeID
	shard   automaton.Shard
	output  int
	top     int
	minProb float64
	threads int

	onlySources bool // the model's Sources limit the starts
	dropsSelf   bool // no start is its own target

	// What came of it.
	rows            []automaton.Row // if they were collected
	notes           []string
	engine          string
	actions         int64
	encode, compute seconds
}

// prepare sets the walker on a graph. Goroutines may call it at once.
func (q *query) prepare(g *graph.Graph, index int, shard automaton.Shard) (*job, error) {
	flags := q.flags
	j := &job{shard: shard, output: flags.walker.output, top: flags.top, minProb: flags.minProb, threads: q.threads}
	j.part = export.Part{Graph: g, Index: index, Names: q.input.nodeNames(g)}
	if 0 < flags.padNodes && flags.padNodes < g.NumNodes() {
		return nil, fmt.Errorf("its %d nodes do not fit --pad-nodes %d", g.NumNodes(), flags.padNodes)
	}
	if most := g.NumNodes() + max(g.NumNodes(), maxPaddingNodes); flags.padNodes > most {
		return nil, fmt.Errorf("--pad-nodes %d is past the limit of %d for a graph of %s", flags.padNodes, most, count(g.NumNodes(), "node"))
	}
	began := time.Now()
	var err error
	if j.model, err = q.walker.modelFor(g); err != nil {
		return nil, err
	}
	starts, err := flags.starts.find(g, j.part.Names, j.model.Sources, q.input.dataSet)
	if err != nil {
		return nil, err
	}
	encoded, err := j.model.Encode(g)
	if err == nil && flags.padNodes > 0 {
		encoded, err = pad.Graph(encoded, pad.Config{Nodes: flags.padNodes})
	}
	if err != nil {
		return nil, err
	}
	j.encode.since(began)

	began = time.Now()
	if j.chain, err = j.model.Chain(encoded); err != nil {
		return nil, err
	}
	j.compute.since(began)
	j.part.Nodes = j.chain.Matrix().Nodes()
	return j, q.chooseStarts(j, starts)
}

func (q *query) chooseStarts(j *job, given []graph.NodeID) (err error) {
	if j.starts, err = j.chain.Starts(given, j.output); err != nil {
		return err
	}
	if q.flags.predict {
		j.minProb = max(j.minProb, j.model.Threshold)
		if j.dropsSelf = j.model.NoLoops; j.dropsSelf && j.top > 0 {
			j.top = min(j.top, j.part.Nodes) + 1 // the start may take one of the places
		}
	}
	// A listing for source code would otherwise be mostly of nodes that the model was not trained on.
	j.onlySources = q.flags.predict || q.input.code && given == nil && !q.writesArray()
	for _, start := range given {
		if !j.answers(start) {
			j.notes = append(j.notes, j.whyNothingFrom(start))
		}
	}
	// An array keeps a row for every start, so that its rows and columns line up.
	if !q.writesArray() {
		j.starts = slices.DeleteFunc(j.starts, func(start graph.NodeID) bool { return !j.answers(start) })
	}
	j.part.Starts, err = j.shard.Of(j.starts)
	return err
}

func (j *job) whyNothingFrom(start graph.NodeID) string {
	const mostListed = 5
	node, sources := j.part.Graph.Node(start), strings.Join(j.model.Sources, ", ")
	if j.part.Names != nil {
		node.ID = j.part.Names[start]
	}
	if len(j.model.Sources) > mostListed {
		sources = count(len(j.model.Sources), "other type") + ", which gfsa info lists for the model"
	}
	return fmt.Sprintf("the model predicts nothing from node %q, whose type is %s: it starts from %s", node.ID, node.Type, sources)
}

// answers reports whether a start can have edges in the output.
func (j *job) answers(start graph.NodeID) bool {
	g := j.part.Graph
	return int(start) < g.NumNodes() && (!j.onlySources || isSource(j.model, g, start))
}

func (q *query) writesArray() bool { return q.format == export.NPY || q.format == export.NPZ }

func (q *query) begin(j *job) ([]graph.NodeID, error) {
	defer q.stats.Write.since(time.Now())
	if !q.noted { // every graph of a data set may have the same to say
		for _, note := range j.notes {
			q.note("%s", note)
		}
		q.noted = j.notes != nil
	}
	return q.writer.Begin(j.part)
}

// stream computes a job's rows on all threads, and writes them as they come.
func (q *query) stream(ctx context.Context, j *job) error {
	starts, err := q.begin(j)
	if err != nil {
		return err
	}
	if j.shard.Count == 0 {
		j.starts = starts // a slice may have narrowed them
	}
	if !q.input.dataSet {
		q.beginProgress("starts", len(starts))
	}
	began, written := time.Now(), q.stats.Write
	var writeErr error
	if s, solves := q.method.(*solver); solves && q.writer.AnyOrder() {
		writeErr, err = q.writeInAnyOrder(ctx, s, j)
	} else {
		err = q.method.stream(ctx, j, func(rows []automaton.Row) error {
			if !q.input.dataSet {
				q.advance(len(rows))
			}
			writeErr = q.write(j, rows)
			return writeErr
		})
	}
	if writeErr != nil {
		return writeErr
	}
	j.compute.since(began)
	q.stats.Encode += j.encode
	q.stats.Compute += j.compute - (q.stats.Write - written)
	q.record(j)
	return q.input.blame(j.part.Index, err)
}

// writeInAnyOrder has each thread write its own rows, which then never leave the cache.
// The time spent writing is the threads' average.
func (q *query) writeInAnyOrder(ctx context.Context, s *solver, j *job) (writeErr, err error) {
	var writing atomic.Int64
	var failed sync.Once
	engine, err := j.chain.Each(ctx, s.options(j), func(index int, row automaton.Row) error {
		began := time.Now()
		err := q.writer.WriteRowAt(index, q.shown(j, row))
		if err != nil {
			failed.Do(func() { writeErr = err })
		}
		q.advance(1)
		writing.Add(int64(time.Since(began)))
		return err
	})
	j.engine = engine.String()
	q.stats.Write += seconds(time.Duration(writing.Load()).Seconds()) / seconds(parallel.Workers(j.threads))
	return writeErr, err
}

// shown returns a row without the probabilities that were not asked for.
func (q *query) shown(j *job, row automaton.Row) automaton.Row {
	if q.flags.walksOnly || q.flags.predict && !j.answers(row.Start) {
		return automaton.Row{Start: row.Start, Shares: row.Shares}
	}
	if j.dropsSelf {
		return train.WithoutSelf(row).Trim(q.flags.top, 0)
	}
	return row
}

func (q *query) write(j *job, rows []automaton.Row) error {
	defer q.stats.Write.since(time.Now())
	if q.format == export.Table && !q.input.dataSet && !q.flags.walksOnly {
		q.endProgress()
	}
	if q.flags.predict || q.flags.walksOnly {
		rows = slices.Clone(rows)
		for i, row := range rows {
			rows[i] = q.shown(j, row)
		}
	}
	return q.writer.WriteRows(rows)
}

// record adds a job's engine and actions to the stats.
func (q *query) record(j *job) {
	if engines := strings.Fields(q.stats.Engine); !slices.Contains(engines, j.engine) {
		q.stats.Engine = strings.Join(append(engines, j.engine), " ")
	}
	if q.stats.Actions != nil {
		*q.stats.Actions += j.actions
	}
}

// answerDataSet gives each thread a graph of its own, and writes the answers in order.
func (q *query) answerDataSet(ctx context.Context) error {
	if err := q.waitForModel(); err != nil {
		return err
	}
	q.beginProgress("graphs", 0)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	graphs := func(yield func(export.Part, error) bool) {
		for part, err := range q.flags.starts.parts(ctx, q.input) {
			if (err != nil || q.flags.starts.shard.holds(part.Index)) && !yield(part, err) {
				return
			}
		}
	}
	var collected int
	var encode, compute seconds
	for j, err := range parallel.Map(q.threads, graphs, func(part export.Part) (*job, error) { return q.collect(ctx, part) }) {
		switch {
		case err != nil:
		case j.rows == nil:
			err = q.stream(ctx, j)
		default:
			collected, encode, compute = collected+1, encode+j.encode, compute+j.compute
			q.record(j)
			if _, err = q.begin(j); err == nil {
				err = q.write(j, j.rows)
			}
		}
		if err != nil {
			cancel() // the loop ends only when the graphs ahead have stopped
			return err
		}
		q.advance(1)
	}
	abreast := seconds(max(min(parallel.Workers(q.threads), collected), 1))
	q.stats.Encode += encode / abreast
	q.stats.Compute += compute / abreast
	if q.flags.starts.shard.Count > 1 { // a name may well be in another shard
		if err := q.walker.check(); err != nil {
			q.note("no graph of this shard has a name in the path: %v", err)
		}
		return nil
	}
	return q.walker.check()
}

// collect prepares one graph of a data set and, unless it is large, answers it.
func (q *query) collect(ctx context.Context, part export.Part) (*job, error) {
	j, err := q.prepare(part.Graph, part.Index, automaton.Shard{})
	if err == nil && len(j.starts)*j.part.Nodes <= collectedEntries {
		began := time.Now()
		j.threads = 1
		err = q.method.collect(ctx, j)
		j.compute.since(began)
	}
	return j, q.input.blame(part.Index, err)
}
