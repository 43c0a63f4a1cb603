package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/train"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
)

// unnamedRelation is the relation of a file of pairs that names none.
const unnamedRelation = "pairs"

// exampleFlags say which pairs train learns and eval scores.
type exampleFlags struct {
	relation   string
	pairsPath  string
	knownPaths []string

	pairs, known []format.Example
}

func (f *exampleFlags) register(cmd *cobra.Command, relationUsage string) {
	cmd.Flags().StringVar(&f.relation, "relation", "", relationUsage)
	cmd.Flags().StringVar(&f.pairsPath, "pairs", "", "take the pairs from `FILE`: rows of source and target, or triples")
	cmd.Flags().StringArrayVar(&f.knownPaths, "known", nil, "never count the pairs in `FILE` as wrong; may be repeated")
}

// read reads the files that the flags name.
func (f *exampleFlags) read(ctx context.Context, a *app) (err error) {
	defer a.stats.Read.since(time.Now())
	read := func(path string) ([]format.Example, error) {
		file, name, err := a.open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		examples, notes, err := format.ReadPairs(ctx, file, name, format.Options{})
		for _, note := range notes {
			a.note("%s: %s", name, note)
		}
		return examples, err
	}
	if f.pairsPath != "" {
		if f.pairs, err = read(f.pairsPath); err != nil {
			return err
		}
		if len(f.pairs) == 0 {
			return fmt.Errorf("%s holds no right pairs: give it a row with a source and a target for each", f.pairsPath)
		}
	}
	for _, path := range f.knownPaths {
		known, err := read(path)
		if err != nil {
			return err
		}
		f.known = append(f.known, known...)
	}
	return nil
}

// exampleData is either graphs that carry a relation, or the links of one graph.
type exampleData struct {
	relation string
	graphs   iter.Seq2[*graph.Graph, error]
	links    *train.Links
	absent   int // pairs with a node that the graph lacks
	close    func()
}

// open looks at the first graphs to tell what kind of examples the input holds.
func (f *exampleFlags) open(ctx context.Context, in *graphInput) (*exampleData, error) {
	next, stop := iter.Pull2(in.graphs(ctx))
	first, err, ok := next()
	if !ok {
		err = in.errEmpty()
	}
	var second *graph.Graph
	if err == nil {
		second, err, _ = next()
	}
	data := &exampleData{close: stop}
	if err == nil {
		err = f.describe(data, in, first, second == nil)
	}
	if err != nil {
		stop()
		return nil, err
	}
	data.graphs = func(yield func(*graph.Graph, error) bool) {
		if !yield(first, nil) || second == nil || !yield(second, nil) {
			return
		}
		for g, err, ok := next(); ok && yield(g, err); g, err, ok = next() {
		}
	}
	return data, nil
}

func (f *exampleFlags) describe(data *exampleData, in *graphInput, g *graph.Graph, only bool) (err error) {
	names := g.Relations()
	if f.pairsPath != "" {
		if names = train.RelationsOf(f.pairs); len(names) == 0 {
			names = []string{unnamedRelation}
		}
	}
	switch {
	case f.relation != "" || len(names) == 1:
		data.relation = cmp.Or(append([]string{f.relation}, names...)...)
	case len(names) == 0:
		return usagef("say which pairs are meant, with --relation NAME or --pairs FILE")
	default:
		return usagef("choose a relation with --relation: %s has %s", cmp.Or(f.pairsPath, in.name), strings.Join(names, ", "))
	}

	_, carried := g.Relation(data.relation)
	if f.pairsPath == "" && (carried || !only || in.code) {
		if f.knownPaths != nil {
			return usagef("--known is for --pairs or an edge type of one graph; a relation lists all of its pairs")
		}
		return nil
	}
	if !only {
		return fmt.Errorf("%s holds several graphs, but --pairs needs one", in.name)
	}
	data.links = &train.Links{Graph: g, Relation: data.relation}
	data.links.Known, _ = train.PairsOf(g, f.known, data.relation)
	if f.pairsPath == "" {
		return nil
	}
	pairs, absent := train.PairsOf(g, f.pairs, data.relation)
	data.links.Pairs, data.absent = pairs, len(absent)
	if len(absent) == 0 {
		if len(pairs) == 0 {
			return fmt.Errorf("%s: %w", f.pairsPath, &train.UnknownRelationError{Name: data.relation, Known: train.RelationsOf(f.pairs)})
		}
		return nil
	}
	id := absent[0].Source
	if _, ok := g.Lookup(id); ok {
		id = absent[0].Target
	}
	problem := fmt.Sprintf("%s:%d: %s has no node %q", f.pairsPath, absent[0].Line, in.name, id)
	if len(absent) > len(pairs) {
		return fmt.Errorf("%s, and most of the pairs are like that: check that the files belong together", problem)
	}
	in.app.note("%s; for lack of a node, %s of %d cannot be found", problem, count(len(absent), "pair"), len(absent)+len(pairs))
	return nil
}

// blameData names the input in an error about its content that does not say where it arose.
func (in *graphInput) blameData(err error) error {
	if errors.As(err, new(*train.UnknownRelationError)) || errors.As(err, new(*automaton.SchemaError)) {
		return fmt.Errorf("%s: %w", in.name, err)
	}
	return err
}
