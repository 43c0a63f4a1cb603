package layer_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/layer"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/rng"
	"github.com/gfsa-go/gfsa/pad"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A problem is a layer, an input and a way to solve it.
type problem struct {
	*layer.Layer
	config  layer.Config
	graph   *graph.Graph
	builder *automaton.Builder
	input   layer.Input
	opts    layer.Options
	random  *rng.Rand
}

// newProblem sets a layer on a ring of "next" edges, with a random "jump" from most nodes.
func newProblem(t require.TestingT, nodes int, config layer.Config) *problem {
	p := &problem{config: config, random: rng.New(config.Init.Seed)}
	b := graph.NewBuilder(nil)
	for i := range nodes {
		b.AddNode(graph.Node{ID: fmt.Sprint(i), Label: []string{"", "x", "y"}[i%3]})
	}
	for i := range graph.NodeID(nodes) {
		if b.Link(i, "next", (i+1)%graph.NodeID(nodes)); i%3 != 2 {
			b.Link(i, "jump", graph.NodeID(p.random.Intn(nodes)))
		}
	}
	var err error
	p.graph, err = b.Build()
	require.NoError(t, err)
	p.builder, err = automaton.NewBuilder(p.graph.Schema())
	require.NoError(t, err)
	p.input.Graph, err = p.builder.EncodeGraph(p.graph)
	require.NoError(t, err)
	p.Layer, err = layer.New(p.builder, config)
	require.NoError(t, err)
	return p
}

// noise returns values from 0.1 to 1.1.
func (p *problem) noise(shape ...int) tensor.Dense[float64] {
	t, _ := tensor.New[float64](shape...)
	for i := range t.Data {
		t.Data[i] = 0.1 + p.random.Float64()
	}
	return t
}

// trap makes the last state circle the ring for ever, in every automaton.
func (p *problem) trap(t *rapid.T) {
	states := p.config.Init.States
	params, err := p.builder.NewRoutingParams(max(p.config.Init.Variants, 1), states)
	require.NoError(t, err)
	for logits := range slices.Chunk(p.Params().Routing.Data, len(params.Values())) {
		for d := range params.Distributions() {
			if d.State != states-1 {
				continue
			}
			onward := slices.Index(p.builder.InRoutes()[d.InRoute].Out, "next")*states + d.State
			for choice, i := range slices.Collect(params.Choices(d)) {
				if choice != onward {
					logits[i] = math.Inf(-1)
				}
			}
		}
	}
}

func drawProblem(t *rapid.T) *problem {
	nodes := rapid.IntRange(1, 7).Draw(t, "nodes")
	config := layer.Config{
		Outputs:        rapid.IntRange(1, 2).Draw(t, "outputs"),
		Separate:       rapid.Bool().Draw(t, "separate"),
		Variants:       rapid.SampledFrom([]automaton.VariantKind{automaton.NoVariants, automaton.SameLabel, automaton.Given}).Draw(t, "variants"),
		Gates:          rapid.Bool().Draw(t, "gates"),
		Logits:         rapid.Bool().Draw(t, "logits"),
		BacktrackFails: rapid.SampledFrom([]float64{0, 0.001, 0.5}).Draw(t, "backtrack fails"),
		Init:           automaton.Init{States: 3, Stop: 0.3, StateChange: 0.5, Seed: rapid.Uint64().Draw(t, "seed")},
	}
	if config.Variants != automaton.NoVariants {
		config.Init.Variants = 2
	}
	if config.Variants == automaton.Given {
		config.Init.Variants, config.EmbeddingSize = 3, rapid.IntRange(0, 3).Draw(t, "embedding size")
	}
	p := newProblem(t, nodes, config)
	for i := range p.Params().Values {
		p.Params().Values[i] += 0.5 * p.random.NormFloat64()
	}
	if !config.Gates && rapid.Bool().Draw(t, "closed loop") {
		p.trap(t)
	}
	if config.EmbeddingSize > 0 {
		p.input.Embeddings = p.noise(nodes, config.EmbeddingSize)
	} else if config.Variants == automaton.Given {
		p.input.VariantWeights = p.noise(nodes, nodes, 3)
	}
	if rapid.Bool().Draw(t, "start distribution") {
		p.input.StartDistribution = p.noise(config.Outputs, nodes, 3)
	}
	if rapid.Bool().Draw(t, "some starts") {
		p.input.Starts = rapid.SliceOfN(rapid.Int32Range(0, int32(nodes-1)), 1, 5).Draw(t, "starts")
	}
	p.opts = rapid.SampledFrom([]layer.Options{{}, {Steps: 1}, {Steps: 6}, {Engine: automaton.Iteration, Tolerance: 1e-14}}).Draw(t, "options")
	return p
}

func (p *problem) forward(t require.TestingT) *layer.Pass {
	pass, err := p.Forward(context.Background(), p.input, p.opts)
	require.NoError(t, err)
	return pass
}

func (p *problem) backward(t require.TestingT, pass *layer.Pass, cotangent layer.Cotangent) (*layer.Params, layer.Features) {
	grad := p.NewGradient()
	features, err := pass.Backward(context.Background(), cotangent, grad)
	require.NoError(t, err)
	return grad, features
}

func parts(params *layer.Params, f layer.Features) [][]float64 {
	return [][]float64{params.Routing.Data, params.Scale, params.Shift, params.Forms.Data, f.VariantWeights.Data, f.Embeddings.Data, f.StartDistribution.Data}
}

func assertSame(t require.TestingT, want, got []float64) {
	require.True(t, floats.EqualApprox(want, got, 1e-9), "want %v\ngot %v", want, got)
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		pass := p.forward(t)
		cotangent := p.noise(pass.Output.Shape...)
		floats.AddConst(-0.6, cotangent.Data)
		grads := parts(p.backward(t, pass, layer.Dense(cotangent)))
		for part, values := range parts(p.Params(), p.input.Features) {
			require.Len(t, grads[part], len(values))
			at, direction := slices.Clone(values), p.noise(len(values)).Data
			floats.AddConst(-0.6, direction)
			want := fd.Derivative(func(step float64) float64 {
				floats.AddScaledTo(values, at, step, direction)
				defer copy(values, at)
				return floats.Dot(cotangent.Data, p.forward(t).Output.Data)
			}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-6})
			// Rounding costs the difference about 1e-14/step, and more beside a logit's pole.
			require.InDelta(t, want, floats.Dot(grads[part], direction), 1e-5*(1+math.Abs(want)), "part %d", part)
			require.False(t, math.IsNaN(want))
		}
	})
}

func TestSparseCotangentEqualsDense(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		pass := p.forward(t)
		shape := pass.Output.Shape
		dense, _ := tensor.New[float64](shape...)
		var sparse layer.Sparse
		for range rapid.IntRange(0, 8).Draw(t, "entries") {
			e := layer.Entry{Output: p.random.Intn(shape[0]), Start: p.random.Intn(shape[1]), Node: int32(p.random.Intn(shape[2])), Value: p.random.NormFloat64()}
			dense.At(e.Output, e.Start)[e.Node] += e.Value
			sparse = append(sparse, e)
		}
		want := slices.Concat(parts(p.backward(t, pass, layer.Dense(dense)))...)
		floats.Scale(2, p.Params().Values) // an update does not reach a pass that is under way
		assertSame(t, want, slices.Concat(parts(p.backward(t, pass, sparse))...))
	})
}

func TestPaddingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		plain, nodes := p.forward(t), p.graph.NumNodes()
		var err error
		p.input.Graph, err = pad.Graph(p.input.Graph, pad.Config{Nodes: nodes + 3})
		require.NoError(t, err)
		padded := p.forward(t)
		var cotangent layer.Sparse
		for output := range plain.Output.Shape[0] {
			for start := range plain.Output.Shape[1] {
				assertSame(t, plain.Output.At(output, start), padded.Output.At(output, start)[:nodes])
				cotangent = append(cotangent, layer.Entry{Output: output, Start: start, Node: int32(p.random.Intn(nodes)), Value: 1})
			}
		}
		assertSame(t, slices.Concat(parts(p.backward(t, plain, cotangent))...), slices.Concat(parts(p.backward(t, padded, cotangent))...))
	})
}

func TestOutputIsTheModelsAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		p.input.StartDistribution = tensor.Dense[float64]{}
		model, err := p.Model()
		require.NoError(t, err)
		if model.VariantWeights = p.input.VariantWeights; p.config.EmbeddingSize > 0 {
			model.VariantWeights = bilinearWeights(p.input.Embeddings, p.Params().Forms)
		}
		chain, err := automaton.Compile(p.graph, model)
		require.NoError(t, err)
		got := p.forward(t).Output
		for output := range p.config.Outputs {
			result, err := chain.Solve(context.Background(), automaton.Options{Starts: p.input.Starts, Output: output, Steps: p.opts.Steps})
			require.NoError(t, err)
			for start, row := range result.Rows {
				for node, prob := range got.At(output, start) {
					if p.config.Logits {
						prob = 1 / (1 + math.Exp((p.Params().Shift[output]-prob)/p.Params().Scale[output]))
					}
					assertSame(t, []float64{row.At(int32(node))}, []float64{prob})
				}
			}
		}
	})
}

// bilinearWeights leaves the division by their sum to the chain.
func bilinearWeights(embeddings, forms tensor.Dense[float64]) tensor.Dense[float64] {
	nodes, variants := embeddings.Shape[0], forms.Shape[0]
	weights, _ := tensor.New[float64](nodes, nodes, variants)
	for at := range weights.Data {
		score := 0.0
		for k, own := range embeddings.At(at / variants / nodes) {
			score += own * floats.Dot(forms.At(at%variants, k), embeddings.At(at/variants%nodes))
		}
		weights.Data[at] = math.Exp(score)
	}
	return weights
}

func TestGatesAndLogitsStartFromOnePolicy(t *testing.T) {
	config := layer.Config{Outputs: 2, Init: automaton.Init{Noise: 0.1, StateChange: 0.2}}
	want := newProblem(t, 5, config).forward(t).Output.Data
	config.Gates = true
	assertSame(t, want, newProblem(t, 5, config).forward(t).Output.Data)
}

func TestRolloutsApproachTheExactPass(t *testing.T) {
	for _, gates := range []bool{false, true} {
		p := newProblem(t, 4, layer.Config{Outputs: 2, Gates: gates, Variants: automaton.SameLabel, Init: automaton.Init{Stop: 0.4, StateChange: 0.3, Noise: 0.05}})
		exact := p.forward(t)
		cotangent := layer.Dense(p.noise(exact.Output.Shape...))
		want, _ := p.backward(t, exact, cotangent)
		p.opts.Rollouts = 100_000
		sampled := p.forward(t)
		got, _ := p.backward(t, sampled, cotangent)
		// A probability's standard error is at most 0.0016.
		assert.Less(t, floats.Distance(exact.Output.Data, sampled.Output.Data, math.Inf(1)), 0.01)
		assert.Less(t, floats.Distance(want.Values, got.Values, 2), 0.05*floats.Norm(want.Values, 2))
		assert.NotEqual(t, want.Values, got.Values)
	}
}

func TestBadConfigs(t *testing.T) {
	p := newProblem(t, 3, layer.Config{})
	for message, config := range map[string]layer.Config{
		"outputs, not -1":       {Outputs: -1},
		"need one each":         {Outputs: 3, Init: automaton.Init{States: 2}},
		"not from both":         {Variants: automaton.SameLabel, EmbeddingSize: 2},
		"embedding size":        {EmbeddingSize: -1},
		"do not fit":            {Init: automaton.Init{Variants: 2}},
		"a backtrack fails":     {BacktrackFails: 2},
		"an automaton has 1 to": {Separate: true, Init: automaton.Init{States: -1}},
	} {
		_, err := layer.New(p.builder, config)
		assert.ErrorContains(t, err, message)
	}
	builder, err := automaton.NewBuilder(p.graph.Schema(), automaton.Finish)
	require.NoError(t, err)
	_, err = layer.New(builder, layer.Config{Gates: true})
	assert.ErrorContains(t, err, "gates need all of")
}

func TestBadInputs(t *testing.T) {
	for message, spoil := range map[string]func(*problem){
		"has no graph":          func(p *problem) { p.input.Graph = nil },
		"embeddings: the shape": func(p *problem) { p.input.Embeddings = p.noise(3, 5) },
		"give the score NaN":    func(p *problem) { p.input.Embeddings.Data[0] = math.NaN() },
		"takes none":            func(p *problem) { p.input.VariantWeights = p.noise(3, 3, 2) },
		"start distribution":    func(p *problem) { p.input.StartDistribution = p.noise(3, 1) },
		"start node 7":          func(p *problem) { p.input.Starts = []graph.NodeID{7} },
		"is not finite":         func(p *problem) { p.Params().Forms.Data[0] = math.Inf(1) },
		"must be finite":        func(p *problem) { p.Params().Values[0] = math.NaN() },
		"rollouts give no":      func(p *problem) { p.opts.Rollouts = 10 },
	} {
		p := newProblem(t, 3, layer.Config{EmbeddingSize: 2})
		p.input.Embeddings = p.noise(3, 2)
		spoil(p)
		_, err := p.Forward(t.Context(), p.input, p.opts)
		assert.ErrorContains(t, err, message)
	}
}

func TestBadCotangentLeavesTheGradientAlone(t *testing.T) {
	p := newProblem(t, 3, layer.Config{Outputs: 2, Logits: true})
	pass, grad := p.forward(t), p.NewGradient()
	for message, cotangent := range map[string]layer.Cotangent{
		"needs a cotangent":  nil,
		"shape is [2 3 3]":   layer.Dense(p.noise(3, 3)),
		"[0 0 3] is outside": layer.Sparse{{Node: 3}},
		"[1 2 1] is NaN":     layer.Sparse{{Value: 1}, {Output: 1, Start: 2, Node: 1, Value: math.NaN()}},
	} {
		_, err := pass.Backward(t.Context(), cotangent, grad)
		assert.ErrorContains(t, err, message)
		assert.Equal(t, p.NewGradient(), grad)
	}
}
