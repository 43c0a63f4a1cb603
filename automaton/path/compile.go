package path

import (
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// DefaultContinue is the usual chance of going on where a walker may also stop. It is the
// damping factor of PageRank.
const DefaultContinue = 0.85

// maxUsedParams limits the routing params of the routes that an expression can take. Only
// those cost memory, and solving takes several times as much again.
const maxUsedParams = 1 << 24

// Compile returns the automaton that follows the expression on graphs of one schema. Where
// a walker may either stop or go on, it goes on with the chance goOn; see [DefaultContinue].
// A name that the schema lacks is an [*Error]. For a data set, see [Compiler].
func (e *Expr) Compile(schema *graph.Schema, goOn float64) (*automaton.Model, error) {
	known := newVocabulary()
	known.add(schema)
	if err := known.check(e); err != nil {
		return nil, err
	}
	return e.compile(schema, goOn)
}

// compile takes a name that the schema lacks for a type that no edge or node has.
func (e *Expr) compile(schema *graph.Schema, goOn float64) (*automaton.Model, error) {
	if !(goOn >= 0 && goOn <= 1) {
		return nil, fmt.Errorf("the chance to continue must be from 0 to 1, not %v", goOn)
	}
	plain := isPlain(schema)
	if e.caret >= 0 && !plain {
		return nil, e.errorAt(e.caret, "^ needs a plain graph: this one has a schema, so name the out-edge type that leads back")
	}
	builder, err := automaton.NewBuilder(schema)
	if err != nil {
		return nil, err
	}
	model, variants := &automaton.Model{Meta: map[string]any{"path": e.text, "continue": goOn}}, 1
	if slices.ContainsFunc(e.machine.steps, func(s step) bool { return s.same }) {
		model.Variants, variants = automaton.SameLabel, 2
	}
	r := newRouter(e.machine, goOn)
	if model.Params, err = builder.NewRoutingParams(variants, len(r.resting)); err != nil {
		return nil, tooLarge(err)
	}
	inRoute, usedRoutes, states := 0, 0, len(r.resting)
	for i, t := range schema.Types() {
		if i == 0 || !plain {
			r.findMoves(forwardMoves(schema, int32(i), plain))
		}
		if usedRoutes += (len(t.In) + 1) * r.usedOuts; variants*usedRoutes*states*states > maxUsedParams {
			return nil, tooLarge(fmt.Errorf("%d states on the %d routes that it takes are past the limit of %d params", states, usedRoutes, maxUsedParams))
		}
		for variant := range variants {
			passages := r.passagesAt(norm.NFC.String(t.Name), variant == 1)
			for in := range len(t.In) + 1 {
				for state, passage := range passages {
					r.fill(model.Params, automaton.Distribution{Variant: variant, InRoute: inRoute + in, State: state}, passage)
				}
			}
		}
		inRoute += len(t.In) + 1
	}
	return model, nil
}

func tooLarge(cause error) error {
	return fmt.Errorf("the path expression is too large for this graph: %w; lower its counts, or use * or +", cause)
}

// A router turns a machine into routing params, one node type and variant at a time.
type router struct {
	*machine
	goOn    float64
	resting []int       // the point of each state: the start, and wherever a move leads
	state   map[int]int // the reverse

	outs     [][]int32 // for each step, the out-edge types that it chooses among
	usedOuts int       // how many out-edge types any step chooses
	holds    []bool    // for each step, whether it is a test that succeeds
	folded   map[string][]passage
}

func newRouter(m *machine, goOn float64) *router {
	r := &router{
		machine: m, goOn: goOn, resting: []int{0}, state: map[int]int{0: 0},
		outs: make([][]int32, len(m.steps)), holds: make([]bool, len(m.steps)), folded: map[string][]passage{},
	}
	for _, p := range m.points {
		for _, a := range p.next {
			if _, ok := r.state[a.to]; !ok && !m.steps[a.step].test {
				r.state[a.to], r.resting = len(r.resting), append(r.resting, a.to)
			}
		}
	}
	return r
}

// findMoves sets outs and usedOuts for a node type that has the given moves.
func (r *router) findMoves(moves []move) {
	for i, s := range r.steps {
		r.outs[i] = r.outs[i][:0]
		for _, m := range moves {
			switch {
			case s.test || written(s.names, m.name) == s.negated:
			case s.backward:
				r.outs[i] = append(r.outs[i], m.backward)
			default:
				r.outs[i] = append(r.outs[i], m.forward)
			}
		}
	}
	used := slices.Concat(r.outs...)
	slices.Sort(used)
	r.usedOuts = len(slices.Compact(used))
}

// passagesAt sets holds for a kind of node, and returns the passage from each state there.
func (r *router) passagesAt(nodeType string, sameLabel bool) []passage {
	key := make([]byte, len(r.steps))
	for i, s := range r.steps {
		r.holds[i] = s.test && s.negated != (s.same && sameLabel || written(s.names, nodeType))
		if r.holds[i] {
			key[i] = 1
		}
	}
	if r.folded[string(key)] == nil {
		r.folded[string(key)] = r.fold(r.resting, r.holds, r.goOn)
	}
	return r.folded[string(key)]
}

func (r *router) fill(params *automaton.RoutingParams, d automaton.Distribution, from passage) {
	first := params.Builder().InRoutes()[d.InRoute].First
	moves, special := params.Move(), params.Special().At(d.Variant, d.InRoute, d.State)
	special[automaton.Fail] = from.caught
	for _, v := range from.visits {
		stop, each := r.points[v.point].chances(r.goOn)
		special[automaton.Finish] += v.times * stop
		for _, a := range r.points[v.point].next {
			outs := r.outs[a.step]
			if len(outs) == 0 && !r.holds[a.step] {
				special[automaton.Backtrack] += v.times * each
			}
			for _, out := range outs {
				moves.At(d.Variant, first+int(out), d.State)[r.state[a.to]] += v.times * each / float64(len(outs))
			}
		}
	}
}
