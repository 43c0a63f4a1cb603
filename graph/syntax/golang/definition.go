package golang

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/gfsa-go/gfsa/graph/syntax"
)

// resolve finds what each identifier refers to. The file is checked alone: what it lacks
// from imports and sibling files gives type errors, but does not change what a local name means.
func resolve(fset *token.FileSet, file *ast.File) map[*ast.Ident]types.Object {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Error: func(error) {}, DisableUnusedImportCheck: true}
	_, _ = config.Check(file.Name.Name, fset, []*ast.File{file}, info)
	return info.Uses
}

// definitions links the uses in each outermost function beneath root to declarations in it.
func (b *treeBuilder) definitions(root ast.Node, uses map[*ast.Ident]types.Object) (links []syntax.Link) {
	ast.Inspect(root, func(function ast.Node) bool {
		switch function.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
		default:
			return true
		}
		for n := range ast.Preorder(function) {
			ident, _ := n.(*ast.Ident)
			object := uses[ident]
			if object != nil && isLocal(object) && object.Pos() != ident.Pos() {
				links = append(links, syntax.Link{b.idents[ident.Pos()], b.idents[object.Pos()]})
			}
		}
		return false
	})
	return links
}

// isLocal reports whether a function declares the object. Fields and methods have no scope.
func isLocal(object types.Object) bool {
	if _, isImport := object.(*types.PkgName); isImport || object.Pkg() == nil {
		return false
	}
	return object.Parent() != nil && object.Parent() != object.Pkg().Scope()
}
