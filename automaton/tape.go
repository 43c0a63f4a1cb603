package automaton

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/internal/scratch"
	"github.com/gfsa-go/gfsa/sparse"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A tape gathers one worker's gradients.
//
// To first order the loss is a reward for each way that an attempt can end. With h the
// expected reward from each state on, and x the expected visits, the derivative by the
// chance of going from state i to state j is x[i]·h[j].
type tape struct {
	*outerProgram
	table     []float64 // derivatives by the table's probabilities, in the tiled layout
	cotangent []float64

	nodeRewards []float64                           // [node][lane], for finishing there
	endRewards  [numOutcomes * sparse.Lanes]float64 // [outcome][lane], wherever it happens
	h, other    []float64
	byVariant   []float64 // [node][variant][lane], derivatives by given weights
}

// An outerProgram lists which products of x and h make up the derivative by each part of the table.
type outerProgram struct {
	moveOps, finishOps []kernel.Op
	moves, finishes    []kernel.Pair

	// These put the nodes' rewards on the states that can finish.
	rewardOps   []kernel.Op
	rewardTerms []kernel.Term
}

func (c *Chain) newOuterProgram() (*outerProgram, error) {
	tiled, err := c.tiled()
	if err != nil {
		return nil, err
	}
	m, f, readout, o := c.matrix, c.fan(), c.readout(), &outerProgram{}
	perRow, tiles := int32(m.blocks.Size/m.tile), len(tiled.Tables[0])/m.tile/m.tile
	var start []int32
	start, o.moves = groupBy(m.Variants()*tiles, func(yield func(int32, kernel.Pair) bool) {
		for row := range int32(tiled.Rows()) {
			for v := range f.variantsAt(row / perRow) {
				source := f.slot(row/perRow, v)*perRow + row%perRow
				for _, e := range tiled.Row(row) {
					if !yield(int32(v*tiles)+e.Block, kernel.Pair{Left: source, Right: e.Col, Scale: e.Scale}) {
						return
					}
				}
			}
		}
	})
	o.moveOps = busyOpsOf(start)

	// FINISH is in a block's first column, so its position divided by the size is a key.
	size := int32(m.blocks.Size)
	start, o.finishes = groupBy(len(m.table)/m.blocks.Size, func(yield func(int32, kernel.Pair) bool) {
		for _, node := range readout.nodes {
			for _, term := range readout.terms[readout.start[node]:readout.start[node+1]] {
				if !yield(term.Block/size, kernel.Pair{Left: term.Src, Right: node, Scale: 1}) {
					return
				}
			}
		}
	})
	o.finishOps = busyOpsOf(start)
	for i, op := range o.finishOps {
		o.finishOps[i].Dst = int32(m.tileAt(int(op.Dst * size)))
	}
	o.rewardOps, o.rewardTerms = make([]kernel.Op, len(readout.terms)), make([]kernel.Term, len(readout.terms))
	for _, node := range readout.nodes {
		for t := readout.start[node]; t < readout.start[node+1]; t++ {
			o.rewardOps[t] = kernel.Op{Dst: readout.terms[t].Src, First: t, End: t + 1}
			o.rewardTerms[t] = kernel.Term{Src: node, Block: readout.terms[t].Block}
		}
	}
	return o, nil
}

// busyOpsOf is opsOf without the empty ones.
func busyOpsOf(start []int32) (ops []kernel.Op) {
	for key := range int32(len(start) - 1) {
		if start[key] < start[key+1] {
			ops = append(ops, kernel.Op{Dst: key, First: start[key], End: start[key+1]})
		}
	}
	return ops
}

// differentiate adds the gradient of the batch that has just been collected.
func (w *worker) differentiate(ctx context.Context, engine laneEngine) error {
	m, b := w.matrix, &w.batch
	if w.tape == nil {
		program, err := w.outerProgram()
		if err != nil {
			return err
		}
		w.tape = &tape{outerProgram: program, table: scratch.Zeros(len(m.table)), cotangent: make([]float64, m.Nodes())}
	}
	t := w.tape
	w.reward()
	w.recycleRows()
	if w.setup.Variants == Given {
		resize(&t.byVariant, m.Nodes()*m.Variants()*b.lanes)
		clear(t.byVariant)
	}
	resize(&t.h, w.vectorLen())
	if err := engine.differentiate(ctx, w); err != nil {
		return err
	}
	kernel.ForVector(1, b.lanes).Outer(t.table, b.visits, t.nodeRewards, t.finishOps, t.finishes)
	for lane, r := range b.requests {
		if int(r.Start) < m.graph.Nodes {
			w.differentiateFirstAction(lane)
		}
	}
	return nil
}

// reward finds what each way of ending is worth to one attempt, which is the last with the chance D.
func (w *worker) reward() {
	b, t := &w.batch, w.tape
	resize(&t.nodeRewards, len(t.cotangent)*b.lanes)
	clear(t.nodeRewards)
	clear(t.endRewards[:])
	for lane, r := range b.requests {
		if b.stalled[lane] {
			continue
		}
		clear(t.cotangent)
		ends, scale := w.training.reward(r.index, *r.Row, t.cotangent), w.collector.scales[lane]
		for node, c := range t.cotangent {
			t.nodeRewards[node*b.lanes+lane] = c * scale
		}
		for i, reward := range ends {
			t.endRewards[i*b.lanes+lane] = reward * scale
		}
	}
}

// setRewards fills h with the reward of one visit to each slot, and of each outcome.
func (w *worker) setRewards(h []float64) {
	t, lanes := w.tape, w.batch.lanes
	clear(h)
	kernel.ForVector(1, lanes).Gather(h, t.nodeRewards, nil, w.matrix.table, t.rewardOps, t.rewardTerms)
	for i := range numOutcomes {
		copy(h[w.matrix.outcomeState(i)*lanes:], t.endRewards[i*lanes:][:lanes])
	}
}

// differentiateExact is for an engine that can turn rewards into values without a limit on steps.
func (w *worker) differentiateExact(values func(h []float64) error) error {
	t := w.tape
	w.setRewards(t.h)
	w.merge(t.h)
	if err := values(w.columns(t.h)); err != nil {
		return err
	}
	w.addMoves(w.batch.visits, t.h)
	if w.setup.Variants != Given {
		return nil
	}
	program, err := w.steps()
	if err == nil {
		w.lookAhead(program, w.batch.visits)
	}
	return err
}

// addMoves records the actions of the walkers x, which are split, after which they are worth h.
func (w *worker) addMoves(x, h []float64) {
	kernel.ForVector(w.matrix.tile, w.batch.lanes).Outer(w.tape.table, x, h, w.tape.moveOps, w.tape.moves)
}

// lookAhead sets tape.other to the value of each slot one action before tape.h. For given
// variants, it records what each one is worth to the walkers x.
func (w *worker) lookAhead(program *stepProgram, x []float64) {
	m, f, t, lanes := w.matrix, w.fan(), w.tape, w.batch.lanes
	resize(&t.other, len(t.h))
	w.setRewards(t.other)
	kernel.ForVector(program.layout.Size, lanes).GatherTransposed(t.other, t.h, nil, program.blocks, program.outOps, program.outTerms)
	if w.setup.Variants != Given {
		return
	}
	width := m.blocks.Size * lanes
	for _, row := range f.varied {
		arrived := x[int(row)*width:][:width]
		for v := range f.variants {
			worth := t.other[int(f.slot(row, v))*width:][:width]
			sum := t.byVariant[(int(m.Node(row))*f.variants+v)*lanes:][:lanes]
			for first := 0; first < width; first += lanes {
				for lane := range sum {
					sum[lane] += arrived[first+lane] * worth[first+lane]
				}
			}
		}
	}
}

// differentiateFirstAction is the reverse of load, with tape.h the values after one move.
// It then hands over the lane's derivatives by its own weights.
func (w *worker) differentiateFirstAction(lane int) {
	m, b, t := w.matrix, &w.batch, w.tape
	start, size := b.requests[lane].Start, m.blocks.Size
	given, distributed := w.setup.Variants == Given, w.setup.StartDistribution.Shape != nil
	w.StartWeights(b.startWeights, start, w.opts.Output)
	w.VariantWeights(b.mix, start, start)
	var byState []float64
	if distributed {
		byState = make([]float64, m.States())
	}
	for state, startWeight := range b.startWeights {
		for v, variantWeight := range b.mix {
			if startWeight == 0 && !distributed || variantWeight == 0 && !given {
				continue
			}
			value := 0.0
			for _, e := range m.blocks.Row(int32(m.InTagged()) + start) {
				for next := range size {
					to, at := int(e.Col)*size+next, v*len(m.blocks.Tables[0])+(int(e.Block)*size+state)*size+next
					worth := t.h[to*b.lanes+lane]
					if to == m.outcomeState(int(Finish)) {
						worth += t.nodeRewards[int(start)*b.lanes+lane]
					}
					value += e.Scale * m.table[at] * worth
					t.table[m.tileAt(at)] += startWeight * variantWeight * e.Scale * worth
				}
			}
			if distributed {
				byState[state] += variantWeight * value
			}
			if given {
				t.byVariant[(int(start)*len(b.mix)+v)*b.lanes+lane] += startWeight * value
			}
		}
	}
	if distributed {
		addWeightGradient(w.training.grad.StartDistribution, w.setup.StartDistribution, byState, int(start))
	}
	for node := 0; given && node < m.graph.Nodes; node++ {
		for v := range b.mix {
			b.mix[v] = t.byVariant[(node*len(b.mix)+v)*b.lanes+lane]
		}
		addWeightGradient(w.training.grad.VariantWeights, w.setup.VariantWeights, b.mix, int(start), node)
	}
}

// addWeightGradient takes g, the derivatives by one distribution, back through its division by the sum.
func addWeightGradient(grad, weights tensor.Dense[float64], g []float64, index ...int) {
	own, sum := weights.At(index...), grad.At(index...)
	n, _ := newNormaliser(own)
	mean := 0.0
	for i, weight := range own {
		mean += n.of(weight) * g[i]
	}
	for i := range sum {
		sum[i] += n.of(g[i] - mean)
	}
}

// moveInto adds the tape's table to sum, and clears it.
func (t *tape) moveInto(sum []float64) {
	floats.Add(sum, t.table)
	clear(t.table)
}

func (t *tape) release() {
	scratch.Release(t.table, t.nodeRewards, t.h, t.other, t.byVariant)
}
