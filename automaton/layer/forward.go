package layer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/rng"
	"github.com/gfsa-go/gfsa/sampling"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Input is one graph, and what the rest of the model computed for it. Node axes may have the
// graph's true or its padded size. None of it may change until the pass is done with.
type Input struct {
	Graph  *automaton.EncodedGraph // made by the layer's builder
	Starts []graph.NodeID          // the rows wanted; nil means every node
	Features
}

// Features are the inputs of a pass that have gradients, or those gradients.
type Features struct {
	// VariantWeights are [start node, current node, variant], for a layer of Given variants.
	VariantWeights tensor.Dense[float64]
	// Embeddings are [node, feature], for a layer with an EmbeddingSize.
	Embeddings tensor.Dense[float64]
	// StartDistribution is [output, start node, state]. If set, it replaces the start states.
	StartDistribution tensor.Dense[float64]
}

// Options say how to solve a pass. The zero value is the exact answer, on every core.
type Options struct {
	// These are as in [automaton.Options].
	Steps     int
	Tolerance float64
	Engine    automaton.Engine
	Threads   int

	// Rollouts, unless it is 0, estimates the output from that many rollouts a start, and the
	// routing gradient by REINFORCE with a baseline. Steps is then as in [sampling.Options].
	// There is no such estimate for the features, whose gradients are left empty.
	Rollouts int
	Seed     uint64 // of the rollouts: give each pass its own
}

// A Pass is a layer's answer for one input, and what is needed to differentiate it.
type Pass struct {
	// Output is [output, start, node]: probabilities, or logits if the layer gives those.
	// It is the caller's to overwrite.
	Output tensor.Dense[float64]

	layer   *Layer
	params  *snapshot
	input   Input
	opts    Options
	chains  []*automaton.Chain // for each output
	weights tensor.Dense[float64]
	probs   tensor.Dense[float64]
}

// Forward solves the layer's automata on one graph.
func (l *Layer) Forward(ctx context.Context, in Input, opts Options) (*Pass, error) {
	params, err := l.snapshot()
	if err != nil {
		return nil, err
	}
	if err := l.config.check(&in); err != nil {
		return nil, err
	}
	if opts.Rollouts != 0 && l.config.EmbeddingSize > 0 {
		return nil, errors.New("rollouts give no gradient for embeddings or their forms: solve without them")
	}
	p := &Pass{layer: l, params: params, input: in, opts: opts, weights: in.VariantWeights}
	if l.config.EmbeddingSize > 0 {
		if p.weights, err = weighVariants(in.Embeddings, params.Forms); err != nil {
			return nil, err
		}
	}
	if err := p.buildChains(); err != nil {
		return nil, err
	}
	if p.input.Starts, err = p.chains[0].Starts(in.Starts, 0); err != nil {
		return nil, err
	}
	if p.probs, err = tensor.New[float64](len(p.chains), len(p.input.Starts), p.chains[0].Matrix().Nodes()); err != nil {
		return nil, fmt.Errorf("the layer's output: %w: ask for fewer starts at a time", err)
	}
	for output := range p.chains {
		if err := p.solve(ctx, output); err != nil {
			return nil, err
		}
	}
	if p.Output = p.probs; l.config.Logits {
		p.Output.Data = make([]float64, len(p.probs.Data))
		for output := range p.chains {
			logits := p.Output.At(output)
			for i, prob := range p.probs.At(output) {
				logits[i] = params.Scale[output]*logit(prob) + params.Shift[output]
			}
		}
	}
	return p, nil
}

// check covers what a chain does not check for itself.
func (c *Config) check(in *Input) error {
	if in.Graph == nil {
		return errors.New("the layer's input has no graph")
	}
	if in.VariantWeights.Shape != nil && (c.Variants != automaton.Given || c.EmbeddingSize > 0) {
		return errors.New("the input has variant weights, but the layer takes none: give it Given variants and no EmbeddingSize")
	}
	if in.Embeddings.Shape != nil && c.EmbeddingSize == 0 {
		return errors.New("the input has embeddings, but the layer has no EmbeddingSize")
	}
	fits := func(name string, t tensor.Dense[float64], shape func(nodes int) []int) error {
		if want := shape(in.Graph.Nodes); !slices.Equal(t.Shape, want) && !slices.Equal(t.Shape, shape(len(in.Graph.InitialToSpecial))) {
			return fmt.Errorf("%s: the shape is %v, but this graph and layer need %v", name, t.Shape, want)
		}
		return t.Validate()
	}
	if c.EmbeddingSize > 0 {
		if err := fits("embeddings", in.Embeddings, func(n int) []int { return []int{n, c.EmbeddingSize} }); err != nil {
			return err
		}
	}
	if in.StartDistribution.Shape == nil {
		return nil
	}
	return fits("start distribution", in.StartDistribution, func(n int) []int { return []int{c.Outputs, n, c.Init.States} })
}

// buildChains gives each output a chain. Those that can share a matrix or a whole chain do.
func (p *Pass) buildChains() (err error) {
	c, distributed := &p.layer.config, p.input.StartDistribution.Shape != nil
	setup := automaton.Setup{Variants: c.Variants, VariantWeights: p.weights, BacktrackFails: c.BacktrackFails}
	for state := range c.Outputs / c.automata() {
		setup.StartStates = append(setup.StartStates, state)
	}
	var matrix *automaton.TransitionMatrix
	var chain *automaton.Chain
	for output := range c.Outputs {
		i, state := c.place(output)
		if state == 0 {
			if matrix, err = automaton.BuildTransitionMatrix(p.input.Graph, p.params.policies[i]); err != nil {
				return err
			}
		}
		if state == 0 || distributed {
			setup.StartDistribution = ofOutput(p.input.StartDistribution, output)
			if chain, err = automaton.NewChain(matrix, setup); err != nil {
				return err
			}
		}
		p.chains = append(p.chains, chain)
	}
	return nil
}

// ofOutput views one output's part of a tensor that may be absent.
func ofOutput(t tensor.Dense[float64], output int) tensor.Dense[float64] {
	if t.Shape == nil {
		return t
	}
	return tensor.Of(t.At(output), t.Shape[1:]...)
}

func (p *Pass) solveOptions(output int, starts []graph.NodeID) automaton.Options {
	_, state := p.layer.config.place(output)
	return automaton.Options{Starts: starts, Output: state, Steps: p.opts.Steps, Tolerance: p.opts.Tolerance, Engine: p.opts.Engine, Threads: p.opts.Threads}
}

func (p *Pass) sampleOptions(output int, starts []graph.NodeID) sampling.Options {
	_, state := p.layer.config.place(output)
	seed := rng.Hash(p.opts.Seed, uint64(output))
	return sampling.Options{Starts: starts, Output: state, Steps: p.opts.Steps, Rollouts: p.opts.Rollouts, Seed: seed, Threads: p.opts.Threads}
}

// solve fills in one output's probabilities.
func (p *Pass) solve(ctx context.Context, output int) (err error) {
	next := 0
	keep := func(rows []automaton.Row) error {
		for _, row := range rows {
			probs := p.probs.At(output, next)
			for i, node := range row.Nodes {
				probs[node] = row.Probs[i]
			}
			next++
		}
		return nil
	}
	if p.opts.Rollouts != 0 {
		_, err = sampling.Stream(ctx, p.chains[output], p.sampleOptions(output, p.input.Starts), keep)
	} else {
		_, err = p.chains[output].Stream(ctx, p.solveOptions(output, p.input.Starts), keep)
	}
	return err
}

// margin keeps the logits of 0 and 1 finite, at about ±27.6.
const margin = 1e-12

func logit(p float64) float64      { return math.Log((p + margin) / (1 - p + margin)) }
func logitSlope(p float64) float64 { return 1/(p+margin) + 1/(1-p+margin) }
