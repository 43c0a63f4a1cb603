package format

import (
	"errors"
	"fmt"
	"slices"
)

// maxGuessedColumns is the width of the widest table whose columns are told from their content.
const maxGuessedColumns = 4

// assignByContent finds the columns that neither the user nor a header has named.
func (l *layout) assignByContent(t *sample, notes *notes) error {
	named := slices.Max(l.positions[:]) >= 0
	triples, err := l.hasRelationSecond(t, notes)
	if err != nil {
		return err
	}
	if triples && l.positions[relationColumn] == ignored {
		l.claim(targetColumn, 2)
	} else if triples {
		l.claim(relationColumn, 1)
	}
	for at := range max(l.width, 3) {
		if at > 0 || !l.beginsWithIndex() {
			l.claim(sourceColumn, at)
			l.claim(targetColumn, at)
		}
	}
	if l.width > maxGuessedColumns && !named && l.header == nil {
		return fmt.Errorf("the table has %d columns and no header: say which are the source and the target", l.width)
	}
	for at := 2; at < l.width; at++ {
		if !l.isTaken(at) {
			l.assignExtra(at, t.column(at), notes)
		}
	}
	if l.header != nil {
		notes.remark("read edges from %q to %q", l.cell(l.header, sourceColumn), l.cell(l.header, targetColumn))
	}
	return nil
}

// beginsWithIndex reports whether the first column numbers the rows, as in pandas and databases.
func (l *layout) beginsWithIndex() bool {
	return len(l.header) > 2 && slices.Contains([]string{"", "id", "index"}, plainName(l.header[0]))
}

// hasRelationSecond reports whether the rows run head, relation, tail.
func (l *layout) hasRelationSecond(t *sample, notes *notes) (bool, error) {
	secondNamesNodes := len(l.header) > 1 && isColumnWord(l.header[1])
	firstThreeFree := !l.isTaken(0) && !l.isTaken(1) && !l.isTaken(2)
	thirdIsEnd := l.positions[sourceColumn] == 2 || l.positions[targetColumn] == 2
	switch {
	case l.opts.Format == Triples:
		return true, nil
	case l.beginsWithIndex() || secondNamesNodes:
		return false, nil
	case firstThreeFree && l.width <= maxGuessedColumns:
		return t.looksLikeTriples(l.opts, notes)
	}
	return thirdIsEnd && !l.isTaken(1) && !most(t.column(1), isNumber), nil
}

// assignExtra finds the meaning of a column after the source and the target.
func (l *layout) assignExtra(at int, cells []string, notes *notes) {
	isSign := func(cell string) bool { return slices.Contains([]string{"1", "+1", "-1", "0"}, cell) }
	mayGuess := l.header == nil && l.width <= maxGuessedColumns
	needsWeight := mayGuess && l.positions[weightColumn] == absent
	needsRelation := mayGuess && l.positions[relationColumn] == absent
	switch numeric := most(cells, isNumber); {
	case len(cells) == 0:
		l.claim(weightColumn, at) // of rows further down
	case all(cells, isTime):
		notes.remark("left out column %d, which holds times: to use it, name it in the weight option", at+1)
	case all(cells, isDirection):
		l.claim(directionColumn, at)
	case needsRelation && all(cells, isSign) && slices.Contains(cells, "-1"):
		l.claim(relationColumn, at)
		notes.remark("read the signs in column %d as edge types", at+1)
	case needsWeight && numeric:
		l.claim(weightColumn, at)
	case needsRelation && !numeric:
		l.claim(relationColumn, at)
		notes.remark("read column %d as edge types", at+1)
	case numeric && l.positions[weightColumn] != ignored, !numeric && l.positions[relationColumn] != ignored:
		notes.remark("left out column %d: to use it, name it in the weight or edge type option", at+1)
	}
}

// looksLikeTriples tells head, relation, tail from source, target and something else.
func (t *sample) looksLikeTriples(opts Options, notes *notes) (bool, error) {
	first, second, third := t.column(0), t.column(1), t.column(2)
	mostlyPairs := 2*len(third) <= len(first)
	timed := all(third, isTime) && !all(first, isTime)
	if opts.Format == EdgeList || mostlyPairs || timed || all(third, isDirection) {
		return false, nil
	}
	// A column of targets shows itself by ids that are sources too, and one of relations by
	// having few values.
	const fewer, enoughRows = 4, 40
	sources := distinct(first)
	isSource := func(cell string) bool { return sources[cell] }
	secondRecurs, thirdRecurs := slices.ContainsFunc(second, isSource), slices.ContainsFunc(third, isSource)
	secondValues, thirdValues := len(distinct(second)), len(distinct(third))

	if most(third, isNumber) || all(third, isTime) {
		wordBetweenNumbers := most(first, isNumber) && !most(second, isNumber) && all(third, isWhole)
		switch {
		case wordBetweenNumbers && !secondRecurs:
			return true, nil
		case opts.Weight == "" && len(first) >= enoughRows && fewer*secondValues < thirdValues && thirdRecurs:
			return false, errors.New("the third column could be a weight or the tail of a triple: choose the format edgelist or triples")
		}
		return false, nil
	}
	numberedPairs := all(first, isNumber) && all(second, isNumber)
	switch {
	case most(second, isSource) && most(third, isSource):
		return false, errors.New("the second and the third column both hold nodes: choose the format edgelist or triples")
	case thirdRecurs:
		return true, nil
	case secondRecurs || numberedPairs || fewer*thirdValues <= secondValues:
		return false, nil
	}
	notes.remark("read column 2 as edge types: if it holds the targets, choose the format edgelist")
	return true, nil
}

func isWhole(cell string) bool {
	return !slices.ContainsFunc([]byte(cell), func(c byte) bool { return !isDigit(c) })
}

func distinct(cells []string) map[string]bool {
	set := make(map[string]bool, len(cells))
	for _, cell := range cells {
		set[cell] = true
	}
	return set
}
