package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/pad"
)

func TestALargeBatchIsAnnouncedWithWhatWouldShrinkIt(t *testing.T) {
	require.Empty(t, adviseOnSize(&pad.Arrangement{ExampleBytes: 1e6, DerivedBytes: 1e7, Padding: 0.9}, 0))
	require.Regexp(t, `^writing 2.86 GB; 2.8 GB is derived .* --top K .* --pad-nodes`,
		adviseOnSize(&pad.Arrangement{ExampleBytes: 6e7, DerivedBytes: 28e8, Padding: 0.9}, 0))
	require.Equal(t, "writing 300 MB", adviseOnSize(&pad.Arrangement{ExampleBytes: 1e8, DerivedBytes: 2e8}, 50))
}

func batchManual(t *testing.T) string {
	text, err := os.ReadFile("../../docs/batches.md")
	require.NoError(t, err)
	return string(text)
}

func TestBatchManualNamesEveryArray(t *testing.T) {
	file, err := os.ReadFile(filepath.Join(examples, "v1", "batch.npz"))
	require.NoError(t, err)
	archive, err := npy.OpenArchive(strings.NewReader(string(file)), int64(len(file)))
	require.NoError(t, err)
	manual := batchManual(t)
	for _, name := range archive.Names() {
		require.True(t, strings.Contains(manual, "`"+filepath.Base(name)+"`"), name)
	}
}

func TestBatchManualSolvesInNumPy(t *testing.T) {
	if exec.Command("python3", "-c", "import numpy").Run() != nil {
		t.Skip("needs python3 with numpy")
	}
	_, script, _ := strings.Cut(batchManual(t), "```python\n")
	script, _, _ = strings.Cut(script, "```")
	script += `
want = np.load("solve.npy")
assert want.max() > 0
np.testing.assert_allclose([solve("batch.npz", i) for i in range(len(want))], want, rtol=0, atol=1e-9)
np.testing.assert_allclose(np.load("batch.npz")["derived"], want, rtol=0, atol=1e-9)
`
	dir := t.TempDir()
	for name, text := range map[string]string{
		"check.py": script, "one.tsv": "a\tr\tb\nb\ts\tc\nb\ts\ta\n", "two.tsv": "x\tt\ty\ny\tr\tz\nx\tr\tx\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for _, line := range []string{
		"gfsa generate programs --count 2 --size 16 -o programs.jsonl",
		"gfsa init programs.jsonl --states 2 --variants same-label --seed 1 -o model.npz",
		"gfsa graph one.tsv two.tsv -o plain.jsonl",
		"set -- programs.jsonl --model model.npz --start-state 1 --pad-nodes 30",
		"set -- plain.jsonl --path '(r|^t)+/s?' --pad-nodes 4",
		"set -- plain.jsonl --path 'r+|s' --continue 1 --backtrack-fails 0.5 --pad-nodes 4 --undirected",
	} {
		if strings.HasPrefix(line, "set") {
			line += ` && gfsa batch "$@" -o batch.npz && gfsa solve "$@" -o solve.npy && python3 check.py`
		}
		out, err := shell(t, dir, line).CombinedOutput()
		require.NoError(t, err, "%s\n%s", line, out)
	}
	_, err := pad.Load(filepath.Join(dir, "batch.npz"))
	require.NoError(t, err)
}
