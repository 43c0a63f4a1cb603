package format

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// plainName reduces a column's name to its letters and digits, in lower case.
func plainName(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
}

// usualNames lists the plain names of a column, best first.
func usualNames(c column) []string {
	switch c {
	case sourceColumn:
		return []string{"source", "src", "from", "head", "subject", "sourceid", "srcid", "fromid", "startid", "sourcenode", "fromnode", "fromnodeid"}
	case targetColumn:
		return []string{"target", "dst", "to", "tail", "object", "targetid", "dstid", "toid", "endid", "targetnode", "tonode", "tonodeid", "dest", "destination", "tgt"}
	case relationColumn:
		return []string{"relation", "type", "labele", "predicate", "edgetype", "rel", "relationship", "sign"}
	case weightColumn:
		return []string{"weight", "probability"}
	case directionColumn:
		return []string{"directed", "type"}
	case graphColumn:
		return []string{"graph"}
	}
	return nil
}

// findColumn returns the position of the first of the names that a header has, or -1.
func findColumn(header []string, names ...string) int {
	plain := make([]string, len(header))
	for i, cell := range header {
		plain[i] = plainName(cell)
	}
	for _, name := range names {
		if i := slices.Index(header, name); i >= 0 && name != "" {
			return i
		}
		if i := slices.Index(plain, plainName(name)); i >= 0 && plain[i] != "" {
			return i
		}
	}
	return -1
}

// endNames holds the names that the source and target columns may have.
type endNames [2][]string

func newEndNames(opts Options) (names endNames) {
	for c, chosen := range [...]string{sourceColumn: opts.Source, targetColumn: opts.Target} {
		names[c] = usualNames(column(c))
		if _, numbered := parseCount(chosen); chosen != "" && !numbered {
			names[c] = []string{chosen}
		}
	}
	return names
}

// in returns the cells of a row that name the source and the target, if it has both.
func (e endNames) in(row []string) (ends [2]string, ok bool) {
	for c, names := range e {
		i := findColumn(row, names...)
		if i < 0 {
			return ends, false
		}
		ends[c] = row[i]
	}
	return ends, true
}

// maxTitleRows is how far down a header is looked for.
const maxTitleRows = 30

// findHeader returns the row that names the source and target columns, or -1. Rows above it
// are titles or details of an export, unless they share ids with the rows below.
func (t *sample) findHeader(opts Options) int {
	if opts.Header == NoHeader {
		return -1
	}
	names := newEndNames(opts)
	for i, row := range t.rows[:min(len(t.rows), maxTitleRows)] {
		if all(row.cells, isNumber) {
			continue
		}
		ends, ok := names.in(row.cells)
		if !ok {
			continue
		}
		if i == 0 {
			return i
		}
		above, below := &sample{rows: t.rows[:i]}, t.from(i+1)
		namesAreIDs := all(ends[:], func(name string) bool { return above.contains(name) || below.contains(name) })
		if len(below.rows) > 0 && !namesAreIDs && !slices.ContainsFunc(above.column(0), below.contains) {
			return i
		}
	}
	return -1
}

// commentedHeader returns the names in a comment such as "# source target time" above the rows.
func (t *sample) commentedHeader(opts Options) []string {
	if opts.Header == NoHeader || len(t.rows) == 0 {
		return nil
	}
	for _, c := range slices.Backward(t.comments) {
		if c.line > t.rows[0].line {
			continue
		}
		for _, sep := range []byte{t.sep, ' '} {
			names := splitLine(strings.TrimLeft(c.comment, "#%"+padding), sep)
			if ends, ok := newEndNames(opts).in(names); ok && len(names) == t.width() && slices.Contains(ends[:], names[0]) {
				return names
			}
		}
	}
	return nil
}

// guessHeader returns the row that names the columns in words of the user's own, or -1. It
// is the first with two cells, if its cells occur nowhere else and stand out from those below.
func (t *sample) guessHeader(opts Options, notes *notes) (int, error) {
	i := t.firstWideRow()
	if i < 0 || opts.Header == NoHeader {
		return -1, nil
	}
	row, below := t.rows[i], t.from(i+1)
	isChosen := func(cell string) bool {
		return !isNumber(cell) && findColumn([]string{cell}, opts.Source, opts.Target, opts.EdgeType, opts.Weight) == 0
	}
	if opts.Header == WithHeader || slices.ContainsFunc(row.cells, isChosen) {
		return i, nil
	}
	isData := func(cell string) bool { return isNumber(cell) || isDict(cell) || cell != "" && below.contains(cell) }
	if len(below.rows) == 0 || slices.ContainsFunc(row.cells, isData) {
		return -1, nil
	}
	signs := 0 // that the row is a header: two settle it
	for c, cell := range row.cells {
		switch column := below.column(c); {
		case c >= 2 && all(column, isNumber):
			signs += 2
		case namesColumn(cell, column), standsOut(cell, column):
			signs++
		}
	}
	switch {
	case signs >= 2:
		notes.remark("took %.40q for a header: if it is an edge, set the header option to %q", row.cells, NoHeader)
		return i, nil
	case signs == 0 && t.sep == ' ': // such lists seldom have a header
	case signs == 1 && t.sep != ' ' && slices.ContainsFunc(row.cells, isColumnWord):
		return -1, &Error{Line: row.line, Err: fmt.Errorf("%.40q could be a header or an edge: set the header option to %q or %q", row.cells, WithHeader, NoHeader)}
	default:
		notes.remark("took %.40q for an edge: if it is a header, set the header option to %q", row.cells, WithHeader)
	}
	return -1, nil
}

// namesColumn reports whether a cell is a word for the cells below it, and not one of a
// series with them, as user1 is with user7.
func namesColumn(first string, column []string) bool {
	if !isColumnWord(first) {
		return false
	}
	stem := first[:len(first)-1]
	numbered := isColumnWord(stem)
	return !slices.ContainsFunc(column, func(cell string) bool {
		return isColumnWord(cell) || numbered && strings.HasPrefix(cell, stem)
	})
}

// standsOut reports whether the cells of a column share a trait that its first one lacks.
func standsOut(first string, column []string) bool {
	hasDigit := func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsDigit) }
	hasCapital := func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsUpper) }
	aloneLacks := func(trait func(string) bool) bool { return len(column) >= 3 && !trait(first) && all(column, trait) }
	return all(column, isNumber) || aloneLacks(hasDigit) || aloneLacks(hasCapital)
}

// columnWords are nouns that name a kind of node far more often than a node.
const columnWords = " account actor address airport article author buyer callee caller category child cited citing city class" +
	" company concept country customer department destination director disease document drug employee employer end entity" +
	" film followee follower friend gene group hashtag id item keyword manager member movie name node organisation" +
	" organization origin page paper parent patient person product project protein receiver recipient relation seller sender" +
	" source start station student supplier tag target teacher team term topic url user vertex word "

// isColumnWord knows names such as person, Users, protein2, gene_a and order_id.
func isColumnWord(cell string) bool {
	if strings.HasSuffix(strings.ToLower(cell), "_id") {
		return true
	}
	name := plainName(cell)
	return slices.ContainsFunc([]string{"", "s", "1", "2", "a", "b", "id", "name"}, func(suffix string) bool {
		stem, ok := strings.CutSuffix(name, suffix)
		return ok && strings.Contains(columnWords, " "+stem+" ")
	})
}
