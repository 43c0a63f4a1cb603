// Package notation reads the short form in which the built-in specs are written.
package notation

import (
	"strings"

	"github.com/gfsa-go/gfsa/graph/syntax"
)

// MustCompile compiles a built-in spec. Each line is "TYPE...: FIELD...", and the first
// type is the root. A field is a name, alone for one child, or followed by ? (optional),
// * (sequence) or + (non-empty sequence), and then perhaps by the name of its helpers.
func MustCompile(text string) *syntax.Grammar {
	var spec syntax.Spec
	for line := range strings.Lines(text) {
		names, words, _ := strings.Cut(line, ":")
		var fields []syntax.Field
		for word := range strings.FieldsSeq(words) {
			fields = append(fields, field(word))
		}
		for name := range strings.FieldsSeq(names) {
			spec = append(spec, syntax.Type{Name: name, Root: len(spec) == 0, Fields: fields})
		}
	}
	grammar, err := syntax.Compile(spec)
	if err != nil {
		panic(err)
	}
	return grammar
}

func field(word string) syntax.Field {
	for mark, kind := range map[string]syntax.Kind{"?": syntax.Optional, "*": syntax.Sequence, "+": syntax.NonEmpty} {
		if name, helper, found := strings.Cut(word, mark); found {
			return syntax.Field{Name: name, Kind: kind, Helper: helper}
		}
	}
	return syntax.Field{Name: word, Kind: syntax.One}
}
