package path

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Limits on the text of an expression.
const (
	MaxLength = 1 << 17 // bytes
	MaxDepth  = 100     // parentheses and operators around one step
	MaxRepeat = 1000    // the counts in {m,n}
)

// operators end a name that is not in angle brackets.
const operators = "/|^*+?!(){}[]<>,"

// An Expr is a parsed path expression. It never changes, so goroutines can share it.
type Expr struct {
	text     string
	mentions []mention
	caret    int // the offset of the first ^, or -1
	machine  *machine
}

// Parse reads a path expression. Its error is an [*Error].
func Parse(text string) (*Expr, error) {
	p := parser{Expr: &Expr{text: text, caret: -1}}
	if len(text) > MaxLength {
		return nil, p.errorAt(MaxLength, "the expression is longer than the limit of %d bytes", MaxLength)
	}
	root := p.choice(0)
	if p.peek() == ')' {
		p.fail(p.at, "this ) closes nothing")
	} else if p.at < len(text) {
		p.unexpected("the end")
	}
	if p.err != nil {
		return nil, p.err
	}
	var err error
	if p.machine, err = p.newMachine(root); err != nil {
		return nil, err
	}
	return p.Expr, nil
}

// String returns the text that was parsed.
func (e *Expr) String() string { return e.text }

// A parser descends through this grammar. After a mistake it sees only the end of the text.
//
//	choice   = sequence {"|" sequence}
//	sequence = element {"/" element}
//	element  = "^" element | primary {"*" | "+" | "?" | "{" counts "}"}
//	primary  = name | "." | "!" excluded | "[" test "]" | "(" choice ")"
type parser struct {
	*Expr
	at  int
	err *Error
}

func (p *parser) fail(offset int, format string, args ...any) {
	if p.err == nil {
		p.err = p.errorAt(offset, format, args...)
	}
	p.at = len(p.text)
}

// peek skips spaces and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	p.at = len(p.text) - len(strings.TrimLeftFunc(p.text[p.at:], unicode.IsSpace))
	if p.at == len(p.text) {
		return 0
	}
	return p.text[p.at]
}

func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	if c == '^' && p.caret < 0 {
		p.caret = p.at
	}
	p.at++
	return true
}

// unexpected reports what follows a whole step, where an operator or the closer should.
func (p *parser) unexpected(closer string) {
	p.fail(p.at, "expected /, | or %s, found %s: join steps with /, and write an unusual name as <a name>", closer, p.found())
}

func (p *parser) found() string {
	if p.at == len(p.text) {
		return "the end"
	}
	_, size := utf8.DecodeRuneInString(p.text[p.at:])
	return strconv.Quote(p.text[p.at:][:size])
}

// close reads the bracket that matches the one at the offset open.
func (p *parser) close(open int, closer byte) {
	switch {
	case p.accept(closer):
	case p.at == len(p.text):
		p.fail(open, "this %c is never closed: add %c", p.text[open], closer)
	default:
		p.fail(p.at, "expected %c, found %s", closer, p.found())
	}
}

func (p *parser) choice(depth int) *term {
	return p.list(choice, '|', func() *term {
		return p.list(sequence, '/', func() *term { return p.element(depth) })
	})
}

func (p *parser) list(kind termKind, separator byte, part func() *term) *term {
	first := part()
	if p.peek() != separator {
		return first
	}
	t := &term{kind: kind, offset: first.offset, parts: []*term{first}}
	for p.accept(separator) {
		t.parts = append(t.parts, part())
	}
	return t
}

func (p *parser) checkDepth(depth int) {
	if depth > MaxDepth {
		p.fail(p.at, "the expression is nested deeper than the limit of %d", MaxDepth)
	}
}

func (p *parser) element(depth int) *term {
	p.checkDepth(depth)
	if p.accept('^') {
		return &term{kind: inverse, offset: p.at - 1, parts: []*term{p.element(depth + 1)}}
	}
	t := p.primary(depth)
	for strings.IndexByte("*+?{", p.peek()) >= 0 {
		t = &term{kind: repeat, offset: p.at, parts: []*term{t}, max: unbounded}
		p.at++
		switch p.text[t.offset] {
		case '+':
			t.min = 1
		case '?':
			t.max = 1
		case '{':
			p.counts(t)
		}
		depth++
		p.checkDepth(depth)
	}
	return t
}

// counts reads the rest of {m}, {m,}, {,n} or {m,n}.
func (p *parser) counts(t *term) {
	least, given := p.number()
	t.min, t.max = least, least
	if p.accept(',') {
		if t.max, given = p.number(); !given {
			t.max = unbounded
		}
	} else if !given {
		p.fail(p.at, "expected a count, as in {2} or {1,3}, found %s", p.found())
	}
	p.close(t.offset, '}')
	if t.max != unbounded && t.max < t.min {
		p.fail(t.offset, "the counts are the wrong way round: write {%d,%d}", t.max, t.min)
	}
}

func (p *parser) number() (n int, found bool) {
	p.peek()
	start := p.at
	digits := p.run(func(r rune) bool { return r < '0' || r > '9' })
	if digits == "" {
		return 0, false
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n > MaxRepeat {
		p.fail(start, "this count is above the limit of %d: * and + repeat without a limit", MaxRepeat)
	}
	return n, true
}

// run reads up to the first rune for which ends is true.
func (p *parser) run(ends func(rune) bool) string {
	rest := p.text[p.at:]
	if i := strings.IndexFunc(rest, ends); i >= 0 {
		rest = rest[:i]
	}
	p.at += len(rest)
	return rest
}

func (p *parser) primary(depth int) *term {
	p.peek()
	t := &term{offset: p.at}
	switch {
	case p.accept('('):
		inner := p.choice(depth + 1)
		if p.peek() != ')' && p.at < len(p.text) {
			p.unexpected(")")
		}
		p.close(t.offset, ')')
		return inner
	case p.accept('['):
		t.step = p.test()
		p.close(t.offset, ']')
	case p.accept('!'):
		return p.excluded(t.offset)
	case p.keyword("."):
		t.step.negated = true
	default:
		t.step.names = []string{p.name(false)}
	}
	return t
}

func (p *parser) test() step {
	s := step{test: true, negated: p.accept('!')}
	for more := true; more; more = p.accept('|') {
		if p.keyword("same") {
			s.same = true
		} else {
			s.names = append(s.names, p.name(true))
		}
	}
	return s
}

// excluded reads the rest of !a, !^a or !(a|^b|…): one step for each direction that is listed.
func (p *parser) excluded(offset int) *term {
	forward := &term{offset: offset, step: step{negated: true}}
	backward := &term{offset: offset, step: step{negated: true, backward: true}}
	listed := p.accept('(')
	open := p.at - 1
	for more := true; more; more = listed && p.accept('|') {
		side := forward
		if p.accept('^') {
			side = backward
		}
		side.step.names = append(side.step.names, p.name(false))
	}
	if listed {
		p.close(open, ')')
	}
	sides := slices.DeleteFunc([]*term{forward, backward}, func(t *term) bool { return t.step.names == nil })
	return &term{kind: choice, offset: offset, parts: sides}
}

func endsName(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(operators, r) }

// keyword reads word if it is the whole of the next name.
func (p *parser) keyword(word string) bool {
	p.peek()
	start := p.at
	if p.run(endsName) == word {
		return true
	}
	p.at = start
	return false
}

// name reads the name of a node type, in a test, or of an edge type.
func (p *parser) name(test bool) string {
	p.peek()
	m := mention{offset: p.at, test: test}
	if p.accept('<') {
		m.name = p.quoted(m.offset)
	} else if m.name = p.run(endsName); m.name == "" {
		hint := ""
		if p.peek() == '/' {
			hint = ": write a name that has slashes as </a/name>"
		}
		p.fail(p.at, "expected the name of %s, found %s%s", m.kind("an edge type", "a node type"), p.found(), hint)
	}
	m.name = norm.NFC.String(m.name)
	p.mentions = append(p.mentions, m)
	return m.name
}

// quoted reads the rest of <a name>, in which \> and \\ stand for > and \.
func (p *parser) quoted(open int) string {
	var name []byte
	for ; p.at < len(p.text) && p.text[p.at] != '>'; p.at++ {
		if rest := p.text[p.at:]; strings.HasPrefix(rest, `\>`) || strings.HasPrefix(rest, `\\`) {
			p.at++
		}
		name = append(name, p.text[p.at])
	}
	if p.close(open, '>'); name == nil {
		p.fail(open, "a name cannot be empty")
	}
	return string(name)
}

// spell writes a name as the parser would read it.
func spell(name string) string {
	if name != "." && name != "same" && !strings.ContainsFunc(name, endsName) {
		return name
	}
	return "<" + strings.NewReplacer(`\`, `\\`, `>`, `\>`).Replace(name) + ">"
}
