package train

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
	"github.com/gfsa-go/gfsa/internal/rng"
)

func programs(t testing.TB, seed uint64, count, size int) (graphs []*graph.Graph) {
	for i := range count {
		g, err := python.Generate(seed, i, size)
		require.NoError(t, err)
		graphs = append(graphs, g)
	}
	return graphs
}

func stream(graphs ...*graph.Graph) iter.Seq2[*graph.Graph, error] {
	return func(yield func(*graph.Graph, error) bool) {
		for _, g := range graphs {
			if !yield(g, nil) {
				return
			}
		}
	}
}

// familyTree returns a random tree of "parent" edges that carries the relation "grandparent".
// It also has an edge of the given type, which means nothing.
func familyTree(t testing.TB, seed uint64, people int, other string) *graph.Graph {
	b, random := graph.NewBuilder(nil), rng.New(seed)
	parents := make([]graph.NodeID, people)
	var pairs []graph.Pair
	for i := range graph.NodeID(people) {
		if b.Node(fmt.Sprint(i)); i == 0 {
			continue
		}
		parents[i] = graph.NodeID(random.Intn(int(i)))
		if b.Link(i, "parent", parents[i]); parents[i] != 0 {
			pairs = append(pairs, graph.Pair{i, parents[parents[i]]})
		}
	}
	b.Link(1, other, graph.NodeID(people-1))
	b.SetRelation("grandparent", pairs)
	g, err := b.Build()
	require.NoError(t, err)
	return g
}

func familyTrees(t testing.TB) (graphs []*graph.Graph) {
	for i := range 12 {
		graphs = append(graphs, familyTree(t, uint64(i), 12, []string{"likes", "owes"}[i%2]))
	}
	return graphs
}

func bytesOf(t *testing.T, m *automaton.Model) []byte {
	var file bytes.Buffer
	require.NoError(t, m.Write(&file))
	return file.Bytes()
}

func TestLearnsFromPlainGraphsOfDifferentSchemasAndStopsEarly(t *testing.T) {
	result, err := OnGraphs(t.Context(), stream(familyTrees(t)...), "grandparent", Options{Updates: 100_000, States: 4})
	require.NoError(t, err)
	assert.True(t, result.Perfect)
	assert.Less(t, result.Updates, 5000)
	unseen, err := Evaluate(t.Context(), result.Model, stream(familyTree(t, 99, 200, "owes")), "grandparent", 0)
	require.NoError(t, err)
	assert.Equal(t, 1.0, unseen.F1())
	assert.Greater(t, unseen.Found, 150)
}

func TestLearnsFromOneGraph(t *testing.T) {
	result, err := OnGraphs(t.Context(), stream(familyTree(t, 1, 40, "likes")), "grandparent", Options{Updates: 600, States: 4})
	require.NoError(t, err)
	assert.Positive(t, result.Validation.Found)
	assert.Equal(t, 1.0, result.Validation.F1())
}

func TestUpdatesGiveTheSameBytesOnAnyThreads(t *testing.T) {
	graphs := programs(t, 1, 10, 30)
	model := func(seed uint64, threads int) []byte {
		result, err := OnGraphs(t.Context(), stream(graphs...), python.LastWrite, Options{Updates: 14, Seed: seed, Threads: threads})
		require.NoError(t, err)
		assert.LessOrEqual(t, result.Updates, 14)
		assert.Equal(t, automaton.SameLabel, result.Model.Variants)
		assert.Equal(t, []string{"Name"}, result.Model.Sources)
		return bytesOf(t, result.Model)
	}
	want := model(1, 1)
	assert.Equal(t, want, model(1, 5))
	assert.NotEqual(t, want, model(2, 1))
}

func TestCancellingKeepsTheBestAndResumingIsNoWorse(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	graphs := stream(familyTrees(t)...)
	var reported *automaton.Model
	first, err := OnGraphs(ctx, graphs, "grandparent", Options{Updates: 1000, States: 4, Progress: func(p Progress) error {
		reported = p.Best.Model
		cancel()
		return nil
	}})
	require.ErrorIs(t, err, context.Canceled)
	assert.Same(t, reported, first.Model)

	second, err := OnGraphs(t.Context(), graphs, "grandparent", Options{Updates: 4, Resume: first.Model, Seed: 5})
	require.NoError(t, err)
	assert.Greater(t, first.Validation.F1(), 0.9)
	assert.GreaterOrEqual(t, second.Validation.F1(), first.Validation.F1())

	_, err = OnGraphs(t.Context(), graphs, "grandparent", Options{Resume: first.Model, States: 2})
	assert.ErrorContains(t, err, "cannot change")
}

func TestDraftsOutliveAnEarlyStopAndChangeNoFinishedRun(t *testing.T) {
	defer func(wait time.Duration) { firstDraft = wait }(firstDraft)
	graphs := stream(familyTrees(t)...)
	var drafts []*automaton.Model
	finished := func(wait time.Duration) []byte {
		firstDraft, drafts = wait, nil
		result, err := OnGraphs(t.Context(), graphs, "grandparent", Options{Updates: 40, Draft: func(m *automaton.Model) error {
			drafts = append(drafts, m)
			return nil
		}})
		require.NoError(t, err)
		assert.Equal(t, wait == 0, drafts != nil)
		return bytesOf(t, result.Model)
	}
	assert.Equal(t, finished(time.Hour), finished(0))

	ctx, cancel := context.WithCancel(t.Context())
	var draft *automaton.Model
	stopped, err := OnGraphs(ctx, graphs, "grandparent", Options{Updates: 1000, Threads: 1, Draft: func(m *automaton.Model) error {
		draft = m
		cancel()
		return nil
	}})
	require.ErrorIs(t, err, context.Canceled)
	assert.Same(t, draft, stopped.Model)
	assert.Equal(t, 1, stopped.Updates)
	assert.Positive(t, draft.Threshold)
	_, err = OnGraphs(t.Context(), graphs, "grandparent", Options{Updates: 2, Resume: draft})
	assert.NoError(t, err)
}

func TestTimeEndsAnEndlessDataSet(t *testing.T) {
	g := familyTree(t, 1, 12, "likes")
	endless := func(yield func(*graph.Graph, error) bool) {
		for yield(g, nil) {
			time.Sleep(time.Millisecond)
		}
	}
	result, err := OnGraphs(t.Context(), endless, "grandparent", Options{Time: 200 * time.Millisecond})
	if !errors.Is(err, ErrOutOfTime) { // as it may be on a busy machine
		require.NoError(t, err)
		assert.Contains(t, result.Notes[0], "could be read in the time")
	}
}

func TestBadRequests(t *testing.T) {
	graphs := stream(familyTrees(t)...)
	_, err := OnGraphs(t.Context(), graphs, "cousin", Options{})
	assert.EqualError(t, err, `the data has no relation "cousin": it has grandparent`)
	_, err = OnGraphs(t.Context(), graphs, "grandparent", Options{Updates: -1})
	assert.ErrorContains(t, err, "negative")
	_, err = OnGraphs(t.Context(), graphs, "grandparent", Options{Time: 1})
	assert.ErrorIs(t, err, ErrOutOfTime)
	_, err = OnGraphs(t.Context(), stream(familyTree(t, 0, 2, "likes")), "grandparent", Options{})
	assert.ErrorContains(t, err, "no pairs")
}

func TestEvaluateMissesPairsFromOtherSources(t *testing.T) {
	graphs := programs(t, 1, 3, 30)
	result, err := OnGraphs(t.Context(), stream(graphs...), python.LastWrite, Options{Updates: 1})
	require.NoError(t, err)
	result.Model.Sources = []string{"Module"}
	got, err := Evaluate(t.Context(), result.Model, stream(graphs[0], familyTree(t, 0, 3, "likes")), python.LastWrite, 0)
	require.NoError(t, err)
	pairs, _ := graphs[0].Relation(python.LastWrite)
	assert.Equal(t, []int{0, len(pairs), 1, 1}, []int{got.Found, got.Missed, got.Graphs, got.Unlabelled})
}

func BenchmarkUpdate(b *testing.B) {
	graphs := programs(b, 1, 20, python.DefaultSize)
	b.ResetTimer()
	_, err := OnGraphs(b.Context(), stream(graphs...), python.LastWrite, Options{Updates: b.N, Threads: 1})
	require.NoError(b, err)
}
