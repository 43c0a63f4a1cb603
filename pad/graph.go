package pad

import (
	"cmp"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Graph returns a copy of enc with zeros appended to every array, and the true sizes kept.
// If enc does not fit, the error is a [*TooLargeError].
func Graph(enc *automaton.EncodedGraph, cfg Config) (*automaton.EncodedGraph, error) {
	cfg, err := cfg.resolve(graphSizes(enc))
	if err != nil {
		return nil, err
	}
	padded := *enc
	var errs [6]error
	padded.InitialToInTagged, errs[0] = enc.InitialToInTagged.PadNonzeros(cfg.InitialTransitions)
	padded.InTaggedToInTagged, errs[1] = enc.InTaggedToInTagged.PadNonzeros(cfg.InTaggedTransitions)
	padded.InitialToSpecial, errs[2] = extend(enc.InitialToSpecial, cfg.Nodes)
	padded.Labels, errs[3] = extend(enc.Labels, cfg.Nodes)
	padded.InTaggedToSpecial, errs[4] = extend(enc.InTaggedToSpecial, cfg.InTagged)
	padded.InTaggedNodes, errs[5] = extend(enc.InTaggedNodes, cfg.InTagged)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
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

func extend[T any](values []T, size int) ([]T, error) {
	t, err := To(tensor.Of(values, len(values)), size, 0)
	return t.Data, err
}
