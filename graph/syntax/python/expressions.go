package python

import (
	"maps"

	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/internal/flow"
)

// evaluateStep traces an expression that is a step of its own, such as a condition.
func (s *scope) evaluateStep(n *syntax.Node) {
	s.step(n)
	s.evaluate(n)
}

func (s *scope) evaluateFields(n *syntax.Node, fields ...string) {
	for _, field := range fields {
		for child := range n.Each(field) {
			s.evaluate(child)
		}
	}
}

// evaluate traces an expression, which may be nil, in the order that Python runs it.
func (s *scope) evaluate(n *syntax.Node) {
	if n == nil {
		return
	}
	switch n.Type {
	case "Name", "NameUpdate":
		s.access(n, flow.Asks|flow.Reads)
	case "NamedExpr":
		s.evaluateFields(n, "value")
		s.assign(n.Child("target"))
		s.walruses++
	case "IfExp":
		s.evaluateFields(n, "test")
		s.either(func() { s.evaluateFields(n, "body") }, func() { s.evaluateFields(n, "orelse") })
	case "BoolOp":
		s.shortCircuit(n, "values")
	case "Compare":
		s.evaluateFields(n, "left")
		s.shortCircuit(n, "comparators")
	case "Lambda":
		s.define(n)
	case "ListComp", "SetComp", "DictComp", "GeneratorExp":
		s.comprehension(n)
	default:
		for _, child := range n.Children {
			s.evaluate(child)
		}
	}
}

// shortCircuit traces operands of which only the first is sure to run. The paper's labels
// assume that all do, so a way round is added only where it passes an assignment.
func (s *scope) shortCircuit(n *syntax.Node, field string) {
	var pending, skips []flow.Block
	first := n.Child(field)
	for operand := range n.Each(field) {
		if operand != first {
			pending = append(pending, s.fork())
		}
		before := s.walruses
		if s.evaluate(operand); s.walruses > before {
			skips, pending = append(skips, pending...), nil
		}
	}
	if len(skips) > 0 {
		s.resume(append(skips, s.at)...)
	}
}

// assign traces a target, which may be nil, of an assignment or deletion.
func (s *scope) assign(target *syntax.Node) {
	if target == nil {
		return
	}
	switch target.Type {
	case "Name", "NameStore", "NameDel":
		s.access(target, flow.Asks|flow.Writes)
	case "NameDeclare":
		s.variable(target.Label).declared = true
	case "Tuple", "List", "Starred":
		for _, child := range target.Children {
			s.assign(child)
		}
	default: // x.a = and x[i] = only read their variables
		s.evaluate(target)
	}
}

// comprehension traces nested loops that run where they stand. Their targets are new
// variables, which hide those of the same names from all but the first iterable.
func (s *scope) comprehension(n *syntax.Node) {
	first := n.Child("generators")
	if first == nil {
		return
	}
	s.evaluateFields(first, "iter")
	defer maps.Copy(s.named, s.shadow(n))

	var head, done flow.Block
	for generator := range n.Each("generators") {
		if generator != first {
			s.evaluateFields(generator, "iter")
		}
		outerHead := head
		head = s.loopHead()
		exhausted := s.fork()
		s.graph.Jump(exhausted, outerHead)
		if generator == first {
			done = exhausted
		}
		s.assign(generator.Child("target"))
		for condition := range generator.Each("ifs") {
			s.evaluate(condition)
			s.graph.Jump(s.fork(), head)
		}
	}
	s.evaluateFields(n, "elt", "key", "value")
	s.jump(head)
	s.resume(done)
}

// shadow declares the variables of a comprehension, and returns those that they hide.
func (s *scope) shadow(comprehension *syntax.Node) map[string]*variable {
	hidden := map[string]*variable{}
	var declare func(target *syntax.Node)
	declare = func(target *syntax.Node) {
		switch target.Type {
		case "Tuple", "List", "Starred":
			for _, child := range target.Children {
				declare(child)
			}
		case "NameStore":
			if _, seen := hidden[target.Label]; !seen {
				hidden[target.Label] = s.named[target.Label]
				// Nothing is left of an earlier run of the comprehension.
				s.declare(target.Label, comprehension).events = []flow.Event{s.event(nil, flow.Reads|flow.Writes)}
			}
		}
	}
	for generator := range comprehension.Each("generators") {
		for target := range generator.Each("target") {
			declare(target)
		}
	}
	return hidden
}
