package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestNoteErasesTheBarAndDisarmsNames(t *testing.T) {
	var stderr strings.Builder
	bar := &progress{unit: "graphs", began: time.Now()}
	c := console{stderr: &stderr, bar: bar}
	assert.True(t, c.draw(bar))
	stderr.Reset()

	c.note("no node %s\nsecond line", "\x1b[2J")
	assert.Equal(t, eraseLine+`gfsa: no node \x1b[2J`+"\nsecond line\n", stderr.String())
	c.endProgress()
	assert.False(t, c.draw(bar))
}

func TestProgressLine(t *testing.T) {
	assert.Equal(t, "7 graphs, 2s", (&progress{unit: "graphs", done: 7}).line(2*time.Second))
	assert.Equal(t, "[██████                  ] 10 of 40 starts, 6s left", (&progress{unit: "starts", done: 10, total: 40}).line(2*time.Second))
}
