package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/pad"
	"github.com/gfsa-go/gfsa/pad/stride"
)

// batchFlags are the flags of batch.
type batchFlags struct {
	input  graphFlags
	walker walkerFlags
	output string

	bounds    []boundFlag
	plan      pad.Plan
	relations []string

	misuse bool
	clean  float64

	noDerived bool
	derived   pad.Derived
	slice     string
}

// A boundFlag gives one bound of every bucket.
type boundFlag struct {
	name, what string
	set        func(*pad.Config, int)
	values     []int
}

func (f *batchFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "write to `OUT.npz`")
	f.bounds = []boundFlag{
		{name: "pad-nodes", what: "nodes; a list such as 128,512 makes buckets (default the most that occur)", set: func(c *pad.Config, n int) { c.Nodes = n }},
		{name: "pad-in-tagged", what: "in-tagged nodes", set: func(c *pad.Config, n int) { c.InTagged = n }},
		{name: "pad-initial-transitions", what: "first moves", set: func(c *pad.Config, n int) { c.InitialTransitions = n }},
		{name: "pad-in-tagged-transitions", what: "later moves", set: func(c *pad.Config, n int) { c.InTaggedTransitions = n }},
		{name: "pad-edges", what: "target edges", set: func(c *pad.Config, n int) { c.Edges = n }},
		{name: "max-tokens", what: "pairs of a node and a token, with --misuse", set: func(c *pad.Config, n int) { c.Tokens = n }},
	}
	for i, b := range f.bounds {
		flags.IntSliceVar(&f.bounds[i].values, b.name, nil, "pad to `N` "+b.what)
	}
	flags.Float64Var(&f.plan.Keep, "keep", 1, "choose the other bounds to hold the `SHARE` of examples, and drop the largest")
	flags.BoolVar(&f.plan.PowersOfTwo, "powers-of-two", false, "round the bounds that are chosen up to powers of two")
	flags.IntSliceVar(&f.plan.Batch, "batch-size", nil, "group the examples in batches of `SHAPE`, such as 32, or 4,8 for devices and examples")
	flags.BoolVar(&f.plan.Shuffle, "shuffle", false, "put the examples in a random order")
	flags.Uint64Var(&f.plan.Seed, "seed", 0, "draw the order of --shuffle and the bugs of --misuse from the seed `S`")
	flags.StringArrayVar(&f.relations, "relation", nil, "take the relation `NAME` as target edges; repeat it, or give none (default all)")
	flags.BoolVar(&f.misuse, "misuse", false, "make variable-misuse examples of Python functions")
	flags.Float64Var(&f.clean, "clean", 0.5, "with --misuse, leave a function without a bug with chance `P`")
	f.walker.register(cmd)
	flags.BoolVar(&f.noDerived, "no-derived", false, "store the model, but not the edges that it derives")
	flags.IntVar(&f.derived.Top, "top", 0, "keep the `K` likeliest derived edges of each node")
	flags.StringVar(&f.slice, "slice", "", "keep the part of the derived edges that NumPy's `INDEX` selects, such as '[..., :4]'")
	f.input.register(cmd)
}

// hasWalker reports whether the file gets a model. As in solve, there is a default one.
func (f *batchFlags) hasWalker(cmd *cobra.Command) bool {
	return slices.ContainsFunc([]string{
		"model", "path", "continue", "variants", "start-state", "backtrack-fails", "relation-index", "top", "slice",
	}, cmd.Flags().Changed)
}

// validate also completes the plan and the slice.
func (f *batchFlags) validate(cmd *cobra.Command) (err error) {
	changed := cmd.Flags().Changed
	switch {
	case !changed("output") || !isStream(f.output) && !hasExtension(f.output, ".npz"):
		return usagef("a batch is an .npz file: give -o OUT.npz")
	case !(f.plan.Keep > 0 && f.plan.Keep <= 1):
		return usagef("--keep must be above 0 and at most 1, not %v", f.plan.Keep)
	case !(f.clean >= 0 && f.clean <= 1):
		return usagef("--clean must be from 0 to 1, not %v", f.clean)
	case !f.misuse && (changed("clean") || changed("max-tokens")):
		return usagef("--clean and --max-tokens need --misuse")
	case changed("top") && (f.derived.Top < 1 || f.derived.Top > pad.MaxBound):
		return usagef("--top must be from 1 to %d", pad.MaxBound)
	case f.noDerived && (changed("top") || changed("slice")):
		return usagef("--top and --slice select derived edges: leave out --no-derived")
	case hasExtension(f.walker.variants, ".npy") || hasExtension(f.walker.startState, ".npy"):
		return usagef("weights in an .npy file belong to one graph, and cannot go in a batch")
	}
	for i, name := range f.relations {
		if slices.Contains(f.relations[:i], name) {
			return usagef("--relation %s is given twice", name)
		}
		if f.misuse && pad.RevealsMisuse(name) {
			return usagef("the relation %s would give the bugs of --misuse away", name)
		}
	}
	if changed("slice") {
		if f.derived.Slice, err = stride.Parse(f.slice); err != nil {
			return usagef("--slice: %w", err)
		}
	}
	if err := f.makeConfigs(); err != nil {
		return err
	}
	if err := f.plan.Validate(); err != nil {
		return usageError{err}
	}
	return nil
}

// makeConfigs makes a config of the i-th value of each list. A single value holds for all.
func (f *batchFlags) makeConfigs() error {
	longest := slices.MaxFunc(f.bounds, func(a, b boundFlag) int { return len(a.values) - len(b.values) })
	f.plan.Configs = make([]pad.Config, len(longest.values))
	for _, b := range f.bounds {
		if len(b.values) == 0 {
			continue
		}
		if len(b.values) > 1 && len(b.values) != len(longest.values) {
			return usagef("--%s has %d values, so --%s needs as many, or one", longest.name, len(longest.values), b.name)
		}
		if slices.Min(b.values) < 1 || slices.Max(b.values) > pad.MaxBound {
			return usagef("--%s must be from 1 to %d", b.name, pad.MaxBound)
		}
		for i := range f.plan.Configs {
			b.set(&f.plan.Configs[i], b.values[i%len(b.values)])
		}
	}
	return nil
}
