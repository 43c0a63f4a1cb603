package format

import (
	"slices"
)

// maxGuessedColumns is the width of the widest table whose columns are told from their content.
const maxGuessedColumns = 4

// assignByContent finds the columns that neither the user nor a header has named.
func (l *layout) assignByContent(t *sample, notes *notes) error {
	named, first := slices.Max(l.positions[:]) >= 0, l.indexColumns()
	if !named && l.opts.Format != EdgeList && l.opts.Format != Triples && t.looksLikeMatrix(first) {
		return lineErrorf(t.rows[0].line, "this looks like an adjacency matrix: list its edges, one a row, or if these are edges, %s",
			l.advice("choose the format edgelist"))
	}
	triples, err := l.hasRelationSecond(t, first, notes)
	if err != nil {
		return err
	}
	if triples && l.positions[relationColumn] == ignored {
		l.claim(targetColumn, first+2)
	} else if triples {
		l.claim(relationColumn, first+1)
	}
	for at := first; at < max(l.width, 3); at++ {
		l.claim(sourceColumn, at)
		l.claim(targetColumn, at)
	}
	if l.width-first > maxGuessedColumns && !named && !l.hasNames() {
		return lineErrorf(l.lines+1, "the table has %d columns and no header: %s", l.width, l.advice("say which are the source and the target"))
	}
	for at := first + 2; at < l.width; at++ {
		if !l.isTaken(at) {
			l.assignExtra(at, t.column(at), notes)
		}
	}
	if l.header != nil {
		notes.remark("read edges from %q to %q", l.cell(l.header, sourceColumn), l.cell(l.header, targetColumn))
	}
	return nil
}

// looksLikeMatrix reports whether the columns from first on are a square of numbers that would
// make an odd edge list: it has zeros down the diagonal, or nothing but zeros and ones.
func (t *sample) looksLikeMatrix(first int) bool {
	n := t.width() - first
	if n < 3 || len(t.rows) != n {
		return false
	}
	hollow, binary := true, true
	for i, row := range t.rows {
		if len(row.cells) != first+n || !all(row.cells[first:], isNumber) {
			return false
		}
		diagonal, _ := parseNumber(row.cells[first+i], usualStyle)
		hollow, binary = hollow && diagonal == 0, binary && all(row.cells[first:], isVerdict)
	}
	return hollow || binary
}

// hasRelationSecond reports whether the columns from first on run head, relation, tail.
func (l *layout) hasRelationSecond(t *sample, first int, notes *notes) (bool, error) {
	second, third := first+1, first+2
	secondNamesNodes := len(l.header) > second && isColumnWord(l.header[second])
	firstThreeFree := !l.isTaken(first) && !l.isTaken(second) && !l.isTaken(third)
	thirdIsEnd := l.positions[sourceColumn] == third || l.positions[targetColumn] == third
	switch {
	case l.opts.Format == Triples:
		return true, nil
	case secondNamesNodes:
		return false, nil
	case firstThreeFree && l.width-first <= maxGuessedColumns:
		return l.looksLikeTriples(t, first, notes)
	}
	return thirdIsEnd && !l.isTaken(second) && !most(t.column(second), isNumber), nil
}

// assignExtra finds the meaning of a column after the source and the target.
func (l *layout) assignExtra(at int, cells []string, notes *notes) {
	isSign := func(cell string) bool { return slices.Contains([]string{"1", "+1", "-1", "0"}, cell) }
	mayGuess := !l.hasNames() && l.width-l.indexColumns() <= maxGuessedColumns
	needsWeight := mayGuess && l.positions[weightColumn] == absent
	needsRelation := mayGuess && l.positions[relationColumn] == absent
	switch numeric := most(cells, isNumber); {
	case len(cells) == 0:
		l.claim(weightColumn, at) // of rows further down
	case all(cells, isTime):
		if !l.ofPairs {
			notes.remark("left out column %d, which holds times: to use it, name it in the weight option", at+1)
		}
	case all(cells, isDirection):
		l.claim(directionColumn, at)
	case l.ofPairs && all(cells, isVerdict): // for findVerdicts, unless other weights may follow
		if needsWeight && numeric {
			l.claim(weightColumn, at)
		}
	case needsRelation && all(cells, isSign) && slices.Contains(cells, "-1"):
		l.claim(relationColumn, at)
		notes.remark("read the signs in column %d as edge types", at+1)
	case needsWeight && numeric:
		l.claim(weightColumn, at)
	case needsRelation && !numeric:
		l.claim(relationColumn, at)
		notes.remark("read column %d as edge types", at+1)
	case l.ofPairs:
		notes.remark("left out column %d", at+1)
	case numeric && l.positions[weightColumn] != ignored, !numeric && l.positions[relationColumn] != ignored:
		notes.remark("left out column %d: to use it, name it in the weight or edge type option", at+1)
	}
}

// looksLikeTriples tells head, relation, tail from source, target and something else.
func (l *layout) looksLikeTriples(t *sample, at int, notes *notes) (bool, error) {
	first, second, third := t.column(at), t.column(at+1), t.column(at+2)
	ask := func(doubt string) error {
		return lineErrorf(t.rows[0].line, "%s: %s", doubt, l.advice("choose the format edgelist or triples"))
	}
	mostlyPairs := 2*len(third) <= len(first)
	timed := all(third, isTime) && !all(first, isTime)
	if l.opts.Format == EdgeList || mostlyPairs || timed || all(third, isDirection) {
		return false, nil
	}
	// A column of targets shows itself by ids that are sources too, and one of relations by
	// having few values.
	const fewer, enoughRows = 4, 40
	sources := distinct(first)
	isSource := func(cell string) bool { return sources[cell] }
	secondRecurs, thirdRecurs := slices.ContainsFunc(second, isSource), slices.ContainsFunc(third, isSource)
	secondValues, thirdValues := len(distinct(second)), len(distinct(third))

	isWord := func(cell string) bool { return len(cell) > 1 && !isNumber(cell) }
	if l.ofPairs && all(third, isVerdict) && (secondValues > thirdValues || all(third, isWord)) {
		return false, nil
	}
	if most(third, isNumber) || all(third, isTime) {
		wordBetweenNumbers := most(first, isNumber) && !most(second, isNumber) && all(third, isWhole)
		switch {
		case wordBetweenNumbers && !secondRecurs:
			return true, nil
		case l.opts.Weight != "":
		case len(first) >= enoughRows && fewer*secondValues < thirdValues && thirdRecurs:
			return false, ask("the third column could be a weight or the tail of a triple")
		case secondValues < thirdValues && all(slices.Concat(first, second, third), isWhole) &&
			2*largest(second) <= min(largest(first), largest(third)): // relations are numbered apart, and are few
			notes.remark("took column %d for the targets: if the rows are head, relation, tail, %s", at+2, l.advice("choose the format triples"))
		}
		return false, nil
	}
	numberedPairs := all(first, isNumber) && all(second, isNumber)
	switch {
	case most(second, isSource) && most(third, isSource):
		return false, ask("the second and the third column both hold nodes")
	case thirdRecurs:
		return true, nil
	case secondRecurs || numberedPairs || fewer*thirdValues <= secondValues:
		return false, nil
	}
	notes.remark("read column %d as edge types: if it holds the targets, %s", at+2, l.advice("choose the format edgelist"))
	return true, nil
}

func isWhole(cell string) bool {
	return !slices.ContainsFunc([]byte(cell), func(c byte) bool { return !isDigit(c) })
}

func largest(counts []string) (n int) {
	for _, cell := range counts {
		count, _ := parseCount(cell)
		n = max(n, count)
	}
	return n
}

func distinct(cells []string) map[string]bool {
	set := make(map[string]bool, len(cells))
	for _, cell := range cells {
		set[cell] = true
	}
	return set
}
