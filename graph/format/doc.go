// Package format reads and writes graph files.
//
// [ReadFile] returns the graph in a file. [Open] and [NewReader] return a [Reader], which
// also streams data sets, and says what it understood. The format is told from the name
// and the content, gzip is undone, and [Options] settle whatever a file leaves open.
// Where the reader has to choose, such as whether a row is a header, [Reader.Notes] says so.
// Bad input gives an [*Error] with the file and line.
//
// A [Writer] writes JSON, JSON Lines, GraphML or DOT, and reading the file gives the same
// graph back. [AppendCell] writes a node's id into a table of results, and [ReadIDs] and
// [ReadPairs] read lists of nodes and of examples.
//
// The rules for each format, and the limits on input, are in docs/formats.md.
package format
