// Package golang makes labelled graphs of Go source, with go/parser and go/types.
//
// Node types and fields have the names that they have in go/ast, without comments. An
// operator or keyword is a leaf whose type is its spelling. A := statement is a DefineStmt.
// An identifier's type follows from its position alone, and so gives no answer away:
//
//   - IdentDecl, where a name is declared, which includes all names to the left of :=
//   - IdentMember, labelled ".name", for a field or method after a dot or where it is declared
//   - IdentLabel, labelled "name:", for a statement's label
//   - Ident everywhere else
//
// The one relation is [Definition]. Each file is checked by itself, so its imports need not
// be present.
package golang
