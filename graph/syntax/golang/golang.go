package golang

import (
	"bytes"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
)

// Definition is the relation from each use of a name to its declaration in the same function.
const Definition = "Definition"

// Graphs converts one file. With PerFunction, each function or method that has a body gets a
// graph, in source order, as the only declaration of a file.
func Graphs(name string, source []byte, opts syntax.Options) []syntax.Result {
	source = bytes.TrimPrefix(source, []byte("\ufeff")) // it would count as columns
	if err := checkNesting(name, source); err != nil {
		return []syntax.Result{{Skipped: err}}
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
	if err != nil {
		return []syntax.Result{{Skipped: parseError(name, source, err)}}
	}
	b := &treeBuilder{file: fset.File(file.Pos()), idents: map[token.Pos]*syntax.Node{}}
	tree := b.build(file, "")
	if err := syntax.CheckDepth(name, tree); err != nil { // before go/types spends time on it
		return []syntax.Result{{Skipped: err}}
	}
	var names *resolver
	if !opts.NoRelations {
		names = newResolver(fset, file, b.idents)
	}
	convert := func(tree *syntax.Node, n ast.Node, origin graph.Origin) syntax.Result {
		extras := syntax.Extras{Origin: origin, Structure: opts.Structure}
		if !opts.NoRelations {
			extras.Relations = map[string][]syntax.Link{Definition: names.definitions(n)}
		}
		g, err := grammar().Convert(tree, extras)
		return syntax.Result{Graph: g, Skipped: err}
	}

	text := syntax.NewFile(name, string(source))
	if !opts.PerFunction {
		return []syntax.Result{convert(tree, file, text.Origin())}
	}
	var results []syntax.Result
	packageName, decls := tree.Children[0], tree.Children[1:]
	for i, decl := range file.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok && function.Body != nil {
			// The excerpt lacks the package clause, so the nodes for that have no place.
			alone := &syntax.Node{Type: "File", Children: []*syntax.Node{
				{Type: packageName.Type, Label: packageName.Label, Field: packageName.Field}, decls[i],
			}}
			last := b.file.PositionFor(function.Body.Rbrace, false).Line
			results = append(results, convert(alone, function, text.Excerpt(functionName(function), decls[i].Line, last)))
		}
	}
	return results
}

// checkNesting refuses what is plainly too deep, before the parser spends its stack on it.
// Each open bracket is a level, and so is each of a run of other operators.
func checkNesting(name string, source []byte) error {
	if len(source) <= syntax.MaxDepth {
		return nil
	}
	file := token.NewFileSet().AddFile(name, -1, len(source))
	var tokens scanner.Scanner
	tokens.Init(file, source, nil, 0)
	for open, run := 0, 0; ; {
		pos, next, _ := tokens.Scan()
		switch {
		case next == token.EOF:
			return nil
		case next == token.LPAREN || next == token.LBRACK || next == token.LBRACE:
			open++
		case next == token.RPAREN || next == token.RBRACK || next == token.RBRACE:
			open, run = open-1, 0
		case next.IsOperator() && next != token.SEMICOLON:
			run++
		default:
			run = 0
		}
		if open+run > syntax.MaxDepth {
			return syntax.NewDepthError(name, file.PositionFor(pos, false).Line)
		}
	}
}

func parseError(name string, source []byte, err error) error {
	list, ok := errors.AsType[scanner.ErrorList](err)
	if !ok {
		return &syntax.Error{File: name, Message: err.Error()}
	}
	line := 1 + bytes.Count(source[:list[0].Pos.Offset], []byte("\n"))
	return &syntax.Error{File: name, Line: line, Message: list[0].Msg}
}

// functionName returns "Name" for a function and "Type.Name" for a method.
func functionName(function *ast.FuncDecl) string {
	if function.Recv != nil && len(function.Recv.List) > 0 {
		for n := range ast.Preorder(function.Recv.List[0].Type) {
			if receiver, ok := n.(*ast.Ident); ok {
				return receiver.Name + "." + function.Name.Name
			}
		}
	}
	return function.Name.Name
}
