package format

import (
	"fmt"
	"strings"
)

// A cursor is a place in a text that is being parsed. After its first error it stands at
// the end, so that every loop stops.
type cursor struct {
	text string
	pos  int
	err  error
}

// failAt records err, if that is not nil.
func (c *cursor) failAt(offset int, err error) {
	if err != nil {
		c.stop(offset, err)
	}
}

func (c *cursor) stop(offset int, err error) {
	if c.pos = len(c.text); c.err == nil {
		c.err = errorAt(c.text, offset, err)
	}
}

// unexpected reports that what stands at the cursor breaks the syntax of a language.
func (c *cursor) unexpected(language, expected string) {
	if c.pos >= len(c.text) {
		c.failAt(c.pos, fmt.Errorf("invalid %s: the text ends where %s should be: is the file cut short?", language, expected))
		return
	}
	found := c.rest()[:min(len(c.rest()), 80)]
	if i := strings.IndexAny(found, "\r\n"); i >= 0 {
		found = found[:max(i, 1)]
	}
	c.failAt(c.pos, fmt.Errorf("invalid %s: expected %s, not %.20q", language, expected, found))
}

func (c *cursor) rest() string { return c.text[c.pos:] }

// accept moves past prefix, if that comes next.
func (c *cursor) accept(prefix string) bool {
	found := strings.HasPrefix(c.text[c.pos:], prefix)
	if found {
		c.pos += len(prefix)
	}
	return found
}

// peek moves past white space, and returns the next byte, or 0 at the end.
func (c *cursor) peek() byte {
	for ; c.pos < len(c.text); c.pos++ {
		if b := c.text[c.pos]; b > ' ' || b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			return b
		}
	}
	return 0
}
