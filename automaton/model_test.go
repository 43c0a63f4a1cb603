package automaton_test

import (
	"bytes"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func readModel(file []byte) (*automaton.Model, error) {
	return automaton.ReadModel(bytes.NewReader(file), int64(len(file)))
}

func TestAModelFileRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawProblem(t).model
		want.VariantWeights, want.StartDistribution = tensor.Dense[float64]{}, tensor.Dense[float64]{}
		want.Relation, want.Threshold, want.Sources = "R", 0.25, []string{"T0"}
		want.Meta, want.Arrays = map[string]any{"b": 1.0, "a": "x"}, map[string]tensor.Dense[float64]{"extra": tensor.Of([]float64{1, 2}, 2)}
		var file, again bytes.Buffer
		require.NoError(t, want.Write(&file))
		got := must(readModel(file.Bytes()))
		require.NoError(t, got.Write(&again))
		require.Equal(t, file.Bytes(), again.Bytes())
		require.Equal(t, want.Params.Values(), got.Params.Values())
		require.Equal(t, want.Params.Builder().Actions(), got.Params.Builder().Actions())
		got.Params = want.Params
		require.Equal(t, want, got)
	})
}

func TestAVersion1ModelOpensWhole(t *testing.T) {
	m, err := automaton.LoadModel(filepath.Join("..", "testdata", "v1", "model.npz"))
	require.NoError(t, err)
	require.Equal(t, automaton.Setup{Variants: automaton.SameLabel, StartStates: []int{1, 0}, BacktrackFails: 0.125}, m.Setup)
	require.Equal(t, []any{"Next", 0.25, []string{"cell"}}, []any{m.Relation, m.Threshold, m.Sources})
	require.Equal(t, map[string]any{"note": "kept"}, m.Meta)
	require.Equal(t, []float64{1.5, -2}, m.Arrays["extra"].Data)
	require.Equal(t, []automaton.Action{automaton.Finish, automaton.Fail}, m.Params.Builder().Actions())
	require.Equal(t, []graph.NodeType{{Name: "cell", In: []string{"left"}, Out: []string{"right"}}}, m.Params.Builder().Schema().Types())
	require.Len(t, m.Params.Values(), 32)
	for i, value := range m.Params.Values() {
		require.Equal(t, float64(i+1), value)
	}
}

// modelFile writes a one-state model with some arrays replaced, or left out if nil.
func modelFile(changes map[string]any) []byte {
	arrays := map[string]any{
		"schema": `[{"type": "T", "in": ["i"], "out": ["o"]}]`, "meta": `{"version": 1}`,
		"move": tensor.Of([]float64{1, 1}, 1, 2, 1, 1), "special": tensor.Of([]float64{1, 0, 0, 0, 0, 0}, 1, 2, 1, 3),
	}
	maps.Copy(arrays, changes)
	var file bytes.Buffer
	archive := npy.NewArchiveWriter(&file)
	for name, array := range arrays {
		switch array := array.(type) {
		case string:
			must(0, npy.Put(archive, name, tensor.Of([]byte(array), len(array))))
		case []string:
			must(0, npy.WriteStrings(must(archive.Create(name)), slices.Values(array), 8, len(array)))
		case tensor.Dense[float64]:
			must(0, npy.Put(archive, name, array))
		}
	}
	must(0, archive.Close())
	return file.Bytes()
}

func TestABadModelSaysWhatIsWrong(t *testing.T) {
	move := func(values ...float64) map[string]any {
		return map[string]any{"move": tensor.Of(values, 1, len(values), 1, 1)}
	}
	for want, changes := range map[string]map[string]any{
		`"move"`: {"move": nil},
		`"move" has the shape [1 3 1 1], but the schema needs [1 2 1 1]`: move(1, 1, 1),
		`node type "T" reached by "i", in state 0 of variant 0, hold -1`: move(-1, 1),
		`node type "T" at the start, in state 0 of variant 0, are all 0`: move(1, 0),
		"hold NaN":                  move(math.NaN(), 1),
		"hold +Inf":                 move(math.Inf(1), 1),
		"format version 2":          {"meta": `{"version": 2}`},
		`the action "STOP"`:         {"meta": `{"actions": ["STOP"]}`},
		"the start state is 1":      {"meta": `{"start_states": [1]}`},
		"do not fit a model with 1": {"meta": `{"variants": "same-label"}`},
		`array "schema"`:            {"schema": `[{"type": `},
		"two special actions":       {"special": tensor.Of([]float64{1, 1, 1, 1}, 1, 2, 1, 2)},
	} {
		_, err := readModel(modelFile(changes))
		require.ErrorContains(t, err, want)
	}
	require.Equal(t, automaton.DefaultBacktrackFails, must(readModel(modelFile(map[string]any{"meta": nil}))).BacktrackFails)
}

func TestAModelMayHoldArraysOfText(t *testing.T) {
	m, err := readModel(modelFile(map[string]any{"note": []string{"hello"}}))
	require.NoError(t, err)
	require.Empty(t, m.Arrays)
}

func FuzzReadModel(f *testing.F) {
	f.Add(`[{"type": "T", "in": ["i"], "out": ["o"]}]`, `{"actions": ["FAIL", "FINISH", "BACKTRACK"], "x": [1]}`)
	f.Fuzz(func(t *testing.T, schema, meta string) {
		if m, err := readModel(modelFile(map[string]any{"schema": schema, "meta": meta})); err == nil {
			require.NoError(t, m.Write(new(bytes.Buffer)))
		}
	})
}

func TestAModelForAnotherSchemaListsWhatItLacks(t *testing.T) {
	b := graph.NewBuilder(must(graph.NewSchema(
		graph.NodeType{Name: "T", In: []string{"i", "j"}, Out: []string{"o", "p", "unused"}}, graph.NodeType{Name: "U"})))
	node := b.AddNode(graph.Node{ID: "t", Type: "T"})
	b.AddNode(graph.Node{ID: "u", Type: "U"})
	b.Connect(node, "p", node, "j")
	_, err := automaton.Compile(must(b.Build()), must(readModel(modelFile(nil))))
	var mismatch *automaton.SchemaError
	require.ErrorAs(t, err, &mismatch)
	require.Equal(t, []string{`node type "U"`, `in-edge type "j" of "T"`, `out-edge type "p" of "T"`}, mismatch.Missing)
}

func TestBadWeightsAndOptionsAreErrors(t *testing.T) {
	g := randomPlainGraph(2, 1)
	params := must(must(automaton.NewBuilder(g.Schema())).InitRoutingParams(automaton.Init{}))
	for want, setup := range map[string]automaton.Setup{
		"no variant weights":              {Variants: automaton.Given},
		"need [2 2 1]":                    {Variants: automaton.Given, VariantWeights: tensor.Of([]float64{1, 1}, 2, 1)},
		"the weights at [1 0] are all 0":  {Variants: automaton.Given, VariantWeights: tensor.Of([]float64{1, 1, 0, 1}, 2, 2, 1)},
		"the weights at [1] hold -1":      {StartDistribution: tensor.Of([]float64{1, -1}, 2, 1)},
		"must lie between 0 and 1, not 2": {BacktrackFails: 2},
	} {
		_, err := automaton.Compile(g, &automaton.Model{Params: params, Setup: setup})
		require.ErrorContains(t, err, want)
	}
	for want, opts := range map[string]automaton.Options{
		"outside the graph": {Starts: []int32{2}}, "no output 1": {Output: 1}, "cannot be negative": {Steps: -2},
		"tolerance": {Tolerance: math.NaN()}, "no shard 2": {Shard: automaton.Shard{Index: 2, Count: 2}},
	} {
		_, err := walkOn(t, g).Solve(t.Context(), opts)
		require.ErrorContains(t, err, want)
	}
}

func TestWeightsOfAnyScaleGiveTheSameWalk(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		nodes, opts := p.graph.NumNodes(), automaton.Options{Starts: []int32{0}}
		want := p.solve(t, opts)[0]
		floats.Scale(rapid.SampledFrom([]float64{1e308, 1e-305}).Draw(t, "scale"), p.model.Params.Values())
		requireNear(t, flatten(want, nodes), flatten(p.solve(t, opts)[0], nodes), 1e-13)
	})
}

func TestInitDrawsAroundItsMean(t *testing.T) {
	b := must(automaton.NewBuilder(randomPlainGraph(2, 1).Schema()))
	init := automaton.Init{States: 2, StateChange: 0.2}
	mean := must(b.InitRoutingParams(init))
	requireNear(t, []float64{0.38, 0.095, 0.095, 0.38}, mean.Move().At(0, 0), 1e-15)
	requireNear(t, []float64{0.38, 0.38, 0.38, 0.38}, mean.Max().Data, 1e-15)

	const draws = 400
	init.Noise = 0.01
	average := make([]float64, len(mean.Values()))
	for init.Seed = range uint64(draws) {
		p := must(b.InitRoutingParams(init))
		require.NotEqual(t, mean.Values(), p.Values())
		requireNear(t, []float64{1, 1, 1, 1}, p.Sum().Data, 1e-14)
		floats.AddScaled(average, 1.0/draws, p.Values())
	}
	// A draw's variance is at most 0.25/101, so this is five standard errors.
	requireNear(t, mean.Values(), average, 5*0.05/math.Sqrt(draws))
}
