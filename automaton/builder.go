package automaton

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
)

// An Action ends an attempt.
type Action uint8

const (
	Finish    Action = iota // answer the current node
	Backtrack               // start again
	Fail                    // give no answer

	numActions = 3
)

var actionNames = [numActions]string{"FINISH", "BACKTRACK", "FAIL"}

func (a Action) String() string {
	if a >= numActions {
		return fmt.Sprintf("Action(%d)", uint8(a))
	}
	return actionNames[a]
}

// MaxRoutes is the most in-out routes that a schema may have.
const MaxRoutes = 1 << 24

// An InRoute is what a walker observes: the type of its node, and how it got there.
type InRoute struct {
	NodeType string
	In       string   // the in-edge type, or "" before the first move
	Out      []string // the out-edge types that it can choose
	First    int      // the in-out route of Out[0]; the others follow
}

func (r InRoute) String() string {
	if r.In == "" {
		return fmt.Sprintf("node type %q at the start", r.NodeType)
	}
	return fmt.Sprintf("node type %q reached by %q", r.NodeType, r.In)
}

// A Builder fixes the order of a schema's routes, and encodes graphs in that order.
//
// The in-routes are, for each node type, its in-edge types and then the start. The in-out
// routes are, for each in-route, its node type's out-edge types.
type Builder struct {
	schema   *graph.Schema
	actions  []Action
	inRoutes []InRoute
	firstIn  []int32 // of each node type
	routes   int
}

// NewBuilder returns the builder for automata with the given special actions, of which
// Finish is required. With none given it has all three.
func NewBuilder(schema *graph.Schema, actions ...Action) (*Builder, error) {
	if schema == nil {
		return nil, errors.New("a builder needs a schema")
	}
	if len(actions) == 0 {
		actions = []Action{Finish, Backtrack, Fail}
	}
	for i, a := range actions {
		if a >= numActions || slices.Contains(actions[:i], a) || !slices.Contains(actions, Finish) {
			return nil, fmt.Errorf("the special actions %v must be FINISH and perhaps BACKTRACK and FAIL, once each", actions)
		}
	}
	b := &Builder{schema: schema, actions: slices.Clone(actions)}
	for _, t := range schema.Types() {
		b.firstIn = append(b.firstIn, int32(len(b.inRoutes)))
		for _, in := range append(slices.Clip(t.In), "") {
			b.inRoutes = append(b.inRoutes, InRoute{NodeType: t.Name, In: in, Out: t.Out, First: b.routes})
			b.routes += len(t.Out)
		}
		if b.routes > MaxRoutes {
			return nil, fmt.Errorf("the schema has more than the limit of %d routes (node types × in-edge types × out-edge types)", MaxRoutes)
		}
	}
	return b, nil
}

var errNoBuilder = errors.New("there is no builder: make one with NewBuilder")

func (b *Builder) isMissing() bool { return b == nil || b.schema == nil }

// Schema returns the builder's schema.
func (b *Builder) Schema() *graph.Schema { return b.schema }

// Actions returns the special actions in order. The caller must not change them.
func (b *Builder) Actions() []Action { return b.actions }

// InRoutes returns the in-routes in order. The caller must not change them.
func (b *Builder) InRoutes() []InRoute { return b.inRoutes }

// NumRoutes returns the number of in-out routes.
func (b *Builder) NumRoutes() int { return b.routes }

// missingMove is what a move along a type that the node has no edge of amounts to.
func (b *Builder) missingMove() Action {
	if slices.Contains(b.actions, Backtrack) {
		return Backtrack
	}
	return Fail
}
