package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// An input is a file that is yet to be read.
type input struct {
	name string
	read func() ([]byte, error)
}

func fileInput(path string) input {
	return input{path, func() ([]byte, error) {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		return io.ReadAll(io.LimitReader(f, MaxFileBytes+1))
	}}
}

// findInputs lists the files that paths name, each once. It finds at least one.
func findInputs(ctx context.Context, paths []string, schema Schema) ([]input, error) {
	schema, err := ParseSchema(string(schema))
	if err != nil {
		return nil, err
	}
	var inputs []input
	seen := map[string]bool{}
	add := func(path string) {
		if clean := filepath.Clean(path); !seen[clean] {
			seen[clean] = true
			inputs = append(inputs, fileInput(path))
		}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(path)
		} else if err := searchFolder(ctx, path, schema, add); err != nil {
			return nil, err
		}
	}
	if len(inputs) == 0 {
		return nil, fmt.Errorf("found no %s files in %q", cmp.Or(schema, "python or go"), paths)
	}
	return inputs, nil
}

func searchFolder(ctx context.Context, folder string, schema Schema, add func(path string)) error {
	root := folder + string(filepath.Separator) // follows the folder if it is a link
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (strings.HasPrefix(entry.Name(), ".") || isVirtualEnv(path)):
			return fs.SkipDir
		case !entry.IsDir() && schema.reads(path):
			// A broken link is listed, to be reported; a pipe would block.
			if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
				add(path)
			}
		}
		return ctx.Err()
	})
}

func isVirtualEnv(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "pyvenv.cfg"))
	return err == nil
}

// eachText reads the inputs in parallel and yields do's results in order.
// A file that cannot be read gives a [*syntax.Error].
func eachText[T any](ctx context.Context, inputs []input, threads int, do func(name string, text []byte) (T, error)) iter.Seq2[T, error] {
	all := func(yield func(input, error) bool) {
		for _, in := range inputs {
			if !yield(in, nil) {
				return
			}
		}
	}
	return parallel.Map(threads, all, func(in input) (none T, _ error) {
		if err := ctx.Err(); err != nil {
			return none, err
		}
		text, err := in.read()
		if err != nil {
			return none, &syntax.Error{File: in.name, Message: cmp.Or(errors.Unwrap(err), err).Error()}
		}
		if len(text) > MaxFileBytes {
			return none, &syntax.Error{File: in.name, Message: fmt.Sprintf("the file is over %d MiB: split it", MaxFileBytes>>20)}
		}
		return do(in.name, text)
	})
}
