package manual

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	fence      = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	link       = regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`)
	onCheckout = regexp.MustCompile(`(?m)^(make|git|cd|micromamba|go (test|install|generate|get)) .*$`)
	runsPython = regexp.MustCompile(`\.py\b|python|testdata/? `) // that folder holds Python too
)

type manual struct {
	root, bin string
	goCode    string // all of the repository's, without white space
}

func TestPages(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the manual's commands need a POSIX shell")
	}
	root, err := filepath.Abs(filepath.Join("..", ".."))
	require.NoError(t, err)
	m := manual{root: root, bin: t.TempDir(), goCode: readGoCode(t, root)}
	m.run(t, root, "go", "build", "-o", m.bin, "./cmd/gfsa")
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	require.NoError(t, err)
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			m.checkPage(t, page)
		})
	}
}

func (m manual) checkPage(t *testing.T, page string) {
	text, dir := read(t, page), t.TempDir()
	for _, match := range link.FindAllStringSubmatch(fence.ReplaceAllString(text, ""), -1) {
		_, err := os.Stat(filepath.Join(filepath.Dir(page), match[1]))
		require.NoError(t, err, "a broken link")
	}
	examples, err := filepath.Glob(filepath.Join(m.root, "testdata", "*.*"))
	require.NoError(t, err)
	for _, example := range examples {
		write(t, filepath.Join(dir, "testdata", filepath.Base(example)), read(t, example))
	}

	for _, block := range fence.FindAllStringSubmatch(text, -1) {
		switch language, code := block[1], block[2]; {
		case language == "sh":
			m.shell(t, dir, onCheckout.ReplaceAllString(code, ""))
		case language == "console":
			for _, exchange := range strings.Split("\n"+code, "\n$ ")[1:] {
				command, want, _ := strings.Cut(exchange, "\n")
				if strings.HasPrefix(want, "gfsa: ") {
					command += " || true" // the page is showing an error
				}
				requireSameText(t, want, m.shell(t, dir, command))
			}
		case language == "go" && strings.Contains(code, "func main()"):
			m.goProgram(t, dir, code)
		case language == "go":
			require.True(t, strings.Contains(m.goCode, squeeze(code)), "this is in no Go file:\n%s", code)
		case language == "python":
			imports := strings.Join(regexp.MustCompile(`(?m)^(import|from) .*$`).FindAllString(code, -1), "\n")
			if exec.Command("python3", "-c", imports).Run() != nil {
				t.Logf("not run, as python3 cannot do:\n%s", imports)
				continue
			}
			m.run(t, dir, "python3", "-c", code)
		}
	}
}

func (m manual) shell(t *testing.T, dir, script string) string {
	if _, err := exec.LookPath("python3"); err != nil && runsPython.MatchString(script) {
		t.Skip("the rest of the page needs python3")
	}
	return m.run(t, dir, "sh", "-ec", strings.ReplaceAll(script, "go run ./cmd/gfsa", "gfsa"))
}

// goProgram imports the library as another module would, and checks the output that the
// program's last comment promises.
func (m manual) goProgram(t *testing.T, dir, code string) {
	const module = "github.com/gfsa-go/gfsa"
	requirements := strings.Replace(read(t, filepath.Join(m.root, "go.mod")), module, "example", 1)
	write(t, filepath.Join(dir, "go.mod"), fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, module, m.root))
	write(t, filepath.Join(dir, "go.sum"), read(t, filepath.Join(m.root, "go.sum")))
	write(t, filepath.Join(dir, "main.go"), code)
	got := m.run(t, dir, "go", "run", "main.go")
	if _, want, ok := strings.Cut(code, "// Output:"); ok {
		want, _, _ = strings.Cut(want, "\n}")
		requireSameText(t, strings.ReplaceAll(want, "//", ""), got)
	}
}

func (m manual) run(t *testing.T, dir string, command ...string) string {
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+m.bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", command[len(command)-1], output)
	return string(output)
}

// requireSameText lets the last digits of numbers differ, as they do between processors.
func requireSameText(t *testing.T, want, got string) {
	words := func(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
	wanted, printed := words(want), words(got)
	require.Len(t, printed, len(wanted), "printed:\n%s", got)
	for i, word := range wanted {
		a, errA := strconv.ParseFloat(word, 64)
		b, errB := strconv.ParseFloat(printed[i], 64)
		require.True(t, word == printed[i] || errA == nil && errB == nil && math.Abs(a-b) <= 1e-9, "%q is not in:\n%s", word, got)
	}
}

func readGoCode(t *testing.T, root string) string {
	var code strings.Builder
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") {
			code.WriteString(squeeze(read(t, path)))
		}
		return err
	}))
	return code.String()
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), "") }

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}
