package main

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax/source"
	"github.com/gfsa-go/gfsa/internal/rng"
)

// A tiny graph teaches little, and a huge one costs as much as hundreds.
const (
	leastNodes    = 40
	mostNodes     = 700
	randomModules = 5000
)

// corpus returns the functions and the small files of a library, and for Python random modules too.
func corpus(ctx context.Context, library string, opts source.Options) ([]*graph.Graph, error) {
	files, err := libraryFiles(library, opts.Schema)
	if err != nil {
		return nil, err
	}
	whole, err := convert(ctx, files, opts)
	if err != nil {
		return nil, err
	}
	opts.PerFunction = true
	functions, err := convert(ctx, files, opts)
	if err != nil || opts.Schema != source.Python {
		return slices.Concat(whole, functions), err
	}

	folder, err := os.MkdirTemp("", "modules")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	for i := range randomModules {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%05d.py", i)), []byte(randomModule(i)), 0o666); err != nil {
			return nil, err
		}
	}
	opts.PerFunction = false
	random, err := convert(ctx, []string{folder}, opts)
	if err == nil && len(random) < randomModules*9/10 {
		err = fmt.Errorf("only %d of %d random modules can be used: they need Python 3.12 or later", len(random), randomModules)
	}
	return slices.Concat(whole, functions, random), err
}

// libraryFiles lists a standard library's source, without tests and installed packages.
func libraryFiles(root string, schema source.Schema) (files []string, err error) {
	const most = 1000
	skipped := []string{"site-packages", "test", "tests", "idle_test", "testdata", "cmd", "vendor"}
	err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains(skipped, entry.Name()) {
			return filepath.SkipDir
		}
		if language, _ := source.SchemaForFile(path); language == schema {
			files = append(files, path)
		}
		return nil
	})
	rng.New(0).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	return files[:min(most, len(files))], err
}

func convert(ctx context.Context, paths []string, opts source.Options) (graphs []*graph.Graph, err error) {
	for result, err := range source.Graphs(ctx, paths, opts) {
		if err != nil {
			return nil, err
		}
		if g := result.Graph; g != nil && g.NumNodes() >= leastNodes && g.NumNodes() <= mostNodes {
			graphs = append(graphs, g)
		}
	}
	return graphs, nil
}

func stream(graphs []*graph.Graph) iter.Seq2[*graph.Graph, error] {
	return func(yield func(*graph.Graph, error) bool) {
		for _, g := range graphs {
			if !yield(g, nil) {
				return
			}
		}
	}
}
