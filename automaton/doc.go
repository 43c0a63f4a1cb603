// Package automaton computes where a probabilistic finite-state automaton stops when it
// walks on a graph.
//
// The short way is [Compile], then [Chain.Solve] or [Chain.Stream]. The steps beneath it are
// public too:
//
//	graph ── Builder.EncodeGraph ──▶ EncodedGraph ─┐
//	                                 RoutingParams ─┴─ BuildTransitionMatrix ──▶ NewChain
//
// # The answer
//
// One attempt from a start node ends in FINISH at node j with probability F[j], in FAIL (X),
// in BACKTRACK (B), or never (U). A BACKTRACK fails with probability e and otherwise starts
// a new attempt, so the walker answers j with probability
//
//	P[j] = F[j] / (ΣF + X + e·B + U).
//
// Every [Row] also says what share of the walkers finished, failed or were left unfinished.
// If the divisor is 0, they all fail. An exact solve also copes with one that is merely too
// small for a float64.
//
// # Engines
//
// Graphs like trees and mazes are solved by elimination, to rounding error. On others, an
// iteration runs until the mass that is still moving is below [Options.Tolerance]. See
// [Engine]. Results do not depend on the number of threads.
//
// [Chain.Differentiate] gives the derivatives of any loss on the rows.
package automaton
