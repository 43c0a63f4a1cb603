//go:build unix

package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shell runs a command line in a folder. TestMain has put gfsa on the PATH.
func shell(t *testing.T, dir, line string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GORACE="+noRaceDelay)
	return cmd
}

func fileNames(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestInterruptLeavesTheEarlierFile(t *testing.T) {
	for name, line := range map[string]string{
		"computing":       "sample ring.txt --path 'edge*' --rollouts 2000000000 -o out.csv",
		"waiting to read": "solve ring.txt --from-file - --stats out.csv",
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(dir, "ring.txt"), []byte("a b\nb a\n"), 0o666))
			require.NoError(t, os.WriteFile(filepath.Join(dir, "out.csv"), []byte("earlier"), 0o666))
			cmd := shell(t, dir, "exec gfsa "+line)
			_, err := cmd.StdinPipe()
			require.NoError(t, err)
			require.NoError(t, cmd.Start())
			require.Eventually(t, func() bool { return len(fileNames(t, dir)) == 3 }, time.Minute, time.Millisecond)

			require.NoError(t, cmd.Process.Signal(os.Interrupt))
			require.Error(t, cmd.Wait())
			assert.Equal(t, exitInterrupted, cmd.ProcessState.ExitCode())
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
	root := new(app).rootCommand()
	for _, cmd := range root.Commands() {
		assert.NotEmpty(t, cmd.Example, cmd.Name())
	}
	for _, name := range []string{"", "solve", "sample", "info", "init", "graph", "generate programs", "version"} {
		cmd, _, err := root.Find(strings.Fields(name))
		require.NoError(t, err)
		runExamples(t, cmd.Example)
	}
}

func TestManualExamplesRun(t *testing.T) {
	for _, page := range []string{"commands.md", "results.md"} {
		text, err := os.ReadFile(filepath.Join("../../docs", page))
		require.NoError(t, err)
		blocks := strings.Split(string(text), "```sh\n")[1:]
		require.NotEmpty(t, blocks, page)
		for _, block := range blocks {
			lines, _, _ := strings.Cut(block, "```")
			runExamples(t, lines)
		}
	}
}
