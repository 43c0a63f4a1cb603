package pad_test

import (
	"context"
	"errors"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
	"github.com/gfsa-go/gfsa/pad"
)

// nameIDs returns the number of each candidate's name.
func nameIDs(m *pad.Misuse) map[graph.NodeID]int32 {
	ids := map[graph.NodeID]int32{}
	for k, value := range m.CandidateIDs.Values {
		if value != 0 {
			ids[m.CandidateIDs.In[0][k]] = m.CandidateIDs.Out[0][k]
		}
	}
	return ids
}

// labelsOf returns the labels of an example, which are those of g but for the bug.
func labelsOf(t *testing.T, g *graph.Graph, e *pad.Example) []string {
	labels := make([]string, g.NumNodes())
	for node := range labels {
		labels[node] = g.Label(graph.NodeID(node))
	}
	if bug := e.Misuse.Bug; bug != pad.NoBug {
		for node, number := range e.Graph.Labels {
			if node != bug && number == e.Graph.Labels[bug] {
				labels[bug] = labels[node]
			}
		}
		require.NotEqual(t, g.Label(graph.NodeID(bug)), labels[bug])
	}
	return labels
}

func TestMisuseOfGeneratedFunctions(t *testing.T) {
	builder := builderOf(t, python.Paper.Schema())
	var examples []*pad.Example
	var set pad.Set
	defer set.Close()
	bugs := 0
	for i := range 40 {
		g, err := python.Generate(3, i, 80)
		require.NoError(t, err)
		e, err := pad.NewMisuse(g, i, builder, pad.MisuseOptions{Seed: 1, Clean: 0.5}, python.LastWrite, python.NextControlFlow)
		if errors.Is(err, pad.ErrNoVariables) {
			continue
		}
		require.NoError(t, err)
		require.NoError(t, set.Add(e))
		examples = append(examples, e)
		require.NotContains(t, e.Edges.In[0], int32(0), "LastWrite gives the bug away")

		m, labels, ids := e.Misuse, labelsOf(t, g, e), nameIDs(e.Misuse)
		right, tokens := "", map[[2]int32]float64{}
		if m.Bug != pad.NoBug {
			bugs, right = bugs+1, g.Label(graph.NodeID(m.Bug))
			require.True(t, m.Candidates[m.Bug])
		}
		require.Equal(t, m.Bug != pad.NoBug, slices.Contains(m.Repairs, true))
		require.Equal(t, m.Bug != pad.NoBug, m.RepairID != 0)
		for node := range graph.NodeID(g.NumNodes()) {
			require.Equal(t, m.Candidates[node], ids[node] > 0)
			require.Equal(t, m.Candidates[node] && labels[node] == right, m.Repairs[node])
			require.Equal(t, m.Repairs[node], m.Candidates[node] && int(ids[node]) == m.RepairID)
			for other, id := range ids {
				require.True(t, !m.Candidates[node] || (labels[other] == labels[node]) == (id == ids[node]))
			}
			for _, id := range pad.Tokenize(labels[node]) {
				tokens[[2]int32{id, node}]++
			}
		}
		require.Len(t, tokens, e.Sizes.Tokens)
		for k, count := range m.Tokens.Values {
			require.Equal(t, tokens[[2]int32{m.Tokens.In[0][k], m.Tokens.Out[0][k]}], count)
		}
	}
	require.True(t, 0 < bugs && bugs < len(examples))

	cfg := pad.Config{Nodes: 200, Tokens: 300}
	padded, err := examples[0].Pad(cfg)
	require.NoError(t, err)
	require.Equal(t, []int{200, 200, 200, 300},
		[]int{len(padded.Misuse.Candidates), len(padded.Misuse.Repairs), padded.Misuse.CandidateIDs.Len(), padded.Misuse.Tokens.Len()})
	require.Equal(t, examples[0].Misuse.Bug, padded.Misuse.Bug)
	_, err = examples[0].Pad(pad.Config{Tokens: 1})
	require.ErrorContains(t, err, "tokens, more than the 1")

	stacked, err := pad.Stack(examples, cfg, 64)
	require.NoError(t, err)
	require.EqualValues(t, pad.NoBug, array[int32](t, stacked, "bug_node").Data[63])
	f, _ := writeAndRead(t, &set, pad.WriteOptions{Plan: pad.Plan{Configs: []pad.Config{cfg}, Batch: []int{64}}})
	requireSameArrays(t, stacked, f.Buckets[0])
}

func TestMisuseSwapsOnlyVariablesInScope(t *testing.T) {
	var parser python.Parser
	defer parser.Close()
	for source, want := range map[string]string{
		"def f(a, b):\n    return len(a)":                        "a>b",
		"def f(a):\n    b = 1\n    b += 1\n    return G":         "",
		"def f(a):\n    print(a)\n    late = 1\n    return late": "late>a",
		"def f(a, x):\n    return [a for x in G]":                "",
		"def f(a):\n    global g\n    g = 1\n    return a + g":   "",
		"def f(a):\n    return a\ndef g(b, c):\n    return c":    "c>b",
		"def f(a, b):\n    return a - b":                         "a>b b>a",
		"a = 1\nb = 2\nprint(a)":                                 "",
	} {
		results, err := parser.Graphs(context.Background(), "f.py", []byte(source), syntax.Options{})
		if errors.Is(err, python.ErrNoInterpreter) {
			t.Skip(err)
		}
		require.NoError(t, err)
		g, swaps := results[0].Graph, map[string]bool{}
		for seed := range uint64(16) {
			e, err := pad.NewMisuse(g, 0, builderOf(t, g.Schema()), pad.MisuseOptions{Seed: seed})
			if !errors.Is(err, pad.ErrNoVariables) {
				require.NoError(t, err)
				swaps[g.Label(graph.NodeID(e.Misuse.Bug))+">"+labelsOf(t, g, e)[e.Misuse.Bug]] = true
			}
		}
		require.Equal(t, want, strings.Join(slices.Sorted(maps.Keys(swaps)), " "), source)
	}
}

func TestTokenize(t *testing.T) {
	for identifier, words := range map[string]string{
		"parseHTTPServer2": "parse http server 2", "__init__": "init", "MAX_SIZE": "max size", "x10y": "x 10 y",
		"größeÄnderung": "größe änderung", "_": "_", "": "",
	} {
		var want []int32
		for word := range strings.FieldsSeq(words) {
			want = append(want, int32(crc32.ChecksumIEEE([]byte(word))%65536))
		}
		require.Equal(t, want, pad.Tokenize(identifier), identifier)
	}
}
