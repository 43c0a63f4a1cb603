// Package manual runs the commands and code in the README and under docs/. It holds only tests.
//
// The blocks of one page run in order, in an empty folder with a copy of the example files:
//
//   - sh: every command must succeed, except those that work on the checkout (make, git, go test).
//   - console: each "$ command" must also print what follows it, with numbers equal to 1e-9.
//   - go: a whole program is run from a module of its own. Anything less must be quoted from
//     the repository's Go code, which the compiler checks.
//   - python: it is run, unless python3 lacks a package that it imports.
package manual
