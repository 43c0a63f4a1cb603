package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

const (
	codeSize   = 14
	codeColumn = 0.6 * codeSize
	codeLine   = 27
	codeGutter = 64

	mostColumns  = 2000 // the rest of a line is cut off
	mostLines    = 800  // of a longer text, only the lines with nodes are drawn
	contextLines = 2
)

// drawCode draws source text with a mark on each token that has nodes. Unless it is to be whole,
// it keeps only the lines near the given nodes.
func (v *View) drawCode(c *code, nodes []graph.NodeID, whole bool) *stage {
	s := &stage{form: codeForm, markOf: map[graph.NodeID]int{}}
	whole = whole && c.tokens[len(c.tokens)-1].line-c.tokens[0].line < mostLines
	wanted := map[int]bool{}
	for _, n := range nodes {
		for offset := -contextLines; offset <= contextLines; offset++ {
			wanted[c.tokens[c.tokenOf[n]].line+offset] = true
		}
	}
	nodesOf := make([][]graph.NodeID, len(c.tokens))
	for n, t := range c.tokenOf {
		nodesOf[t] = append(nodesOf[t], graph.NodeID(n))
	}

	// Lines before the first token, such as those above a function, take no room.
	y, line := 4.0, c.tokens[0].line-1
	gutter := func(text string) {
		y += codeLine
		s.Labels = append(s.Labels, label{At: point{codeGutter - 28, y}, Text: text, Size: 11, Fill: "#8c959f", Anchor: "end", Mono: true})
	}
	for i, t := range c.tokens {
		if !whole && !wanted[t.line] || t.col > mostColumns {
			continue
		}
		if t.line-line > 3 || !whole && t.line-line > 1 && !wanted[line+1] {
			gutter("⋮")
			line = t.line - 1
		}
		for ; line < t.line; line++ {
			gutter(strconv.Itoa(line + 1))
		}
		text := shorten(printable(t.text), mostColumns)
		x, width := codeGutter+codeColumn*float64(columns(printable(c.lines[t.line-1][:t.col]))), codeColumn*float64(columns(text))
		word := label{At: point{x, y}, Text: text, Size: codeSize, Fill: t.colour, Mono: true, Halo: t.colour != grey}
		if len(text) > 1 {
			word.Length = width
		}
		if here := nodesOf[i]; here != nil {
			m := mark{Name: v.name(v.foremost(here)), centre: point{x + width/2, y - 4.5}, half: point{max(width/2+1.5, 4), 9.5}}
			m.shape = shape{D: roundBox(m.centre, m.half, 3.5), Fill: unfilled}
			for _, n := range here {
				s.markOf[n] = len(s.Marks)
			}
			s.Marks = append(s.Marks, m)
			word.Mark = len(s.Marks)
		}
		s.Labels = append(s.Labels, word)
		s.Width = max(s.Width, x+width+36)
	}
	s.Height = y + codeLine
	return s
}

func printable(text string) string { return legible(strings.ReplaceAll(text, "\t", "    ")) }

// prominence says how likely it is that a click on a node's token means that node.
func (v *View) prominence(n graph.NodeID) (score int) {
	node := v.graph.Node(n)
	for _, merit := range []bool{v.trueTargets(n) != nil, v.predicts(n), node.Label != "", node.Line > 0} {
		if score *= 2; merit {
			score++
		}
	}
	return score
}

// foremost returns the most prominent of some nodes, and the first of equals.
func (v *View) foremost(nodes []graph.NodeID) graph.NodeID {
	return slices.MaxFunc(nodes, func(a, b graph.NodeID) int { return v.prominence(a) - v.prominence(b) })
}
