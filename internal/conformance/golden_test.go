package conformance

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/sparse"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// The bounds that the product promises.
const (
	probabilityTolerance = 1e-9
	gradientTolerance    = 1e-8
	roundingTolerance    = 1e-12
)

// A golden is one recorded case, with its settings applied to the model.
type golden struct {
	Steps          int     `json:"steps"`
	BacktrackFails float64 `json:"backtrack_fails_prob"`
	Variants       string  `json:"variants"`
	StartState     any     `json:"start_state"`
	UnrollNode     int32   `json:"unroll_node"`
	UnrollSteps    int     `json:"unroll_steps"`
	Normalized     bool    `json:"normalized"`

	graph    *graph.Graph
	model    *automaton.Model
	expected *npy.Archive
}

func loadGolden(t *testing.T, dir string) *golden {
	t.Helper()
	read := func(name string) *bytes.Reader {
		data, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return bytes.NewReader(data)
	}
	c := new(golden)
	err := json.NewDecoder(read("case.json")).Decode(c)
	require.NoError(t, err)
	c.graph, err = format.ReadFile(t.Context(), filepath.Join(dir, "graph.json"), format.Options{})
	require.NoError(t, err)
	c.model, err = automaton.LoadModel(filepath.Join(dir, "model.npz"))
	require.NoError(t, err)
	expected := read("expected.npz")
	c.expected, err = npy.OpenArchive(expected, expected.Size())
	require.NoError(t, err)

	c.model.BacktrackFails = c.BacktrackFails
	switch c.Variants {
	case "none":
		c.model.Variants = automaton.NoVariants
	case "same-label":
		c.model.Variants = automaton.SameLabel
	default:
		c.model.Variants = automaton.Given
		c.model.VariantWeights, err = npy.Read[float64](read(c.Variants))
		require.NoError(t, err)
	}
	if file, ok := c.StartState.(string); ok {
		c.model.StartDistribution, err = npy.Read[float64](read(file))
		require.NoError(t, err)
	} else {
		c.model.StartStates = []int{int(c.StartState.(float64))}
	}
	return c
}

func eachGolden(t *testing.T, check func(t *testing.T, c *golden)) {
	for _, path := range casePaths(t, "golden", filepath.Join("*", "case.json")) {
		dir := filepath.Dir(path)
		t.Run(filepath.Base(dir), func(t *testing.T) { check(t, loadGolden(t, dir)) })
	}
}

func goldenArray[T npy.Element](t *testing.T, c *golden, name string) tensor.Dense[T] {
	t.Helper()
	array, err := npy.Get[T](c.expected, name)
	require.NoError(t, err)
	return array
}

func (c *golden) floats(t *testing.T, name string) []float64 {
	t.Helper()
	return goldenArray[float64](t, c, name).Data
}

func (c *golden) chain(t *testing.T) *automaton.Chain {
	t.Helper()
	chain, err := automaton.Compile(c.graph, c.model)
	require.NoError(t, err)
	return chain
}

// stepLimit returns the case's number of moves as the solver takes it.
func (c *golden) stepLimit() int {
	if c.Steps == 0 {
		return automaton.NoMoves
	}
	return c.Steps
}

// params returns routing params that hold the given arrays.
func (c *golden) params(move, special []float64) *automaton.RoutingParams {
	p := c.model.Params.Clone()
	copy(p.Move().Data, move)
	copy(p.Special().Data, special)
	return p
}

// requireNear fails on NaN, which require.InDelta does not.
func requireNear(t *testing.T, what string, want, got []float64, tolerance float64) {
	t.Helper()
	require.Len(t, got, len(want), what)
	for i := range want {
		if !(math.Abs(want[i]-got[i]) <= tolerance) {
			t.Fatalf("%s[%d] is %v, not %v", what, i, got[i], want[i])
		}
	}
}

func TestGoldenEncoding(t *testing.T) {
	eachGolden(t, func(t *testing.T, c *golden) {
		builder := c.model.Params.Builder()
		enc, err := builder.EncodeGraph(c.graph)
		require.NoError(t, err)
		var inRouteOf []int32
		for i, route := range builder.InRoutes() {
			inRouteOf = append(inRouteOf, slices.Repeat([]int32{int32(i)}, len(route.Out))...)
		}
		indices := map[string][]int32{
			"initial_to_special": enc.InitialToSpecial, "in_tagged_to_special": enc.InTaggedToSpecial,
			"in_tagged_node_indices": enc.InTaggedNodes, "in_out_route_to_in_route": inRouteOf,
		}
		for name, op := range map[string]sparse.COO{"initial_to_in_tagged": enc.InitialToInTagged, "in_tagged_to_in_tagged": enc.InTaggedToInTagged} {
			indices[name+"_route"], indices[name+"_source"], indices[name+"_target"] = op.In[0], op.Out[0], op.Out[1]
			requireNear(t, name+"_weight", c.floats(t, name+"_weight"), op.Values, 0)
		}
		for name, got := range indices {
			want := goldenArray[int32](t, c, name).Data
			require.True(t, slices.Equal(want, got), "%s is\n%v, not\n%v", name, got, want)
		}
	})
}

func TestGoldenProbability(t *testing.T) {
	eachGolden(t, func(t *testing.T, c *golden) {
		check := func(name string, opts automaton.Options) {
			result, err := c.chain(t).Solve(t.Context(), opts)
			require.NoError(t, err)
			var got []float64
			for _, row := range result.Rows {
				for node := range int32(c.graph.NumNodes()) {
					got = append(got, row.At(node))
				}
			}
			requireNear(t, name+" by "+opts.Engine.String(), c.floats(t, name), got, probabilityTolerance)
		}
		check("probability", automaton.Options{})
		check("probability", automaton.Options{Engine: automaton.Iteration})
		check("probability_steps", automaton.Options{Steps: c.stepLimit()})
	})
}

func TestGoldenUnroll(t *testing.T) {
	eachGolden(t, func(t *testing.T, c *golden) {
		enc, err := c.model.Params.Builder().EncodeGraph(c.graph)
		require.NoError(t, err)
		chain, err := c.model.Chain(enc)
		require.NoError(t, err)
		u, err := chain.Unroll(t.Context(), c.UnrollNode, 0, c.UnrollSteps)
		require.NoError(t, err)

		// The reference does not divide by the sums, so each action multiplies its mass by theirs.
		growth := 1.0
		if !c.Normalized {
			sums := c.model.Params.Sum().Data
			if growth = sums[0]; slices.Max(sums)-slices.Min(sums) > roundingTolerance {
				t.Skip("distributions with different sums make the reference's unroll that of another chain")
			}
		}
		// The recorded arrays have only the model's own actions, after the given number of states.
		check := func(name string, got tensor.Dense[float64], states, firstTime int) {
			want, actions := goldenArray[float64](t, c, name), c.model.Params.Builder().Actions()
			width, rows := got.Shape[2], got.Shape[1]
			var picked []float64
			for at := range got.Shape[0] * rows {
				scale, now := math.Pow(growth, float64(firstTime+at/rows)), got.Data[at*width:]
				for _, mass := range now[:states] {
					picked = append(picked, scale*mass)
				}
				for i := 0; width > states && i < len(actions); i++ {
					sum, column := 0.0, states+int(actions[i])
					if at >= rows {
						sum = picked[len(picked)-rows*(states+len(actions))] - scale*got.Data[(at-rows)*width+column]
					}
					picked = append(picked, sum+scale*now[column])
				}
			}
			requireNear(t, name, want.Data, picked, roundingTolerance*math.Pow(growth, float64(c.UnrollSteps)))
		}
		check("unroll_initial_special", tensor.Of(u.InitialSpecial, 1, 1, len(u.InitialSpecial)), 0, 1)
		check("unroll_in_tagged_states", u.InTaggedStates, len(u.StartStates), 1)
		check("unroll_in_tagged_special", u.InTaggedSpecial, 0, 1)
		if c.expected.Has("unroll_per_node") {
			check("unroll_per_node", u.PerNode(), len(u.StartStates), 0)
		}
	})
}

func TestGoldenSoftmaxAndGates(t *testing.T) {
	eachGolden(t, func(t *testing.T, c *golden) {
		check := func(name string, got *automaton.RoutingParams) {
			requireNear(t, name+"_out_move", c.floats(t, name+"_out_move"), got.Move().Data, roundingTolerance)
			requireNear(t, name+"_out_special", c.floats(t, name+"_out_special"), got.Special().Data, roundingTolerance)
		}
		if c.expected.Has("softmax_in_move") {
			check("softmax", c.params(c.floats(t, "softmax_in_move"), c.floats(t, "softmax_in_special")).Softmax())
		}
		if c.expected.Has("gates_in_move") {
			var special []float64
			backtrack := c.floats(t, "gates_in_backtrack")
			for i, accept := range c.floats(t, "gates_in_accept") {
				special = append(special, accept, backtrack[i], 0)
			}
			probs, err := c.params(c.floats(t, "gates_in_move"), special).Gates()
			require.NoError(t, err)
			check("gates", probs)
		}
	})
}
