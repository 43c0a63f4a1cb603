package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/gfsa-go/gfsa/internal/display"
)

const (
	progressInterval = 250 * time.Millisecond // also how long work must last to get a bar
	progressCells    = 24
	eraseLine        = "\r\x1b[K"
)

// A console writes messages and progress to stderr. Goroutines can share it.
type console struct {
	stderr io.Writer

	mu    sync.Mutex
	bar   *progress // nil if there is none
	drawn bool
}

type progress struct {
	unit        string
	status      string // if set, it is shown in place of the count
	done, total int
	began       time.Time
}

// isTerminal reports whether w is a terminal that understands escape codes.
func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// takesEscapes reports whether w can be styled and redrawn.
func takesEscapes(w io.Writer) bool { return isTerminal(w) && os.Getenv("TERM") != "dumb" }

// takesColor also respects https://no-color.org.
func takesColor(w io.Writer) bool { return takesEscapes(w) && os.Getenv("NO_COLOR") == "" }

// note prints a message, in which names from files can do no harm.
func (c *console) note(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = display.Harmless(strings.ReplaceAll(line, "\t", " "))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	fmt.Fprintf(c.stderr, "gfsa: %s\n", strings.Join(lines, "\n"))
}

// beginProgress shows, on a terminal only, how many of some units are done, in place of any
// earlier bar. The total is 0 if it is unknown. The bar goes when the command ends.
func (c *console) beginProgress(unit string, total int) {
	if !takesEscapes(c.stderr) {
		return
	}
	bar := &progress{unit: unit, total: total, began: time.Now()}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bar = bar
	go func() {
		for range time.Tick(progressInterval) {
			if !c.draw(bar) {
				return
			}
		}
	}()
}

// advance counts n more units as done.
func (c *console) advance(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		c.bar.done += n
	}
}

// setStatus makes the bar a line of text, for work that has nothing to count.
func (c *console) setStatus(status string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		c.bar.status = status
	}
}

// endProgress removes the bar. Call it before printing results to the same terminal.
func (c *console) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	c.bar = nil
}

// draw reports whether the bar is still the current one.
func (c *console) draw(bar *progress) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar == bar {
		fmt.Fprint(c.stderr, eraseLine, bar.line(time.Since(bar.began)))
		c.drawn = true
	}
	return c.bar == bar
}

func (c *console) erase() {
	if c.drawn {
		fmt.Fprint(c.stderr, eraseLine)
		c.drawn = false
	}
}

func (p *progress) line(elapsed time.Duration) string {
	if p.status != "" {
		return fmt.Sprintf("%v, %s", elapsed.Round(time.Second), p.status)
	}
	if p.total == 0 {
		return fmt.Sprintf("%d %s, %v", p.done, p.unit, elapsed.Round(time.Second))
	}
	fraction := float64(p.done) / float64(p.total)
	line := fmt.Sprintf("[%-*s] %d of %d %s", progressCells, display.Bar(fraction, progressCells), p.done, p.total, p.unit)
	if p.done > 0 {
		line += fmt.Sprintf(", %v left", time.Duration(float64(elapsed)*(1/fraction-1)).Round(time.Second))
	}
	return line
}

// count writes a number of things, such as "1 graph" or "2 graphs".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
