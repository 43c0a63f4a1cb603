// Package source turns source files into an ordered stream of graphs, in parallel.
//
// [Graphs] reads files and folders and [FromText] one text, as Python, Go, or syntax trees in
// JSON. [Programs] generates random ones. To run a trained model on source code, ask
// [SchemaOf] which schema the model has, and pass that in the [Options].
package source
