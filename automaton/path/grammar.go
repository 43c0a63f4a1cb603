package path

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar, from the loosest binding to the tightest.
type (
	choiceSyntax struct {
		Parts []sequenceSyntax `parser:"@@ ('|' @@)*"`
	}
	sequenceSyntax struct {
		Parts []elementSyntax `parser:"@@ ('/' @@)*"`
	}
	elementSyntax struct {
		Pos      lexer.Position
		Carets   []string       `parser:"@'^'*"`
		Group    *choiceSyntax  `parser:"( '(' @@ ')'"`
		Negated  bool           `parser:"| '[' @'!'?"`
		Test     []typeName     `parser:"  @@ ('|' @@)* ']'"`
		Excluded []directedName `parser:"| '!' ('(' @@ ('|' @@)* ')' | @@)"`
		Move     lexer.Token    `parser:"| @Name )"`
		Repeats  []repeatSyntax `parser:"@@*"`
	}
	typeName struct {
		Name lexer.Token `parser:"@Name"`
	}
	directedName struct {
		Backward bool        `parser:"@'^'?"`
		Name     lexer.Token `parser:"@Name"`
	}
	repeatSyntax struct {
		Sign  lexer.Token `parser:"@('*' | '+' | '?') | @'{'"`
		Min   lexer.Token `parser:"@Name?"`
		Comma bool        `parser:"( @','"`
		Max   lexer.Token `parser:"  @Name? )? '}'"`
	}
)

// operators and spaces end a name that is not in angle brackets.
const operators = "/|^*+?!(){}[]<>,"

func endsName(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(operators, r) }

// grammar is built on first use, so that commands without a path do not pay for it.
var grammar = sync.OnceValue(func() *participle.Parser[choiceSyntax] {
	const space = `\s\v\x85\pZ`
	return participle.MustBuild[choiceSyntax](participle.UseLookahead(0), participle.Lexer(lexer.MustSimple([]lexer.SimpleRule{
		{Name: "Name", Pattern: `<(?:\\[\\>]|[^>])*>|[^][/|^*+?!(){}<>,` + space + `]+`},
		{Name: "space", Pattern: `[` + space + `]+`},
		{Name: "Sign", Pattern: `(?s)<.*|.`},
	})))
})

// read parses the text of e.
func (e *Expr) read() (*choiceSyntax, error) {
	tokens, err := grammar().Lex("", strings.NewReader(e.text))
	if err != nil {
		return nil, err
	}
	depth := 0
	for _, t := range tokens {
		switch t.Value {
		case "(":
			if depth++; depth > MaxDepth {
				return nil, e.tooDeep(t.Pos.Offset)
			}
		case ")":
			depth--
		case "^":
			if e.caret < 0 {
				e.caret = t.Pos.Offset
			}
		}
	}
	root, err := grammar().ParseString("", e.text)
	if refusal, ok := errors.AsType[participle.Error](err); ok {
		return nil, e.reword(tokens, refusal.Position().Offset)
	}
	return root, err
}

func (e *Expr) tooDeep(offset int) *Error {
	return e.errorAt(offset, "the expression is nested deeper than the limit of %d", MaxDepth)
}

// reword says what is wrong with the token at an offset, from the one before it and the
// brackets that are open.
func (e *Expr) reword(tokens []lexer.Token, offset int) *Error {
	closers := map[string]string{"(": ")", "[": "]", "{": "}"}
	open, previous := []lexer.Token{{}}, ""
	for ; len(tokens) > 1 && tokens[0].Pos.Offset < offset; tokens = tokens[1:] {
		if previous = tokens[0].Value; closers[previous] != "" {
			open = append(open, tokens[0])
		} else if previous == closers[open[len(open)-1].Value] {
			open = open[:len(open)-1]
		}
	}
	token, bracket := tokens[0], open[len(open)-1]
	closer, found := closers[bracket.Value], strconv.Quote(clip(token.Value))
	if token.EOF() {
		found = "the end"
	}
	needsName := strings.Contains("/|^!([", previous)
	const unusual = "write a name with slashes, spaces or signs in angle brackets, as <a name>"
	switch {
	case strings.HasPrefix(token.Value, "<") && !strings.HasSuffix(token.Value, ">"):
		return e.errorAt(offset, "this < is never closed: add >")
	case needsName && closer == "]":
		return e.errorAt(offset, "expected a node type or same, found %s", found)
	case needsName && token.Value == "/":
		return e.errorAt(offset, "expected a step, found %s: %s", found, unusual)
	case needsName:
		return e.errorAt(offset, "expected a step, found %s", found)
	case token.EOF():
		return e.errorAt(bracket.Pos.Offset, "this %s is never closed: add %s", bracket.Value, closer)
	case closer == "}":
		return e.errorAt(offset, "expected counts such as {2} or {1,3}, found %s", found)
	case closer == "]":
		return e.errorAt(offset, "expected | or ], found %s: %s", found, unusual)
	case closer == "" && strings.Contains(")]}", token.Value):
		return e.errorAt(offset, "this %s closes nothing", token.Value)
	default:
		return e.errorAt(offset, "unexpected %s: join steps with / or |, and %s", found, unusual)
	}
}
