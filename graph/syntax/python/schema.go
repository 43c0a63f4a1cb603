package python

import (
	"slices"
	"sync"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/internal/notation"
)

// A Dialect chooses between the two schemas.
type Dialect int

// The dialects.
const (
	Full  Dialect = iota // the whole grammar of Python 3.14, whatever the interpreter's version
	Paper                // the subset of Johnson, Larochelle and Tarlow's experiments
)

// Schema returns the schema of the dialect's graphs.
func (d Dialect) Schema() *graph.Schema { return d.grammar().Schema() }

func (d Dialect) grammar() *syntax.Grammar {
	if d == Paper {
		return paperGrammar()
	}
	return fullGrammar()
}

var (
	fullGrammar  = sync.OnceValue(func() *syntax.Grammar { return notation.MustCompile(fullSpec) })
	paperGrammar = sync.OnceValue(func() *syntax.Grammar { return notation.MustCompile(paperSpec) })
)

// fullSpec follows the ast module, apart from the changes that worker.py makes. Sequences
// that run the same way share a helper type, so what a walker learns of one holds for all.
const fullSpec = `
Module: body*block
FunctionDef AsyncFunctionDef: decorator_list*operands name type_params*type_params args returns? body+block
ClassDef: decorator_list*operands name type_params*type_params bases*operands keywords*operands body+block
Return: value?
Delete: targets+targets
Assign: targets+targets value
TypeAlias: name type_params*type_params value
AugAssign: target op value
AnnAssign: target annotation value?
For AsyncFor: target iter body+block orelse*block
While If: test body+block orelse*block
With AsyncWith: items+withitems body+block
Match: subject cases+cases
Raise: exc? cause?
Try TryStar: body+block handlers*handlers orelse*block finalbody*block
Assert: test msg?
Import ImportFrom Global Nonlocal: names+targets
Expr: value
Pass Break Continue
BoolOp: op values+operands
NamedExpr: target value
BinOp: left op right
UnaryOp: op operand
Lambda: args body
IfExp: test body orelse
Dict: items*operands
DictItem: key? value
Set List Tuple: elts*operands
ListComp SetComp GeneratorExp: elt generators+generators
DictComp: key value generators+generators
Await YieldFrom Attribute Starred keyword: value
Yield: value?
Compare: left ops+operators comparators+operands
Call: func args*operands keywords*operands
FormattedValue Interpolation: value format_spec?
JoinedStr TemplateStr: values*operands
Subscript: value slice
Slice: lower? upper? step?
Constant Name NameStore NameUpdate NameDel NameDeclare
comprehension: target iter ifs*conditions
ExceptHandler: type? name? body+block
arguments: args*parameters
arg posonlyarg kwonlyarg vararg kwarg: annotation? default?
alias: name?
withitem: context_expr optional_vars?
match_case: pattern guard? body+block
MatchValue: value
MatchSingleton
MatchSequence: patterns*patterns
MatchMapping: keys*operands patterns*patterns rest?
MatchClass: cls patterns*patterns keywords*patterns
MatchStar: name?
MatchAs: pattern? name?
MatchOr: patterns+alternatives
TypeVar: bound? default_value?
ParamSpec TypeVarTuple: default_value?
And Or Add Sub Mult MatMult Div Mod Pow LShift RShift BitOr BitXor BitAnd FloorDiv
Invert Not UAdd USub Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn
`

const paperSpec = `
Module: body+
FunctionDef: args returns? body+
Return: value?
Assign: targets value
For: target iter body+
While: test body+
If: test body+ orelse*
Expr: value
Break Continue Pass
BinOp: left op right
BoolOp: op values+
Compare: left ops comparators
Call: func args*
Constant Name And Or Add Sub Mult Div Eq NotEq Lt LtE Gt GtE
arguments: args*
`

// toPaper rewrites a tree of the full schema in the paper's terms: every variable is a Name,
// and a function has no name. What lies outside the subset is left for conversion to refuse.
func toPaper(tree *syntax.Node) {
	for n := range tree.Preorder() {
		switch n.Type {
		case "NameStore", "arg":
			n.Type = "Name"
		case "FunctionDef":
			n.Children = slices.DeleteFunc(slices.Clone(n.Children), func(child *syntax.Node) bool { return child.Field == "name" })
		}
	}
}
