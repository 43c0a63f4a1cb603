package automaton_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/fixture"
)

// A problem is a random schema, graph and policy.
type problem struct {
	graph *graph.Graph
	model *automaton.Model
	rand  *rand.Rand
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func drawProblem(t *rapid.T) problem {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	states := rapid.SampledFrom([]int{1, 2, 3, 4, 1, 2, 5, 6, 7, 8, 9, 17}).Draw(t, "states")
	g, m := fixture.Automaton(t, r, rapid.IntRange(1, 1+min(22, 50/states)).Draw(t, "nodes"), states)
	return problem{g, m, r}
}

func (p problem) solve(t *rapid.T, opts automaton.Options) []automaton.Row {
	result, err := must(automaton.Compile(p.graph, p.model)).Solve(t.Context(), opts)
	require.NoError(t, err)
	return result.Rows
}

// flatten lists a row's probability for each node, and then its shares.
func flatten(row automaton.Row, nodes int) []float64 {
	flat := make([]float64, nodes, nodes+3)
	for node, p := range row.All() {
		flat[node] = p
	}
	return append(flat, row.Finished, row.Failed, row.Unfinished)
}

// requireNear fails on NaN, which require.InDelta does not.
func requireNear(t require.TestingT, want, got []float64, tolerance float64) {
	require.Len(t, got, len(want))
	for i := range want {
		if !(math.Abs(want[i]-got[i]) <= tolerance) {
			require.Failf(t, "values differ", "at %d:\nwant %v\ngot  %v", i, want, got)
		}
	}
}

// denseChain writes out one start's chain from the graph itself, sharing no code with the
// encoder. A position is a node, an in-edge type or none, and a state. The columns of
// ends are FINISH at each node, BACKTRACK and FAIL.
func (p problem) denseChain(start int32) (begin []float64, moves, ends *mat.Dense) {
	g, m := p.graph, p.model
	b, states, nodes := m.Params.Builder(), m.Params.States(), g.NumNodes()
	position := func(node int32, in string, state int) int {
		return (int(node)*3+slices.Index([]string{"", "z", "a"}, in))*states + state
	}
	size := nodes * 3 * states
	begin, moves, ends = make([]float64, size), mat.NewDense(size, size, nil), mat.NewDense(size, nodes+2, nil)
	if begin[position(start, "", m.StartStates[0])] = 1; m.StartDistribution.Shape != nil {
		weights := m.StartDistribution.At(int(start))
		floats.ScaleTo(begin[position(start, "", 0):][:states], 1/floats.Sum(weights), weights)
	}
	sums := m.Params.Sum()
	for node := range int32(nodes) {
		mix := []float64{1, 0}
		if m.Variants == automaton.Given {
			mix = m.VariantWeights.At(int(start), int(node))
		} else if m.Variants == automaton.SameLabel && g.Label(node) != "" && g.Label(node) == g.Label(start) {
			mix = []float64{0, 1}
		}
		column := map[automaton.Action]int{automaton.Finish: int(node), automaton.Backtrack: nodes, automaton.Fail: nodes + 1}
		lost := column[automaton.Fail]
		if slices.Contains(b.Actions(), automaton.Backtrack) {
			lost = column[automaton.Backtrack]
		}
		for d := range m.Params.Distributions() {
			route := b.InRoutes()[d.InRoute]
			if route.NodeType != g.Node(node).Type {
				continue
			}
			from, scale := position(node, route.In, d.State), mix[d.Variant]/floats.Sum(mix)/sums.At(d.Variant, d.InRoute, d.State)[0]
			for i, weight := range m.Params.Special().At(d.Variant, d.InRoute, d.State) {
				ends.RawRowView(from)[column[b.Actions()[i]]] += scale * weight
			}
			for i, out := range route.Out {
				edges, total := edgesOf(g, node, out)
				for next, weight := range m.Params.Move().At(d.Variant, route.First+i, d.State) {
					for _, e := range edges {
						moves.RawRowView(from)[position(e.Target, e.In, next)] += scale * weight * e.Weight / total
					}
					if len(edges) == 0 {
						ends.RawRowView(from)[lost] += scale * weight
					}
				}
			}
		}
	}
	return begin, moves, ends
}

func edgesOf(g *graph.Graph, node int32, out string) (edges []graph.Edge, total float64) {
	for i := range g.NumEdges() {
		if e := g.Edge(i); e.Source == node && e.Out == out && e.Weight > 0 {
			edges, total = append(edges, e), total+e.Weight
		}
	}
	return edges, total
}

// oracle returns what flatten should give. With steps < 0 there is no limit on moves.
func (p problem) oracle(start int32, steps int) []float64 {
	begin, moves, ends := p.denseChain(start)
	size, nodes := len(begin), p.graph.NumNodes()
	visits, unfinished := mat.NewVecDense(size, nil), 0.0
	if now := mat.NewVecDense(size, begin); steps >= 0 {
		for range steps + 1 {
			visits.AddVec(visits, now)
			now.MulVec(moves.T(), mat.VecDenseCopyOf(now))
		}
		unfinished = mat.Sum(now)
	} else {
		canStop := closure(size, func(i int) bool { return mat.Sum(ends.RowView(i)) > 0 }, moves)
		system := mat.NewDense(size, size, nil)
		for i := range size {
			if canStop[i] {
				floats.ScaleTo(system.RawRowView(i), -1, moves.RawRowView(i))
			}
			system.RawRowView(i)[i]++
		}
		if err := visits.SolveVec(system.T(), now); err != nil {
			panic(err)
		}
		// Rounding must not invent mass where none can get.
		for i, reached := range closure(size, func(i int) bool { return begin[i] > 0 }, moves.T()) {
			if !reached {
				visits.SetVec(i, 0)
			} else if !canStop[i] {
				unfinished += visits.AtVec(i)
			}
		}
	}
	mass := make([]float64, nodes+2)
	mat.NewVecDense(len(mass), mass).MulVec(ends.T(), visits)
	finished, failed := floats.Sum(mass[:nodes]), mass[nodes+1]+p.model.BacktrackFails*mass[nodes]
	flat := append(mass[:nodes], finished, failed, unfinished)
	if finished+failed+unfinished == 0 {
		flat[nodes+1] = 1
	} else {
		floats.Scale(1/(finished+failed+unfinished), flat)
	}
	return flat
}

// closure marks the seeds, and every i with a positive link to a marked j.
func closure(size int, seed func(int) bool, links mat.Matrix) []bool {
	marked := make([]bool, size)
	var mark func(j int)
	mark = func(j int) {
		marked[j] = true
		for i := range size {
			if !marked[i] && links.At(i, j) > 0 {
				mark(i)
			}
		}
	}
	for i := range size {
		if !marked[i] && seed(i) {
			mark(i)
		}
	}
	return marked
}
