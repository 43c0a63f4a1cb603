package flow

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/graph/syntax"
)

// The plain twin is the textbook's: push sets of reaching events forwards until nothing changes.
func TestLastMatchesReachingDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const blocks = 6
		var g Graph
		var events []Event
		for range blocks {
			b := g.NewBlock()
			for _, role := range rapid.SliceOfN(rapid.SampledFrom([]Role{Asks, Asks | Writes, Writes}), 0, 3).Draw(t, "roles") {
				events = append(events, Event{b, role, &syntax.Node{Line: len(events)}})
			}
		}
		jumps := rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Range(1, blocks), 2, 2), 0, 12).Draw(t, "jumps")
		for _, j := range jumps {
			g.Jump(Block(j[0]), Block(j[1]))
		}

		want := map[syntax.Link]bool{}
		var atEnd [blocks + 1]map[*syntax.Node]bool
		for i := range blocks * (blocks + 1) {
			b, reaching := int32(i%blocks+1), map[*syntax.Node]bool{}
			for _, j := range jumps {
				if j[1] == b {
					maps.Copy(reaching, atEnd[j[0]])
				}
			}
			for _, e := range events {
				if e.Block == Block(b) && e.Role&Asks != 0 {
					for n := range reaching {
						want[syntax.Link{e.Node, n}] = true
					}
				}
				if e.Block == Block(b) && e.Role&Writes != 0 {
					reaching = map[*syntax.Node]bool{e.Node: true}
				}
			}
			atEnd[b] = reaching
		}

		links, err := g.Last(nil, events, Writes)
		require.NoError(t, err)
		require.Len(t, links, len(want))
		for _, link := range links {
			require.True(t, want[link])
		}
	})
}
