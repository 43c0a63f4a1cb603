// Package graph holds the typed graphs that automata walk on.
//
// A [Schema] lists node types, each with the in-edge types that a walker can observe
// on arrival and the out-edge types that it can choose. A [Builder] checks nodes and
// edges against one and returns a [Graph], which never changes afterwards and can be
// shared between goroutines.
//
// A plain graph is built without a schema. Each edge has a single type r, and gives
// the move "r" along it and the move "^r" against it; an undirected edge gives both
// moves in both directions. Its schema is derived: every node type has every move,
// and the one in-edge type [PlainIn].
//
// Nodes are numbered in order of first appearance. Parallel edges each count.
// Package [github.com/gfsa-go/gfsa/graph/format] reads and writes files.
package graph
