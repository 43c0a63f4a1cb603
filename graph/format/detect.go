package format

import "strings"

// detect tells a file's format.
func detect(in *input, name string) (Format, error) {
	if f, _ := byExtension(name); f == JSONL || hasJSONLines(in) {
		return JSONL, nil
	}
	return JSON, nil
}

// hasJSONLines reports whether one object ends on the first line and another follows it.
func hasJSONLines(in *input) bool {
	start := len(in.buf) - len(strings.TrimLeft(in.head(), jsonSpace))
	end := start
	for {
		if i := strings.IndexByte(in.head()[end:], '\n'); i >= 0 {
			end += i
			break
		}
		if end = len(in.buf); end >= maxDocumentBytes-1 || !in.fill() {
			return false
		}
	}
	if !strings.HasSuffix(strings.TrimRight(in.head()[start:end], jsonSpace), "}") {
		return false
	}
	in.fill()
	return strings.HasPrefix(strings.TrimLeft(in.head()[end:], jsonSpace), "{")
}

const jsonSpace = " \t\r\n"
