package main

import (
	"strings"

	"github.com/gfsa-go/gfsa/internal/rng"
)

// Real code uses some constructs so seldom that a model would learn nothing of them. Random
// modules use all of Python's grammar evenly, and few names, so that many walks cross each.
//
// In a form, a capital after % stands for a name (N), expression (E), target (T), pattern (P),
// operator (O), comparison (R), parameter list (A), or block: plain (B), of a loop (L), of a
// case (C), or of a new scope (S).
var (
	simpleStatements = []string{
		"%T = %E", "%N = %E", "%N = %E", "%N = %E", "%E", "%N(%E)", "%T = %T = %E", "%N += %E", "%N.a -= %E", "%N[%E] |= %E",
		"%N: int = %E", "%N: %N", "%N.a: %N = %E", "del %N", "del %N, %N[%E]", "assert %E", "assert %E, %E", "pass",
		"import %N", "import m as %N, %N", "from m import %N, n as %N", "from m import *", "global %N", "nonlocal %N",
		"type %N = %E", "type %N[T: %N, *U, **V] = %E",
	}
	exits              = []string{"return", "return %E", "raise", "raise %E", "raise %E from %E"}
	jumps              = []string{"break", "continue"}
	compoundStatements = []string{
		"if %E:%B", "if %E:%B", "if %E:%B\nelse:%B", "if %E:%B\nelif %E:%B\nelse:%B",
		"while %E:%L", "while %E:%L\nelse:%B", "for %T in %E:%L", "for %T in %E:%L\nelse:%B",
		"async for %T in %E:%L", "async for %T in %E:%L\nelse:%B",
		"with %E as %T:%B", "with %E, %E as %N:%B", "async with %E as %T, %E:%B",
		"try:%B\nexcept:%B", "try:%B\nexcept %E as %N:%B\nexcept %N:%B\nelse:%B", "try:%B\nfinally:%B",
		"try:%B\nexcept %N:%B\nfinally:%B", "try:%B\nexcept* %N as %N:%B", "try:%B\nexcept* %N:%B\nexcept* %N:%B\nelse:%B\nfinally:%B",
		"match %E:\n case %P:%C\n case %P if %E:%C", "match %E:\n case %P:%C\n case _:%C", "match %E:\n case %P:%C\n case %P:%C\n case %P:%C",
		"def %N(%A):%S", "@%N\ndef %N(%A) -> %N:%S", "async def %N(%A):%S", "@%N\nasync def %N[T](%A) -> %N:%S", "def %N[T, *U](%A):%S",
		"class %N:%S", "@%N\nclass %N[T](%N, k=%E):%S",
	}
	expressions = []string{
		"%N.a", "%N(%E)", "%N(%E, *%N, k=%E, **%N)", "%N[%E]", "%N[%E:%E]", "%N[::%E]", "%N[%E:%E:%E]", "(%E %O %E)", "(%E %O %E)",
		"(%E and %E)", "(%E or %E or %E)", "(not %E)", "(-%E)", "(+%E)", "(~%E)", "(%E %R %E)", "(%E %R %E %R %E)",
		"(%E if %E else %E)", "(%N := %E)", "(lambda: %E)", "(lambda %N, %N=%E: %E)", "(await %N)", "(yield)", "(yield %E)", "(yield from %E)",
		"[]", "[%E, *%N]", "(%E, %E)", "{%E, %E}", "{}", "{%E: %E, **%N}", "f'{%N} {%N:{%N}}'",
		"[%E for %T in %E]", "[%E for %N in %E if %E]", "{%E for %N in %E if %E if %E}", "{%E: %E for %T in %E}",
		"(%E for %N in %E for %N in %E if %E)", "{%E: %E for %N in %E if %E}",
	}
	targets  = []string{"%N", "%N", "%N", "%N.a", "%N[%E]", "(%N, %T)", "[%N, *%N]"}
	patterns = []string{
		"1", "None", "%N", "%N.a", "[%P, *%N]", "[%P, %P, *_]", "{1: %P}", "{%N.a: %P, **%N}", "%N(%P, k=%P)", "%N()", "(%P | %P)", "(%P as %N)",
	}
	parameters = []string{"", "%N", "%N, %N", "%N: %N, %N=%E", "%N, /, %N, *%N, %N=%E, **%N", "%N: %N=%E, /, *%N: %N, %N: %N, **%N: %N"}
	names      = []string{"a", "b", "c", "d"}
	operators  = []string{"+", "-", "*", "@", "/", "//", "%", "**", "<<", ">>", "|", "^", "&"}
	relations  = []string{"==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in"}
)

// A programmer writes one random module.
type programmer struct {
	random *rng.Rand
	text   strings.Builder
}

// A place is where in a module a form is written.
type place struct {
	indent        int
	blocks, terms int // how deeply each is nested
	inLoop        bool
}

func randomModule(index int) string {
	p := programmer{random: rng.New(0, uint64(index))}
	if index%4 == 0 {
		p.block(place{blocks: 1})
	} else {
		p.expand("def f(%A):%S", place{})
	}
	return p.text.String() + "\n"
}

func (p *programmer) pick(forms []string) string { return forms[p.random.Intn(len(forms))] }

func (p *programmer) block(at place) {
	count := 1 + p.random.Intn(2)
	if at.blocks == 1 {
		count += 3
	}
	for i := range count {
		forms := simpleStatements
		switch draw := p.random.Float64(); {
		case draw < 0.45/float64(at.blocks*at.blocks):
			forms = compoundStatements
		case i < count-1:
		case draw > 0.6 && at.inLoop:
			forms = jumps
		case draw > 0.75:
			forms = exits
		}
		p.expand("\n"+p.pick(forms), at)
	}
}

func (p *programmer) expand(form string, at place) {
	for i := 0; i < len(form); i++ {
		switch form[i] {
		case '%':
			i++
			p.fill(form[i], at)
		case '\n':
			p.text.WriteString("\n" + strings.Repeat(" ", at.indent))
		default:
			p.text.WriteByte(form[i])
		}
	}
}

func (p *programmer) fill(hole byte, at place) {
	term := at
	term.terms++
	leaf := p.random.Float64() > 0.5/float64(term.terms*term.terms)
	block := place{indent: at.indent + 1, blocks: at.blocks + 1, inLoop: hole == 'L' || at.inLoop && hole != 'S'}
	switch hole {
	case 'N':
		p.text.WriteString(p.pick(names))
	case 'O':
		p.text.WriteString(p.pick(operators))
	case 'R':
		p.text.WriteString(p.pick(relations))
	case 'A':
		p.expand(p.pick(parameters), term)
	case 'T':
		p.expand(p.pick(targets), term)
	case 'P':
		if at.terms > 1 {
			p.expand(p.pick(patterns[:3]), term)
		} else {
			p.expand(p.pick(patterns), term)
		}
	case 'E':
		if leaf {
			p.expand(p.pick([]string{"%N", "%N", "0"}), term)
		} else {
			p.expand(p.pick(expressions), term)
		}
	case 'C':
		block.indent++
		p.block(block)
	default:
		p.block(block)
	}
}
