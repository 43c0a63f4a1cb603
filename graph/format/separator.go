package format

import "strings"

// chooseSample finds a table's separator: the one that a first line such as sep=; gives
// for Excel, or that reveals a known header, or that splits the most rows.
func chooseSample(text string, opts Options) (t *sample, start place) {
	s := newSplitter(text, '\n')
	if line := strings.Trim(s.restOfLine(), `"`); len(line) > len("sep=") && strings.EqualFold(line[:4], "sep=") && strings.Contains("\t;,| :", line[4:5]) {
		t = takeSample(text, line[4])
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
	if bestShare == 1 && best.sep == '\t' && !strings.Contains(best.rowText(), " ") {
		return best, start
	}
	if t = takeSample(text, ' '); bestShare < 0.5 || t.outdoes(best, bestShare) {
		return t, start
	}
	return best, start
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

func (t *sample) rowText() string {
	var text strings.Builder
	for _, row := range t.rows {
		text.WriteString(strings.Join(row.cells, ""))
	}
	return text.String()
}

// outdoes reports whether blanks split the rows better than another separator does.
func (t *sample) outdoes(other *sample, otherShare float64) bool {
	if other.sep == '\t' { // the file mixes spaces and tabs
		width := t.width()
		even := t.share(func(cells []string) bool { return len(cells) == width }) == 1
		return even && otherShare < 1 || t.share(func(cells []string) bool { return all(cells, isNumber) }) == 1 && other.width() < width
	}
	// The other separator is a decimal comma, or lies inside a dict.
	return t.share(func(cells []string) bool {
		last := len(cells) - 1
		return last >= 2 && (isNumber(cells[last]) || isDict(cells[last])) &&
			!strings.Contains(strings.Join(cells[:last], ""), string(other.sep))
	}) >= otherShare
}
