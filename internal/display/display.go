// Package display prepares text for a terminal.
package display

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Harmless spells out, as Go escapes, the characters with which a name could move the
// cursor, change colours or reorder a line.
func Harmless(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Bar draws a fraction of so many character cells, to an eighth of a cell.
func Bar(fraction float64, cells int) string {
	if !(fraction > 0) {
		return ""
	}
	eighths := int(math.Round(min(fraction, 1) * float64(8*cells)))
	return strings.Repeat("█", eighths/8) + [8]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
