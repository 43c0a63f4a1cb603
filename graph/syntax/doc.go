// Package syntax turns the syntax trees of any language into graphs for automata to walk on.
// To convert source files, start from package [github.com/gfsa-go/gfsa/graph/syntax/source].
//
// A [Spec] lists a language's node types and says how many children each field holds. It is
// written by hand, read with [ReadSpec], or found from a corpus by an [Inference].
// [Compile] derives its schema, and [Grammar.Convert] makes the graph of a tree of [Node].
//
// The encoding is that of Johnson, Larochelle and Tarlow (arXiv:2007.04929). A walker chooses
// the edge types that end in _out, and observes those that end in _in or _missing:
//
//   - f_out leads to the child in the field f, where the walker observes parent_in.
//     parent_out leads back, where it observes f_in.
//   - Where a field is empty, its moves stay at the node and the walker observes f_missing.
//   - A sequence has a helper node for each item. f_out_first, f_out_last and f_out_all lead
//     to the helpers, next_out and prev_out along them, and item_out to the item.
//
// So every move that a node's type declares exists at every node of that type, apart from
// parent_out at a root whose type may also be a child.
package syntax
