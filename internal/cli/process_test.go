//go:build unix

package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fileNames(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestASignalLeavesOnlyTheEarlierFile(t *testing.T) {
	for name, c := range map[string]struct {
		line   string
		signal os.Signal
		code   int
	}{
		"interrupted while computing":       {"sample ring.txt --path 'edge*' --rollouts 1000000000 --walks - -o out.csv", os.Interrupt, exitInterrupted},
		"interrupted while waiting to read": {"solve ring.txt --from-file - --stats out.csv", os.Interrupt, exitInterrupted},
		"killed":                            {"solve ring.txt --from-file - --stats out.csv", os.Kill, -1},
	} {
		t.Run(name, func(t *testing.T) {
			if c.signal == os.Kill && runtime.GOOS != "linux" {
				t.Skip("only Linux has files without names")
			}
			dir := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(dir, "ring.txt"), []byte("a b\nb a\n"), 0o666))
			require.NoError(t, os.WriteFile(filepath.Join(dir, "out.csv"), []byte("earlier"), 0o666))
			cmd := shell(t, dir, "exec gfsa "+c.line+" 2>&1")
			_, err := cmd.StdinPipe()
			require.NoError(t, err)
			printed, err := cmd.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, cmd.Start())
			_, err = printed.Read(make([]byte, 1)) // by now it has begun out.csv
			require.NoError(t, err)

			require.NoError(t, cmd.Process.Signal(c.signal))
			_, err = io.Copy(io.Discard, printed)
			require.NoError(t, err)
			require.Error(t, cmd.Wait())
			assert.Equal(t, c.code, cmd.ProcessState.ExitCode())
			assert.Equal(t, []string{"out.csv", "ring.txt"}, fileNames(t, dir))
			kept, err := os.ReadFile(filepath.Join(dir, "out.csv"))
			require.NoError(t, err)
			assert.Equal(t, "earlier", string(kept))
		})
	}
}

func TestClosedPipe(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, shell(t, dir, "gfsa generate programs --count 1 -o g.json && gfsa graph g.json -o g.jsonl && gfsa init g.json -o m.npz").Run())
	readOneLine := func(line string) (messages string, err error) {
		var stderr strings.Builder
		cmd := shell(t, dir, "exec gfsa "+line)
		cmd.Stderr = &stderr
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		_, err = bufio.NewReader(io.LimitReader(stdout, 1<<14)).ReadString('\n')
		require.True(t, err == nil || err == io.EOF)
		require.NoError(t, stdout.Close())
		err = cmd.Wait()
		return stderr.String(), err
	}
	for _, line := range []string{"solve g.json --model m.npz --stats s.json", "solve g.jsonl --model m.npz", "generate programs --count 1000000"} {
		messages, err := readOneLine(line)
		assert.NoError(t, err, line)
		assert.Empty(t, messages, line)
	}

	messages, err := readOneLine("sample g.json --model m.npz --walks - -o lost.csv")
	assert.Error(t, err, "a result that was meant for a file is lost")
	assert.Contains(t, messages, "broken pipe")
	assert.Equal(t, []string{"g.json", "g.jsonl", "m.npz"}, fileNames(t, dir))
}

// runExamples runs command lines in a folder that has the examples as testdata.
func runExamples(t *testing.T, lines string) {
	dir := t.TempDir()
	folder, err := filepath.Abs(examples)
	require.NoError(t, err)
	require.NoError(t, os.Symlink(folder, filepath.Join(dir, "testdata")))
	_, noPython := exec.LookPath("python3")
	for line := range strings.Lines(lines) {
		if noPython == nil || !strings.Contains(line, ".py") {
			out, err := shell(t, dir, line).CombinedOutput()
			assert.NoError(t, err, "%s\n%s", line, out)
		}
	}
}

func TestHelpExamplesRun(t *testing.T) {
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		t.Run(cmd.Name(), func(t *testing.T) {
			t.Parallel()
			require.NotEmpty(t, cmd.Example)
			if cmd.Name() != "train" && cmd.Name() != "eval" {
				runExamples(t, cmd.Example)
				return
			}
			// These take the user's own data, and minutes.
			for line := range strings.Lines(cmd.Example) {
				runExamples(t, strings.TrimSpace(line)+" --help") // which still checks the flags
			}
		})
		if cmd.Name() != "completion" { // the help of each shell is cobra's
			for _, sub := range cmd.Commands() {
				visit(sub)
			}
		}
	}
	visit(new(app).rootCommand())
}
