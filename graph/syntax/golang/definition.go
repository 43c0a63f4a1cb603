package golang

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/gfsa-go/gfsa/graph/syntax"
)

// A resolver finds what the identifiers of one file refer to. The file is checked alone: what
// it lacks from imports and sibling files gives type errors, but cannot change what a local
// name means. After an error the checker passes over some operands, so those are looked up
// in its scopes.
type resolver struct {
	fset   *token.FileSet
	info   *types.Info
	idents map[token.Pos]*syntax.Node
}

func newResolver(fset *token.FileSet, file *ast.File, idents map[token.Pos]*syntax.Node) *resolver {
	r := &resolver{fset: fset, idents: idents, info: &types.Info{
		Uses:   map[*ast.Ident]types.Object{},
		Scopes: map[ast.Node]*types.Scope{},
	}}
	r.check(file)
	return r
}

func (r *resolver) check(file *ast.File) {
	config := types.Config{Error: func(error) {}, DisableUnusedImportCheck: true}
	_, _ = config.Check("p", r.fset, []*ast.File{file}, r.info)
}

// An environment is the innermost scope at some place in a function.
type environment struct {
	scope *types.Scope
	outer *environment // around a function literal that was checked apart
}

// definitions links each use in a function beneath root to its declaration in that function.
func (r *resolver) definitions(root ast.Node) (links []syntax.Link) {
	environments := []environment{{}} // at each depth
	ast.PreorderStack(root, nil, func(n ast.Node, ancestors []ast.Node) bool {
		env := r.enter(environments[len(ancestors)], n)
		environments = append(environments[:len(ancestors)+1], env)
		if ident, ok := n.(*ast.Ident); ok && env.scope != nil {
			if object := r.local(ident, ancestors[len(ancestors)-1], env); object != nil && object.Pos() != ident.Pos() {
				links = append(links, syntax.Link{r.idents[ident.Pos()], r.idents[object.Pos()]})
			}
		}
		return true
	})
	return links
}

func (r *resolver) enter(env environment, n ast.Node) environment {
	switch function := n.(type) {
	case *ast.FuncDecl:
		n = function.Type
	case *ast.FuncLit:
		if n = function.Type; r.info.Scopes[n] == nil {
			r.check(&ast.File{Name: ast.NewIdent("p"), Decls: []ast.Decl{
				&ast.FuncDecl{Name: ast.NewIdent("_"), Type: function.Type, Body: function.Body},
			}})
			env.outer = new(env)
		}
	case ast.Stmt:
	default:
		return env
	}
	if scope := r.info.Scopes[n]; scope != nil {
		env.scope = scope
	}
	return env
}

// local returns the object that ident uses, if a function declares it.
func (r *resolver) local(ident *ast.Ident, parent ast.Node, env environment) types.Object {
	used := r.info.Uses[ident]
	if isLocal(used) {
		return used
	}
	pair, _ := parent.(*ast.KeyValueExpr)
	mayBeField := pair != nil && pair.Key == ident
	if mayBeField || r.idents[ident.Pos()].Type != "Ident" {
		return nil
	}
	for e := &env; e != nil && e.scope != nil; e = e.outer {
		if _, object := e.scope.LookupParent(ident.Name, ident.Pos()); isLocal(object) {
			return object
		}
	}
	return nil
}

// isLocal reports whether a function declares the object. Fields and methods have no scope.
func isLocal(object types.Object) bool {
	if _, isImport := object.(*types.PkgName); isImport || object == nil || object.Pkg() == nil {
		return false
	}
	return object.Parent() != nil && object.Parent() != object.Pkg().Scope()
}
