package sparse_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/sparse"
)

var noLimit = sparse.Budget{Updates: math.MaxInt32, Blocks: math.MaxInt32}

// randomChain has two layers and one absorbing column, which every row can reach.
func randomChain(r *rand.Rand, rows, size, degree int) *sparse.BlockMatrix {
	const blocks = 3
	m := &sparse.BlockMatrix{Size: size, Cols: rows + 1, Start: []int32{0}}
	for range 2 {
		table := make([]float64, blocks*size*size)
		for row := range slices.Chunk(table, size) {
			for i := range row {
				row[i] = r.Float64()
			}
			floats.Scale(1/floats.Sum(row), row)
		}
		m.Tables = append(m.Tables, table)
	}
	for range rows {
		moves := r.IntN(degree + 1)
		for k := range moves + 1 {
			e := sparse.Entry{Col: int32(r.IntN(rows)), Block: r.Int32N(blocks), Scale: 1 / float64(moves+1)}
			if k == 0 {
				e.Col = int32(rows)
			}
			m.Entries = append(m.Entries, e)
		}
		m.Start = append(m.Start, int32(len(m.Entries)))
	}
	return m
}

func TestLUAgreesWithADenseSolve(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRand(t)
		m := randomChain(r, 1+r.IntN(15), 1+r.IntN(sparse.MaxBlockSize), 4)
		if r.IntN(4) == 0 { // enough fill to be ordered by bits, in several words
			m = randomChain(r, 70+r.IntN(80), 1, 12)
		}
		n, lanes := m.Cols*m.Size, []int{1, sparse.Lanes}[r.IntN(2)]
		weights := slices.Repeat([][]float64{{1, 0}}, m.Rows())
		weigh := func(row int32) []float64 { return weights[row] }
		ordering := must(sparse.Order(t.Context(), m, noLimit))
		lu, fresh := must(sparse.NewLU(m, ordering)), must(sparse.NewLU(m, ordering))
		require.NoError(t, lu.Factor(t.Context(), weigh))
		changed := r.IntN(m.Rows())
		weights[changed] = []float64{0.25, 0.75}
		lu.Invalidate(int32(changed))
		require.NoError(t, lu.Factor(t.Context(), weigh))
		require.NoError(t, fresh.Factor(t.Context(), weigh))

		// With the absorbing states as rows that lead nowhere, both solves are with I − [Q R].
		system := mat.NewDense(n, n, nil)
		for layer := range 2 {
			for i, dense := 0, must(m.Dense(layer)); i < m.Rows()*m.Size; i++ {
				floats.AddScaled(system.RawRowView(i), -weights[i/m.Size][layer], dense.RawRowView(i))
			}
		}
		for i := range n {
			system.RawRowView(i)[i]++
		}
		b := mat.NewDense(n, lanes, nil)
		var seeds []sparse.Seed
		for range 5 {
			seed := sparse.Seed{State: int32(r.IntN(n)), Lane: int32(r.IntN(lanes)), Mass: r.Float64()}
			seeds = append(seeds, seed)
			b.RawRowView(int(seed.State))[seed.Lane] += seed.Mass
		}

		var want mat.Dense
		x, again := slices.Repeat([]float64{math.NaN()}, n*lanes), make([]float64, n*lanes)
		require.NoError(t, want.Solve(system.T(), b))
		require.NoError(t, lu.Visits(x, seeds, new(sparse.Workspace)))
		require.True(t, mat.EqualApprox(&want, mat.NewDense(n, lanes, x), 1e-12))
		require.NoError(t, fresh.Visits(again, seeds, new(sparse.Workspace)))
		require.Equal(t, again, x, "refactorising is factorising")

		clear(again)
		visited := must(lu.FewVisits(again, seeds, nil))
		require.Equal(t, x, again)
		for row := range m.Rows() {
			require.Equal(t, floats.Max(x[row*m.Size*lanes:][:m.Size*lanes]) > 0, slices.Contains(visited, int32(row)))
		}

		if m.Size == 1 && lanes == 1 {
			for state, visits := range must(must(sparse.FactorWide(t.Context(), m, ordering, weigh)).Visits(seeds)) {
				again[state] = visits.Float64()
			}
			require.True(t, floats.EqualApprox(x, again, 1e-12))
		}

		require.NoError(t, want.Solve(system, b))
		require.NoError(t, lu.Values(b.RawMatrix().Data))
		require.True(t, mat.EqualApprox(&want, b, 1e-12))
	})
}

func TestSplitKeepsTheMatrix(t *testing.T) {
	m := randomChain(rand.New(rand.NewPCG(1, 1)), 5, 6, 3)
	clear(m.Tables[0][:30])
	for _, size := range []int{1, 2, 3, 6} {
		require.Equal(t, must(m.Dense(0)), must(must(m.Split(size)).Dense(0)))
	}
	require.Same(t, &m.Tables[0][0], &must(m.Split(1)).Tables[0][0], "a large table is not held twice")
	_, err := m.Split(4)
	require.ErrorContains(t, err, "do not split")
}

func TestOrderKeepsToItsBudget(t *testing.T) {
	expander := randomChain(rand.New(rand.NewPCG(1, 1)), 2000, 1, 10)
	_, err := sparse.Order(t.Context(), expander, sparse.Budget{Updates: 100_000, Blocks: math.MaxInt32})
	require.ErrorIs(t, err, sparse.ErrTooMuchFill)
	_, err = sparse.Order(t.Context(), expander, sparse.Budget{Updates: math.MaxInt32, Blocks: 20_000})
	require.ErrorIs(t, err, sparse.ErrTooMuchFill)
}

func TestLURefusesMisuse(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	m, other := randomChain(r, 6, 2, 3), randomChain(r, 6, 2, 3)
	ordering := must(sparse.Order(t.Context(), m, noLimit))
	_, err := sparse.NewLU(other, ordering)
	require.ErrorContains(t, err, "another pattern")

	lu := must(sparse.NewLU(m, ordering))
	require.ErrorContains(t, lu.Values(make([]float64, 14)), "not been factorised")
	require.NoError(t, lu.Factor(t.Context(), func(int32) []float64 { return []float64{1, 0} }))
	require.ErrorContains(t, lu.Values(make([]float64, 15)), "neither 1 nor")
	require.ErrorContains(t, lu.Visits(make([]float64, 14), []sparse.Seed{{State: 14}}, new(sparse.Workspace)), "outside the vector")

	require.ErrorContains(t, lu.Factor(t.Context(), nil), "weights")
	_, err = sparse.NewLU(m, nil)
	require.ErrorContains(t, err, "missing")
	_, err = sparse.Order(t.Context(), nil, noLimit)
	require.Error(t, err)

	other.Entries[0].Col = 99
	_, err = sparse.Order(t.Context(), other, noLimit)
	require.ErrorContains(t, err, "entry 0")
}
