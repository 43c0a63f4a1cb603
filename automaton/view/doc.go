// Package view draws an automaton's walks on a graph: as an interactive page, or as a figure.
//
// [New] sets a model on a graph, and chooses the form that suits it. A graph with source text
// is drawn as that text, a maze as its grid, and any other as a network. Of a large graph only
// the part that the walk reaches is drawn. Then:
//
//   - [View.WriteHTML] writes one page that works offline. Its reader picks a start, sees where
//     the walkers stop, plays their moves, and asks for the likeliest walk to a target.
//   - [View.WriteSVG] writes a still [Figure].
//   - [View.WriteDOT] leaves the layout to Graphviz.
//
// [ReadLog] reads a training log as [Curves], which are written in the same ways.
//
// Every number is computed here, and the page's script only looks it up. Names are always
// written as text. The same inputs give the same bytes, at any number of threads.
package view
