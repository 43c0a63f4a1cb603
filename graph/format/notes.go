package format

import (
	"fmt"
	"slices"
)

// A tally is something that a reader counts in order to tell the user.
type tally uint8

const (
	undeclaredNodes tally = iota
	respellings
	markedEdges
	markedComments
	strayQuotes
	wrongPairs
	mergedPairs
	averagedPairs
	tallies
)

func (t tally) describe(n int) string {
	wording := [...]struct{ noun, sentence string }{
		undeclaredNodes: {"node", "added %s that only edges name"},
		respellings:     {"name", "matched %s to an earlier spelling that encodes its accents differently"},
		markedEdges:     {"edge", "read %s whose row begins with # or %%: to make a comment, put a space after the mark"},
		markedComments:  {"comment", "skipped %s shaped like an edge: to keep an id that begins with # or %%, quote it"},
		strayQuotes:     {"opening quote", "kept %s as text, because rows follow before any closing one: if a cell does span those lines, save the table as CSV"},
		wrongPairs:      {"row", "left out %s marked as wrong, by 0, -1, false or no"},
		mergedPairs:     {"reciprocal pair", "merged %s of edges into one undirected edge each"},
		averagedPairs:   {"merged pair", "the two weights differed in %s, so their mean is used"},
	}[t]
	return fmt.Sprintf(wording.sentence, count(n, wording.noun))
}

// notes collects what a reader has to tell the user.
type notes struct {
	remarks []string
	counts  [tallies]int
}

func (n *notes) remark(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(n.remarks, text) {
		n.remarks = append(n.remarks, text)
	}
}

// unusedNumbers names the columns or attributes that might have been meant as weights.
func (n *notes) unusedNumbers(names []string) {
	if len(names) > 0 {
		n.remark("left out the numbers in %.40q: to weigh the edges by them, set the weight option", names[:min(len(names), 8)])
	}
}

func (n *notes) add(other *notes) {
	for t, more := range other.counts {
		n.counts[t] += more
	}
	for _, text := range other.remarks {
		n.remark("%s", text)
	}
}

func (n *notes) list() []string {
	list := slices.Clone(n.remarks)
	for t, total := range n.counts {
		if total > 0 {
			list = append(list, tally(t).describe(total))
		}
	}
	return list
}
