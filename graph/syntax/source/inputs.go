package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gfsa-go/gfsa/graph/syntax"
)

// An input is a file that is yet to be read.
type input struct {
	name     string
	open     func() (io.ReadCloser, error)
	isFolder bool // one that could not be listed, which open reports
}

func textInput(name string, text []byte) input {
	return input{name: name, open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }}
}

func fileInput(path string) input {
	return input{name: path, open: func() (io.ReadCloser, error) { return os.Open(path) }}
}

// text returns the whole input, or a [*syntax.Error].
func (in input) text() ([]byte, error) {
	r, err := in.open()
	if err != nil {
		return nil, in.unreadable(err)
	}
	defer r.Close()
	text, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return nil, in.unreadable(err)
	}
	if len(text) > MaxFileBytes {
		return nil, &syntax.Error{File: in.name, Message: fmt.Sprintf("the file is over %d MiB: split it", MaxFileBytes>>20)}
	}
	return text, nil
}

func (in input) unreadable(err error) error {
	return &syntax.Error{File: in.name, Message: cmp.Or(errors.Unwrap(err), err).Error()}
}

// findInputs lists the files that paths name, each once. It finds at least one.
func findInputs(ctx context.Context, paths []string, schema Schema) ([]input, error) {
	schema, err := ParseSchema(string(schema))
	if err != nil {
		return nil, err
	}
	var inputs []input
	seen := map[string]bool{}
	add := func(in input) {
		if clean := filepath.Clean(in.name); !seen[clean] {
			seen[clean] = true
			inputs = append(inputs, in)
		}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(fileInput(path))
		} else if err := searchFolder(ctx, path, schema, add); err != nil {
			return nil, err
		}
	}
	if len(inputs) == 0 {
		return nil, fmt.Errorf("found no %s files in %q", cmp.Or(schema, "python or go"), paths)
	}
	return inputs, nil
}

func searchFolder(ctx context.Context, folder string, schema Schema, add func(input)) error {
	root := folder + string(filepath.Separator) // follows the folder if it is a link
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			add(input{name: path, open: func() (io.ReadCloser, error) { return nil, err }, isFolder: true})
		case entry.IsDir() && path != root && (strings.HasPrefix(entry.Name(), ".") || isVirtualEnv(path)):
			return fs.SkipDir
		case !entry.IsDir() && schema.reads(path):
			// A broken link is listed, to be reported; a pipe would block.
			if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
				add(fileInput(path))
			}
		}
		return ctx.Err()
	})
}

func isVirtualEnv(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "pyvenv.cfg"))
	return err == nil
}
