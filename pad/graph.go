package pad

import (
	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/sparse"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Graph returns a copy of enc with zeros appended to every array, and the true sizes kept.
// If enc does not fit, the error is a [*TooLargeError].
func Graph(enc *automaton.EncodedGraph, cfg Config) (*automaton.EncodedGraph, error) {
	cfg, err := cfg.resolve(graphSizes(enc))
	if err != nil {
		return nil, err
	}
	var p padder
	padded := *enc
	padded.InitialToInTagged = p.operator(enc.InitialToInTagged, cfg.InitialTransitions)
	padded.InTaggedToInTagged = p.operator(enc.InTaggedToInTagged, cfg.InTaggedTransitions)
	padded.InitialToSpecial = vector(&p, enc.InitialToSpecial, cfg.Nodes)
	padded.Labels = vector(&p, enc.Labels, cfg.Nodes)
	padded.InTaggedToSpecial = vector(&p, enc.InTaggedToSpecial, cfg.InTagged)
	padded.InTaggedNodes = vector(&p, enc.InTaggedNodes, cfg.InTagged)
	if p.err != nil {
		return nil, p.err
	}
	return &padded, nil
}

func graphSizes(enc *automaton.EncodedGraph) Config {
	return Config{
		Nodes:               len(enc.InitialToSpecial),
		InTagged:            len(enc.InTaggedToSpecial),
		InitialTransitions:  enc.InitialToInTagged.Len(),
		InTaggedTransitions: enc.InTaggedToInTagged.Len(),
	}
}

// A padder pads one array after another, and does nothing after its first error.
type padder struct{ err error }

func (p *padder) operator(op sparse.COO, size int) sparse.COO {
	if p.err == nil {
		op, p.err = op.PadNonzeros(size)
	}
	return op
}

func vector[T any](p *padder, values []T, size int) []T {
	t := tensor.Of(values, len(values))
	if p.err == nil {
		t, p.err = To(t, size, 0)
	}
	return t.Data
}
