// Package python makes labelled graphs of Python source, and generates random programs.
//
// A [Parser] leaves parsing to the ast module of the user's python3, which runs isolated and
// never executes the code. Both schemas are fixed, whatever the interpreter's version. In
// [Full], each occurrence of a variable is a labelled node whose type says what happens to
// it: Name is read, NameStore written, NameUpdate both, NameDel deleted and NameDeclare only
// declared; parameters are arg, posonlyarg, kwonlyarg, vararg and kwarg. [Paper] is the
// small subset that [Generate] writes, where all of these are Name.
//
// One analysis gives both the relations [NextControlFlow], [LastRead], [LastWrite] and
// [JumpsOutOf]. It treats each module, class, function and lambda by itself, and assumes that
// every condition can go both ways. docs/source-code.md has the rules for each construct.
package python
