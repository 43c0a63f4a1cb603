package format

import (
	"fmt"
	"slices"
	"strconv"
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

// endPairs are the plain names of a source and a target that go together, best first.
var endPairs = [...][2]string{
	{"source", "target"}, {"src", "dst"}, {"from", "to"}, {"head", "tail"}, {"subject", "object"},
	{"sourceid", "targetid"}, {"srcid", "dstid"}, {"fromid", "toid"}, {"startid", "endid"},
	{"sourcenode", "targetnode"}, {"fromnode", "tonode"}, {"fromnodeid", "tonodeid"},
	{"source", "dest"}, {"src", "dest"}, {"source", "destination"}, {"src", "tgt"},
}

// usualNames lists the plain names of a column, best first.
func usualNames(c column) []string {
	switch c {
	case sourceColumn, targetColumn:
		names := make([]string, len(endPairs))
		for i, pair := range endPairs {
			names[i] = pair[c]
		}
		return names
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

// assignEnds finds the source and the target by name. Names that go together outrank a lone
// one, because "source" also means where a fact came from, and "target" what is predicted.
func (l *layout) assignEnds(t *sample, known bool, notes *notes) error {
	if l.header == nil || l.has(sourceColumn) && l.has(targetColumn) {
		return nil
	}
	fits := func(c column, at int) bool { return at >= 0 && (l.positions[c] == at || !l.has(c) && !l.isTaken(at)) }
	var found [][2]int
	for _, pair := range endPairs {
		source, target := findColumn(l.header, pair[0]), findColumn(l.header, pair[1])
		if fits(sourceColumn, source) && fits(targetColumn, target) {
			found = append(found, [2]int{source, target})
		}
	}
	if len(found) == 0 {
		for c := range targetColumn + 1 {
			if at := findColumn(l.header, usualNames(c)...); known || !l.followsEnds(t, c, at) {
				l.claim(c, at)
			}
		}
		return nil
	}
	source, target := found[0][0], found[0][1]
	span := func(ends [2]int) string {
		return fmt.Sprintf("from %.40q to %.40q", l.header[ends[0]], l.header[ends[1]])
	}
	ask := func(other [2]int) error {
		return lineErrorf(l.lines, "the edges could run %s or %s: %s", span(found[0]), span(other), l.advice("set the source and target options"))
	}
	switch first := l.indexColumns(); {
	case len(found) > 1 && findColumn(l.header, "target") != target:
		return ask(found[1])
	case len(found) > 1:
		notes.remark("read edges %s: if they run %s, %s", span(found[0]), span(found[1]), l.advice("set the source and target options"))
	case !l.has(sourceColumn) && plainName(l.header[source]) == "source" && first < target && target < source && l.namesNodes(first):
		return ask([2]int{first, target}) // as in drug,target,source
	}
	l.claim(sourceColumn, source)
	l.claim(targetColumn, target)
	return nil
}

// followsEnds reports whether a lone name comes after two columns that are likelier to be the
// ends, as in u,v,source or person,company,target.
func (l *layout) followsEnds(t *sample, c column, at int) bool {
	first := l.indexColumns()
	if at < first+2 || l.isTaken(first) || l.isTaken(first+1) && at == first+2 {
		return false
	}
	return c == sourceColumn || l.namesNodes(first+1) || all(t.column(at), isVerdict)
}

// namesNodes reports whether a column is free, and has a name such as person.
func (l *layout) namesNodes(at int) bool {
	return at < len(l.header) && !l.isTaken(at) && isColumnWord(l.header[at])
}

// indexColumns counts the first columns, which only number the rows. pandas adds one each time
// a table is saved, and calls the earlier ones "Unnamed: 0".
func (l *layout) indexColumns() (n int) {
	for n+2 < len(l.header) && isIndexName(l.header[n]) {
		n++
	}
	return n
}

func isIndexName(cell string) bool {
	name := plainName(cell)
	return slices.Contains([]string{"", "id", "index", "level0"}, name) || strings.HasPrefix(name, "unnamed0")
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
			ends := newEndNames(opts)
			if _, ok := ends.in(names); ok && len(names) == t.width() && findColumn(names[:1], slices.Concat(ends[:]...)...) == 0 {
				return names
			}
		}
	}
	return nil
}

// guessHeader returns the row that names the columns in words of the user's own, or -1. It
// is the first with two cells, if its cells occur nowhere else and stand out from those below.
func (l *layout) guessHeader(t *sample, notes *notes) (int, error) {
	i, opts := t.firstWideRow(), l.opts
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
	signs := 0 // that the row is a header: two settle it
	switch {
	case len(below.rows) == 0:
		return -1, nil
	case t.sep != ' ' && numbersColumns(row.cells):
		if signs = below.signsOfNumbering(row.cells); signs == 0 {
			return -1, nil
		}
	case slices.ContainsFunc(row.cells, isData):
		return -1, nil
	default:
		signs = below.signsOfNames(row.cells)
	}
	setHeader := func(to Header) string { return l.advice(fmt.Sprintf("set the header option to %q", to)) }
	switch {
	case signs >= 2:
		notes.remark("took %.40q for a header: if it is an edge, %s", row.cells, setHeader(NoHeader))
		return i, nil
	case signs == 0 && t.sep == ' ': // such lists seldom have a header
	case signs == 1 && t.sep != ' ' && slices.ContainsFunc(row.cells, isColumnWord):
		return -1, lineErrorf(row.line, "%.40q could be a header or an edge: %s", row.cells, l.advice(`set the header option to "yes" or "no"`))
	default:
		notes.remark("took %.40q for an edge: if it is a header, %s", row.cells, setHeader(WithHeader))
	}
	return -1, nil
}

// signsOfNames counts the signs that a row of words is the header of the sample.
func (t *sample) signsOfNames(row []string) (signs int) {
	for c, cell := range row {
		switch column := t.column(c); {
		case c >= 2 && all(column, isNumber):
			signs += 2
		case namesColumn(cell, column), standsOut(cell, column):
			signs++
		}
	}
	return signs
}

// numbersColumns knows the header that pandas gives columns without names: 0,1 or ,0,1,2.
func numbersColumns(row []string) bool {
	for len(row) > 0 && isIndexName(row[0]) {
		row = row[1:]
	}
	for i, cell := range row {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(row) >= 2
}

// signsOfNumbering counts the signs that a row such as 0,1 is the header of the sample. Many
// lists begin with that edge, but they are in order, so they go on from a node nearby.
func (t *sample) signsOfNumbering(row []string) int {
	for c, cell := range row {
		column := t.column(c)
		aboveText := len(column) > 0 && !slices.ContainsFunc(column, isNumber) && (len(column) >= 3 || !t.contains(cell))
		if aboveText || isIndexName(cell) {
			return 2
		}
	}
	next := t.rows[0].cells
	if slices.ContainsFunc(next[:min(len(next), 2)], func(id string) bool { return id == "0" || id == "1" || id == "2" }) {
		return 0
	}
	return 1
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
