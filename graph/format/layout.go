package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A column is what a column of a table means to us.
type column uint8

const (
	sourceColumn column = iota
	targetColumn
	relationColumn
	weightColumn
	directionColumn
	dictColumn
	verdictColumn // in a file of pairs

	// Few tables have these, so rows keep them apart.
	graphColumn
	sourceTypeColumn
	targetTypeColumn
	sourceLabelColumn
	targetLabelColumn
	columns
)

const (
	absent  = -1 // the position of a column that the table lacks
	ignored = -2 // or that the user wants left out
)

// A layout says how to read the rows of a table.
type layout struct {
	opts      Options
	sep       byte
	header    []string
	lines     int // above the first row
	width     int // the most cells in a row
	words     int // in every row of the sample, if tabs separate them and so spaces may
	positions [columns]int
	numbers   numberStyle
	doubtful  []int // columns of yes and no in a file of pairs, whose meaning is unknown

	ofPairs        bool    // the rows are examples, and not the edges of a graph
	floatIDs       [2]bool // the source or the target is written as 2.0 for the node 2
	markedIDs      bool    // ids may begin with # or %
	undirected     bool
	bipartite      bool // sources and targets are numbered separately
	describesNodes bool // with their types or labels
}

func (l *layout) has(c column) bool { return l.positions[c] >= 0 }

func (l *layout) isTaken(at int) bool { return slices.Contains(l.positions[:], at) }

func (l *layout) isTriples() bool {
	return slices.Equal(l.positions[:weightColumn], []int{0, 2, 1})
}

// hasNames reports whether there is a header that does more than number the columns.
func (l *layout) hasNames() bool { return l.header != nil && !numbersColumns(l.header) }

// advice returns the way out of a doubt about the columns. A file of pairs has no options of its
// own on the command line, so it has to speak for itself.
func (l *layout) advice(forGraphs string) string {
	if l.ofPairs {
		return "give the file the header source,target or source,relation,target, and one pair a row"
	}
	return forGraphs
}

// findLayout works out the layout of a table of edges or of example pairs, and moves the input to
// its first row.
func findLayout(in *input, opts Options, ofPairs bool, notes *notes) (*layout, error) {
	t, start := chooseSample(sampleText(in), opts)
	l := &layout{opts: opts, sep: t.sep, ofPairs: ofPairs}
	for c := range l.positions {
		l.positions[c] = absent
	}
	l.readBanner(t, notes)
	at := t.findHeader(opts)
	known := at >= 0
	if !known {
		l.header = t.commentedHeader(opts)
		known = l.header != nil
	}
	if l.markedIDs = t.admitMarkedRows(at); !known {
		var err error
		if at, err = l.guessHeader(t, notes); err != nil {
			return nil, err
		}
	}
	if at >= 0 {
		if at > 0 {
			notes.remark("skipped %s above the header", count(at, "row"))
		}
		l.header, start, t.rows = t.rows[at].cells, t.rows[at].end, t.rows[at+1:]
	} else if len(t.rows) > 0 {
		start = t.skipComments(t.skipTitle(start, notes))
	}
	l.lines = start.lines
	if l.width = len(l.header); l.header == nil {
		l.width = max(t.width(), 3)
	}
	if err := l.assign(t, known, notes); err != nil {
		return nil, err
	}
	if at >= 0 && len(t.rows) > 1 && l.isUnitsRow(t.rows[0].cells) {
		notes.remark("skipped %.40q below the header", t.rows[0].cells)
		start, t.rows = t.rows[0].end, t.rows[1:]
	}
	if ofPairs {
		l.findVerdicts(t)
	}
	l.findFloatIDs(t, notes)
	l.numbers = findStyle(t.column(l.positions[weightColumn]), l.sep, notes)
	width := t.width()
	isFull := func(cells []string) bool { return len(strings.Fields(strings.Join(cells, " "))) == width }
	if l.sep == '\t' && t.share(isFull) == 1 {
		l.words = width
	}
	l.describesNodes = l.bipartite || slices.Max(l.positions[sourceTypeColumn:]) >= 0
	in.buf, l.lines = in.buf[start.offset:], start.lines
	return l, nil
}

// findFloatIDs knows a column of whole numbers that pandas has turned into floats, as it does
// with one that ever had a gap, by the other end's being still whole.
func (l *layout) findFloatIDs(t *sample, notes *notes) {
	isFloat := func(cell string) bool {
		whole, found := strings.CutSuffix(cell, ".0")
		return found && whole != "" && isWhole(whole)
	}
	for end := range l.floatIDs {
		cells := t.column(l.positions[end])
		if l.floatIDs[end] = all(cells, isFloat) && all(t.column(l.positions[1-end]), isWhole); l.floatIDs[end] {
			notes.remark("read the ids in column %d, such as %s, as whole numbers", l.positions[end]+1, cells[0])
		}
	}
}

// readBanner heeds the first comment of a file from the KONECT or SNAP collections.
func (l *layout) readBanner(t *sample, notes *notes) {
	if len(t.comments) == 0 || t.comments[0].line != 1 {
		return
	}
	switch words := strings.Fields(t.comments[0].comment); {
	case len(words) == 3 && words[0] == "%" && words[1] == "sym":
		l.undirected = true
	case len(words) == 3 && words[0] == "%" && words[1] == "bip":
		l.bipartite = true
		notes.remark(bipartiteRemark)
	case len(words) > 2 && strings.EqualFold(words[1], "undirected") && !l.opts.Undirected && !l.ofPairs:
		notes.remark("a comment calls the graph undirected, but its edges are read as directed without the undirected option")
	}
}

// isUnitsRow knows a second row of a header, such as ",,kg" or "(id),(id),(kg)".
func (l *layout) isUnitsRow(cells []string) bool {
	source, target := l.cell(cells, sourceColumn), l.cell(cells, targetColumn)
	isNoID := func(cell string) bool { return plainName(cell) == "" || cell[0] == '(' }
	if len(cells) <= 2 || !isNoID(source) || !isNoID(target) || slices.ContainsFunc(cells, isNumber) {
		return false
	}
	return l.cell(cells, weightColumn) != "" || source+target == ""
}

func (l *layout) cell(cells []string, c column) string {
	if at := l.positions[c]; uint(at) < uint(len(cells)) {
		return cells[at]
	}
	return ""
}

// claim gives a column a position, unless it has one or the position is taken.
func (l *layout) claim(c column, at int) {
	if l.positions[c] == absent && at >= 0 && !l.isTaken(at) {
		l.positions[c] = at
	}
}

// assign finds the columns: by the user's choice, then by their names, then by their content.
func (l *layout) assign(t *sample, known bool, notes *notes) error {
	if last := t.column(l.width - 1); l.header == nil && all(last, isDict) {
		if l.positions[dictColumn] = 2; l.width > 3 {
			return errors.New("the ids before the attributes hold the separator: quote them, or save the graph with tabs")
		}
	}
	if err := l.assignChosen(); err != nil {
		return err
	}
	for _, c := range []column{relationColumn, weightColumn, graphColumn} {
		l.claim(c, findColumn(l.header, usualNames(c)...))
	}
	if err := l.assignEnds(t, known, notes); err != nil {
		return err
	}
	if at := findColumn(l.header, usualNames(directionColumn)...); l.opts.EdgeType == "" || at != l.positions[relationColumn] {
		l.positions[directionColumn] = at
	}
	for _, pair := range [...]struct {
		first          column
		chosen, suffix string
	}{{sourceTypeColumn, l.opts.NodeType, "type"}, {sourceLabelColumn, l.opts.Label, "label"}} {
		if err := l.assignPair(pair.first, pair.chosen, pair.suffix); err != nil {
			return err
		}
	}
	if known {
		l.noteUnusedNumbers(t, notes)
		return nil
	}
	return l.assignByContent(t, notes)
}

// noteUnusedNumbers names the columns that could be the weights of a table that has none.
func (l *layout) noteUnusedNumbers(t *sample, notes *notes) {
	if l.ofPairs || l.positions[weightColumn] != absent {
		return
	}
	var names []string
	for at, name := range l.header {
		isID := isIndexName(name) || isColumnWord(name)
		if cells := t.column(at); !l.isTaken(at) && !isID && most(cells, isNumber) && !all(cells, isTime) {
			names = append(names, name)
		}
	}
	notes.unusedNumbers(names)
}

func (l *layout) assignChosen() error {
	chosen := [...]string{sourceColumn: l.opts.Source, targetColumn: l.opts.Target,
		relationColumn: l.opts.EdgeType, weightColumn: l.opts.Weight, graphColumn: l.opts.Graph}
	for c, name := range chosen {
		switch {
		case name == "" || l.has(dictColumn) && column(c) > targetColumn:
		case name == None:
			l.positions[c] = ignored
		default:
			if l.positions[c] = l.position(name); !l.has(column(c)) {
				return l.errNoColumn(name)
			}
		}
	}
	if l.has(sourceColumn) && l.positions[sourceColumn] == l.positions[targetColumn] {
		return errors.New("the source and the target are the same column")
	}
	return nil
}

// assignPair finds the two columns that give a property of the source and of the target.
func (l *layout) assignPair(first column, chosen, suffix string) error {
	if chosen == None || l.header == nil && chosen == "" {
		return nil
	}
	names := strings.Split(chosen, ",")
	for end := range column(2) {
		at := absent
		if len(names) == 2 {
			at = l.position(strings.TrimSpace(names[end]))
		} else {
			prefix := cmp.Or(l.cell(l.header, end), usualNames(end)[0])
			at = findColumn(l.header, prefix+cmp.Or(chosen, suffix), usualNames(end)[0]+cmp.Or(chosen, suffix))
		}
		if l.positions[first+end] = at; at < 0 && chosen != "" {
			return fmt.Errorf("a table gives a node's %s in two columns, one for each end of an edge, and %q finds none: "+
				`name both, as in "3,4", or call them source_%[1]s and target_%[1]s`, suffix, chosen)
		}
	}
	return nil
}

// position finds a column by its name or its number.
func (l *layout) position(name string) int {
	if n, ok := parseCount(name); ok && 1 <= n && n <= l.width {
		return n - 1
	}
	return findColumn(l.header, name)
}

func (l *layout) errNoColumn(name string) error {
	if l.header == nil {
		return fmt.Errorf("the table has no column %q: it has no header, so give a number from 1 to %d", name, l.width)
	}
	return fmt.Errorf("the table has no column %q: it has %.40q", name, l.header[:min(len(l.header), 20)])
}
