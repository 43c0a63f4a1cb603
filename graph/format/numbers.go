package format

import (
	"fmt"
	"math"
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

// parseWeight reads a weight, which is 1 if the text is empty.
func parseWeight(text string, decimalCommas bool) (float64, error) {
	if text == "" {
		return 1, nil
	}
	w, ok := parseNumber(text, decimalCommas)
	switch {
	case !ok && isGrouped(text):
		return 0, fmt.Errorf("the mark in the weight %.40q could set off decimals or thousands: write numbers like 1234.5", text)
	case !ok:
		return 0, fmt.Errorf("the weight %.40q is not a finite number such as 1234.5: %s", text, weightAdvice)
	case w < 0:
		return 0, fmt.Errorf("the weight %.40s is negative: %s", text, weightAdvice)
	}
	return w, nil
}

const weightAdvice = `mend it, or set the weight option to another name or to "` + None + `"`

// parseNumber reads a finite number with a decimal point or comma, and perhaps marks between
// thousands. It refuses 1,234 unless the file has decimal commas, and 1.234 if it has.
func parseNumber(text string, decimalCommas bool) (float64, bool) {
	if n, ok := parseCount(text); ok {
		return float64(n), true
	}
	if text == "" || !isDigit(text[0]) && strings.IndexByte("+-.", text[0]) < 0 {
		return 0, false
	}
	x, err := strconv.ParseFloat(text, 64)
	if err == nil {
		pointMayGroup := decimalCommas && isGrouped(text)
		return x, !math.IsInf(x, 0) && !pointMayGroup
	}
	whole, mark, fraction := text, ".", "0"
	if i := strings.LastIndexAny(text, ",."); i >= 0 {
		whole, mark, fraction = text[:i], text[i:i+1], text[i+1:]
	}
	if isGrouped(whole) && !strings.Contains(whole, mark) {
		whole = strings.Join(strings.FieldsFunc(whole, isGroupMark), "")
	} else if isGrouped(text) && !decimalCommas {
		return 0, false
	}
	x, err = strconv.ParseFloat(whole+"."+fraction, 64)
	return x, err == nil && isDigit(text[len(text)-1])
}

func isGroupMark(c rune) bool { return strings.ContainsRune(",.' \u00a0\u202f", c) }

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
	_, ok := parseNumber(text, strings.Contains(text, ","))
	return ok
}

// isTime reports whether text begins with a date such as 2001-12-31, or is a time from 1979
// to 2096 in Unix seconds or milliseconds.
func isTime(text string) bool {
	if x, ok := parseNumber(text, false); ok {
		const earliest, latest = 3e8, 4e9 // seconds
		return earliest < x && x < latest || earliest < x/1000 && x/1000 < latest
	}
	if len(text) < len("2001-12-31") {
		return false
	}
	_, ok := parseCount(text[:4] + text[5:7] + text[8:10])
	return ok && text[4] == '-' && text[7] == '-'
}
