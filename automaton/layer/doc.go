// Package layer offers the automaton as a trainable layer of a larger model.
//
// [Layer.Forward] takes a graph and returns a [Pass], whose output is a weighted adjacency
// matrix for each output relation. You compute any loss from it. [Pass.Backward] takes that
// loss's derivatives, [Dense] or [Sparse], adds the gradient for the layer's [Params] to an
// accumulator, and returns the gradient for the inputs, to hand on to earlier layers.
//
// Parameters and their gradient are each one flat vector, so any optimiser can update them:
//
//	pass, err := l.Forward(ctx, layer.Input{Graph: enc}, layer.Options{})
//	…
//	grad := l.NewGradient()
//	_, err = pass.Backward(ctx, layer.Dense(cotangent), grad)
//	…
//	err = adam.Step(l.Params().Values, grad.Values, rate)
//
// A [Config] says what is learned, and [Options] how each pass is solved: exactly, by
// iteration, for a limited number of steps, or by rollouts. [Layer.Model] gives the result as
// an ordinary model, to save or to solve with.
package layer
