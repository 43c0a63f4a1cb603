// Package path compiles path expressions, such as works/makes or cites*, to automata.
//
// [Parse] reads an expression once. [Expr.Compile] turns it into an ordinary
// [automaton.Model] for a graph's schema, and a [Compiler] does so for each graph of a data set.
//
// # Syntax
//
// The syntax is that of SPARQL 1.1 property paths, with counts and tests added. From the
// loosest binding to the tightest:
//
//	x|y                   either
//	x/y                   one and then the other
//	^x                    backwards, on a plain graph
//	x* x+ x? x{m,n}       repeated; also {m}, {m,} and {,n}
//	a  <any name>  (x)    a move along edges of one type; a group
//	.  !a  !(a|b)         a move along any type; any but these
//	[A] [A|B] [!A]        a test of the node's type, which does not move
//	[same] [!same]        a test for the start node's label
//
// # Probabilities
//
// A step is a move or a test, as it is written. The walker picks evenly among the steps
// that may come next. Where the expression may also end, it first decides whether to go on.
// A move without such an edge, or a test that does not hold, sends it back to start again.
// So a node has a positive probability exactly when a matching path leads there, and edge*
// is personalised PageRank.
package path
