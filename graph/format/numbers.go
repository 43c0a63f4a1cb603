package format

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// parseCount reads a whole number that fits in 31 bits. Anything else gives 0 and false.
func parseCount(text string) (int, bool) {
	var n int64
	for i := range len(text) {
		if n = 10*n + int64(text[i]-'0'); !isDigit(text[i]) || n > math.MaxInt32 {
			return 0, false
		}
	}
	return int(n), text != ""
}

// A numberStyle says what the mark means in 1,234 and 1.234, which could each be either of two
// numbers. A mark that has neither part is refused there.
type numberStyle struct{ decimal, thousands byte }

// usualStyle is that of a file that shows no other.
var usualStyle = numberStyle{decimal: '.'}

// findStyle goes by the weights that can be read in one way only, or else by semicolons, which
// spreadsheets write between cells where the comma marks decimals.
func findStyle(weights []string, sep byte, notes *notes) numberStyle {
	shows := func(mark byte) bool {
		return slices.ContainsFunc(weights, func(cell string) bool { return decimalMark(cell) == mark })
	}
	withComma := slices.IndexFunc(weights, func(cell string) bool { return strings.Contains(cell, ",") })
	switch points, commas := shows('.'), shows(','); {
	case points && commas:
	case points:
		return numberStyle{decimal: '.', thousands: ','}
	case commas:
		return numberStyle{decimal: ',', thousands: '.'}
	case sep != ';':
		return usualStyle
	case withComma >= 0:
		notes.remark("took the comma in %.40q for a decimal mark, because semicolons separate the cells", weights[withComma])
		return numberStyle{decimal: ','}
	}
	return numberStyle{}
}

// decimalMark returns the decimal mark that a number's spelling proves, or 0.
func decimalMark(text string) byte {
	switch last := strings.LastIndexAny(text, ",."); {
	case last < 0:
	case isGrouped(text) && strings.Count(text, ",") > 1:
		return '.'
	case isGrouped(text) && strings.Count(text, ".") > 1:
		return ','
	case isNumber(text) && (!isGrouped(text) || isGrouped(text[:last])):
		return text[last]
	}
	return 0
}

// parseWeight reads a weight, which is 1 if the text is empty.
func parseWeight(text string, style numberStyle) (float64, error) {
	if text == "" {
		return 1, nil
	}
	w, ok := parseNumber(text, style)
	switch {
	case !ok && isGrouped(text) && decimalMark(text) == 0:
		return 0, fmt.Errorf("the mark in the weight %.40q could set off decimals or thousands: "+
			"write %s for thousands, or %s0 for decimals",
			text, ungrouped(text), text)
	case !ok:
		return 0, fmt.Errorf("the weight %.40q is not a finite number such as 1234.5: %w", text, errWeightAdvice)
	case w < 0:
		return 0, fmt.Errorf("the weight %.40s is negative: %w", text, errWeightAdvice)
	}
	return w, nil
}

var errWeightAdvice = errors.New(`mend it, or set the weight option to another name or to "` + None + `"`)

// parseNumber reads a finite number with a decimal point or comma, and perhaps marks between
// thousands.
func parseNumber(text string, style numberStyle) (float64, bool) {
	if n, ok := parseCount(text); ok {
		return float64(n), true
	}
	if text == "" || !isDigit(text[0]) && strings.IndexByte("+-.", text[0]) < 0 {
		return 0, false
	}
	x, err := strconv.ParseFloat(text, 64)
	if err == nil && (style.decimal == '.' || !isGrouped(text)) {
		return x, !math.IsInf(x, 0)
	}
	whole, mark, fraction := text, ".", "0"
	if i := strings.LastIndexAny(text, ",."); i >= 0 {
		whole, mark, fraction = text[:i], text[i:i+1], text[i+1:]
	}
	switch {
	case isGrouped(whole) && !strings.Contains(whole, mark):
		whole = ungrouped(whole)
	case !isGrouped(text) || mark[0] == style.decimal:
	case mark[0] == style.thousands:
		whole, fraction = ungrouped(text), "0"
	default:
		return 0, false
	}
	x, err = strconv.ParseFloat(whole+"."+fraction, 64)
	return x, err == nil && isDigit(text[len(text)-1])
}

func isGroupMark(c rune) bool { return strings.ContainsRune(",.' \u00a0\u202f", c) }

func ungrouped(text string) string { return strings.Join(strings.FieldsFunc(text, isGroupMark), "") }

// isGrouped reports whether text is digits in groups of three, such as 12,345,678.
func isGrouped(text string) bool {
	groups := strings.FieldsFunc(text, isGroupMark)
	for i, group := range groups {
		if _, ok := parseCount(group); !ok || len(group) > 3 || i > 0 && len(group) < 3 {
			return false
		}
	}
	return len(groups) > 1 && '1' <= text[0] && text[0] <= '9'
}

// isNumber reports whether text is a number in either style.
func isNumber(text string) bool {
	style := usualStyle
	if strings.Contains(text, ",") {
		style.decimal = ','
	}
	_, ok := parseNumber(text, style)
	return ok
}

// isTime reports whether text begins with a date such as 2001-12-31, or is a time from 1979
// to 2096 in Unix seconds or milliseconds.
func isTime(text string) bool {
	if x, ok := parseNumber(text, usualStyle); ok {
		const earliest, latest = 3e8, 4e9 // seconds
		return earliest < x && x < latest || earliest < x/1000 && x/1000 < latest
	}
	if len(text) < len("2001-12-31") {
		return false
	}
	_, ok := parseCount(text[:4] + text[5:7] + text[8:10])
	return ok && text[4] == '-' && text[7] == '-'
}
