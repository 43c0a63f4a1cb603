package automaton

import (
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A Model is an automaton apart from any graph: what a model file holds.
type Model struct {
	Params *RoutingParams
	Setup  // its VariantWeights and StartDistribution belong to one graph, and are not saved

	// Training sets these.
	Relation  string   // what the model predicts
	Threshold float64  // the least probability that counts as an edge, or 0 if there is none
	Sources   []string // the node types that edges are predicted from; nil means all
	NoLoops   bool     // whether it never predicts an edge from a node to itself

	// Whatever else the file holds, kept as it is.
	Meta   map[string]any
	Arrays map[string]tensor.Dense[float64]
}

// Compile validates a model and sets it on a graph.
func Compile(g *graph.Graph, m *Model) (*Chain, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	enc, err := m.Encode(g)
	if err != nil {
		return nil, err
	}
	return m.Chain(enc)
}

// Validate checks all of the model that does not depend on a graph.
func (m *Model) Validate() error {
	if m == nil {
		return errNoParams
	}
	if err := m.Params.Validate(); err != nil {
		return err
	}
	return m.Setup.validate(m.Params)
}

// Encode is [Builder.EncodeGraph] without the edges of types that the model never takes,
// which for a path expression may be nearly all. It is the first half of [Compile].
func (m *Model) Encode(g *graph.Graph) (*EncodedGraph, error) {
	if m == nil || m.Params.isMissing() {
		return nil, errNoParams
	}
	p := m.Params
	b, area := p.builder, p.states*p.states
	taken := make([][]bool, len(b.firstIn))
	for t, nodeType := range b.schema.Types() {
		taken[t] = make([]bool, len(nodeType.Out))
		for _, route := range b.inRoutes[b.firstIn[t]:][:len(nodeType.In)+1] {
			for out := range taken[t] {
				for variant := 0; variant < p.variants && !taken[t][out]; variant++ {
					block := p.values[p.moveAt(variant, route.First+out, 0):][:area]
					taken[t][out] = slices.ContainsFunc(block, func(w float64) bool { return w != 0 })
				}
			}
		}
	}
	return b.encode(g, taken)
}

// Chain sets the model on an encoded graph, which may be padded. It is the second half of [Compile].
func (m *Model) Chain(enc *EncodedGraph) (*Chain, error) {
	if m == nil {
		return nil, errNoParams
	}
	matrix, err := BuildTransitionMatrix(enc, m.Params)
	if err != nil {
		return nil, err
	}
	return NewChain(matrix, m.Setup)
}
