package path

import (
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
)

// Limits on an expression whose repeats are written out. A point is a place between steps.
const (
	MaxPoints  = automaton.MaxStates
	MaxChoices = 1 << 16 // the steps that may come next, summed over the points
	MaxTests   = 256

	maxTerms = 4 * MaxChoices // which also counts terms that hold no step, such as a{0}
)

// A machine is an expression as a finite automaton over steps, apart from any schema.
type machine struct {
	steps  []step  // all different
	points []point // the first is the start
}

// A point is a place in an expression.
type point struct {
	next    []arc // one for each written step that may come next
	mayStop bool
}

// An arc takes a step, and leads to a point.
type arc struct{ step, to int }

// chances returns the chance of stopping at p, and that of each of its arcs.
func (p point) chances(goOn float64) (stop, each float64) {
	switch {
	case len(p.next) == 0:
		return 1, 0
	case !p.mayStop:
		goOn = 1
	}
	return 1 - goOn, goOn / float64(len(p.next))
}

// A program is Thompson's construction: instructions that take a step, or fork without one.
// Instruction 0 is the end.
type program struct {
	expr         *Expr
	code         []instruction
	steps        []step
	stepNumbers  map[string]int
	termSteps    map[*term]int
	terms, tests int
	err          error
}

type instruction struct {
	step int   // or fork
	next []int // a step has one
}

const fork = -1

func (e *Expr) newMachine(root *term) (*machine, error) {
	p := program{expr: e, code: []instruction{{step: fork}}, stepNumbers: map[string]int{}, termSteps: map[*term]int{}}
	start := p.emit(root, 0)
	if p.err != nil {
		return nil, p.err
	}
	points, err := p.points(start)
	if err != nil {
		return nil, err
	}
	return &machine{p.steps, merge(points)}, nil
}

func (p *program) tooLarge(what string, limit int) error {
	return p.expr.errorAt(0, "with its repeats written out, the expression has more than the limit of %d %s: lower the counts, or use * or +", limit, what)
}

func (p *program) add(step int, next ...int) int {
	p.code = append(p.code, instruction{step, next})
	return len(p.code) - 1
}

// emit adds instructions that match t and go on to next, and returns the first of them.
func (p *program) emit(t *term, next int) int {
	if p.terms++; p.terms > maxTerms {
		p.err = p.tooLarge("choices of a step", MaxChoices)
	} else if p.tests > MaxTests {
		p.err = p.tooLarge("tests", MaxTests)
	}
	if p.err != nil {
		return next
	}
	switch t.kind {
	case single:
		return p.add(p.number(t), next)
	case choice:
		firsts := make([]int, len(t.parts))
		for i, part := range t.parts {
			firsts[i] = p.emit(part, next)
		}
		return p.add(fork, firsts...)
	case sequence:
		for _, part := range slices.Backward(t.parts) {
			next = p.emit(part, next)
		}
		return next
	default:
		return p.emitRepeat(t, next)
	}
}

// emitRepeat writes x{2,4} as x/x/(x/x?)?, and x{2,} as x/x+.
func (p *program) emitRepeat(t *term, next int) int {
	body, first, required := t.parts[0], next, t.min
	if t.max == unbounded {
		loop := p.add(fork)
		first = p.emit(body, loop)
		p.code[loop].next = []int{first, next}
		if required--; t.min == 0 {
			first = loop
		}
	}
	for i := t.min; i < t.max && p.err == nil; i++ {
		first = p.add(fork, p.emit(body, first), next)
	}
	for ; required > 0 && p.err == nil; required-- {
		first = p.emit(body, first)
	}
	return first
}

// number gives equal steps one number.
func (p *program) number(t *term) int {
	s := t.step
	if s.test {
		p.tests++
	}
	if n, ok := p.termSteps[t]; ok {
		return n
	}
	s.names = slices.Compact(slices.Sorted(slices.Values(s.names)))
	key := fmt.Sprintf("%t %t %t %t %q", s.test, s.negated, s.backward, s.same, s.names)
	n, ok := p.stepNumbers[key]
	if !ok {
		n = len(p.steps)
		p.steps, p.stepNumbers[key] = append(p.steps, s), n
	}
	p.termSteps[t] = n
	return n
}

// points follows the forks from the start, and from the end of every step. A step that
// several forks lead to counts once.
func (p *program) points(start int) ([]point, error) {
	var points []point
	entries, numbers := []int{start}, map[int]int{start: 0}
	seenBy := make([]int, len(p.code))
	for choices := 0; len(points) < len(entries); {
		var pt point
		for stack := []int{entries[len(points)]}; len(stack) > 0; {
			at := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; seenBy[at] == len(points)+1 {
				continue
			}
			seenBy[at] = len(points) + 1
			in := p.code[at]
			if in.step == fork {
				pt.mayStop = pt.mayStop || at == 0
				stack = append(stack, in.next...)
				continue
			}
			if _, ok := numbers[in.next[0]]; !ok {
				numbers[in.next[0]], entries = len(entries), append(entries, in.next[0])
			}
			pt.next = append(pt.next, arc{in.step, numbers[in.next[0]]})
		}
		points = append(points, pt)
		if choices += len(pt.next); choices > MaxChoices {
			return nil, p.tooLarge("choices of a step", MaxChoices)
		}
		if len(entries) > MaxPoints {
			return nil, p.tooLarge("points between steps", MaxPoints)
		}
	}
	return points, nil
}
