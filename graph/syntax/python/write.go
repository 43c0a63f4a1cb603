package python

import (
	"strconv"
	"strings"

	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/internal/rng"
)

// freshShare is the share of generated assignments that make a new variable.
const freshShare = 0.38

// A writer spells out a generated tree. It chooses variables and constants as it goes,
// since only then is it known which are in scope, and records each node's place.
type writer struct {
	strings.Builder
	rand            *rng.Rand
	line, lineStart int
	inScope         []string
}

func writeProgram(module *syntax.Node, rand *rng.Rand) string {
	w := &writer{rand: rand, line: 1, inScope: []string{"a", "b"}}
	function := module.Child("body")
	w.mark(function)
	parameters := function.Child("args").Children
	w.WriteString("def random_function(")
	w.name(parameters[0], "a")
	w.WriteString(", ")
	w.name(parameters[1], "b")
	w.WriteString(")")
	w.block(function, "body", 1)
	w.WriteString("\n")
	return w.String()
}

func (w *writer) mark(n *syntax.Node) { n.Line, n.Col = w.line, w.Len()-w.lineStart }

func (w *writer) name(n *syntax.Node, label string) {
	w.mark(n)
	n.Label = label
	w.WriteString(label)
}

func (w *writer) newLine(indent int) {
	w.WriteString("\n")
	w.line, w.lineStart = w.line+1, w.Len()
	for range indent {
		w.WriteString("    ")
	}
}

func (w *writer) anyVariable() string { return w.inScope[w.rand.Intn(len(w.inScope))] }
func (w *writer) newVariable() string { return "v" + strconv.Itoa(len(w.inScope)) }

// block writes a block, whose variables are not used after it.
func (w *writer) block(parent *syntax.Node, field string, indent int) {
	outer := len(w.inScope)
	w.WriteString(":")
	for n := range parent.Each(field) {
		w.newLine(indent)
		w.statement(n, indent)
	}
	w.inScope = w.inScope[:outer]
}

func (w *writer) statement(n *syntax.Node, indent int) {
	w.mark(n)
	switch n.Type {
	case "Assign":
		fresh, target := w.rand.Float64() < freshShare, w.anyVariable()
		if fresh {
			target = w.newVariable()
		}
		w.name(n.Child("targets"), target)
		w.expression(" = ", n.Child("value"))
		if fresh {
			w.inScope = append(w.inScope, target)
		}
	case "Expr":
		w.expression("", n.Child("value"))
	case "For":
		target := w.newVariable()
		w.WriteString("for ")
		w.name(n.Child("target"), target)
		w.expression(" in ", n.Child("iter"))
		w.inScope = append(w.inScope, target)
		w.block(n, "body", indent+1)
		w.inScope = w.inScope[:len(w.inScope)-1]
	case "If", "While":
		w.expression(strings.ToLower(n.Type)+" ", n.Child("test"))
		w.block(n, "body", indent+1)
		if n.Child("orelse") != nil {
			w.newLine(indent)
			w.WriteString("else")
			w.block(n, "orelse", indent+1)
		}
	default:
		w.WriteString(strings.ToLower(n.Type))
		for value := range n.Each("value") {
			w.expression(" ", value)
		}
	}
}

func (w *writer) expression(before string, n *syntax.Node) {
	w.WriteString(before)
	w.mark(n)
	switch n.Type {
	case "Name":
		w.name(n, w.anyVariable())
	case "Constant":
		if n.Field == "test" || n.Field == "values" {
			w.WriteString([]string{"False", "True"}[w.rand.Intn(2)])
		} else {
			w.WriteString(strconv.Itoa(w.rand.Intn(100)))
		}
	case "Call":
		w.name(n.Children[0], n.Children[0].Label)
		separator := "("
		for _, arg := range n.Children[1:] {
			w.expression(separator, arg)
			separator = ", "
		}
		w.WriteString(")")
	case "BoolOp":
		w.infix(n, n.Children[1], n.Children[0], n.Children[2])
	default:
		w.infix(n, n.Children[0], n.Children[1], n.Children[2])
	}
}

func (w *writer) infix(n, left, operator, right *syntax.Node) {
	w.WriteString("(")
	w.mark(n)
	w.expression("", left)
	w.expression(spelling(operator.Type), right)
	w.WriteString(")")
}

func spelling(operator string) string {
	for _, pair := range [...][2]string{
		{"Add", " + "}, {"Sub", " - "}, {"Mult", " * "}, {"Div", " / "}, {"And", " and "}, {"Or", " or "},
		{"Eq", " == "}, {"NotEq", " != "}, {"Lt", " < "}, {"LtE", " <= "}, {"Gt", " > "}, {"GtE", " >= "},
	} {
		if pair[0] == operator {
			return pair[1]
		}
	}
	panic("python: no spelling for " + operator)
}
