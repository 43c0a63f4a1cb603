// Command gfsa runs, trains and inspects probabilistic automata that walk on graphs.
// See docs/commands.md, or run "gfsa --help".
package main

import (
	"os"

	"github.com/gfsa-go/gfsa/internal/cli"
)

func main() { os.Exit(cli.Main()) }
