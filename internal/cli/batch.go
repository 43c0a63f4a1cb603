package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/pad"
)

func (a *app) batchCommand() *cobra.Command {
	var flags batchFlags
	cmd := &cobra.Command{
		Use:   "batch DATA",
		Short: "Pad a data set into arrays of a fixed shape, for JAX or PyTorch",
		Long: `Encode the graphs of DATA, pad them to one size, and stack them in a file for numpy.load.

Graphs that exceed a bound are dropped and counted. With --model or --path, the file also holds
the model and the edges that it derives. docs/batches.md describes every array.`,
		Example: `  gfsa batch testdata/films.tsv --pad-nodes 32 --path 'acted_in/^acted_in' -o films.npz
  gfsa generate programs --count 50 | gfsa batch - --format jsonl --misuse --batch-size 2,8 -o bugs.npz`,
		Args: oneArgument("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.validate(cmd); err != nil {
				return err
			}
			b := &batcher{app: a, flags: &flags, relations: map[string]bool{}, fewestMoves: math.MaxInt}
			defer b.set.Close()
			return b.run(cmd, args[0])
		},
	}
	flags.register(cmd)
	return cmd
}

// A batcher is one run of batch.
type batcher struct {
	*app
	flags  *batchFlags
	input  *graphInput
	walker *walker // nil if the file gets no model

	set         pad.Set
	indices     []int           // of each example's graph
	graphs      int             // read so far
	relations   map[string]bool // that some graph has
	fewestMoves int             // the fewest out-edge types that a plain graph has

	mu      sync.Mutex
	builder *automaton.Builder // the last one made
}

func (b *batcher) run(cmd *cobra.Command, path string) error {
	out, err := b.open(cmd, path)
	if err != nil {
		return err
	}
	if err := b.gather(cmd.Context()); err != nil {
		return err
	}
	opts := pad.WriteOptions{Plan: b.flags.plan, Planned: func(a *pad.Arrangement) {
		if advice := adviseOnSize(a, b.flags.derived.Top); advice != "" {
			b.note("%s", advice)
		}
	}}
	if b.walker != nil {
		if opts.Model, err = b.model(cmd); err != nil {
			return err
		}
	}
	phase := &b.stats.Write
	if b.walker != nil && !b.flags.noDerived {
		phase, opts.Derived, b.stats.Engine = &b.stats.Compute, &b.flags.derived, automaton.Auto.String()
		opts.Derived.Threads, opts.Derived.Progress = b.threads, func() { b.advance(1) }
		b.beginProgress("graphs solved", b.set.Len())
	}
	defer phase.since(time.Now())
	arrangement, err := b.set.Write(cmd.Context(), out, opts)
	if err != nil {
		return fmt.Errorf("%s: %w", b.input.name, err)
	}
	b.report(arrangement)
	return nil
}

func (b *batcher) open(cmd *cobra.Command, path string) (out io.Writer, err error) {
	flags := b.flags
	if isStdout(flags.output) && isTerminal(b.stdout) {
		return nil, usagef("a batch is not text: give -o OUT.npz")
	}
	if flags.hasWalker(cmd) {
		if b.walker, err = b.openWalker(cmd, &flags.walker, &flags.input); err != nil {
			return nil, err
		}
	}
	flags.input.code.NoRelations = b.wantsNoRelations()
	if flags.misuse && flags.input.isCode(path) {
		flags.input.code.PerFunction = true
	}
	if b.input, err = b.openGraphs(path, &flags.input); err != nil {
		return nil, err
	}
	b.set.TempDir = tempDirFor(flags.output)
	return b.createWhole(flags.output)
}

func (b *batcher) wantsNoRelations() bool {
	return slices.Equal(b.flags.relations, []string{format.None})
}

// An encoding is a graph and its example, which is nil if it has nothing to misuse.
type encoding struct {
	graph   *graph.Graph
	index   int
	example *pad.Example
}

// gather encodes the graphs in parallel, and adds them to the set in order.
func (b *batcher) gather(ctx context.Context) error {
	if b.walker != nil && b.walker.loaded != nil {
		model, err := b.walker.loaded()
		if err != nil {
			return err
		}
		b.builder = model.Params.Builder()
	}
	b.beginProgress("graphs", 0)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	graphs := func(yield func(encoding, error) bool) {
		index := 0
		for g, err := range b.input.stream(ctx) {
			if !yield(encoding{graph: g, index: index}, err) {
				return
			}
			index++
		}
	}
	for e, err := range timed(&b.stats.Read, parallel.Map(b.threads, graphs, b.encode)) {
		if err == nil {
			err = b.add(e)
		}
		if err != nil {
			cancel() // the loop ends only when the graphs ahead have stopped
			return err
		}
		b.advance(1)
	}
	if b.graphs == 0 {
		return b.input.errEmpty()
	}
	if b.set.Len() == 0 {
		return fmt.Errorf("%s: %w", b.input.name, pad.ErrNoVariables)
	}
	for _, name := range b.flags.relations {
		if !b.relations[name] && !b.wantsNoRelations() {
			return fmt.Errorf("%s has no relation %q: its relations are %q", b.input.name, name, slices.Sorted(maps.Keys(b.relations)))
		}
	}
	return nil
}

func (b *batcher) encode(e encoding) (encoding, error) {
	builder, err := b.builderFor(e.graph.Schema())
	if err != nil {
		return e, b.input.blame(e.index, err)
	}
	relations := b.flags.relations
	if relations == nil {
		relations = slices.DeleteFunc(slices.Clone(e.graph.Relations()), func(name string) bool { return b.flags.misuse && pad.RevealsMisuse(name) })
	} else if b.wantsNoRelations() {
		relations = nil
	}
	if b.flags.misuse {
		opts := pad.MisuseOptions{Seed: b.flags.plan.Seed, Clean: b.flags.clean}
		if e.example, err = pad.NewMisuse(e.graph, e.index, builder, opts, relations...); errors.Is(err, pad.ErrNoVariables) {
			return e, nil
		}
	} else if e.example, err = pad.NewExample(e.graph, builder, relations...); err == nil {
		e.example.Index = e.index
	}
	return e, b.input.blame(e.index, err)
}

// builderFor returns the model's builder, or else one for the schema.
func (b *batcher) builderFor(schema *graph.Schema) (builder *automaton.Builder, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.flags.walker.model == "" && (b.builder == nil || !b.builder.Schema().Equal(schema)) {
		b.builder, err = automaton.NewBuilder(schema)
	}
	return b.builder, err
}

func (b *batcher) add(e encoding) error {
	defer b.stats.Encode.since(time.Now())
	for _, name := range e.graph.Relations() {
		b.relations[name] = true
	}
	if b.graphs++; e.example == nil {
		return nil
	}
	if types := e.graph.Schema().Types(); e.graph.Plain() && len(types) > 0 {
		b.fewestMoves = min(b.fewestMoves, len(types[0].Out))
	}
	b.indices = append(b.indices, e.index)
	return b.set.Add(e.example)
}

// model returns the one model for all the examples, which starts in the state that was asked for.
func (b *batcher) model(cmd *cobra.Command) (*automaton.Model, error) {
	schema, err := b.set.Schema()
	if err != nil {
		return nil, err
	}
	empty, err := graph.NewBuilder(schema).Build()
	if err != nil {
		return nil, err
	}
	shared, err := b.walker.modelFor(empty)
	if err != nil {
		return nil, err
	}
	model := *shared
	if len(model.StartStates) > 0 {
		model.StartStates = model.StartStates[b.flags.walker.output:][:1]
	}
	if types := schema.Types(); b.walker.loaded == nil && len(types) > 0 && b.fewestMoves < len(types[0].Out) {
		if expr, _ := b.flags.walker.path.parse(cmd); expr == nil || expr.HasWildcard() {
			b.note("the walker picks among the edge types of the whole data set, whereas solve gives each graph only its own")
		}
	}
	return &model, nil
}

// report says what was kept and what was dropped.
func (b *batcher) report(a *pad.Arrangement) {
	if skipped := b.graphs - b.set.Len(); skipped > 0 {
		b.note("dropped %s in which %v", count(skipped, "graph"), pad.ErrNoVariables)
	}
	byBound := map[pad.Bound][]pad.Drop{}
	for _, drop := range a.Dropped {
		byBound[drop.Bound] = append(byBound[drop.Bound], drop)
	}
	for _, bound := range slices.Sorted(maps.Keys(byBound)) {
		drops := byBound[bound]
		largest := slices.MaxFunc(drops, func(x, y pad.Drop) int { return x.Size - y.Size })
		b.note("dropped %s with more than %d %v; the largest is graph %d, with %d",
			count(len(drops), "graph"), largest.Limit, bound, b.indices[largest.Example], largest.Size)
	}
	for _, bucket := range a.Buckets {
		axes := strings.ReplaceAll(fmt.Sprint(bucket.Axes), " ", ", ")
		b.note("%s as %s, padded to %v", count(len(bucket.Examples), "example"), axes, bucket.Config)
	}
	b.note("kept %d of %s; %.1f%% of the arrays is padding; they take %s", b.set.Len()-len(a.Dropped), count(b.graphs, "graph"),
		100*a.Padding, describeBytes(a.ExampleBytes+a.DerivedBytes))
}

// adviseOnSize announces a large file, while there is time to stop, and says how to make it smaller.
func adviseOnSize(a *pad.Arrangement, top int) string {
	const large = 100e6
	if a.ExampleBytes+a.DerivedBytes < large {
		return ""
	}
	advice := "writing " + describeBytes(a.ExampleBytes+a.DerivedBytes)
	if top == 0 && a.DerivedBytes > a.ExampleBytes {
		advice += "; " + describeBytes(a.DerivedBytes) + " is derived edges for all pairs of nodes, of which --top K keeps each node's likeliest"
	}
	if a.Padding > 0.5 {
		advice += "; most is padding, which buckets such as --pad-nodes 128,512,4096 reduce"
	}
	return advice
}

func describeBytes(n int64) string {
	size, units := float64(n)/1000, []string{"kB", "MB", "GB", "TB"}
	for size >= 999.5 && len(units) > 1 {
		size, units = size/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", size, units[0])
}
