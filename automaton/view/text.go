package view

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/gfsa-go/gfsa/internal/display"
)

// legible spells out the characters that XML forbids, or that would reorder a line.
func legible(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(display.Harmless(text), "\ufffe", `\ufffe`), "\uffff", `\uffff`)
}

// columns returns how many cells of a monospaced font a text takes.
func columns(text string) (n int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		case !unicode.Is(unicode.Mn, r):
			n++
		}
	}
	return n
}

// textWidth is a generous guess, since the reader's font is unknown.
func textWidth(text string, size float64) float64 { return float64(columns(text)) * size * 0.56 }

// longestLabel is the most characters of a name that a picture spells out.
const longestLabel = 48

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// count writes a number with commas between its thousands.
func count(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return count(n) + " " + noun + "s"
}

// caption draws one line of text.
func caption(text string, size float64, fill string) drawing {
	return drawing{
		Width: textWidth(text, size) * 0.92, Height: size * 1.3,
		Labels: []label{{At: point{0, size}, Text: text, Size: size, Fill: fill}},
	}
}
