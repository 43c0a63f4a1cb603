package format

import (
	"fmt"
	"strings"
)

// NetworkX ends each row of an edge list with the edge's attributes, as a Python dict:
//
//	a b {'weight': 2, 'relation': 'knows'}

func isDict(text string) bool { return strings.HasPrefix(text, "{}") || strings.HasPrefix(text, "{'") }

// tupleLength returns the length of an id such as (0, 1) at the start of text, or 0. NetworkX
// names the nodes of a grid so, and does not quote them.
func tupleLength(text string) int {
	const longest = 100
	if !strings.HasPrefix(text, "(") {
		return 0
	}
	text = text[:min(len(text), longest)]
	n := strings.IndexAny(text, ")\r\n") + 1
	closed := n > 0 && text[n-1] == ')'
	endsCell := n == len(text) || text[n] <= ' '
	if !closed || !endsCell || !strings.Contains(text[:n], ", ") {
		return 0
	}
	return n
}

// parseDict gives a record the attributes in a dict.
func parseDict(text string, v *vocabulary, r *record) error {
	rest, ok := strings.CutSuffix(text[1:], "}")
	ok = ok && isDict(text)
	for ok && strings.TrimSpace(rest) != "" {
		var key, value string
		if key, rest, ok = cutPython(rest, ':'); ok {
			value, rest, _ = cutPython(rest, ',')
		}
		if value != "None" {
			v.set(r, v.find(pythonText(key)), pythonText(value))
		}
	}
	if !ok {
		return fmt.Errorf("the attributes %.40q are not a Python dict such as {'weight': 2}", text)
	}
	return nil
}

// cutPython cuts text at the first mark that is outside quotes and brackets.
func cutPython(text string, mark byte) (before, after string, found bool) {
	var quote byte
	for i, depth := 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '\'' || c == '"':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == mark && depth == 0:
			return strings.TrimSpace(text[:i]), text[i+1:], true
		}
	}
	return strings.TrimSpace(text), "", false
}

// pythonText returns the content of a string or of a NumPy scalar, such as np.float64(2.5).
func pythonText(value string) string {
	if _, inner, ok := strings.Cut(value, "("); ok && strings.HasPrefix(value, "np.") {
		value = strings.TrimSuffix(inner, ")")
	}
	if len(value) < 2 || value[0] != '\'' && value[0] != '"' {
		return value
	}
	if value = value[1 : len(value)-1]; strings.Contains(value, `\`) {
		return strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\n`, "\n", `\t`, "\t").Replace(value)
	}
	return value
}
