package format

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkFiles reads the files that the pattern in GFSA_GRAPHS matches.
func BenchmarkFiles(b *testing.B) {
	paths, err := filepath.Glob(cmp.Or(os.Getenv("GFSA_GRAPHS"), "testdata/firms.*"))
	require.NoError(b, err)
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			for b.Loop() {
				r, err := Open(path, Options{})
				require.NoError(b, err)
				for _, err := range r.Graphs(b.Context()) {
					require.NoError(b, err)
				}
				require.NoError(b, r.Close())
			}
		})
	}
}

func BenchmarkFormats(b *testing.B) {
	const nodes, edges = 10_000, 100_000
	var list []byte
	for i := range edges {
		list = fmt.Appendf(list, "%d %d\n", 1+i/10, 1+i*7919%nodes)
	}
	texts := map[Format]string{
		EdgeList:     string(list),
		Triples:      strings.ReplaceAll(string(list), " ", "\tr\t"),
		MatrixMarket: fmt.Sprintf("%%%%MatrixMarket matrix coordinate pattern general\n%d %d %d\n%s", nodes, nodes, edges, list),
	}
	g, err := read(b, texts[EdgeList], Options{})
	require.NoError(b, err)
	for _, f := range []Format{JSON, JSONL, GraphML, DOT} {
		write := func(b *testing.B, out io.Writer) {
			w, err := NewWriter(out, "", WriteOptions{Format: f})
			require.NoError(b, err)
			require.NoError(b, w.Write(b.Context(), g))
		}
		var text strings.Builder
		write(b, &text)
		texts[f] = text.String()
		b.Run("write/"+string(f), func(b *testing.B) {
			for b.Loop() {
				write(b, io.Discard)
			}
		})
	}
	for f, text := range texts {
		b.Run("read/"+string(f), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				_, err := read(b, text, Options{Format: f})
				require.NoError(b, err)
			}
		})
	}
}
