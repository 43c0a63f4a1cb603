package python

import (
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/internal/flow"
)

// maxCopies bounds how often one statement is traced, since each finally block around it
// is traced once for every way to enter that block.
const maxCopies = 256

func (s *scope) block(parent *syntax.Node, field string) {
	for statement := range parent.Each(field) {
		s.statement(statement)
	}
}

func (s *scope) statement(n *syntax.Node) {
	switch n.Type {
	case "Pass":
	case "Global", "Nonlocal":
		for _, name := range n.Children {
			s.variable(name.Label).outer = true
		}
	case "If":
		s.evaluateStep(n.Child("test"))
		s.either(func() { s.block(n, "body") }, func() { s.block(n, "orelse") })
	case "While":
		head := s.loopHead()
		s.evaluateStep(n.Child("test"))
		s.loopBody(n, head)
	case "For", "AsyncFor":
		s.evaluateStep(n.Child("iter"))
		head := s.loopHead()
		s.step(n.Child("target"))
		s.assign(n.Child("target"))
		s.loopBody(n, head)
	case "Break":
		s.leaveLoop(n, byBreak)
	case "Continue":
		s.leaveLoop(n, byContinue)
	case "With", "AsyncWith":
		for item := range n.Each("items") {
			s.step(item)
			s.evaluate(item.Child("context_expr"))
			s.assign(item.Child("optional_vars"))
		}
		s.block(n, "body")
	case "Try", "TryStar":
		s.tryFinally(n)
	case "Match":
		s.match(n)
	default:
		s.step(n)
		s.simpleStatement(n)
	}
}

// simpleStatement traces the accesses of a statement that is a single step.
func (s *scope) simpleStatement(n *syntax.Node) {
	switch n.Type {
	case "Expr":
		s.evaluateFields(n, "value")
	case "Assign", "Delete":
		s.evaluateFields(n, "value")
		for target := range n.Each("targets") {
			s.assign(target)
		}
	case "AnnAssign":
		s.evaluateFields(n, "value")
		s.assign(n.Child("target"))
	case "AugAssign":
		s.evaluateFields(n, "target", "value")
		if target := n.Child("target"); target != nil && target.Type == "NameUpdate" {
			s.access(target, flow.Writes)
		}
	case "Import", "ImportFrom":
		for _, alias := range n.Children {
			s.assign(alias.Child("name"))
		}
	case "FunctionDef", "AsyncFunctionDef", "ClassDef":
		s.define(n)
	case "TypeAlias":
		s.assign(n.Child("name"))
	case "Return":
		s.leaveFunction(n)
	case "Raise":
		s.evaluateFields(n, "exc", "cause")
		s.jump(s.exits[byRaise])
	case "Assert":
		s.evaluateFields(n, "test")
		s.either(func() {}, func() {
			s.evaluateFields(n, "msg")
			s.jump(s.exits[byRaise])
		})
	default:
		s.refuse(n, n.Type+" statements are not analysed")
	}
}

// define traces what a definition evaluates where it stands, and leaves its body for later.
func (s *scope) define(n *syntax.Node) {
	s.evaluateFields(n, "decorator_list", "bases", "keywords")
	for args := range n.Each("args") {
		for _, parameter := range args.Children {
			s.evaluateFields(parameter, "default")
		}
	}
	s.assign(n.Child("name"))
	s.inner = append(s.inner, n)
}

// loopBody traces a loop from the point where it decides whether to go round again.
func (s *scope) loopBody(n *syntax.Node, head flow.Block) {
	decision, after := s.fork(), s.graph.NewBlock()
	outerLoop, outerExits := s.loop, s.exits
	s.loop, s.exits[byContinue], s.exits[byBreak] = n, head, after
	s.block(n, "body")
	s.jump(head)
	s.loop, s.exits = outerLoop, outerExits

	s.resume(decision)
	s.block(n, "orelse")
	s.resume(s.at, s.graph.Entered(after))
}

func (s *scope) leaveLoop(n *syntax.Node, exit int) {
	if s.loop == nil {
		s.refuse(n, strings.ToLower(n.Type)+" is outside a loop")
	}
	s.jumps = append(s.jumps, syntax.Link{n, s.loop})
	s.jump(s.exits[exit])
}

func (s *scope) leaveFunction(n *syntax.Node) {
	if !isFunction(s.owner) {
		s.refuse(n, "return is outside a function")
	}
	s.jumps = append(s.jumps, syntax.Link{n, s.owner})
	for value := range n.Each("value") {
		s.evaluate(value)
		s.jumps = append(s.jumps, syntax.Link{value, s.owner})
	}
	s.jump(s.exits[byReturn])
}

// tryFinally traces the finally block once for each way in, so that control which enters
// it by an exception cannot leave it as if nothing had happened.
func (s *scope) tryFinally(n *syntax.Node) {
	if n.Child("finalbody") == nil {
		s.tryExcept(n)
		return
	}
	outer := s.exits
	for kind := range s.exits {
		s.exits[kind] = s.graph.NewBlock()
	}
	s.tryExcept(n)
	after := s.graph.NewBlock()
	ways := [][2]flow.Block{{s.at, after}} // from, to
	for kind, entry := range s.exits {
		ways = append(ways, [2]flow.Block{s.graph.Entered(entry), outer[kind]})
	}
	ways = slices.DeleteFunc(ways, func(way [2]flow.Block) bool { return way[0] == flow.Nowhere })
	s.exits = outer

	defer func(copies int) { s.copies = copies }(s.copies)
	if s.copies *= len(ways); s.copies > maxCopies {
		s.refuse(n, "its finally blocks are nested too deeply")
		return
	}
	for _, way := range ways {
		s.resume(way[0])
		s.block(n, "finalbody")
		s.jump(way[1])
	}
	s.at = s.graph.Entered(after)
}

func (s *scope) tryExcept(n *syntax.Node) {
	if n.Child("handlers") == nil {
		s.block(n, "body")
		return
	}
	outer, raised := s.exits[byRaise], s.graph.NewBlock()
	s.exits[byRaise] = raised
	s.block(n, "body")
	s.exits[byRaise] = outer
	s.block(n, "orelse")

	ends := []flow.Block{s.at}
	s.resume(s.graph.Entered(raised))
	for handler := range n.Each("handlers") {
		s.step(handler)
		s.evaluateFields(handler, "type")
		unmatched := []flow.Block{s.fork()}
		if n.Type == "TryStar" {
			// The rest of a group goes on to the next handler, however this one ends.
			s.exits[byRaise] = s.graph.NewBlock()
		}
		s.assign(handler.Child("name"))
		s.block(handler, "body")
		ends = append(ends, s.at)
		if n.Type == "TryStar" {
			unmatched = append(unmatched, s.at, s.graph.Entered(s.exits[byRaise]))
			s.exits[byRaise] = outer
		}
		s.resume(unmatched...)
	}
	if n.Type == "TryStar" {
		ends = append(ends, s.at) // an earlier handler may have taken the whole group
	}
	s.jump(outer)
	s.resume(ends...)
}

func (s *scope) match(n *syntax.Node) {
	s.evaluateStep(n.Child("subject"))
	var ends []flow.Block
	for arm := range n.Each("cases") {
		var failed []flow.Block
		for pattern := range arm.Each("pattern") {
			s.evaluateStep(pattern)
			if !irrefutable(pattern) {
				failed = append(failed, s.fork())
			}
			s.capture(pattern)
		}
		for guard := range arm.Each("guard") {
			s.evaluateStep(guard)
			failed = append(failed, s.fork())
		}
		s.block(arm, "body")
		ends = append(ends, s.at)
		s.resume(failed...)
	}
	s.resume(append(ends, s.at)...)
}

func irrefutable(pattern *syntax.Node) bool {
	switch pattern.Type {
	case "MatchAs":
		inner := pattern.Child("pattern")
		return inner == nil || irrefutable(inner)
	case "MatchOr":
		return slices.ContainsFunc(pattern.Children, irrefutable)
	}
	return false
}

// capture writes the names that a pattern binds once it has matched.
func (s *scope) capture(pattern *syntax.Node) {
	switch pattern.Type {
	case "NameStore":
		s.assign(pattern)
	case "MatchOr":
		from := s.at
		var ends []flow.Block
		for _, alternative := range pattern.Children {
			s.resume(from)
			s.capture(alternative)
			ends = append(ends, s.at)
		}
		s.resume(ends...)
	default:
		for _, child := range pattern.Children {
			s.capture(child)
		}
	}
}
