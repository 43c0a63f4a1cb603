package cli

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/path"
	"github.com/gfsa-go/gfsa/automaton/pretrained"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// loadModel reads and validates the model that --model names: a file, or else a built-in one.
func (a *app) loadModel(name string) (*automaton.Model, error) {
	if namesBuiltIn(name) {
		return pretrained.Load(name)
	}
	if err := a.reads(name); err != nil {
		return nil, err
	}
	return automaton.LoadModel(name)
}

// namesBuiltIn reports whether a name is not that of a file, and does not look like one.
func namesBuiltIn(name string) bool {
	info, err := os.Stat(name)
	return (err != nil || info.IsDir()) && !strings.ContainsAny(name, `./\`)
}

// pathFlags give a path expression.
type pathFlags struct {
	expression string
	goOn       float64
}

func (f *pathFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.expression, "path", "", "walk by the path expression `EXPR`, such as 'cites+/written_by'")
	cmd.Flags().Float64Var(&f.goOn, "continue", path.DefaultContinue, "go on with chance `P` where the path may also stop")
}

// parse returns the expression, or nil if there is none.
func (f *pathFlags) parse(cmd *cobra.Command) (*path.Expr, error) {
	switch changed := cmd.Flags().Changed; {
	case changed("continue") && !changed("path"):
		return nil, usagef("--continue needs --path")
	case !(f.goOn >= 0 && f.goOn <= 1):
		return nil, usagef("--continue must be from 0 to 1, not %v", f.goOn)
	case !changed("path"):
		return nil, nil
	}
	return path.Parse(f.expression)
}

// walkerFlags choose the automaton, and override its setup.
type walkerFlags struct {
	model                string
	path                 pathFlags
	variants, startState string
	backtrackFails       float64
	output               int // which of the model's start states to use
}

func (f *walkerFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.model, "model", "", "walk by the model in `M.npz`, or a built-in one: "+strings.Join(pretrained.Names(), ", "))
	f.path.register(cmd)
	flags.StringVar(&f.variants, "variants", "", "mix the model's variants by `KIND`: none, same-label, or the weights in W.npy")
	flags.StringVar(&f.startState, "start-state", "", "start in state `K`, or by the distributions in S.npy")
	flags.Float64Var(&f.backtrackFails, "backtrack-fails", 0, "a backtrack fails with chance `E` (default the model's; 0 for a path)")
	flags.IntVar(&f.output, "relation-index", 0, "answer the `I`-th relation, from 0, of a model with several start states")
}

func (f *walkerFlags) validate(cmd *cobra.Command) error {
	changed := cmd.Flags().Changed
	switch {
	case changed("model") && changed("path"):
		return usagef("give --model or --path, not both")
	case changed("model") && f.model == "":
		return usagef("--model is empty")
	case changed("start-state") && changed("relation-index"):
		return usagef("give --start-state or --relation-index, not both")
	case f.output < 0:
		return usagef("--relation-index cannot be negative")
	case !(f.backtrackFails >= 0 && f.backtrackFails <= 1):
		return usagef("--backtrack-fails must be from 0 to 1, not %v", f.backtrackFails)
	}
	return nil
}

// A walker gives the validated model for a graph. Goroutines can share it.
type walker struct {
	flags     *walkerFlags
	overrides []func(*automaton.Setup)
	variants  int                              // how many the flags ask for, or 0
	loaded    func() (*automaton.Model, error) // nil without --model
	path      *path.Compiler                   // nil without --path
	dataSet   bool                             // a name in the path may be missing from some graphs: call check after the last

	// A model that is made for a schema is kept while the graphs have that schema.
	mu     sync.Mutex
	schema *graph.Schema
	made   *automaton.Model
}

// openWalker starts to load the model, and lets it choose how source code is read.
// Call it before [app.openGraphs], so that both files are read at once.
func (a *app) openWalker(cmd *cobra.Command, flags *walkerFlags, input *graphFlags) (*walker, error) {
	defer a.stats.Read.since(time.Now())
	if err := flags.validate(cmd); err != nil {
		return nil, err
	}
	input.code.NoRelations = true
	w := &walker{flags: flags}
	if err := w.readOverrides(a, cmd); err != nil {
		return nil, err
	}
	switch expr, err := flags.path.parse(cmd); {
	case err != nil:
		return nil, err
	case expr != nil:
		w.path = path.NewCompiler(expr, flags.path.goOn)
		return w, nil
	case flags.model == "":
		a.note("no --model or --path: using the noise-free initial policy, a random walk with one state")
		return w, nil
	}
	w.loaded = sync.OnceValues(func() (*automaton.Model, error) {
		model, err := a.loadModel(flags.model)
		if err != nil || len(w.overrides) == 0 && flags.output == 0 {
			return model, err
		}
		if err := w.override(model); err != nil {
			return nil, fmt.Errorf("%s: %w", flags.model, err)
		}
		return model, nil
	})
	go w.loaded()
	input.modelSchema = func() (*graph.Schema, error) {
		model, err := w.loaded()
		if err != nil {
			return nil, err
		}
		return model.Params.Builder().Schema(), nil
	}
	return w, nil
}

func (w *walker) readOverrides(a *app, cmd *cobra.Command) error {
	flags := w.flags
	set := func(override func(*automaton.Setup)) { w.overrides = append(w.overrides, override) }
	if cmd.Flags().Changed("backtrack-fails") {
		set(func(s *automaton.Setup) { s.BacktrackFails = flags.backtrackFails })
	}
	if flags.variants != "" {
		choice, err := a.readVariants(flags.variants)
		if err != nil {
			return err
		}
		w.variants = choice.count
		set(func(s *automaton.Setup) { s.Variants, s.VariantWeights = choice.kind, choice.weights })
	}
	if state, err := strconv.Atoi(flags.startState); err == nil && state >= 0 {
		set(func(s *automaton.Setup) { s.StartStates = []int{state} })
	} else if flags.startState != "" {
		weights, err := a.readWeights("--start-state", "a state's number", flags.startState, 2, "[start node, state]")
		if err != nil {
			return err
		}
		set(func(s *automaton.Setup) { s.StartDistribution = weights })
	}
	return nil
}

func (w *walker) override(model *automaton.Model) error {
	for _, override := range w.overrides {
		override(&model.Setup)
	}
	if outputs := max(len(model.StartStates), 1); w.flags.output >= outputs {
		return fmt.Errorf("--relation-index is %d, but the model has %s, numbered from 0", w.flags.output, count(outputs, "start state"))
	}
	return model.Validate()
}

// check reports a name in the path that none of the graphs so far has had.
func (w *walker) check() error {
	if w.path == nil {
		return nil
	}
	return w.path.Check()
}

// modelFor returns the model to run on a graph, by Model.Encode and Model.Chain.
func (w *walker) modelFor(g *graph.Graph) (*automaton.Model, error) {
	if w.loaded != nil {
		return w.loaded()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.schema != nil && w.schema.Equal(g.Schema()) {
		return w.made, nil
	}
	model, err := w.makeModel(g)
	if err != nil {
		return nil, err
	}
	if err := w.override(model); err != nil {
		return nil, err
	}
	w.schema, w.made = g.Schema(), model
	return model, nil
}

func (w *walker) makeModel(g *graph.Graph) (*automaton.Model, error) {
	if w.path == nil {
		return initialModel(g.Schema(), automaton.Init{Variants: w.variants})
	}
	model, err := w.path.Compile(g.Schema())
	if err == nil && !w.dataSet {
		err = w.check()
	}
	return model, err
}

func initialModel(schema *graph.Schema, init automaton.Init) (*automaton.Model, error) {
	builder, err := automaton.NewBuilder(schema)
	if err != nil {
		return nil, err
	}
	params, err := builder.InitRoutingParams(init)
	if err != nil {
		return nil, err
	}
	return &automaton.Model{Params: params, Setup: automaton.Setup{BacktrackFails: automaton.DefaultBacktrackFails}}, nil
}

// A variantChoice is the meaning of --variants.
type variantChoice struct {
	kind    automaton.VariantKind
	count   int
	weights tensor.Dense[float64]
}

func (a *app) readVariants(value string) (variantChoice, error) {
	switch value {
	case automaton.NoVariants.String():
		return variantChoice{kind: automaton.NoVariants, count: 1}, nil
	case automaton.SameLabel.String():
		return variantChoice{kind: automaton.SameLabel, count: 2}, nil
	}
	weights, err := a.readWeights("--variants", "none, same-label", value, 3, "[start node, current node, variant]")
	if err != nil {
		return variantChoice{}, err
	}
	return variantChoice{automaton.Given, weights.Shape[2], weights}, nil
}

// readWeights reads the .npy file that a flag names where it has none of its other values.
func (a *app) readWeights(flag, others, name string, rank int, axes string) (weights tensor.Dense[float64], err error) {
	if !hasExtension(name, ".npy") {
		return weights, usagef("%s takes %s or an .npy file, not %q", flag, others, name)
	}
	file, _, err := a.open(name)
	if err != nil {
		return weights, err
	}
	defer file.Close()
	if weights, err = npy.Read[float64](bufio.NewReader(file)); err != nil {
		return weights, fmt.Errorf("%s: %w", name, err)
	}
	if weights.Rank() != rank {
		return weights, fmt.Errorf("%s: the shape is %v, but %s needs %s", name, weights.Shape, flag, axes)
	}
	return weights, nil
}
