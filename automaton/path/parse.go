package path

import (
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
	"golang.org/x/text/unicode/norm"
)

// Limits on the text of an expression.
const (
	MaxLength = 1 << 17 // bytes
	MaxDepth  = 100     // parentheses and repeats around one step
	MaxRepeat = 1000    // the counts in {m,n}
)

// An Expr is a parsed path expression. It never changes, so goroutines can share it.
type Expr struct {
	text     string
	mentions []mention
	caret    int // the offset of the first ^, or -1
	machine  *machine
}

// Parse reads a path expression. Its error is an [*Error].
func Parse(text string) (*Expr, error) {
	e := &Expr{text: text, caret: -1}
	if len(text) > MaxLength {
		return nil, e.errorAt(MaxLength, "the expression is longer than the limit of %d bytes", MaxLength)
	}
	syntax, err := e.read()
	if err != nil {
		return nil, err
	}
	s := simplifier{Expr: e}
	root := s.choice(syntax, false, 0)
	if s.err != nil {
		return nil, s.err
	}
	if e.machine, err = e.newMachine(root); err != nil {
		return nil, err
	}
	return e, nil
}

// String returns the text that was parsed.
func (e *Expr) String() string { return e.text }

// HasWildcard reports whether the expression has . or !, whose chances depend on which edge
// types a schema has.
func (e *Expr) HasWildcard() bool {
	return slices.ContainsFunc(e.machine.steps, func(s step) bool { return s.negated && !s.test })
}

// A simplifier turns syntax into terms, pushing each ^ down to the moves. It keeps its first error.
type simplifier struct {
	*Expr
	err *Error
}

func (s *simplifier) fail(err *Error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *simplifier) choice(syntax *choiceSyntax, backward bool, depth int) *term {
	t := &term{kind: choice}
	for _, option := range syntax.Parts {
		steps := &term{kind: sequence}
		for i := range option.Parts {
			steps.parts = append(steps.parts, s.element(&option.Parts[i], backward, depth))
		}
		if backward {
			slices.Reverse(steps.parts)
		}
		t.parts = append(t.parts, steps.unwrapped())
	}
	return t.unwrapped()
}

func (s *simplifier) element(syntax *elementSyntax, backward bool, depth int) (t *term) {
	if depth += len(syntax.Repeats); depth > MaxDepth {
		s.fail(s.tooDeep(syntax.Pos.Offset))
	}
	if len(syntax.Carets)%2 == 1 {
		backward = !backward
	}
	switch {
	case syntax.Group != nil:
		t = s.choice(syntax.Group, backward, depth+1)
	case syntax.Test != nil:
		t = &term{step: step{test: true, negated: syntax.Negated}}
		for _, listed := range syntax.Test {
			if listed.Name.Value == "same" {
				t.step.same = true
			} else {
				t.step.names = append(t.step.names, s.name(listed.Name, true))
			}
		}
	case syntax.Excluded != nil:
		t = s.excluded(syntax.Excluded, backward)
	case syntax.Move.Value == ".":
		t = &term{step: step{negated: true, backward: backward}}
	default:
		t = &term{step: step{backward: backward, names: []string{s.name(syntax.Move, false)}}}
	}
	for _, r := range syntax.Repeats {
		t = s.repeat(t, r)
	}
	return t
}

// excluded gives !(a|^b|…) one step for each direction that it lists.
func (s *simplifier) excluded(list []directedName, backward bool) *term {
	names := map[bool][]string{}
	for _, n := range list {
		names[n.Backward != backward] = append(names[n.Backward != backward], s.name(n.Name, false))
	}
	t := &term{kind: choice}
	for _, direction := range []bool{false, true} {
		if names[direction] != nil {
			t.parts = append(t.parts, &term{step: step{negated: true, backward: direction, names: names[direction]}})
		}
	}
	return t.unwrapped()
}

func (s *simplifier) repeat(body *term, r repeatSyntax) *term {
	t := &term{kind: repeat, parts: []*term{body}, max: unbounded}
	switch r.Sign.Value {
	case "+":
		t.min = 1
	case "?":
		t.max = 1
	case "{":
		t.min, t.max = s.count(r.Min, 0), s.count(r.Max, unbounded)
		if !r.Comma {
			t.max = t.min
		}
		if !r.Comma && r.Min.Value == "" {
			s.fail(s.errorAt(r.Sign.Pos.Offset, "these braces need counts, as in {2} or {1,3}"))
		} else if t.max != unbounded && t.max < t.min {
			s.fail(s.errorAt(r.Sign.Pos.Offset, "the counts are the wrong way round: write {%d,%d}", t.max, t.min))
		}
	}
	return t
}

func (s *simplifier) count(token lexer.Token, ifAbsent int) int {
	if token.Value == "" {
		return ifAbsent
	}
	n, err := strconv.Atoi(token.Value)
	if strings.Trim(token.Value, "0123456789") != "" {
		s.fail(s.errorAt(token.Pos.Offset, "expected counts such as {2} or {1,3}, found %q", clip(token.Value)))
	} else if err != nil || n > MaxRepeat {
		s.fail(s.errorAt(token.Pos.Offset, "this count is above the limit of %d: * and + repeat without a limit", MaxRepeat))
	}
	return n
}

// name notes the name of a node type, in a test, or of an edge type.
func (s *simplifier) name(token lexer.Token, test bool) string {
	name := token.Value
	if name == "<>" {
		s.fail(s.errorAt(token.Pos.Offset, "a name cannot be empty"))
	} else if name[0] == '<' {
		if name = unbracketed(name); strings.Contains(name, `\`) {
			name = strings.NewReplacer(`\\`, `\`, `\>`, `>`).Replace(name)
		}
	}
	name = norm.NFC.String(name)
	s.mentions = append(s.mentions, mention{name, token.Pos.Offset, test})
	return name
}

// spell writes a name as the parser would read it.
func spell(name string) string {
	if name != "." && name != "same" && !strings.ContainsFunc(name, endsName) {
		return name
	}
	return "<" + strings.NewReplacer(`\`, `\\`, `>`, `\>`).Replace(name) + ">"
}
