package automaton

import (
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sparse"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A VariantKind says how a walker's variants are mixed, given its start and current nodes.
type VariantKind uint8

const (
	NoVariants VariantKind = iota // there is one variant
	SameLabel                     // variant 1 where both nodes have the same non-empty label, else 0
	Given                         // by Setup.VariantWeights
)

var variantNames = [...]string{"none", "same-label", "given"}

func (k VariantKind) String() string {
	if k > Given {
		return fmt.Sprintf("VariantKind(%d)", uint8(k))
	}
	return variantNames[k]
}

// DefaultBacktrackFails is the usual value of Setup.BacktrackFails for a learned automaton.
const DefaultBacktrackFails = 0.001

// A Setup says how walkers start, mix their variants and backtrack. Weights are divided
// by their sums. On a padded graph, the node axes may have the true or the padded size.
type Setup struct {
	Variants       VariantKind
	VariantWeights tensor.Dense[float64] // [start node, current node, variant], for Given

	StartStates       []int                 // one for each output relation; nil means state 0
	StartDistribution tensor.Dense[float64] // [start node, state]; if set, it replaces StartStates

	BacktrackFails float64 // the chance that a BACKTRACK fails instead of starting again
}

// A Chain is one automaton on one graph, validated and ready to solve. Goroutines can share it.
type Chain struct {
	matrix  *TransitionMatrix
	setup   Setup
	classes []int32 // of each node

	// Layouts that some engine needs, made on first use.
	fan           func() *fan
	readout       func() *readout
	tiled, scalar func() (*sparse.BlockMatrix, error)
	steps         func() (*stepProgram, error)
	plainSystem   func() (*system, error)
	outerProgram  func() (*outerProgram, error)
	pushers       sync.Pool
}

// NewChain sets walkers on a transition matrix. It keeps setup's arrays, which must not change.
func NewChain(m *TransitionMatrix, setup Setup) (*Chain, error) {
	if m == nil || m.blocks == nil {
		return nil, errors.New("there is no transition matrix: make one with BuildTransitionMatrix")
	}
	if len(setup.StartStates) == 0 {
		setup.StartStates = []int{0}
	}
	if err := setup.validate(m.params); err != nil {
		return nil, err
	}
	c := &Chain{matrix: m, setup: setup}
	if setup.StartDistribution.Shape != nil {
		if err := c.validateWeights("start distribution", setup.StartDistribution, 1, m.States()); err != nil {
			return nil, err
		}
	}
	switch setup.Variants {
	case SameLabel:
		c.classes = m.graph.Labels
	case Given:
		if setup.VariantWeights.Shape == nil {
			return nil, errors.New(`the model's variants are "given", but no variant weights were supplied`)
		}
		if err := c.validateWeights("variant weights", setup.VariantWeights, 2, m.Variants()); err != nil {
			return nil, err
		}
		c.classes = c.classifyWeights()
	}

	moves := m.blocks.Head(m.InTagged())
	c.tiled = sync.OnceValues(func() (*sparse.BlockMatrix, error) { return moves.Split(m.tile) })
	c.scalar = sync.OnceValues(func() (*sparse.BlockMatrix, error) { return moves.Split(1) })
	c.fan, c.readout = sync.OnceValue(c.newFan), sync.OnceValue(c.newReadout)
	c.steps, c.outerProgram = sync.OnceValues(c.newStepProgram), sync.OnceValues(c.newOuterProgram)
	c.plainSystem = sync.OnceValues(func() (*system, error) { return c.newSystem(c.fan().plainMix()) })
	return c, nil
}

// validate checks what does not depend on the graph.
func (s *Setup) validate(p *RoutingParams) error {
	if s.Variants > Given || s.Variants == NoVariants && p.variants != 1 || s.Variants == SameLabel && p.variants != 2 {
		return fmt.Errorf(`variants %q do not fit a model with %d: "none" needs 1, "same-label" 2, and other counts need given weights`,
			s.Variants, p.variants)
	}
	for _, state := range s.StartStates {
		if state < 0 || state >= p.states {
			return fmt.Errorf("the start state is %d, but the model's states are 0 to %d", state, p.states-1)
		}
	}
	if e := s.BacktrackFails; !(e >= 0 && e <= 1) {
		return fmt.Errorf("the chance that a backtrack fails must lie between 0 and 1, not %v", e)
	}
	return nil
}

// validateWeights checks a tensor of distributions, which has some node axes and then one of choices.
func (c *Chain) validateWeights(name string, t tensor.Dense[float64], nodeAxes, choices int) error {
	if err := t.Validate(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	n := c.matrix.graph.Nodes
	shape := func(nodes int) []int { return append(slices.Repeat([]int{nodes}, nodeAxes), choices) }
	if !slices.Equal(t.Shape, shape(n)) && !slices.Equal(t.Shape, shape(c.matrix.Nodes())) {
		return fmt.Errorf("%s: the shape is %v, but this graph and model need %v", name, t.Shape, shape(n))
	}
	for start := range n {
		all := t.At(start)
		for node := range min(n, len(all)/choices) {
			if _, err := newNormaliser(all[node*choices:][:choices]); err != nil {
				return fmt.Errorf("%s: the weights at %v %w", name, []int{start, node}[:nodeAxes], err)
			}
		}
	}
	return nil
}

// classifyWeights puts starts with the same given weights in one class.
func (c *Chain) classifyWeights() []int32 {
	weights, seed := c.setup.VariantWeights, maphash.MakeSeed()
	classes, firstWith := make([]int32, c.matrix.Nodes()), map[uint64]int{}
	for start := range c.matrix.graph.Nodes {
		var digest uint64
		for _, w := range weights.At(start) {
			digest = digest*31 + maphash.Comparable(seed, w)
		}
		first, seen := firstWith[digest]
		if !seen || !slices.Equal(weights.At(first), weights.At(start)) {
			first, firstWith[digest] = start, start
		}
		classes[start] = int32(first + 1)
	}
	return classes
}

// Matrix returns the chain's transition matrix.
func (c *Chain) Matrix() *TransitionMatrix { return c.matrix }

// Setup returns the chain's setup, in which StartStates is never empty.
func (c *Chain) Setup() Setup { return c.setup }

// Class returns a number that is equal for starts that mix their variants alike at every
// node. Starts of class 0 use only variant 0. With SameLabel it stands for the node's label.
func (c *Chain) Class(start graph.NodeID) int32 {
	if c.classes == nil {
		return 0
	}
	return c.classes[start]
}

// VariantWeights fills dst with the chance of each variant at a node, for walkers from start.
func (c *Chain) VariantWeights(dst []float64, start, node graph.NodeID) {
	class := c.Class(start)
	if c.setup.Variants == Given && class != 0 && int(node) < c.matrix.graph.Nodes {
		normalise(dst, c.setup.VariantWeights.At(int(start), int(node)))
		return
	}
	clear(dst)
	if class != 0 && class == c.Class(node) {
		dst[1] = 1
	} else {
		dst[0] = 1
	}
}

// StartWeights fills dst with the chance of starting in each state, for one output relation.
// No walker starts from a padded node, so there they are all 0.
func (c *Chain) StartWeights(dst []float64, start graph.NodeID, output int) {
	clear(dst)
	switch {
	case int(start) >= c.matrix.graph.Nodes:
	case c.setup.StartDistribution.Shape != nil:
		normalise(dst, c.setup.StartDistribution.At(int(start)))
	default:
		dst[c.setup.StartStates[output]] = 1
	}
}

// Starts checks a list of start nodes and an output relation. For a nil list it returns every node.
func (c *Chain) Starts(starts []graph.NodeID, output int) ([]graph.NodeID, error) {
	if c == nil || c.matrix == nil {
		return nil, errors.New("there is no chain: make one with Compile or NewChain")
	}
	if outputs := len(c.setup.StartStates); output < 0 || output >= outputs {
		return nil, fmt.Errorf("there is no output %d: the model's are 0 to %d", output, outputs-1)
	}
	if starts == nil {
		return allNodes(c.matrix.Nodes()), nil
	}
	for _, start := range starts {
		if start < 0 || int(start) >= c.matrix.Nodes() {
			return nil, fmt.Errorf("the start node %d is outside the graph's %d nodes", start, c.matrix.Nodes())
		}
	}
	return starts, nil
}

func allNodes(n int) []graph.NodeID {
	nodes := make([]graph.NodeID, n)
	for i := range nodes {
		nodes[i] = graph.NodeID(i)
	}
	return nodes
}
