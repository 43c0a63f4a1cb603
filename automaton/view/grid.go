package view

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/maze"
)

// bounds are the first and last cells of a rectangle.
type bounds struct{ first, last maze.Cell }

func boundsOf(cells []maze.Cell, nodes []graph.NodeID) bounds {
	b := bounds{cells[nodes[0]], cells[nodes[0]]}
	for _, n := range nodes {
		b = b.with(cells[n])
	}
	return b
}

func (b bounds) with(c maze.Cell) bounds {
	return bounds{
		maze.Cell{Row: min(b.first.Row, c.Row), Col: min(b.first.Col, c.Col)},
		maze.Cell{Row: max(b.last.Row, c.Row), Col: max(b.last.Col, c.Col)},
	}
}

func (b bounds) size() point {
	return point{float64(b.last.Col-b.first.Col) + 1, float64(b.last.Row-b.first.Row) + 1}
}

func (b bounds) area() float64 { return b.size().X * b.size().Y }

const (
	gridSide = 440 // of a maze with cells that are neither very small nor very large
	wall     = "#aeb6c0"
)

// drawGrid draws the cells within some bounds, and a wall around them.
func (v *View) drawGrid(cells []maze.Cell, b bounds) *stage {
	size := b.size().plus(point{2, 2})
	side := min(max(math.Round(gridSide/max(size.X, size.Y)), 14), 40)
	s := &stage{form: gridForm, markOf: map[graph.NodeID]int{}}
	s.Width, s.Height = size.X*side, size.Y*side
	s.Shapes = []shape{{D: roundBox(size.times(side/2), size.times(side/2), 4), Fill: wall}}
	for n, cell := range cells {
		if b.with(cell) != b {
			continue
		}
		corner, half := point{float64(cell.Col - b.first.Col + 1), float64(cell.Row - b.first.Row + 1)}.times(side), point{side / 2, side / 2}
		s.markOf[graph.NodeID(n)] = len(s.Marks)
		s.Marks = append(s.Marks, mark{
			shape: shape{D: box(corner, side, side), Fill: paper, Stroke: "#e6eaef", Width: 0.6},
			Name:  v.name(graph.NodeID(n)), centre: corner.plus(half), half: half,
		})
	}
	return s
}

// hasOptions reports whether the model's outputs are options of an agent in a maze.
func (v *View) hasOptions() bool { return v.stage.form == gridForm && v.outputs() > 1 }

// drawOptions draws the maze once for each option, with an arrow from each cell to where the
// option likeliest leads. Colour shows where it leads from a random cell.
func (v *View) drawOptions(ctx context.Context) (panels []drawing, err error) {
	starts := spread(v.stage.nodes(), v.affordableStarts())
	for option := range v.outputs() {
		answers, err := v.solve(ctx, starts, option, mostTargets)
		if err != nil {
			return nil, err
		}
		probs, finished := make([]float64, len(v.stage.Marks)), 0.0
		for _, a := range answers {
			finished += a.Finished / float64(len(answers))
			for at, p := range v.stage.byMark(a) {
				probs[at] += p / float64(len(answers))
			}
		}
		grid := v.stage.shaded(probs)
		for _, a := range answers {
			grid.Arrows = slices.Concat(grid.Arrows, v.optionArrow(a))
		}
		panel := caption(fmt.Sprintf("Option %d · %.0f%% finish", option, 100*finished), 14, ink)
		panel.Title = fmt.Sprintf("Where option %d leads", option)
		panel.below(grid, 6)
		panels = append(panels, panel)
	}
	return panels, nil
}

func (v *View) optionArrow(a answer) []shape {
	if len(a.targets) == 0 || a.targets[0].Node == a.start {
		return nil
	}
	end, drawn := v.stage.markOf[a.targets[0].Node]
	if !drawn {
		return nil
	}
	from, to := v.stage.Marks[v.stage.markOf[a.start]], v.stage.Marks[end]
	from.half, to.half = point{}, to.half.times(0.6)
	style := shape{Stroke: optionColour, Width: 0.8, Opacity: math.Round(15+55*a.targets[0].Prob) / 100}
	return append(arc(style, from, to), shape{D: disc(from.centre, 1.3), Fill: style.Stroke, Opacity: style.Opacity})
}
