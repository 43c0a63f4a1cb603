package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

const sampleRows = 200 // from which a table's layout is told

// sample returns the first rows of a table, as one separator splits them.
func sample(in *input, sep byte) (table [][]string) {
	for r := (rows{text: in.head(), sep: sep}); len(table) < sampleRows && r.next(); {
		table = append(table, slices.Clone(r.cells))
	}
	return table
}

// separator returns the one that splits the most rows, or a space if none splits half.
func separator(in *input) byte {
	best, most := byte(' '), 0
	for _, sep := range []byte("\t;,|") {
		table := sample(in, sep)
		all := len(table)
		if n := len(slices.DeleteFunc(table, func(row []string) bool { return len(row) < 2 })); n > most && 2*n >= all {
			if best, most = sep, n; n == all {
				break
			}
		}
	}
	return best
}

// A layout says which column has each role, or -1.
type layout struct {
	columns     [roleWeight + 1]int
	skip, width int // rows above the data, and cells in a row
}

func columnNames(r role) []string {
	return [...][]string{
		roleSource:   {"source", "src", "from", "head", "subject"},
		roleTarget:   {"target", "dst", "to", "tail", "object"},
		roleEdgeType: {"relation", "type", "labelE", "predicate"},
		roleWeight:   {"weight", "probability"},
	}[r]
}

func findColumn(row []string, names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(row, func(cell string) bool { return strings.EqualFold(cell, name) }); i >= 0 {
			return i
		}
	}
	return -1
}

func findLayout(table [][]string, opts Options, notes *notes) (l layout, err error) {
	chosen := [...]string{opts.Source, opts.Target, opts.EdgeType, opts.Weight}
	var header []string
	for i, row := range table {
		for r, name := range chosen {
			if l.columns[r] = findColumn(row, columnNames(role(r))...); name != "" && !isNumber(name) {
				l.columns[r] = findColumn(row, name)
			}
		}
		if l.columns[roleSource] >= 0 && l.columns[roleTarget] >= 0 {
			header, l.skip, l.width = row, i+1, len(row)
			break
		}
		if len(row) > 1 && len(row) >= len(table[len(table)-1]) {
			break // as wide as the data, so no title
		}
	}
	if header == nil {
		if l, err = guessLayout(table, opts, notes); err != nil {
			return l, err
		}
	} else if l.skip > 1 {
		notes.remark("skipped " + count(l.skip-1, "row") + " above the header")
	}
	for r, name := range chosen {
		if n, err := strconv.Atoi(name); err == nil && n > 0 && n <= l.width {
			l.columns[r] = n - 1
		} else if name == None && role(r) > roleTarget {
			l.columns[r] = -1
		} else if name != "" && findColumn(header, name) < 0 {
			return l, fmt.Errorf("the table has no column %q", name)
		}
	}
	return l, nil
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return err == nil
}

// guessLayout works out the columns of a table that has no header with known names.
func guessLayout(table [][]string, opts Options, notes *notes) (layout, error) {
	l := layout{columns: [...]int{0, 1, -1, 2}, width: 3}
	var numbers, filled [4]int
	values := [4]map[string]bool{{}, {}, {}, {}}
	for _, row := range table {
		l.width = max(l.width, len(row))
		for c, cell := range row[:min(len(row), 4)] {
			if values[c][cell], filled[c] = true, filled[c]+1; isNumber(cell) {
				numbers[c]++
			}
		}
	}
	numeric := func(c int) bool { return 2*numbers[c] > filled[c] }
	meetsSources := func(c int) bool {
		return slices.ContainsFunc(table, func(row []string) bool { return values[c][row[0]] })
	}
	if n := len(table) - 1; n > 1 && numbers[0] == n && numbers[1] == n && !slices.ContainsFunc(table[0], isNumber) {
		l.skip = 1
		notes.remark(fmt.Sprintf("took %q for a header", table[0]))
	}
	switch {
	case opts.Format == Triples:
		l.columns = [...]int{0, 2, 1, 3}
	case opts.Source != "" || opts.EdgeType != "":
		l.columns[roleWeight] = -1
		if opts.EdgeType == "2" {
			l.columns[roleTarget] = 2
		}
	case filled[2] == 0:
	case numeric(2) && (numeric(1) || !numeric(0) || opts.Format == EdgeList || meetsSources(1)):
		if opts.Format != EdgeList && opts.Weight == "" && len(table) >= 40 && 4*len(values[1]) < len(values[2]) && meetsSources(2) {
			return l, errors.New("the third column could be a weight or the tail of a triple: choose the format edgelist or triples")
		}
	case opts.Format == EdgeList || meetsSources(1) && !meetsSources(2):
		l.columns = [...]int{0, 1, 2, 3}
		notes.remark("read the columns as source, target and relation")
	default:
		l.columns = [...]int{0, 2, 1, 3}
	}
	if l.width > 1+slices.Max(l.columns[:]) && opts.Source == "" {
		return l, fmt.Errorf("the table has %d columns and no known header: say which are the source and the target", l.width)
	}
	return l, nil
}

// An Example is one row of a table of edges.
type Example struct {
	Source, Relation, Target string // Relation may be empty
	Weight                   float64
	Line                     int
}

// readTable calls visit for each row, and reports whether the rows are triples.
func readTable(ctx context.Context, in *input, opts Options, notes *notes, visit func(*Example) error) (bool, error) {
	r := rows{ctx: ctx, in: in, text: in.head(), sep: separator(in)}
	l, err := findLayout(sample(in, r.sep), opts, notes)
	if err != nil {
		return false, err
	}
	cell := func(role role) string {
		if c := l.columns[role]; uint(c) < uint(len(r.cells)) {
			return r.cells[c]
		}
		return ""
	}
	var e Example
	for skip := l.skip; r.next(); {
		if skip--; skip >= 0 {
			continue
		}
		e = Example{cell(roleSource), cell(roleEdgeType), cell(roleTarget), 1, r.line}
		switch weight := cell(roleWeight); {
		case e.Source == "" || e.Target == "":
			err = fmt.Errorf("the row %.40q needs both a source and a target; begin it with # if it is no edge", r.cells)
		case len(r.cells) > l.width:
			err = fmt.Errorf("the row has %d cells, where %d are expected: quote a cell that holds the separator", len(r.cells), l.width)
		case weight != "":
			e.Weight, err = parseWeight(weight)
		}
		if err == nil {
			err = visit(&e)
		}
		if err != nil {
			return false, &Error{Line: r.line, Err: err}
		}
	}
	return l.columns[roleTarget] == 2 && l.columns[roleEdgeType] == 1, r.err
}

func (r *Reader) readEdgeList(ctx context.Context, in *input) (*graph.Graph, error) {
	b, empty := graph.NewBuilder(nil), true
	triples, err := readTable(ctx, in, r.opts, &r.notes, func(e *Example) error {
		empty = false
		b.Link(b.Node(e.Source), e.Relation, b.Node(e.Target)).Weight(e.Weight)
		return b.Err()
	})
	if err != nil || empty {
		return nil, cmp.Or(err, errEmpty)
	}
	if triples {
		r.format = Triples
	}
	return finish(b, r.opts, &r.notes)
}

// ReadPairs reads a table of example pairs or triples, by the rules for an edge list.
func ReadPairs(ctx context.Context, r io.Reader, name string, opts Options) (examples []Example, err error) {
	in, err := newInput(r)
	if err == nil {
		_, err = readTable(ctx, in, opts, new(notes), func(e *Example) error {
			examples = append(examples, *e)
			return nil
		})
	}
	return examples, inFile(name, err)
}

// A Mention is a node's id on a line of a file.
type Mention struct {
	ID   string
	Line int
}

// ReadIDs reads one node id a line, quoted or not. The list has no header.
func ReadIDs(ctx context.Context, r io.Reader, name string) (ids []Mention, err error) {
	in, err := newInput(r)
	if err != nil {
		return nil, inFile(name, err)
	}
	list := rows{ctx: ctx, in: in, text: in.head(), sep: '\t'}
	for list.next() {
		if len(list.cells) > 1 {
			return nil, inFile(name, lineErrorf(list.line, "expected one node id, not %d columns", len(list.cells)))
		}
		ids = append(ids, Mention{list.cells[0], list.line})
	}
	return ids, inFile(name, list.err)
}
