package format

import (
	"fmt"
	"slices"
	"strings"
)

// verdictNames are the plain names of a column that says whether a pair is right, best first.
var verdictNames = []string{
	"label", "labels", "y", "ytrue", "target", "class", "truth", "groundtruth", "gold", "correct", "iscorrect",
	"positive", "ispositive", "edge", "isedge", "link", "islink", "linked", "match", "ismatch", "exists",
}

// findVerdicts finds the column that tells right pairs from wrong ones. Failing that, it finds
// those that might: a 0 under "fold" or "is_negative" means something else.
func (l *layout) findVerdicts(t *sample) {
	for _, name := range verdictNames {
		if at := findColumn(l.header, name); slices.ContainsFunc(t.column(at), isVerdict) {
			l.claim(verdictColumn, at)
		}
	}
	for at := l.indexColumns(); at < l.width; at++ {
		switch {
		case l.has(verdictColumn) || l.isTaken(at) || !all(t.column(at), isVerdict):
		case !l.hasNames():
			l.claim(verdictColumn, at)
		case !isIndexName(l.header[at]):
			l.doubtful = append(l.doubtful, at)
		}
	}
}

// isWrongPair reports whether a row is a negative example.
func (l *layout) isWrongPair(cells []string) (bool, error) {
	if yes, ok := parseVerdict(l.cell(cells, weightColumn)); ok && !yes {
		return true, nil
	}
	if l.has(verdictColumn) {
		yes, ok := parseVerdict(l.cell(cells, verdictColumn))
		if !ok {
			return false, fmt.Errorf("column %d tells right pairs from wrong ones, but holds %.40q: write 1 or 0, or delete the column",
				l.positions[verdictColumn]+1, l.cell(cells, verdictColumn))
		}
		return !yes, nil
	}
	for _, at := range l.doubtful {
		if at >= len(cells) {
			break
		}
		if yes, ok := parseVerdict(cells[at]); ok && !yes {
			return false, fmt.Errorf(`the %.40s under %.40q could mark a wrong pair: if it does, call the column "label", and otherwise delete it`,
				cells[at], l.header[at])
		}
	}
	return false, nil
}

// parseVerdict reads a cell that says yes or no, such as 1, 0, -1 or True.
func parseVerdict(cell string) (yes, ok bool) {
	if x, ok := parseNumber(strings.Replace(cell, ",", ".", 1), usualStyle); ok {
		return x == 1, x == 1 || x == 0 || x == -1
	}
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "positive", "pos", "+":
		return true, true
	case "false", "f", "no", "n", "negative", "neg", "-":
		return false, true
	}
	return false, false
}

func isVerdict(cell string) bool {
	_, ok := parseVerdict(cell)
	return ok
}
