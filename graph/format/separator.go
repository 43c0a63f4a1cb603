package format

import (
	"slices"
	"strings"
)

// chooseSample finds a table's separator: the one that a first line such as sep=; gives
// for Excel, or that reveals a known header, or that splits the most rows.
func chooseSample(text string, opts Options) (t *sample, start place) {
	if sep, ok := declaredSeparator(text); ok {
		t = takeSample(text, sep)
		if len(t.rows) > 0 {
			start, t.rows = t.rows[0].end, t.rows[1:]
		}
		return t, start
	}
	var best *sample
	bestShare := 0.0
	for _, sep := range []byte("\t;,|") {
		if strings.IndexByte(text, sep) < 0 {
			continue
		}
		if t = takeSample(text, sep); t.findHeader(opts) >= 0 {
			return t, start
		}
		if share := t.splitShare(); share > bestShare {
			best, bestShare = t, share
		}
	}
	if bestShare == 1 && best.sep == '\t' && best.share(hasSpace) == 0 {
		return best, start
	}
	if t = takeSample(text, ' '); bestShare < 0.5 || t.outdoes(best, bestShare) {
		return t, start
	}
	return best, start
}

// declaredSeparator reads a first line such as sep=;.
func declaredSeparator(text string) (sep byte, ok bool) {
	const prefix = "sep="
	line := strings.Trim(newSplitter(text, '\n').restOfLine(), `"`)
	if len(line) <= len(prefix) || !strings.EqualFold(line[:len(prefix)], prefix) {
		return 0, false
	}
	sep = line[len(prefix)]
	return sep, strings.IndexByte("\t;,| :", sep) >= 0
}

// splitShare returns the fraction of rows that the separator splits cleanly. If there are
// none it looks at comments, because ids may begin with their mark.
func (t *sample) splitShare() float64 {
	split := func(cells []string) bool {
		if len(cells) < 2 {
			return false
		}
		inTuple := t.sep == ',' && strings.HasPrefix(cells[0], "(") && !strings.Contains(cells[0], ")")
		return !inTuple && !strings.HasSuffix(cells[0], ",") && !strings.HasSuffix(cells[0], ";")
	}
	if len(t.rows) == 0 {
		return (&sample{rows: t.comments}).share(split)
	}
	return t.share(split)
}

func hasSpace(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, " ") })
}

// outdoes reports whether blanks split the rows better than another separator does.
func (t *sample) outdoes(other *sample, otherShare float64) bool {
	if other.sep == '\t' { // the file mixes spaces and tabs
		width := t.width()
		even := t.share(func(cells []string) bool { return len(cells) == width }) == 1
		numeric := t.share(func(cells []string) bool { return all(cells, isNumber) }) == 1
		return even && otherShare < 1 || numeric && other.width() < width
	}
	// The other separator is a decimal comma, or lies inside a dict.
	return t.share(func(cells []string) bool {
		last := len(cells) - 1
		return last >= 2 && (isNumber(cells[last]) || isDict(cells[last])) &&
			!strings.Contains(strings.Join(cells[:last], ""), string(other.sep))
	}) >= otherShare
}
