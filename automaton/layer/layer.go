package layer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/internal/rng"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A Config describes a layer. Its zero value is one automaton of one state.
type Config struct {
	// Init gives the numbers of states and variants, and the policy to start from. Left at 0,
	// those numbers are the least that the rest of the config needs. Without Noise or
	// StateChange the states start out alike, and learn slowly or never to differ.
	Init automaton.Init

	Outputs int // the number of output relations; 0 means 1
	// Separate gives each output its own automaton of Init.States states. Otherwise they
	// share one, and output k starts in state k.
	Separate bool

	Variants automaton.VariantKind
	// EmbeddingSize, unless it is 0, makes the layer compute its Given variant weights from
	// [Input.Embeddings] of this size: w[i, j] is the softmax over v of eᵢ·Forms[v]·eⱼ.
	EmbeddingSize int

	// Gates reads the routing parameters as [automaton.RoutingParams.Gates] does, and not as
	// the logits of a softmax.
	Gates bool
	// Logits makes the output Scale·logit(P) + Shift, and not the probability P.
	Logits bool

	BacktrackFails float64 // as in [automaton.Setup]
}

// Params are a layer's parameters, or a gradient for them.
type Params struct {
	// Values holds them all. The other fields are parts of it, and empty if the layer has none.
	Values []float64

	Routing      tensor.Dense[float64] // [automaton, choice], in the order of [automaton.RoutingParams.Values]
	Scale, Shift []float64             // for each output
	Forms        tensor.Dense[float64] // [variant, start's embedding, current node's embedding]
}

// A Layer holds the parameters of one or more automata. Goroutines can run its passes side
// by side, as long as the parameters do not change during a call of Forward or Model.
type Layer struct {
	config  Config
	builder *automaton.Builder
	choices int // of one automaton
	params  *Params

	mu     sync.Mutex
	latest *snapshot
}

// New returns a layer for the graphs that builder encodes.
func New(builder *automaton.Builder, config Config) (*Layer, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	l := &Layer{config: config, builder: builder}
	for i := range config.automata() {
		init := config.Init
		init.Seed = rng.Hash(init.Seed, uint64(i))
		policy, err := builder.InitRoutingParams(init)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			if l.choices = len(policy.Values()); l.choices*config.automata() > automaton.MaxParams {
				return nil, fmt.Errorf("%d automata of %d params each are past the limit of %d", config.automata(), l.choices, automaton.MaxParams)
			}
			l.params = l.NewGradient()
		}
		copy(l.params.Routing.At(i), config.logitsOf(policy).Values())
	}
	for output := range l.params.Scale {
		l.params.Scale[output] = 1
	}
	// Embeddings whose entries are about 1 then give scores of about 1.
	random := rng.New(config.Init.Seed)
	for i := range l.params.Forms.Data {
		l.params.Forms.Data[i] = random.NormFloat64() / float64(config.EmbeddingSize)
	}
	if _, err := l.snapshot(); err != nil {
		return nil, err
	}
	return l, nil
}

// maxEmbeddingSize keeps the forms of the most variants within memory.
const maxEmbeddingSize = 2048

// complete fills in the defaults, and checks what the automaton's own validation does not.
func (c *Config) complete() error {
	c.Outputs = cmp.Or(c.Outputs, 1)
	if c.Outputs < 0 || c.Outputs > automaton.MaxStates {
		return fmt.Errorf("a layer has 1 to %d outputs, not %d", automaton.MaxStates, c.Outputs)
	}
	if c.EmbeddingSize < 0 || c.EmbeddingSize > maxEmbeddingSize {
		return fmt.Errorf("the embedding size must lie between 0 and %d, not %d", maxEmbeddingSize, c.EmbeddingSize)
	}
	if c.EmbeddingSize > 0 {
		if c.Variants == automaton.SameLabel {
			return errors.New("variants come from labels or from embeddings, not from both")
		}
		c.Variants = automaton.Given
	}
	if c.Variants != automaton.NoVariants {
		c.Init.Variants = cmp.Or(c.Init.Variants, 2)
	}
	c.Init.Variants, c.Init.States = cmp.Or(c.Init.Variants, 1), cmp.Or(c.Init.States, c.Outputs/c.automata())
	if !c.Separate && c.Init.States < c.Outputs {
		return fmt.Errorf("%d outputs that share their states need one each to start in, but there are %d", c.Outputs, c.Init.States)
	}
	return nil
}

func (c *Config) automata() int {
	if c.Separate {
		return c.Outputs
	}
	return 1
}

// place returns which automaton answers an output, and the state that it starts in.
func (c *Config) place(output int) (automaton, state int) {
	if c.Separate {
		return output, 0
	}
	return 0, output
}

// leastChance is added to every starting probability, because a choice that is never made
// has no gradient.
const leastChance = 1e-4

// logitsOf overwrites a policy with routing parameters that nearly give it.
func (c *Config) logitsOf(policy *automaton.RoutingParams) *automaton.RoutingParams {
	logits := policy.Values()
	for i, p := range logits {
		logits[i] = math.Log(p + leastChance)
	}
	actions := policy.Builder().Actions()
	backtrack, fail := slices.Index(actions, automaton.Backtrack), slices.Index(actions, automaton.Fail)
	if !c.Gates || backtrack < 0 || fail < 0 { // gates without both are refused when they are read
		return policy
	}
	probs := policy.Softmax()
	for i, p := range probs.Values() {
		logits[i] = logit(p)
	}
	chances, gates := probs.Special().Data, policy.Special().Data
	for first := 0; first < len(gates); first += len(actions) {
		gates[first+backtrack], gates[first+fail] = math.Log(chances[first+backtrack]/chances[first+fail]), 0
	}
	return policy
}

// Params returns the layer's own parameters, for an optimiser to change in place.
func (l *Layer) Params() *Params { return l.params }

// NewGradient returns zeros in the shape of the layer's parameters.
func (l *Layer) NewGradient() *Params {
	c, calibrated := &l.config, 0
	if c.Logits {
		calibrated = c.Outputs
	}
	routing, forms := c.automata()*l.choices, c.Init.Variants*c.EmbeddingSize*c.EmbeddingSize
	values := make([]float64, routing+2*calibrated+forms)
	rest := values
	take := func(n int) (part []float64) {
		part, rest = rest[:n:n], rest[n:]
		return part
	}
	return &Params{
		Values:  values,
		Routing: tensor.Of(take(routing), c.automata(), l.choices),
		Scale:   take(calibrated),
		Shift:   take(calibrated),
		Forms:   tensor.Of(take(forms), c.Init.Variants, c.EmbeddingSize, c.EmbeddingSize),
	}
}

// A snapshot is the parameters at one time, and each automaton that they stand for. The passes
// of a batch share one, and an update between Forward and Backward does not reach it.
type snapshot struct {
	*Params
	logits, policies []*automaton.RoutingParams
}

var errNoLayer = errors.New("there is no layer: make one with New")

func (l *Layer) snapshot() (*snapshot, error) {
	if l == nil || l.params == nil {
		return nil, errNoLayer
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest != nil && slices.Equal(l.latest.Values, l.params.Values) {
		return l.latest, nil
	}
	c, s := &l.config, &snapshot{Params: l.NewGradient()}
	copy(s.Values, l.params.Values)
	if i := slices.IndexFunc(s.Values[len(s.Routing.Data):], notFinite); i >= 0 {
		return nil, fmt.Errorf("the layer's parameter %d is not finite", len(s.Routing.Data)+i)
	}
	for i := range c.automata() {
		logits, err := l.builder.NewRoutingParams(c.Init.Variants, c.Init.States)
		if err != nil {
			return nil, err
		}
		copy(logits.Values(), s.Routing.At(i))
		model := automaton.Model{Setup: automaton.Setup{Variants: c.Variants, BacktrackFails: c.BacktrackFails}}
		if !c.Gates {
			model.Params = logits.Softmax()
		} else if model.Params, err = logits.Gates(); err != nil {
			return nil, err
		}
		if err := model.Validate(); err != nil {
			return nil, err
		}
		s.logits, s.policies = append(s.logits, logits), append(s.policies, model.Params)
	}
	l.latest = s
	return s, nil
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// Model returns the layer's present policy, with a start state for each output. Separate
// automata become one, in which each has its own run of states. The model gives probabilities
// and takes variant weights: the scale, shift and forms are no part of it.
func (l *Layer) Model() (*automaton.Model, error) {
	s, err := l.snapshot()
	if err != nil {
		return nil, err
	}
	c, states := &l.config, l.config.Init.States
	joint, err := l.builder.NewRoutingParams(c.Init.Variants, c.automata()*states)
	if err != nil {
		return nil, err
	}
	moves, special := joint.Move(), joint.Special()
	for i, policy := range s.policies {
		first, ownMoves, ownSpecial := i*states, policy.Move(), policy.Special()
		for d := range policy.Distributions() {
			route := l.builder.InRoutes()[d.InRoute]
			for r := route.First; r < route.First+len(route.Out); r++ {
				copy(moves.At(d.Variant, r, first+d.State)[first:], ownMoves.At(d.Variant, r, d.State))
			}
			copy(special.At(d.Variant, d.InRoute, first+d.State), ownSpecial.At(d.Variant, d.InRoute, d.State))
		}
	}
	model := &automaton.Model{Params: joint, Setup: automaton.Setup{Variants: c.Variants, BacktrackFails: c.BacktrackFails}}
	for output := range c.Outputs {
		i, state := c.place(output)
		model.StartStates = append(model.StartStates, i*states+state)
	}
	return model, nil
}
