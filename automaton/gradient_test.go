package automaton_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/pad"
)

func (p problem) noise(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = p.rand.NormFloat64()
	}
	return values
}

// gradientOf returns the gradient of Σ cotangent·P.
func gradientOf(t *rapid.T, chain *automaton.Chain, opts automaton.Options, cotangent []float64, nodes int) (grad automaton.Gradient) {
	require.NoError(t, chain.Differentiate(t.Context(), opts, func(i int, _ automaton.Row, dst []float64) {
		copy(dst, cotangent[min(i, nodes-1)*nodes:][:nodes])
	}, &grad))
	return grad
}

// requireSlope compares a gradient with finite differences along one random direction, in
// which each value is multiplied by exp(step·direction). Zeros stay zeros, so closed loops stay closed.
func (p problem) requireSlope(t *rapid.T, values, byLogarithms []float64, loss func() float64) {
	original, direction := slices.Clone(values), p.noise(len(values))
	defer copy(values, original)
	slope := fd.Derivative(func(step float64) float64 {
		for i := range values {
			values[i] = original[i] * math.Exp(step*direction[i])
		}
		return loss()
	}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-5})
	requireNear(t, []float64{slope}, []float64{floats.Dot(byLogarithms, direction)}, 1e-6*(1+math.Abs(slope)))
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, opts := drawProblem(t), drawOptions(t)
		nodes := p.graph.NumNodes()
		cotangent := p.noise(nodes * nodes)
		grad := gradientOf(t, must(automaton.Compile(p.graph, p.model)), opts, cotangent, nodes)
		loss := func() (sum float64) {
			for i, row := range p.solve(t, automaton.Options{Steps: opts.Steps}) {
				sum += floats.Dot(cotangent[i*nodes:][:nodes], flatten(row, nodes)[:nodes])
			}
			return sum
		}
		p.requireSlope(t, p.model.Params.Values(), grad.Logits.Values(), loss)
		floats.Mul(grad.VariantWeights.Data, p.model.VariantWeights.Data)
		p.requireSlope(t, p.model.VariantWeights.Data, grad.VariantWeights.Data, loss)
		floats.Mul(grad.StartDistribution.Data, p.model.StartDistribution.Data)
		p.requireSlope(t, p.model.StartDistribution.Data, grad.StartDistribution.Data, loss)
	})
}

func TestGradientsIgnoreThreadsAndPadding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, opts := drawProblem(t), drawOptions(t)
		nodes, enc := p.graph.NumNodes(), must(p.model.Params.Builder().EncodeGraph(p.graph))
		cotangent, chain := p.noise(nodes*nodes), must(p.model.Chain(enc))
		opts.Threads = 1
		want := gradientOf(t, chain, opts, cotangent, nodes)
		opts.Threads = 3
		require.Equal(t, want, gradientOf(t, chain, opts, cotangent, nodes))

		padded := must(pad.Graph(enc, pad.Config{Nodes: nodes + 20, InTagged: 60, InitialTransitions: 100, InTaggedTransitions: 200}))
		got := gradientOf(t, must(p.model.Chain(padded)), opts, cotangent, nodes)
		requireNear(t, want.Logits.Values(), got.Logits.Values(), 1e-8)
	})
}

func TestGatesGradientMatchesFiniteDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		gates := must(must(automaton.NewBuilder(p.graph.Schema())).NewRoutingParams(1, 2))
		shift := rapid.SampledFrom([]float64{-4, 2}).Draw(t, "shift") // gates that total less, and more, than 1
		copy(gates.Values(), p.noise(len(gates.Values())))
		floats.AddConst(shift, gates.Values())
		cotangent, byLogs := p.noise(len(gates.Values())), must(gates.Gates())
		floats.Mul(byLogs.Values(), cotangent)
		grad := must(gates.GatesGradient(byLogs)).Values()
		floats.Mul(grad, gates.Values())
		p.requireSlope(t, gates.Values(), grad, func() float64 { return floats.Dot(must(gates.Gates()).Values(), cotangent) })
	})
}

func TestManyStepsAreDifferentiatedThroughCheckpoints(t *testing.T) {
	chain, starts := walkOn(t, randomPlainGraph(1500, 1)), []int32{1, 2}
	var exact, stepped automaton.Gradient
	loss := func(_ int, _ automaton.Row, cotangent []float64) { cotangent[1] = 1 }
	require.NoError(t, chain.Differentiate(t.Context(), automaton.Options{Starts: starts}, loss, &exact))
	require.NoError(t, chain.Differentiate(t.Context(), automaton.Options{Starts: starts, Steps: 400}, loss, &stepped))
	require.Positive(t, floats.Max(exact.Logits.Values()))
	requireNear(t, exact.Logits.Values(), stepped.Logits.Values(), 1e-12)
}

// From a, half the walkers finish and half go on to b. There they go round a loop until they
// take one of two exits, so P[b] is the first exit's share of them however rare both are.
func TestGradientsSurviveALoopThatIsSeldomLeft(t *testing.T) {
	schema := must(graph.NewSchema(graph.NodeType{Name: "T", In: []string{"in"}, Out: []string{"on"}}))
	b := graph.NewBuilder(schema)
	a, loop := b.AddNode(graph.Node{ID: "a", Type: "T"}), b.AddNode(graph.Node{ID: "b", Type: "T"})
	b.Connect(a, "on", loop, "in")
	b.Connect(loop, "on", loop, "in")
	g := must(b.Build())
	params := must(must(automaton.NewBuilder(schema, automaton.Finish, automaton.Fail)).NewRoutingParams(1, 1))
	for exit := 0.01; exit > 1e-60; exit /= 7 {
		copy(params.Values(), []float64{1, 1, exit, 3 * exit, 1, 0})
		var grad automaton.Gradient
		loss := func(_ int, _ automaton.Row, cotangent []float64) { cotangent[loop] = 1 }
		chain := must(automaton.Compile(g, &automaton.Model{Params: params}))
		require.NoError(t, chain.Differentiate(t.Context(), automaton.Options{Starts: []int32{a}}, loss, &grad))
		requireNear(t, []float64{0, 1.0 / 16, 3.0 / 32, -3.0 / 32, -1.0 / 16, 0}, grad.Logits.Values(), 1e-12)
	}
}
