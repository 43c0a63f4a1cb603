package pad

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/internal/spool"
	"github.com/gfsa-go/gfsa/pad/stride"
)

// The arrays of derived edges.
const (
	derivedName = "derived"
	targetsName = "derived_target"
	sharesName  = "derived_shares"
)

// heldValues is the most probabilities that an example may have to be solved on one thread
// and held in memory. Larger ones are solved one at a time, and written row by row.
const heldValues = 1 << 20

// Derived says which of a model's edges go into a batch file. The zero value gives the
// probabilities for all pairs of nodes, as [leading axes..., start, target].
type Derived struct {
	Top   int          // unless it is 0, the last axis holds so many targets, the likeliest first
	Slice stride.Slice // selects from the array; what it leaves out is not computed

	Threads  int    // 0 means every core
	Progress func() // if it is set, it is called for each example that is solved
}

func (d *Derived) selection(b *Bucket) (stride.Selection, error) {
	if d.Top < 0 {
		return stride.Selection{}, fmt.Errorf("cannot keep the top %d targets", d.Top)
	}
	shape := append(slices.Clone(b.Axes), b.Config.Nodes, cmp.Or(d.Top, b.Config.Nodes))
	selection, err := d.Slice.Resolve(shape...)
	if err != nil {
		return selection, fmt.Errorf("slice %v of derived edges of shape %v: %w", d.Slice, shape, err)
	}
	if err := fits[float64](derivedName, selection.Shape); err != nil {
		return selection, fmt.Errorf("%w: keep only the top targets, or a slice", err)
	}
	return selection, fits[float64](sharesName, sharesShape(selection))
}

// bytes returns the size of the arrays: float64 probabilities and shares, and int32 targets.
func (d *Derived) bytes(s stride.Selection) int64 {
	values := int64(product(s.Shape))
	total := 8 * (values + int64(product(sharesShape(s))))
	if d.Top > 0 {
		total += 4 * values
	}
	return total
}

func sharesShape(s stride.Selection) []int {
	shape := make([]int, len(s.Spans))
	for axis, span := range s.Spans {
		shape[axis] = span.Count
	}
	shape[len(shape)-1] = 3
	return shape
}

// selectSlots returns the examples that some spans of the leading axes pick, in order.
func selectSlots(b *Bucket, spans []stride.Span) []int {
	picked := []int{0}
	for axis, size := range b.Axes {
		var next []int
		for _, outer := range picked {
			for i := range spans[axis].Count {
				next = append(next, outer*size+spans[axis].Start+i*spans[axis].Step)
			}
		}
		picked = next
	}
	slots := b.slots()
	for i, slot := range picked {
		picked[i] = slots[slot]
	}
	return picked
}

// outputs are where the values of the three arrays go.
type outputs struct{ probs, targets, shares io.Writer }

func (d *Derived) write(ctx context.Context, to arrayWriter, s *Set, b *Bucket, model *automaton.Model) error {
	selection, err := d.selection(b)
	if err != nil {
		return err
	}
	probs, err := begin[float64](to, derivedName, selection.Shape)
	if err != nil {
		return err
	}
	// An archive takes one array at a time, so the others wait.
	targets, shares := &spool.Spool{Dir: s.TempDir}, &spool.Spool{Dir: s.TempDir}
	defer targets.Close()
	defer shares.Close()
	last := selection.Spans[len(b.Axes):]
	r := deriver{Derived: d, set: s, model: model, starts: last[0], columns: last[1]}
	if err := r.deriveAll(ctx, selectSlots(b, selection.Spans), outputs{probs, targets, shares}); err != nil {
		return err
	}
	if d.Top > 0 {
		if err := putSpool[int32](to, targetsName, selection.Shape, targets); err != nil {
			return err
		}
	}
	return putSpool[float64](to, sharesName, sharesShape(selection), shares)
}

func putSpool[T Element](to arrayWriter, name string, shape []int, values *spool.Spool) error {
	w, err := begin[T](to, name, shape)
	if err == nil {
		_, err = values.WriteTo(w)
	}
	return err
}

// A deriver solves the examples of one bucket.
type deriver struct {
	*Derived
	set             *Set
	model           *automaton.Model
	starts, columns stride.Span
}

func (r *deriver) deriveAll(ctx context.Context, examples []int, out outputs) error {
	done := func(example int) {
		if example != filler && r.Progress != nil {
			r.Progress()
		}
	}
	if len(examples) == 1 || r.starts.Count*r.columns.Count > heldValues {
		for _, example := range examples {
			if err := r.derive(ctx, example, r.Threads, out); err != nil {
				return err
			}
			done(example)
		}
		return nil
	}

	type result struct {
		example                int
		probs, targets, shares bytes.Buffer
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	each := func(yield func(int, error) bool) {
		slices.Values(examples)(func(example int) bool { return yield(example, nil) })
	}
	for held, err := range parallel.Map(r.Threads, each, func(example int) (*result, error) {
		held := &result{example: example}
		held.probs.Grow(8 * r.starts.Count * r.columns.Count)
		return held, r.derive(ctx, example, 1, outputs{&held.probs, &held.targets, &held.shares})
	}) {
		if err == nil {
			err = cmp.Or(drain(out.probs, &held.probs), drain(out.targets, &held.targets), drain(out.shares, &held.shares))
		}
		if err != nil {
			cancel() // the loop ends only when the examples ahead have stopped
			return err
		}
		done(held.example)
	}
	return nil
}

func drain(w io.Writer, held *bytes.Buffer) error {
	_, err := held.WriteTo(w)
	return err
}

// derive writes the selected rows of one example. Those of padded nodes are all zeros.
func (r *deriver) derive(ctx context.Context, example, threads int, out outputs) error {
	rows := rowWriter{outputs: out, deriver: r, values: make([]float64, r.columns.Count)}
	if r.Top > 0 {
		rows.nodes = make([]graph.NodeID, r.columns.Count)
	}
	var starts []graph.NodeID
	for i := 0; i < r.starts.Count && example != filler; i++ {
		if start := r.starts.Start + i*r.starts.Step; start < r.set.entries[example].sizes.Nodes {
			starts = append(starts, graph.NodeID(start))
		}
	}
	if len(starts) > 0 {
		e, err := r.set.load(example)
		if err != nil {
			return err
		}
		chain, err := r.model.Chain(e.Graph)
		if err == nil {
			_, err = chain.Stream(ctx, automaton.Options{Starts: starts, Top: r.Top, Threads: threads}, rows.writeAll)
		}
		if err != nil {
			return fmt.Errorf("graph %d: %w", e.Index, err)
		}
	}
	return cmp.Or(ctx.Err(), rows.skipTo(r.starts.Count))
}

// A rowWriter lays the rows of one example out along the selected columns.
type rowWriter struct {
	outputs
	*deriver
	written int
	values  []float64
	nodes   []graph.NodeID // only with Top
}

func (w *rowWriter) writeAll(rows []automaton.Row) error {
	for _, row := range rows {
		if err := cmp.Or(w.skipTo((int(row.Start)-w.starts.Start)/w.starts.Step), w.write(row)); err != nil {
			return err
		}
	}
	return nil
}

func (w *rowWriter) skipTo(row int) (err error) {
	for w.written < row && err == nil {
		err = w.write(automaton.Row{})
	}
	return err
}

func (w *rowWriter) write(row automaton.Row) error {
	clear(w.values)
	clear(w.nodes)
	if w.Top == 0 {
		for i, node := range row.Nodes {
			if at, ok := place(w.columns, int(node)); ok {
				w.values[at] = row.Probs[i]
			}
		}
	} else {
		likeliest := slices.Clone(row.Nodes)
		slices.SortStableFunc(likeliest, func(a, b graph.NodeID) int { return cmp.Compare(row.At(b), row.At(a)) })
		for rank, node := range likeliest {
			if at, ok := place(w.columns, rank); ok {
				w.values[at], w.nodes[at] = row.At(node), node
			}
		}
	}
	w.written++
	return cmp.Or(npy.WriteValues(w.probs, w.values), npy.WriteValues(w.targets, w.nodes),
		npy.WriteValues(w.shares, []float64{row.Finished, row.Failed, row.Unfinished}))
}

// place returns where among the items of a span an index is, if it is one of them.
func place(span stride.Span, index int) (at int, ok bool) {
	at = index - span.Start
	if span.Step != 1 {
		if at%span.Step != 0 {
			return 0, false
		}
		at /= span.Step
	}
	return at, at >= 0 && at < span.Count
}
