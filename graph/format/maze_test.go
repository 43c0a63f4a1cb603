package format

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDrawnMaze(t *testing.T) {
	g, err := read(t, "####\n#..#\n####\n", Options{})
	require.NoError(t, err)
	assert.Equal(t, "cell_1_2", g.ID(g.Edge(0).Target))
	_, err = read(t, "#####\n#.?.#\n#####\n", Options{})
	assert.ErrorContains(t, err, ":2: cell 3 is '?'")
}
