package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkProcess times whole runs of the real program, from its start to its exit.
func BenchmarkProcess(b *testing.B) {
	dir := b.TempDir()
	program := filepath.Join(dir, "gfsa.exe")
	build := exec.Command("go", "build", "-o", program, "../../cmd/gfsa")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	require.NoError(b, build.Run())
	run := func(b *testing.B, line string) {
		cmd := exec.Command(program, strings.Fields(line)...)
		cmd.Dir = dir
		require.NoError(b, cmd.Run(), line)
	}
	run(b, "generate programs --count 1 --size 190 -o small.json")
	run(b, "generate programs --count 1 --size 760 -o large.json")
	run(b, "generate programs --count 200 -o set.jsonl.gz")
	run(b, "init small.json --variants same-label -o m.npz")

	for _, c := range []struct{ name, line string }{
		{"version", "version"},
		{"solve-256", "solve small.json --model m.npz -o out.npy"},
		{"solve-1024", "solve large.json --model m.npz -o out.npy"},
		{"solve-1024-text", "solve large.json --model m.npz -o out.tsv"},
		{"solve-data-set", "solve set.jsonl.gz --model m.npz --top 5 -o out.npz"},
		{"walks", "sample large.json --model m.npz --rollouts 100 --walks walks.txt"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				run(b, c.line)
			}
		})
	}
}
