//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestStoppedTrainingLeavesAModelToResume(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			// No walk joins these pairs, so the training never stops by itself.
			require.NoError(t, os.WriteFile(filepath.Join(dir, "g.tsv"), []byte("a\tr\tb\nc\tr\td\ne\tr\tf\n"), 0o666))
			cmd := shell(t, dir, "exec gfsa train g.tsv --relation r --time 1h -o m.npz")
			require.NoError(t, cmd.Start())
			require.Eventually(t, func() bool {
				_, err := os.Stat(filepath.Join(dir, "m.npz"))
				return err == nil
			}, time.Minute, time.Millisecond)
			require.NoError(t, cmd.Process.Signal(signal))
			require.Error(t, cmd.Wait())

			out, err := shell(t, dir, "gfsa train g.tsv --resume --updates 2 -o m.npz").CombinedOutput()
			require.NoError(t, err, "%s", out)
		})
	}
}
