package maze

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gfsa-go/gfsa/graph"
)

// MaxSize is the most rows, and the most columns, that a maze may have.
const MaxSize = 2048

// A Cell is a place in the grid, counted from 0 at the top left.
type Cell struct{ Row, Col int }

// A Maze is a grid of open cells and walls. All that lies outside it is wall.
type Maze struct {
	rows, cols int
	open       []bool // [row][column]
}

func solid(rows, cols int) *Maze { return &Maze{rows, cols, make([]bool, rows*cols)} }

// Size returns the number of rows and columns.
func (m *Maze) Size() (rows, cols int) { return m.rows, m.cols }

// Open reports whether a walker can stand on a cell.
func (m *Maze) Open(c Cell) bool {
	return c.Row >= 0 && c.Row < m.rows && c.Col >= 0 && c.Col < m.cols && m.open[m.index(c)]
}

func (m *Maze) index(c Cell) int { return c.Row*m.cols + c.Col }
func (m *Maze) cell(i int) Cell  { return Cell{i / m.cols, i % m.cols} }

// String draws the maze with "#" for walls and "." for open cells, a line for each row.
func (m *Maze) String() string {
	var text strings.Builder
	for row := range slices.Chunk(m.open, max(m.cols, 1)) {
		for _, open := range row {
			if open {
				text.WriteByte('.')
			} else {
				text.WriteByte('#')
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// A side is left, right, up or down. Opposite sides differ in their lowest bit.
type side struct {
	step    Cell
	in, out string
}

var sides = [...]side{
	{Cell{0, -1}, "L_in", "L_out"}, {Cell{0, 1}, "R_in", "R_out"},
	{Cell{-1, 0}, "U_in", "U_out"}, {Cell{1, 0}, "D_in", "D_out"},
}

func (c Cell) toward(s side, distance int) Cell {
	return Cell{c.Row + distance*s.step.Row, c.Col + distance*s.step.Col}
}

// exits has a bit for each open side of a cell, with the left one highest.
type exits uint8

func (e exits) has(side int) bool { return e>>(len(sides)-1-side)&1 != 0 }
func (e exits) deadEnd() bool     { return bits.OnesCount8(uint8(e)) < 2 }

func (m *Maze) exits(c Cell) (e exits) {
	for _, s := range sides {
		if e <<= 1; m.Open(c.toward(s, 1)) {
			e |= 1
		}
	}
	return e
}

func (e exits) nodeType() graph.NodeType {
	t := graph.NodeType{Name: "cell_"}
	for i, s := range sides {
		if e.has(i) {
			t.Name, t.In, t.Out = t.Name+s.out[:1], append(t.In, s.in), append(t.Out, s.out)
		} else {
			t.Name += "x"
		}
	}
	return t
}

var (
	fullSchema    = sync.OnceValue(func() *graph.Schema { return newSchema(true) })
	throughSchema = sync.OnceValue(func() *graph.Schema { return newSchema(false) })
)

func newSchema(deadEnds bool) *graph.Schema {
	var types []graph.NodeType
	for e := range exits(1 << len(sides)) {
		if deadEnds || !e.deadEnd() {
			types = append(types, e.nodeType())
		}
	}
	schema, err := graph.NewSchema(types...)
	if err != nil {
		panic(err) // the names are distinct by construction
	}
	return schema
}

// Schema returns all 16 types of cell. A model of this schema can walk in any maze.
func Schema() *graph.Schema { return fullSchema() }

// Graph returns the maze as a graph of the given name, with the open cells in reading order.
// Its schema is [Schema] if it has a dead end, and otherwise the 11 types with two exits or more.
func (m *Maze) Graph(name string) (*graph.Graph, error) {
	var cells []Cell
	nodes, schema := make([]graph.NodeID, len(m.open)), throughSchema()
	for i, open := range m.open {
		if !open {
			continue
		}
		nodes[i], cells = graph.NodeID(len(cells)), append(cells, m.cell(i))
		if m.exits(m.cell(i)).deadEnd() {
			schema = Schema()
		}
	}
	b, types := graph.NewBuilder(schema), Schema().Types()
	b.SetOrigin(graph.Origin{Name: name})
	b.Grow(len(cells), 3*len(cells))
	for _, c := range cells {
		b.AddNode(graph.Node{ID: fmt.Sprintf("cell_%d_%d", c.Row, c.Col), Type: types[m.exits(c)].Name})
	}
	for node, c := range cells {
		for i, s := range sides {
			if next := c.toward(s, 1); m.Open(next) {
				b.Connect(graph.NodeID(node), s.out, nodes[m.index(next)], sides[i^1].in)
			}
		}
	}
	return b.Build()
}

// Cells returns the place of each node of a maze's graph, as its id gives it. It reports false
// for a graph that is empty or has any other id.
func Cells(g *graph.Graph) ([]Cell, bool) {
	var cells []Cell
	for node := range graph.NodeID(g.NumNodes()) {
		place, isCell := strings.CutPrefix(g.ID(node), "cell_")
		rowText, colText, _ := strings.Cut(place, "_")
		row, rowErr := strconv.ParseUint(rowText, 10, 16)
		col, colErr := strconv.ParseUint(colText, 10, 16)
		if !isCell || rowErr != nil || colErr != nil || max(row, col) >= MaxSize {
			return nil, false
		}
		cells = append(cells, Cell{int(row), int(col)})
	}
	return cells, cells != nil
}
