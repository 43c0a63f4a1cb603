package format

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/graph"
)

func read(t testing.TB, text string, opts Options) (*graph.Graph, error) {
	r, err := NewReader(strings.NewReader(text), "in", opts)
	if err != nil {
		return nil, err
	}
	return r.Graph(t.Context())
}

// samples hold 3 nodes and 3 edges, two of which mirror each other.
var samples = []string{
	"a b\nb a\na c",
	"\ufeffTitle\r\n\r\nTarget;Source\r\nb;a\r\na;b\r\nc;a\r\n",
	"1\tr\t2\n2\tr\t1\n1\tr\t3\n",
	"digraph { a -> {b c}; b:p -> a } // end",
	"%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n2 1\n1 3\n",
	`<graphml><graph><node id="a"><graph><node id="b"/></graph></node><edge id="e" source="a" target="b"/>
	<edge id="e" source="b" target="a"/><edge source="a" target="c"/></graph></graphml>`,
	`{"links":[{"source":1,"target":2},{"source":2,"target":1},{"source":1,"target":3}]}`,
}

func TestReciprocalEdges(t *testing.T) {
	for _, text := range samples {
		for undirected, edges := range map[bool]int{false: 3, true: 2} {
			g, err := read(t, text, Options{Undirected: undirected})
			require.NoError(t, err, text)
			require.Equal(t, []int{3, edges}, []int{g.NumNodes(), g.NumEdges()}, text)
		}
	}
}

func TestHostileNamesRoundTrip(t *testing.T) {
	table := []byte("source,target,probability\n")
	names := []string{"</script><img src=x onerror=alert(1)>", `a\`, `"q\"`, "=1+1", "'-2", "#x", " a,b ", "a\\\nb"}
	for _, name := range names {
		table = append(AppendCell(table, name, ','), ",hub,0.5\n"...)
	}
	g, err := read(t, string(table), Options{})
	require.NoError(t, err)
	for i, name := range names {
		require.Equal(t, name, g.ID(g.Edge(i).Source))
	}
	for _, file := range []string{"g.json", "g.jsonl.gz", "g.graphml", "g.dot"} {
		var out bytes.Buffer
		w, err := NewWriter(&out, file, WriteOptions{})
		require.NoError(t, err)
		require.NoError(t, w.Write(t.Context(), g))
		back, err := read(t, out.String(), Options{})
		require.NoError(t, err, file)
		for i, name := range names {
			require.Equal(t, g.Edge(i), back.Edge(i), file)
			require.Equal(t, name, back.ID(back.Edge(i).Source), file)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g, err := read(t, text, Options{})
		require.NotEqual(t, g == nil, err == nil)
	})
}
