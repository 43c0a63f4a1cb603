package golang

import (
	"go/ast"
	"go/token"
	"reflect"
	"slices"
	"sync"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/internal/notation"
)

// spec follows go/ast, with the changes that the package's documentation lists.
const spec = `
File: Name Decls*decls
FuncDecl: Recv? Name Type Body?
GenDecl: Tok Specs*specs
ImportSpec: Name? Path
ValueSpec: Names+names Type? Values*exprs
TypeSpec: Name TypeParams? Type
FieldList: List*fields
Field: Names*names Type? Tag?
DeclStmt: Decl
LabeledStmt: Label Stmt
ExprStmt ParenExpr StarExpr: X
SendStmt: Chan Value
IncDecStmt: X Tok
AssignStmt: Lhs+exprs Tok Rhs+exprs
DefineStmt: Lhs+names Rhs+exprs
GoStmt DeferStmt: Call
ReturnStmt: Results*exprs
BranchStmt: Tok Label?
BlockStmt: List*block
IfStmt: Init? Cond Body Else?
CaseClause: List*exprs Body*block
SwitchStmt: Init? Tag? Body
TypeSwitchStmt: Init? Assign Body
CommClause: Comm? Body*block
SelectStmt: Body
ForStmt: Init? Cond? Post? Body
RangeStmt: Key? Value? X Body
EmptyStmt BasicLit Ident IdentDecl IdentMember IdentLabel
Ellipsis: Elt?
FuncLit: Type Body
CompositeLit: Type? Elts*exprs
SelectorExpr: X Sel
IndexExpr: X Index
IndexListExpr: X Indices+exprs
SliceExpr: X Low? High? Max?
TypeAssertExpr: X Type?
CallExpr: Fun Args*exprs
UnaryExpr: Op X
BinaryExpr: X Op Y
KeyValueExpr MapType: Key Value
ArrayType: Len? Elt
StructType: Fields
FuncType: TypeParams? Params Results?
InterfaceType: Methods
ChanType: Value
+ - * / % & | ^ << >> &^ && || <- ++ -- == != < <= > >= ! ~
= += -= *= /= %= &= |= ^= <<= >>= &^=
break continue goto fallthrough import const type var
`

var grammar = sync.OnceValue(func() *syntax.Grammar { return notation.MustCompile(spec) })

// Schema returns the schema of Go graphs.
func Schema() *graph.Schema { return grammar().Schema() }

// A treeBuilder copies a go/ast tree.
type treeBuilder struct {
	file   *token.File
	idents map[token.Pos]*syntax.Node
}

// build copies n, which is in the given field of its parent. Field names come from reflection, since
// the spec uses those of go/ast.
func (b *treeBuilder) build(n ast.Node, field string) *syntax.Node {
	value := reflect.ValueOf(n).Elem()
	tree := &syntax.Node{Type: value.Type().Name(), Field: field}
	if ident, ok := n.(*ast.Ident); ok {
		tree.Label, b.idents[ident.Pos()] = ident.Name, tree
	}
	for _, f := range syntaxFields(value.Type()) {
		switch member := value.Field(f.Index[0]); member.Kind() {
		case reflect.Slice:
			for i := range member.Len() {
				b.addChild(tree, f.Name, member.Index(i))
			}
		case reflect.Int:
			tree.Children = append(tree.Children, &syntax.Node{Type: token.Token(member.Int()).String(), Field: f.Name})
		default:
			b.addChild(tree, f.Name, member)
		}
	}
	b.locate(tree, n)
	classify(tree, n)
	return tree
}

func (b *treeBuilder) locate(tree *syntax.Node, n ast.Node) {
	switch n.(type) {
	case *ast.BinaryExpr, *ast.CallExpr, *ast.SelectorExpr, *ast.IndexExpr, *ast.SliceExpr, *ast.TypeAssertExpr:
		// Pos would go down the whole chain of left operands at every level.
		tree.Line, tree.Col = tree.Children[0].Line, tree.Children[0].Col
	default:
		if pos := n.Pos(); pos.IsValid() {
			place := b.file.PositionFor(pos, false) // as in the text, whatever //line comments say
			tree.Line, tree.Col = place.Line, place.Column-1
		}
	}
}

func (b *treeBuilder) addChild(tree *syntax.Node, field string, member reflect.Value) {
	if member.IsNil() {
		return
	}
	child := member.Interface().(ast.Node)
	tree.Children = append(tree.Children, b.build(child, field))
}

var fieldCache sync.Map // reflect.Type to []reflect.StructField

// syntaxFields lists the fields of a go/ast type that hold children or an operator.
func syntaxFields(t reflect.Type) []reflect.StructField {
	if fields, ok := fieldCache.Load(t); ok {
		return fields.([]reflect.StructField)
	}
	var fields []reflect.StructField
	for f := range t.Fields() {
		element := f.Type
		if element.Kind() == reflect.Slice {
			element = element.Elem()
		}
		isChild := element.Implements(reflect.TypeFor[ast.Node]()) && element != reflect.TypeFor[*ast.CommentGroup]()
		if isChild && f.Name != "Imports" && f.Name != "Unresolved" || f.Name == "Op" || f.Name == "Tok" {
			fields = append(fields, f)
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

// classify gives the identifiers directly beneath n the types that their positions imply.
func classify(tree *syntax.Node, n ast.Node) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE {
			tree.Type = "DefineStmt"
			dropToken(tree)
			retype(tree, "Lhs", "IdentDecl")
		}
	case *ast.RangeStmt:
		dropToken(tree)
		if n.Tok == token.DEFINE {
			retype(tree, "Key", "IdentDecl")
			retype(tree, "Value", "IdentDecl")
		}
	case *ast.ValueSpec, *ast.Field:
		retype(tree, "Names", "IdentDecl")
	case *ast.TypeSpec, *ast.ImportSpec, *ast.File:
		retype(tree, "Name", "IdentDecl")
	case *ast.FuncDecl:
		if n.Recv == nil {
			retype(tree, "Name", "IdentDecl")
		} else {
			retype(tree, "Name", "IdentMember")
		}
	case *ast.SelectorExpr:
		retype(tree, "Sel", "IdentMember")
	case *ast.StructType, *ast.InterfaceType:
		for _, member := range tree.Children[0].Children {
			retype(member, "Names", "IdentMember")
		}
	case *ast.LabeledStmt, *ast.BranchStmt:
		retype(tree, "Label", "IdentLabel")
	}
}

func dropToken(tree *syntax.Node) {
	tree.Children = slices.DeleteFunc(tree.Children, func(child *syntax.Node) bool { return child.Field == "Tok" })
}

// retype changes the identifiers in a field. Members and labels are spelt ".name" and
// "name:", so that they never have the same label as a variable.
func retype(tree *syntax.Node, field, identType string) {
	for child := range tree.Each(field) {
		if child.Label == "" {
			continue
		}
		switch child.Type = identType; identType {
		case "IdentMember":
			child.Label = "." + child.Label
		case "IdentLabel":
			child.Label += ":"
		}
	}
}
