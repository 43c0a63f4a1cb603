// Package pretrained holds trained models for source code, built into the program.
//
//	last-write         Python: from a variable's occurrence to each write that can be the latest
//	last-read          Python: likewise, to each read
//	next-control-flow  Python: from a step to each step that can run next
//	go-definition      Go: from the use of a name to its declaration in the same function
//
// They walk on the graphs of package source, and predict an edge from a node of one of their
// Sources wherever the probability reaches their Threshold. docs/training.md says how they
// are trained and how often they are right.
package pretrained

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/gfsa-go/gfsa/automaton"
)

//go:embed models/*.npz
var files embed.FS

const folder, extension = "models/", ".npz"

// Names returns the names of the models, sorted.
func Names() []string {
	names, _ := fs.Glob(files, folder+"*") // the pattern is valid
	for i, name := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(name, folder), extension)
	}
	return names
}

// Load decodes one of the models. The caller may change it.
func Load(name string) (*automaton.Model, error) {
	data, err := files.ReadFile(folder + name + extension)
	if err != nil {
		return nil, fmt.Errorf("there is no built-in model %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return automaton.ReadModel(bytes.NewReader(data), int64(len(data)))
}
