package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/export"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
)

// startFlags choose the start nodes.
type startFlags struct {
	from     []string
	fromFile string
	shard    shardFlag

	listed []format.Mention // in fromFile
}

func (f *startFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.from, "from", nil, "start from the node `ID`, or LINE:COL in source code; may be repeated (default every node)")
	flags.StringVar(&f.fromFile, "from-file", "", "start from the nodes in `FILE`, one a line")
	flags.Var(&f.shard, "shard", "do only part I of N, counting from 1, of the starts or of a data set's graphs")
}

// read reads the file of starts, if there is one.
func (f *startFlags) read(ctx context.Context, a *app) error {
	if f.fromFile == "" {
		return nil
	}
	file, name, err := a.open(f.fromFile)
	if err != nil {
		return err
	}
	defer file.Close()
	if f.listed, err = format.ReadIDs(ctx, file, name); err == nil && len(f.listed) == 0 {
		return fmt.Errorf("%s lists no nodes", name)
	}
	return err
}

// mentions returns what names the starts, in the order given. Only those in a file have a Line.
func (f *startFlags) mentions() (all []format.Mention) {
	for _, text := range f.from {
		all = append(all, format.Mention{ID: text})
	}
	return append(all, f.listed...)
}

func (f *startFlags) blame(m format.Mention, err error) error {
	if m.Line == 0 {
		return err
	}
	return fmt.Errorf("%s:%d: %w", f.fromFile, m.Line, err)
}

// find returns the starts in the order given, or nil for every node. For one of the graphs
// of [startFlags.parts], it leaves out the places that are in others.
func (f *startFlags) find(g *graph.Graph, names, preferred []string, oneOfMany bool) (starts []graph.NodeID, err error) {
	for _, m := range f.mentions() {
		if oneOfMany && isPlace(g, m.ID) {
			if node, err := findPlace(g, names, m.ID, preferred); err == nil {
				starts = append(starts, node)
			}
			continue
		}
		node, err := findNode(g, names, m.ID, preferred)
		if err != nil {
			return nil, f.blame(m, err)
		}
		starts = append(starts, node)
	}
	return starts, nil
}

// parts yields the input's graphs with their numbers. If a data set's starts are all places in
// source code, it yields only the graphs that hold one. A place that none holds is an error.
func (f *startFlags) parts(ctx context.Context, in *graphInput) iter.Seq2[export.Part, error] {
	return func(yield func(export.Part, error) bool) {
		mentions, index := f.mentions(), 0
		found, misses := make([]bool, len(mentions)), make([]error, len(mentions))
		holdsStart := func(g *graph.Graph) (holds bool) {
			names := in.nodeNames(g)
			for i, m := range mentions {
				var err error
				if isPlace(g, m.ID) {
					_, err = findPlace(g, names, m.ID, nil)
				}
				if err == nil {
					found[i], holds = true, true
				} else if misses[i] == nil || errors.Is(misses[i], errEmptyLine) {
					misses[i] = err // the graph that has the line knows best what is wrong
				}
			}
			return holds
		}
		for g, err := range in.graphs(ctx) {
			wanted := err != nil || !in.dataSet || mentions == nil || holdsStart(g)
			if wanted && !yield(export.Part{Graph: g, Index: index}, err) || err != nil {
				return
			}
			index++
		}
		if index == 0 {
			yield(export.Part{}, in.errEmpty())
		} else if i := slices.Index(found, false); i >= 0 && in.dataSet {
			yield(export.Part{}, fmt.Errorf("%s: %w", in.name, f.blame(mentions[i], misses[i])))
		}
	}
}

// isSource reports whether a model predicts edges from a node.
func isSource(model *automaton.Model, g *graph.Graph, node graph.NodeID) bool {
	return model.Sources == nil || slices.Contains(model.Sources, g.Node(node).Type)
}

// A shardFlag is I/N, counting from 1. Since 0/N is refused, a loop that counts from 0
// cannot leave out the last shard unnoticed.
type shardFlag struct{ automaton.Shard }

func (s *shardFlag) Type() string { return "I/N" }

func (s *shardFlag) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index+1, s.Count)
}

func (s *shardFlag) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	i, iErr := strconv.ParseInt(before, 10, 31)
	n, nErr := strconv.ParseInt(after, 10, 31)
	if iErr != nil || nErr != nil || n < 1 {
		return errors.New("write it as I/N, such as 1/8")
	}
	if i < 1 || i > n {
		return fmt.Errorf("shards count from 1: run 1/%d to %d/%d", n, n, n)
	}
	s.Shard = automaton.Shard{Index: int(i) - 1, Count: int(n)}
	return nil
}

// holds reports whether the shard has a graph of a data set. They are dealt out in turn,
// because a stream's length is not known.
func (s *shardFlag) holds(index int) bool { return s.Count == 0 || index%s.Count == s.Index }
