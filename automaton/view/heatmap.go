package view

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

const (
	heatSide      = 256 // the most rows, and the most columns
	fullyNamed    = 128 // the most that all have room for their names
	leastAxisSize = 8
)

// cellSign marks a square of the heat map with a verdict.
func cellSign(kind verdict, corner point, side float64) shape {
	sign := kind.style()
	sign.D, sign.Width = box(corner, side, side), min(side/6, sign.Width)
	if far := corner.plus(point{side, side}); kind == wrong {
		sign.D, sign.Dash = sign.D+line(corner, far)+line(point{corner.X, far.Y}, point{far.X, corner.Y}), ""
	}
	return sign
}

func (v *View) heatMap(ctx context.Context) ([]drawing, error) {
	starts := v.focus
	if len(v.opts.Starts) == 0 {
		starts = v.starts()
		if sources := filter(starts, v.predicts); sources != nil {
			starts = sources
		}
		slices.Sort(starts)
	}
	answers, err := v.solve(ctx, starts[:min(len(starts), heatSide)], v.opts.Output, mostTargets)
	if err != nil {
		return nil, err
	}
	targets := heatColumns(answers)
	longest := float64(max(len(answers), len(targets)))
	side := min(math.Floor(800/longest), 22)
	if longest <= fullyNamed {
		side = max(side, leastAxisSize+1)
	}
	grid := drawing{Width: side * float64(len(targets)), Height: side * float64(len(answers))}
	var cells [levels]strings.Builder
	tally, inside, finished := map[verdict]int{}, 0.0, 0.0
	for r, a := range answers {
		finished += a.Finished
		for _, t := range a.targets {
			c, shown := slices.BinarySearch(targets, t.Node)
			if !shown {
				continue
			}
			inside += t.Prob
			corner := point{float64(c), float64(r)}.times(side)
			if at := level(t.Prob); at >= 0 {
				cells[at].WriteString(box(corner, side, side))
			}
			if tally[t.Verdict]++; t.Verdict != unjudged {
				grid.Arrows = append(grid.Arrows, cellSign(t.Verdict, corner, side))
			}
		}
	}
	for at := range cells {
		if cells[at].Len() > 0 {
			grid.Shapes = append(grid.Shapes, shape{D: cells[at].String(), Fill: shadeAt(at).Fill})
		}
	}
	grid.Shapes = append(grid.Shapes, shape{D: box(point{}, grid.Width, grid.Height), Stroke: rule, Width: 1})

	keys := []drawing{scaleKey("Chance of finishing at the target")}
	if v.relation != "" {
		for _, kind := range []verdict{right, missed, wrong} {
			keys = append(keys, key(count(tally[kind])+" "+string(kind), cellSign(kind, point{12, 16}, 12)))
		}
	}
	parts := []drawing{v.withAxes(grid, side, starts[:len(answers)], targets), row(keys, 22)}
	if all := v.graph.NumNodes(); len(answers) < all || len(targets) < all {
		parts = append(parts, caption(fmt.Sprintf("Of %s nodes, %s are shown as starts and %s as targets. %.1f%% of these walkers finish elsewhere.",
			count(all), count(len(answers)), count(len(targets)), 100*max(finished-inside, 0)/float64(len(answers))), 12, grey))
	}
	return parts, nil
}

// heatColumns returns, in order, the likeliest of the targets that have something to show.
func heatColumns(answers []answer) []graph.NodeID {
	total := map[graph.NodeID]float64{}
	for _, a := range answers {
		for _, t := range a.targets {
			if t.Prob >= faintest || t.Verdict != unjudged {
				total[t.Node] += t.Prob
			}
		}
	}
	targets := slices.SortedFunc(maps.Keys(total), func(a, b graph.NodeID) int {
		return cmp.Or(cmp.Compare(total[b], total[a]), cmp.Compare(a, b))
	})
	targets = targets[:min(len(targets), heatSide)]
	slices.Sort(targets)
	return targets
}

// withAxes names as many of a heat map's rows and columns as there is room for.
func (v *View) withAxes(grid drawing, side float64, starts, targets []graph.NodeID) (d drawing) {
	const titleRoom = 26
	size, every := min(max(side-1, leastAxisSize), 11), int(math.Ceil((leastAxisSize+1)/side))
	name := func(nodes []graph.NodeID, place func(along float64) label) (room float64) {
		for i := 0; i < len(nodes); i += every {
			l := place((float64(i)+0.5)*side + 0.35*size)
			l.Text, l.Size, l.Fill = shorten(v.name(nodes[i]), longestLabel), size, ink
			grid.Labels, room = append(grid.Labels, l), max(room, textWidth(l.Text, size))
		}
		return room + titleRoom
	}
	left := name(starts, func(y float64) label { return label{At: point{-4, y}, Anchor: "end"} })
	top := name(targets, func(x float64) label { return label{At: point{x, -4}, Turn: -90} })
	grid.At = point{left, top}
	d.add(grid)
	d.Labels = []label{
		{At: point{left + grid.Width/2, 12}, Text: "Target", Size: 12, Fill: grey, Anchor: "middle"},
		{At: point{12, top + grid.Height/2}, Text: "Start", Size: 12, Fill: grey, Anchor: "middle", Turn: -90},
	}
	return d
}
