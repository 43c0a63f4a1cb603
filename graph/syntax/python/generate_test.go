package python

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/graph"
)

func TestGeneratedSourceParsesToTheSameGraph(t *testing.T) {
	p := newParser(t, Paper)
	for index := range 60 {
		want, err := Generate(7, index, MinSize+index*index/4)
		require.NoError(t, err)
		requireSameGraph(t, want, labelled(t, p, want.Origin().Source))
	}
}

func TestGeneratedProgramsHaveTheirSizeAndDefineWhatTheyUse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed, size := rapid.Uint64().Draw(t, "seed"), rapid.IntRange(MinSize, 600).Draw(t, "size")
		g, err := Generate(seed, 3, size)
		require.NoError(t, err)
		again, err := Generate(seed, 3, size)
		require.NoError(t, err)
		require.Equal(t, g.Origin(), again.Origin())

		for n := range g.NumNodes() {
			if !strings.HasSuffix(g.Node(graph.NodeID(n)).Type, "helper") {
				size--
			}
		}
		require.Zero(t, size)
		variables, err := Variables(g)
		require.NoError(t, err)
		for _, v := range variables {
			if v.Name[0] == 'v' && len(v.Uses) > 0 {
				require.Less(t, v.Writes[0], v.Uses[0])
			}
		}
	})
}

func TestGeneratedProgramsResembleThePapers(t *testing.T) {
	const count = 300
	means := map[string]float64{}
	for index := range count {
		g, err := Generate(1, index, DefaultSize)
		require.NoError(t, err)
		for n := range g.NumNodes() {
			means[g.Node(graph.NodeID(n)).Type] += 1.0 / count
		}
		for _, name := range allRelations {
			pairs, _ := g.Relation(name)
			means[name] += float64(len(pairs)) / count
		}
	}
	for name, want := range map[string]float64{ // over 2,000 of the authors' programs
		"Name": 70.6, "Assign": 14.8, "BinOp": 10.9, "Call": 16.2, "Constant": 8.1, "If": 1.81, "For": 0.85, "While": 0.93,
		LastRead: 63.7, LastWrite: 61.5, JumpsOutOf: 1.36,
	} {
		assert.InEpsilon(t, want, means[name], 0.2, name) // three standard errors of the rarest
	}
}

func TestGenerateChecksItsSize(t *testing.T) {
	for _, size := range []int{MinSize - 1, MaxSize + 1} {
		_, err := Generate(0, 0, size)
		assert.ErrorContains(t, err, "size must be from")
	}
	_, err := Generate(0, 0, MaxSize)
	assert.NoError(t, err)
}

func BenchmarkGenerate(b *testing.B) {
	for _, size := range []int{DefaultSize, 4 * DefaultSize} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for index := 0; b.Loop(); index++ {
				_, err := Generate(1, index, size)
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "programs/s")
		})
	}
}
