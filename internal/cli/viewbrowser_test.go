//go:build browser

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// runGFSA runs the program and returns its stdout.
func runGFSA(t *testing.T, args ...string) string {
	var stderr strings.Builder
	cmd := exec.Command("gfsa", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	return string(out)
}

// A viewedPage is a page in a browser, and the arguments that wrote it.
type viewedPage struct {
	*browser
	args []string
}

func openPage(t *testing.T, args ...string) viewedPage {
	path := filepath.Join(t.TempDir(), "page.html")
	runGFSA(t, slices.Concat([]string{"view", "-o", path}, args)...)
	p := viewedPage{startBrowser(t), args}
	p.open(path)
	p.waitUntil(`"ready" in document.body.dataset`)
	return p
}

func markNamed(name string) string {
	return fmt.Sprintf(`[...document.querySelectorAll("#stage .marks path")].find((mark) => mark.textContent === %q)`, name)
}

func (p viewedPage) text(selector string) string {
	return evaluate[string](p.browser, fmt.Sprintf("document.querySelector(%q).textContent", selector))
}

func (p viewedPage) all(selector, property string) []string {
	return evaluate[[]string](p.browser, fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.%s)", selector, property))
}

func (p viewedPage) startName() string { return p.text("#start option:checked") }

func (p viewedPage) slideTo(moves int) {
	evaluate[any](p.browser, `document.getElementById("step").focus()`)
	p.press("Home")
	p.press(slices.Repeat([]string{"ArrowRight"}, moves)...)
}

// agreesWithSolve checks the ranked list and the finished share, to the digits that are shown.
func (p viewedPage) agreesWithSolve(flags ...string) {
	const lastDigit = 1e-4
	number := func(text string) float64 {
		value, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
		require.NoError(p.t, err)
		return value
	}
	want, finished := map[string]float64{}, 0.0
	var ranked []float64
	for _, line := range strings.Split(strings.TrimSpace(runGFSA(p.t, slices.Concat([]string{"solve"}, p.args, flags)...)), "\n")[1:] {
		cells := strings.Split(line, "\t")
		want[cells[1]], finished, ranked = number(cells[2]), finished+number(cells[2]), append(ranked, -number(cells[2]))
	}
	slices.Sort(ranked)

	tips, chances := p.all("#targets button", "title"), p.all("#targets .chance", "textContent")
	require.GreaterOrEqual(p.t, len(tips), min(len(want), 3))
	require.NotEmpty(p.t, tips)
	for rank, tip := range tips {
		id := tip[:strings.LastIndex(tip, ": ")]
		require.InDelta(p.t, want[id], number(chances[rank]), lastDigit, id)
		require.InDelta(p.t, -ranked[rank], number(chances[rank]), lastDigit, "rank %d", rank)
	}
	require.InDelta(p.t, finished, number(p.text("#shares dd"))/100, lastDigit)
}

func TestBrowserNetwork(t *testing.T) {
	p := openPage(t, examples+"/films.tsv", "--path", "(acted_in/^acted_in)+", "--backtrack-fails", "0.5")
	for _, start := range []string{"Bruno", "Ada"} {
		p.click(markNamed(start), 0)
		require.Equal(t, start, p.startName())
		p.agreesWithSolve("--from", start)
		for _, moves := range []int{2, 7} {
			p.slideTo(moves)
			require.Equal(t, fmt.Sprint(moves, " moves"), p.text("#moves"))
			require.NotEmpty(t, p.all("#overlay circle", "tagName"))
			p.agreesWithSolve("--from", start, "--steps", strconv.Itoa(moves))
		}
	}

	p.click(markNamed("Bruno"), shiftKey)
	require.Regexp(t, `^\dAda · acted_in \d\w+ · \^acted_in \dBruno · finish$`, strings.Join(p.all("#walk li", "textContent"), " "))
	require.Len(t, p.all("#overlay .move", "tagName"), 2)

	p.click(`document.getElementById("play")`, 0)
	p.waitUntil(`document.getElementById("step").valueAsNumber > 8`)
	require.Equal(t, "Pause", p.text("#play"))
}

func TestBrowserProgramByKeyboard(t *testing.T) {
	folder := t.TempDir()
	programs, program, model := filepath.Join(folder, "programs.jsonl"), filepath.Join(folder, "program.json"), filepath.Join(folder, "model.npz")
	runGFSA(t, "generate", "programs", "--count", "1", "--size", "40", "-o", programs)
	require.NoError(t, os.Rename(programs, program))
	runGFSA(t, "init", program, "--states", "3", "--variants", "same-label", "-o", model)
	p := openPage(t, program, "--model", model)

	first := p.startName()
	p.press("Tab", "Tab", "Tab") // Play, the slider, and the graph
	require.Equal(t, first, p.text(":focus"))
	p.press("ArrowRight", "Enter")
	require.NotEqual(t, first, p.startName())
	require.Equal(t, p.text(":focus"), p.startName())
	start := p.all("#start option:checked", "value")[0] // a generated node's id is its number
	p.agreesWithSolve("--from", start)

	p.press("Tab", "Tab", "Tab", "Enter") // the list of starts, what a click picks, and the first target
	require.Contains(t, p.text("#walk-summary"), "To "+p.text("#targets .name"))
	p.press("Escape")
	require.Empty(t, p.text("#walk"))

	p.slideTo(6)
	p.agreesWithSolve("--from", start, "--steps", "6")
	p.press("End")
	p.agreesWithSolve("--from", start)

	p.resize(375, 700)
	require.True(t, evaluate[bool](p.browser, "document.documentElement.scrollWidth <= innerWidth"), "the page is wider than a phone")
}

func TestBrowserShowsMarkupAsText(t *testing.T) {
	const name = `</script><img src=x onerror=alert(1)>`
	path := filepath.Join(t.TempDir(), "graph.tsv")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, "head\trelation\ttail\na\t%s\t%[1]s\n%[1]s\tr\ta\n", name), 0o666))
	p := openPage(t, path, "--path", ".*")
	p.click(markNamed("a"), 0)
	p.click(markNamed(name), shiftKey)
	require.Contains(t, p.all("#targets .name", "textContent"), name)
	require.Contains(t, p.all("#stage text", "textContent"), name)
	require.Contains(t, p.text("#walk"), "a · "+name)
	require.Empty(t, p.all("img", "tagName"))
}
