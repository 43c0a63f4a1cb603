package format

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// readMatrix reads a square Matrix Market file. Its nodes are named 1 to n.
func (r *Reader) readMatrix(ctx context.Context, in *input) (*graph.Graph, error) {
	first, _, _ := strings.Cut(in.head(), "\n")
	banner := strings.Fields(strings.ToLower(first))
	if len(banner) != 5 || banner[2] != "coordinate" || banner[3] == "complex" || !slices.Contains([]string{"general", "symmetric"}, banner[4]) {
		return nil, lineErrorf(1, "expected the banner of a real, integer or pattern coordinate matrix, general or symmetric")
	}
	t := rows{ctx: ctx, in: in, text: in.head(), sep: ' '}
	number := func(c int) int {
		if n, err := strconv.ParseUint(t.cells[c], 10, 63); err == nil {
			return int(n)
		}
		return -1
	}
	if !t.next() || len(t.cells) != 3 || number(0) < 0 || number(0) != number(1) || number(2) < 0 {
		return nil, cmp.Or(t.err, lineErrorf(t.line, "expected the size of a square matrix: rows, columns and entries"))
	}
	size, declared, width := number(0), number(2), 3
	if size > maxMatrixSize {
		return nil, lineErrorf(t.line, "the matrix is over the limit of %d rows: save it as an edge list", maxMatrixSize)
	}
	if banner[3] == "pattern" {
		width = 2
	}
	b := graph.NewBuilder(nil)
	for n := range size {
		b.Node(strconv.Itoa(n + 1))
	}
	entries := 0
	for ; t.next(); entries++ {
		if len(t.cells) != width || min(number(0), number(1)) < 1 || max(number(0), number(1)) > size {
			return nil, lineErrorf(t.line, "expected %d numbers, with a row and a column from 1 to %d", width, size)
		}
		edge := b.Link(graph.NodeID(number(0)-1), "", graph.NodeID(number(1)-1))
		if banner[4] == "symmetric" {
			edge.Undirected()
		}
		w, err := parseWeight(strings.Join(t.cells[2:], ""))
		if edge.Weight(w); err != nil || b.Err() != nil {
			return nil, &Error{Line: t.line, Err: cmp.Or(err, b.Err())}
		}
	}
	if t.err != nil || entries != declared {
		return nil, cmp.Or(t.err, lineErrorf(t.line, "the file declares %d entries, but has %d", declared, entries))
	}
	return finish(b, r.opts, &r.notes)
}
