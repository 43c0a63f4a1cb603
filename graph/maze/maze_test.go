package maze_test

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/maze"
)

func Example() {
	m, err := maze.Parse(`
		#####
		#..##
		#...#
		#####`)
	if err != nil {
		log.Fatal(err)
	}
	g, err := m.Graph("nook")
	if err != nil {
		log.Fatal(err)
	}
	cells, _ := maze.Cells(g)
	fmt.Println(g.ID(3), g.Node(3).Type, cells[3])
	fmt.Println(g.Edge(0).Out, g.ID(g.Edge(0).Target), g.Edge(0).In)
	// Output:
	// cell_2_2 cell_LRUx {2 2}
	// R_out cell_1_2 L_in
}

func TestGeneratedMazes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, seed, index := rapid.IntRange(maze.MinSize, 30).Draw(t, "size"), rapid.Uint64().Draw(t, "seed"), rapid.IntRange(0, 99).Draw(t, "index")
		m, err := maze.Generate(size, seed, index)
		require.NoError(t, err)
		again, _ := maze.Generate(size, seed, index)
		require.Equal(t, m, again)
		read, err := maze.Parse(m.String())
		require.NoError(t, err)
		require.Equal(t, m, read)
		require.True(t, maze.Recognise(m.String()))

		g, err := m.Graph("")
		require.NoError(t, err)
		require.Len(t, g.Schema().Types(), 11, "there is a dead end")
		cells, ok := maze.Cells(g)
		require.True(t, ok)
		require.Len(t, cells, strings.Count(m.String(), "."))
		for _, c := range cells {
			require.True(t, m.Open(c) && min(c.Row, c.Col) > 0 && max(c.Row, c.Col) < size-1)
		}
		steps := map[string]maze.Cell{"L_outR_in": {Col: -1}, "R_outL_in": {Col: 1}, "U_outD_in": {Row: -1}, "D_outU_in": {Row: 1}}
		neighbours := make([][]graph.NodeID, len(cells))
		for i := range g.NumEdges() {
			e := g.Edge(i)
			from, to := cells[e.Source], cells[e.Target]
			require.Equal(t, steps[e.Out+e.In], maze.Cell{Row: to.Row - from.Row, Col: to.Col - from.Col})
			neighbours[e.Source] = append(neighbours[e.Source], e.Target)
		}
		reached := []graph.NodeID{0}
		for i := 0; i < len(reached); i++ {
			for _, next := range neighbours[reached[i]] {
				if !slices.Contains(reached, next) {
					reached = append(reached, next)
				}
			}
		}
		require.Len(t, reached, len(cells))
	})
}

func TestGraphsDifferBySeedAndIndex(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(3) {
		for g, err := range maze.Graphs(t.Context(), seed, 5, maze.DefaultSize, 0) {
			require.NoError(t, err)
			seen[fmt.Sprint(maze.Cells(g))] = true
		}
	}
	assert.Len(t, seen, 15)
	_, err := maze.Generate(4, 0, 0)
	assert.ErrorContains(t, err, "between 5 and")
}

const plain = "#######\n#..#...\n#.....#\n#######\n"

func spellings() map[string]string {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	return map[string]string{
		"plain":            plain,
		"no last newline":  strings.TrimSpace(plain),
		"BOM and CRLF":     "\ufeff" + replace("\n", "\r\n"),
		"title and blanks": "# My maze, level 1\n\n" + replace("\n", "\n\n"),
		"indented":         "\t " + replace("\n", "  \n\t "),
		"CR":               replace("\n", "\r"),
		"spaces":           replace(".", " "),
		"spaces trimmed":   replace("...\n", "\n", ".", " "),
		"stars":            replace("#", "*", ".", " "),
		"letters":          replace("#.", "xo", "#", "X"),
		"blocks":           replace("#", "█", ".", "·"),
		"marks":            replace("#..#", "#Sg#"),
		"lines":            "+--+--+\n|  |\n|     |\n+-----+\n",
		"spaced":           replace("#", "# ", ".", ". "),
		"commas":           replace("#\n", "#\n", ".\n", ".\n", "#", "#, ", ".", "., "),
		"spreadsheet":      replace("#\n", "#\n", ".\n", "\n", "#", "#;", ".", ";") + ";;;;;;\n",
		"digits":           replace("#", "1\t", ".", "0\t"),
	}
}

func TestSpellings(t *testing.T) {
	for name, text := range spellings() {
		m, err := maze.Parse(text)
		require.NoError(t, err, name)
		assert.Equal(t, plain, m.String(), name)
		assert.Equal(t, name != "digits", maze.Recognise(text), name)
	}
}

func TestTablesAreNotMazes(t *testing.T) {
	for _, text := range []string{"", "1 0\n1 1\n0 1\n", "#####\n# A #\n#####\nA B\nB E\n", "X X A\nX X B\nX X E\n", "# only\n# some\n# comments\n", "a,b\nb,c\nc,a\n"} {
		assert.False(t, maze.Recognise(text), text)
	}
}

func TestSyntaxErrors(t *testing.T) {
	for message, text := range map[string]string{
		`line 3: cell 2 is '?'`:                      "\n#####\n#?..#\n#####",
		`line 2: cell 3 is '*', but the walls`:       "#####\n#.*.#\n#####",
		`line 2: cell 2 has more than one`:           "1,1,1\n1,00,1",
		"no open cells":                              "###\n###",
		"line 1: the maze is past the limit":         strings.Repeat("#", maze.MaxSize+1),
		"line 2049: the maze is past the limit of 2": strings.Repeat("#.#\n", maze.MaxSize+1),
	} {
		_, err := maze.Parse(text)
		assert.ErrorContains(t, err, message)
	}
	assert.True(t, maze.Recognise("#####\n#?..#\n#####"), "a slip must reach Parse")
}

func FuzzParse(f *testing.F) {
	for _, text := range spellings() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		maze.Recognise(text)
		m, err := maze.Parse(text)
		if err != nil {
			require.IsType(t, &maze.SyntaxError{}, err)
			return
		}
		again, err := maze.Parse(m.String())
		require.NoError(t, err)
		require.Equal(t, m, again)
		_, err = m.Graph("")
		require.NoError(t, err)
	})
}
