package format

import "strings"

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
