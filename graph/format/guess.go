package format

import (
	"errors"
	"fmt"
	"slices"
)

// assignByContent finds the columns that neither the user nor a header has named.
func (l *layout) assignByContent(t *sample, notes *notes) error {
	named := slices.Max(l.positions[:]) >= 0
	isIndex := func(at int) bool { // of the rows, as pandas and databases write first
		return at == 0 && len(l.header) > 2 && slices.Contains([]string{"", "id", "index"}, plainName(l.header[0]))
	}
	triples := l.opts.Format == Triples
	switch free := !slices.ContainsFunc(l.positions[:], func(at int) bool { return 0 <= at && at < 3 }); {
	case triples || isIndex(0) || len(l.header) > 1 && isColumnWord(l.header[1]):
	case free && l.width <= 4:
		var err error
		if triples, err = t.looksLikeTriples(l.opts); err != nil {
			return err
		}
	case slices.Contains(l.positions[:relationColumn], 2) && !slices.Contains(l.positions[:], 1):
		triples = !most(t.column(1), isNumber)
	}
	if triples && l.positions[relationColumn] == ignored {
		l.claim(targetColumn, 2)
	} else if triples {
		l.claim(relationColumn, 1)
	}
	for at := range max(l.width, 3) {
		if !isIndex(at) {
			l.claim(sourceColumn, at)
			l.claim(targetColumn, at)
		}
	}
	if l.width > 4 && !named && l.header == nil {
		return fmt.Errorf("the table has %d columns and no header: say which are the source and the target", l.width)
	}
	for at := 2; at < l.width; at++ {
		if !slices.Contains(l.positions[:], at) {
			l.assignExtra(at, t.column(at), notes)
		}
	}
	if l.header != nil {
		notes.remark("read edges from %q to %q", l.cell(l.header, sourceColumn), l.cell(l.header, targetColumn))
	}
	return nil
}

// assignExtra finds the meaning of a column after the source and the target.
func (l *layout) assignExtra(at int, cells []string, notes *notes) {
	isSign := func(cell string) bool { return slices.Contains([]string{"1", "+1", "-1", "0"}, cell) }
	isOwn := l.header == nil && l.width <= 4
	switch numeric := most(cells, isNumber); {
	case len(cells) == 0:
		l.claim(weightColumn, at) // of rows further down
	case all(cells, isTime):
		notes.remark("left out column %d, which holds times: to use it, name it in the weight option", at+1)
	case all(cells, isDirection):
		l.claim(directionColumn, at)
	case isOwn && all(cells, isSign) && slices.Contains(cells, "-1") && l.positions[relationColumn] == absent:
		l.claim(relationColumn, at)
		notes.remark("read the signs in column %d as edge types", at+1)
	case isOwn && numeric && l.positions[weightColumn] == absent:
		l.claim(weightColumn, at)
	case isOwn && !numeric && l.positions[relationColumn] == absent:
		l.claim(relationColumn, at)
		notes.remark("read column %d as edge types", at+1)
	case numeric && l.positions[weightColumn] != ignored, !numeric && l.positions[relationColumn] != ignored:
		notes.remark("left out column %d: to use it, name it in the weight or edge type option", at+1)
	}
}

// looksLikeTriples tells head, relation, tail from source, target and something else.
func (t *sample) looksLikeTriples(opts Options) (bool, error) {
	first, second, third := t.column(0), t.column(1), t.column(2)
	if opts.Format == EdgeList || 2*len(third) <= len(first) || all(third, isDirection) {
		return false, nil
	}
	sources := distinct(first)
	meetsSources := func(cells []string) bool {
		return slices.ContainsFunc(cells, func(cell string) bool { return sources[cell] })
	}
	switch {
	case !most(third, isNumber) && !all(third, isTime):
		if meetsSources(third) {
			return true, nil
		}
		return !meetsSources(second) && 4*len(distinct(third)) > len(distinct(second)) && !(all(first, isNumber) && all(second, isNumber)), nil
	case all(third, isTime) && !all(first, isTime):
		return false, nil
	case most(first, isNumber) && !most(second, isNumber) && !meetsSources(second) && all(third, isWhole):
		return true, nil
	case opts.Weight == "" && len(first) >= 40 && 4*len(distinct(second)) < len(distinct(third)) && meetsSources(third):
		return false, errors.New("the third column could be a weight or the tail of a triple: choose the format edgelist or triples")
	}
	return false, nil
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
