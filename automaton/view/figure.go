package view

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
)

// A Figure is a kind of still picture.
type Figure string

const (
	// Graph is the graph, coloured by where the walkers from the starts finish. Without starts it
	// shows every judged edge if there is a true relation, and in a maze every learned option.
	Graph Figure = "graph"
	// HeatMap has a row for each start and a column for each target.
	HeatMap Figure = "heatmap"
	// Automaton is the state diagram, with the moves that finishing walks make.
	Automaton Figure = "automaton"
)

// mostTargets is the most targets that are kept of one start.
const mostTargets = 1000

// WriteSVG writes a figure with its title and legend, on a white ground of its own.
func (v *View) WriteSVG(ctx context.Context, w io.Writer, figure Figure) error {
	var parts []drawing
	var err error
	switch {
	case figure == Graph && v.hasOptions() && len(v.opts.Starts) == 0:
		parts, err = v.optionsFigure(ctx)
	case figure == Graph:
		parts, err = v.graphFigure(ctx)
	case figure == HeatMap:
		parts, err = v.heatMap(ctx)
	case figure == Automaton:
		parts, err = v.automatonFigure(ctx)
	default:
		err = fmt.Errorf("there is no figure %q: choose %s, %s or %s", figure, Graph, HeatMap, Automaton)
	}
	if err != nil {
		return err
	}
	return writeSheet(w, v.opts.Title, v.subtitle(), parts)
}

// writeSheet writes some parts, one under another, beneath a heading.
func writeSheet(w io.Writer, title, subtitle string, parts []drawing) error {
	const margin = 24
	content := caption(title, 16, ink)
	content.Labels[0].Bold, content.Width = true, content.Width*1.1
	content.below(caption(subtitle, 12, grey), 2)
	for _, part := range parts {
		content.below(part, 12)
	}
	content.At = point{margin, margin - 6}
	half := point{math.Ceil(content.Width)/2 + margin, math.Ceil(content.Height)/2 + margin - 3}
	return render(w, "svg", drawing{
		Width: 2 * half.X, Height: 2 * half.Y, Title: title, Parts: []drawing{content.withPlainHalos()},
		Shapes: []shape{{D: roundBox(half, half.minus(point{0.5, 0.5}), 8), Fill: paper, Stroke: rule, Width: 1}},
	})
}

// graphFigure shows the focus or, if no start was asked for, all edges that can be judged.
func (v *View) graphFigure(ctx context.Context) ([]drawing, error) {
	starts, allEdges := v.focus, false
	isSource := func(n graph.NodeID) bool { return v.predicts(n) || v.trueTargets(n) != nil }
	if sources := filter(v.starts(), isSource); v.relation != "" && len(v.opts.Starts) == 0 && sources != nil {
		starts, allEdges = sources, true
	}
	answers, err := v.solve(ctx, starts, v.opts.Output, mostTargets)
	if err != nil {
		return nil, err
	}
	picture, tally := v.drawAnswers(answers, allEdges)
	keys := []drawing{scaleKey("Chance of finishing here")}
	if len(answers) > 1 {
		keys[0] = scaleKey("Highest chance of finishing here")
	}
	if !allEdges {
		keys = append(keys, startKey())
	}
	if !allEdges && len(answers) <= rankedStarts {
		picture = row([]drawing{picture, v.drawRankings(answers)}, 12)
	}
	parts := []drawing{picture, row(append(keys, v.verdictKeys(tally)...), 22)}
	if all := len(filter(v.allNodes(), isSource)); allEdges && len(starts) < all {
		parts = append(parts, caption(fmt.Sprintf("Edges are judged from %s of %s nodes.", count(len(starts)), count(all)), 12, grey))
	}
	for _, note := range v.leftOut(answers) {
		parts = append(parts, caption(note, 12, grey))
	}
	return parts, nil
}

// drawAnswers draws some answers on the stage, and counts their verdicts. With edgesOnly, it
// neither rings the starts nor colours targets that are no edges.
func (v *View) drawAnswers(answers []answer, edgesOnly bool) (drawing, map[verdict]int) {
	probs, tally := make([]float64, len(v.stage.Marks)), map[verdict]int{}
	var arrows []shape
	for _, a := range answers {
		if edgesOnly {
			a.targets = filter(a.targets, func(t target) bool { return t.Verdict != unjudged })
		}
		for at, p := range v.stage.byMark(a) {
			probs[at] = max(probs[at], p)
		}
		for _, t := range a.targets {
			tally[t.Verdict]++
		}
		arrows = append(arrows, v.arcs(a)...)
		if at, drawn := v.stage.markOf[a.start]; drawn && !edgesOnly {
			arrows = append(arrows, shape{D: v.stage.Marks[at].D, Stroke: startColour, Width: 2.2})
		}
	}
	for i := range arrows {
		if edgesOnly && arrows[i].Stroke == right.style().Stroke {
			arrows[i].Width, arrows[i].Opacity = 1, 0.7 // so that mistakes stand out from the crowd
		}
	}
	picture := v.stage.shaded(probs)
	picture.Arrows = arrows
	return picture, tally
}

// With up to rankedStarts starts, a figure lists the likeliest targets of each.
const rankedStarts, rankedTargets = 4, 10

func (v *View) drawRankings(answers []answer) (d drawing) {
	const size, lineHeight, barWidth = 12, 19, 80
	name := func(n graph.NodeID) string { return shorten(v.name(n), longestLabel) }
	lists, nameWidth := make([][]target, len(answers)), 80.0
	for i, a := range answers {
		shown := filter(a.targets, func(t target) bool { return t.Prob >= faintest || t.Verdict != unjudged })
		lists[i] = shown[:min(len(shown), rankedTargets, 2*rankedTargets/len(answers))]
		for _, t := range lists[i] {
			nameWidth = max(nameWidth, textWidth(name(t.Node), size)+8)
		}
	}
	for i, a := range answers {
		list := caption("From "+name(a.start), 13, ink)
		list.Labels[0].Bold = true
		list.below(caption(fmt.Sprintf("%.1f%% finished, %.1f%% failed, %.1f%% unfinished", 100*a.Finished, 100*a.Failed, 100*a.Unfinished), 10.5, grey), 1)
		for _, t := range lists[i] {
			bar := box(point{nameWidth, 7}, max(barWidth*t.Prob/max(lists[i][0].Prob, faintest), 0.5), 10)
			list.below(drawing{
				Width: nameWidth + barWidth + 50, Height: lineHeight,
				Shapes: []shape{{D: bar, Fill: shadeAt(max(level(t.Prob), 0)).Fill, Stroke: rule, Width: 0.4}},
				Labels: []label{
					{At: point{0, 16}, Text: name(t.Node), Size: size, Fill: ink},
					{At: point{nameWidth + barWidth + 8, 16}, Text: fmt.Sprintf("%.4f", t.Prob), Size: size, Fill: ink},
				},
			}, 0)
		}
		d.below(list, 17)
	}
	return d
}

func (v *View) optionsFigure(ctx context.Context) (parts []drawing, err error) {
	panels, err := v.drawOptions(ctx)
	for pair := range slices.Chunk(panels, 2) {
		parts = append(parts, row(pair, 20))
	}
	return append(parts, optionsKey()), err
}

// byMark adds up an answer's probabilities by mark.
func (s *stage) byMark(a answer) map[int]float64 {
	probs := map[int]float64{}
	for _, t := range a.targets {
		if at, drawn := s.markOf[t.Node]; drawn {
			probs[at] += t.Prob
		}
	}
	return probs
}

// shaded returns a copy of the drawing, with each mark in the colour of its probability.
func (s *stage) shaded(probs []float64) drawing {
	d := s.drawing
	d.Marks, d.Labels = slices.Clone(d.Marks), filter(d.Labels, func(l label) bool { return !l.Hidden })
	for i, p := range probs {
		if level(p) >= 0 {
			d.Marks[i].Fill = shadeAt(level(p)).Fill
		} else if d.Marks[i].Fill == unfilled {
			d.Marks[i].Fill = "" // not every SVG reader knows "transparent"
		}
	}
	for i, l := range d.Labels {
		if s.form == codeForm && l.Mark > 0 && level(probs[l.Mark-1]) >= 0 {
			if d.Labels[i].Halo = false; shadeAt(level(probs[l.Mark-1])).Dark {
				d.Labels[i].Fill = paper
			}
		}
	}
	return d
}
