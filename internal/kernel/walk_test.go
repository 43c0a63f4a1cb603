//go:build amd64 && !purego

package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func randomRoutes(r *rand.Rand, weighted bool) *Routes {
	const rows, groups = 9, 3
	routes := &Routes{States: 1 + r.Uint32N(4)}
	choice := func() uint32 {
		if r.IntN(4) == 0 {
			return (Stop + r.Uint32N(4)) << GroupBits
		}
		return r.Uint32N(routes.States)<<GroupBits | r.Uint32N(groups)
	}
	for range rows {
		place := Place{Choices: uint32(len(routes.Choices)), Width: 1 + r.Uint32N(5), Groups: uint32(len(routes.Links)), Label: r.Int32N(3)}
		for range 2 * routes.States * place.Width {
			routes.Choices = append(routes.Choices, Slot{r.Uint64(), choice(), choice()})
		}
		routes.Places, routes.Links = append(routes.Places, place), append(routes.Links, make([]uint32, 2*groups)...)
		for group := range uint32(groups) {
			first, count := len(routes.Links), 1+r.Uint32N(4)
			if weighted {
				first = len(routes.Weighted)
			}
			copy(routes.Links[place.Groups+2*group:], []uint32{uint32(first), count})
			for range count {
				if weighted {
					routes.Weighted = append(routes.Weighted, Slot{r.Uint64(), r.Uint32N(rows), r.Uint32N(rows)})
				} else {
					routes.Links = append(routes.Links, r.Uint32N(rows))
				}
			}
		}
	}
	return routes
}

func TestAdvanceMatchesItsPlainLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		routes, n := randomRoutes(r, rapid.Bool().Draw(t, "weighted")), rapid.SampledFrom([]int{0, 1, 8, 63, 64, 65, 200, 301}).Draw(t, "walkers")
		// The first and last walkers, and the last word, are guards.
		want, wantStopped := make([]Walker, n+2), slices.Repeat([]uint64{r.Uint64()}, (n+63)/64+1)
		for i := range want {
			want[i] = Walker{r.Uint64(), r.Uint32N(uint32(len(routes.Places))), r.Uint32N(routes.States), r.Int32N(4) - 1, uint16(i), 7}
		}
		got, gotStopped := slices.Clone(want), slices.Clone(wantStopped)
		routes.advance(want[1:n+1], wantStopped[:len(wantStopped)-1])
		routes.advanceBy(rapid.SampledFrom([]*walkSet{&walkScalar, fastestWalk()}).Draw(t, "kernels"), got[1:n+1], gotStopped[:len(gotStopped)-1])
		require.Equal(t, want, got)
		require.Equal(t, wantStopped, gotStopped)
	})
}
