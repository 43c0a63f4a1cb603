package export

import (
	"bufio"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/internal/display"
)

const (
	tableTargets = 10 // shown for each start, unless the rows are Ranked, and so already chosen
	barCells     = 20 // the length of a bar of probability 1
	alignedName  = 48 // a longer name does not push the other lines' numbers to the right
)

// A tableEncoder writes a heading for each start, and its likeliest targets beneath.
type tableEncoder struct {
	out  *bufio.Writer
	opts Options
	part *Part
}

func (e *tableEncoder) begin(part *Part) error {
	e.part = part
	if !e.opts.DataSet {
		return nil
	}
	title := strings.TrimSpace(fmt.Sprintf("graph %d %s", part.Index, display.Harmless(part.Graph.Origin().Name)))
	_, err := fmt.Fprintln(e.out, e.styled(underline, title))
	return err
}

func (e *tableEncoder) write(rows []automaton.Row) error {
	for _, row := range rows {
		if e.part.real(row.Start) {
			e.writeRow(row)
		}
	}
	return e.out.Flush() // which also reports any failed write
}

func (e *tableEncoder) writeRow(row automaton.Row) {
	fmt.Fprintf(e.out, "%s  %s\n", e.styled(bold, display.Harmless(e.part.name(row.Start))), e.styled(faint, describeShares(row.Shares)))
	shown, rest := positive(nil, row, true), []int(nil)
	if !e.opts.Ranked && len(shown) > tableTargets {
		shown, rest = shown[:tableTargets], shown[tableTargets:]
	}
	names, width := make([]string, len(shown)), 0
	for k, i := range shown {
		names[k] = display.Harmless(e.part.name(row.Nodes[i]))
		width = max(width, min(utf8.RuneCountInString(names[k]), alignedName))
	}
	for k, i := range shown {
		line := fmt.Sprintf("  %-*s  %s", width, names[k], fixed(row.Probs[i]))
		if e.opts.StdErrs {
			line += " ± " + fixed(row.StdErrs[i])
		}
		if bar := display.Bar(row.Probs[i], barCells); bar != "" {
			line += "  " + e.styled(cyan, bar)
		}
		fmt.Fprintln(e.out, line)
	}
	if len(rest) > 0 {
		total := 0.0
		for _, i := range rest {
			total += row.Probs[i]
		}
		fmt.Fprintln(e.out, e.styled(faint, fmt.Sprintf("  and %d more, with %s in all", len(rest), brief(total))))
	}
}

func (e *tableEncoder) end() error { return nil }
func (e *tableEncoder) release()   {}

// fixed gives a probability seven characters, and never rounds it to 0.
func fixed(p float64) string {
	if 0 < p && p < 1e-4 {
		return fmt.Sprintf("%.1e", p)
	}
	return fmt.Sprintf("%.5f", p)
}

// The ANSI codes of text styles.
const (
	bold      = "1"
	faint     = "2"
	underline = "4"
	cyan      = "36"
)

func (e *tableEncoder) styled(code, text string) string {
	if !e.opts.Color {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
