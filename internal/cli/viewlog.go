package cli

import (
	"bufio"
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gfsa-go/gfsa/automaton/view"
)

// isLog looks at the beginning of a plain file or of stdin, and leaves it to be read.
func (a *app) isLog(path string) bool {
	const enough = 4096
	var text *bufio.Reader
	if path == stdio {
		text = bufio.NewReaderSize(a.stdin, enough)
		a.stdin = text
	} else {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return false
		}
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		text = bufio.NewReaderSize(file, enough)
	}
	head, _ := text.Peek(enough) // a fault is met again by the real reader
	return view.IsLog(head)
}

func (a *app) viewLog(cmd *cobra.Command, path string, f *viewFlags, kind string) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"output", "title", "threads", "stats"}, flag.Name) {
			err = usagef("--%s is for graphs, and %s is a training log", flag.Name, path)
		}
	})
	if err != nil {
		return err
	}
	if kind == ".dot" {
		return usagef("training curves cannot be written as DOT: write an .html or .svg file")
	}
	file, name, err := a.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	out, err := a.createWhole(f.output)
	if err != nil {
		return err
	}
	curves, err := view.ReadLog(file, name)
	if err != nil {
		return err
	}
	title := cmp.Or(f.opts.Title, filepath.Base(name))
	if kind == ".svg" {
		return curves.WriteSVG(out, title)
	}
	return curves.WriteHTML(out, title)
}
