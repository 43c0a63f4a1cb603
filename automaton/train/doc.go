// Package train learns an automaton from example pairs of nodes, and scores the result.
//
// Examples come in two kinds:
//
//   - Graphs that each list all the pairs of a relation, such as programs with their data
//     flow. [OnGraphs] learns to tell those pairs from all others, and [Evaluate] scores that.
//   - [Links], a sample of the right pairs in one graph, such as a knowledge graph's triples.
//     [OnLinks] learns to rank their targets first, and [Rank] scores that.
//
// Either way, part of the examples is held out. Several restarts are trained by gradient
// descent through the exact solve, the worse ones are dropped, and the last are polished.
// The held-out part chooses among them and sets the threshold that is saved in the model.
// docs/training.md has the method and its results.
//
// To train with a loss of your own, use package layer with [Adam].
package train
