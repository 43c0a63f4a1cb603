package automaton_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/fixture"
)

func errorOf[T any](_ T, err error) error { return err }

func TestMissingArgumentsAreErrors(t *testing.T) {
	ctx, g, opts := t.Context(), randomPlainGraph(3, 1), automaton.Options{}
	chain := walkOn(t, g)
	params := chain.Matrix().Params()
	model, builder := &automaton.Model{Params: params}, params.Builder()
	enc, loss := must(builder.EncodeGraph(g)), func(int, automaton.Row, []float64) {}
	errs := []error{
		errorOf(automaton.NewBuilder(nil)), errorOf(automaton.Compile(nil, model)), errorOf(automaton.Compile(new(graph.Graph), model)),
		errorOf(builder.EncodeGraph(nil)), errorOf(model.Chain(nil)), errorOf(params.GatesGradient(nil)),
		errorOf(automaton.NewChain(nil, automaton.Setup{})), errorOf(automaton.NewChain(new(automaton.TransitionMatrix), automaton.Setup{})),
		errorOf(chain.Stream(ctx, opts, nil)), errorOf(chain.Each(ctx, opts, nil)), errorOf(chain.Unroll(ctx, 0, 0, -1)),
		chain.Differentiate(ctx, opts, nil, new(automaton.Gradient)), chain.Differentiate(ctx, opts, loss, nil),
	}
	for _, b := range []*automaton.Builder{nil, {}} {
		errs = append(errs, errorOf(b.EncodeGraph(g)), errorOf(b.InitRoutingParams(automaton.Init{})))
	}
	for _, p := range []*automaton.RoutingParams{nil, {}} {
		errs = append(errs, p.Validate(), errorOf(p.Gates()), errorOf(automaton.BuildTransitionMatrix(enc, p)))
	}
	for _, m := range []*automaton.Model{nil, {}, {Params: new(automaton.RoutingParams)}} {
		errs = append(errs, errorOf(automaton.Compile(g, m)), errorOf(m.Encode(g)), errorOf(m.Chain(enc)), m.Write(io.Discard))
	}
	for _, c := range []*automaton.Chain{nil, {}} {
		_, _, err := c.CountChoices(ctx, opts, true)
		errs = append(errs, err, errorOf(c.Solve(ctx, opts)), errorOf(c.Unroll(ctx, 0, 0, 1)), c.Differentiate(ctx, opts, loss, new(automaton.Gradient)))
	}
	for i, err := range errs {
		require.Error(t, err, "call %d", i)
	}
}

func TestNoNodesNoEdgesAndNoStartsAreAnswered(t *testing.T) {
	schema := randomPlainGraph(2, 1).Schema()
	model := &automaton.Model{Params: must(must(automaton.NewBuilder(schema)).InitRoutingParams(automaton.Init{States: 2}))}
	for nodes := range 3 {
		chain := must(automaton.Compile(must(fixture.Numbered(nodes).Build()), model))
		for _, opts := range []automaton.Options{{}, {Engine: automaton.Iteration}, {Engine: automaton.Push}, {Steps: 3}, {Top: 1}} {
			rows := must(chain.Solve(t.Context(), opts)).Rows
			require.Len(t, rows, nodes)
			for _, row := range rows {
				require.InDelta(t, 0.5, row.At(row.Start), 1e-15)
			}
			if opts.Engine != automaton.Push {
				require.NoError(t, chain.Differentiate(t.Context(), opts, func(int, automaton.Row, []float64) {}, new(automaton.Gradient)))
			}
			opts.Starts = []int32{}
			require.Empty(t, must(chain.Solve(t.Context(), opts)).Rows)
		}
	}
}
