package view

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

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
		Width: 2 * half.X, Height: 2 * half.Y, Title: title, Parts: []drawing{content},
		Shapes: []shape{{D: roundBox(half, half.minus(point{0.5, 0.5}), 8), Fill: paper, Stroke: rule, Width: 1}},
	})
}

// figureAnswers answers the starts that a still of the graph shows.
func (v *View) figureAnswers(ctx context.Context) ([]answer, error) {
	starts := v.focus
	if v.judgesAll() {
		starts = v.starts()
	}
	return v.solve(ctx, starts, v.opts.Output, mostTargets)
}

func (v *View) judgesAll() bool { return v.relation != "" && len(v.opts.Starts) == 0 }

func (v *View) graphFigure(ctx context.Context) ([]drawing, error) {
	answers, err := v.figureAnswers(ctx)
	if err != nil {
		return nil, err
	}
	probs := make([]float64, len(v.stage.Marks))
	var arrows []shape
	tally := map[verdict]int{}
	for _, a := range answers {
		if v.judgesAll() && !v.predicts(a.start) && v.trueTargets(a.start) == nil {
			continue
		}
		for at, p := range v.stage.byMark(a) {
			probs[at] = max(probs[at], p)
		}
		for _, t := range a.targets {
			tally[t.Verdict]++
		}
		arrows = append(arrows, v.arcs(a)...)
		if at, drawn := v.stage.markOf[a.start]; drawn && !v.judgesAll() {
			arrows = append(arrows, shape{D: v.stage.Marks[at].D, Stroke: startColour, Width: 2.4})
		}
	}
	picture := v.stage.shaded(probs)
	picture.Arrows = arrows

	keys := []drawing{scaleKey("Chance of finishing here")}
	if len(answers) > 1 {
		keys[0] = scaleKey("Highest chance of finishing here")
	}
	if !v.judgesAll() {
		keys = append(keys, startKey())
	}
	parts := []drawing{picture, row(append(keys, v.verdictKeys(tally)...), 22)}
	if a := answers[0]; len(answers) == 1 {
		parts = append(parts, caption(fmt.Sprintf("From %s: %.1f%% finished, %.1f%% failed, %.1f%% unfinished.",
			shorten(v.name(a.start), longestLabel), 100*a.Finished, 100*a.Failed, 100*a.Unfinished), 12, grey))
	}
	if note := v.leftOut(answers); note != "" {
		parts = append(parts, caption(note, 12, grey))
	}
	return parts, nil
}

func (v *View) optionsFigure(ctx context.Context) (parts []drawing, err error) {
	panels, err := v.drawOptions(ctx)
	for pair := range slices.Chunk(panels, 2) {
		parts = append(parts, row(pair, 20))
	}
	return append(parts, optionsKey()), err
}

// starts returns the focus, and then as many of the other nodes as can be clicked and afforded.
func (v *View) starts() []graph.NodeID {
	others := filter(v.stage.nodes(), func(n graph.NodeID) bool {
		return v.stage.form != codeForm || v.graph.Node(n).Line > 0 || v.trueTargets(n) != nil
	})
	slices.SortStableFunc(others, func(a, b graph.NodeID) int { return v.prominence(b) - v.prominence(a) })
	starts := distinct(slices.Concat(v.focus, others))
	return starts[:min(len(starts), max(v.affordableStarts(), len(v.focus)))]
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
		if s.form == codeForm && l.Mark > 0 && level(probs[l.Mark-1]) >= 0 && shadeAt(level(probs[l.Mark-1])).Dark {
			d.Labels[i].Fill = paper
		}
	}
	return d
}

// row sets some parts side by side.
func row(parts []drawing, gap float64) (d drawing) {
	x := 0.0
	for _, part := range parts {
		part.At.X, x = x, x+part.Width+gap
		d.add(part)
	}
	return d
}

const keyHeight = 42

func scaleKey(title string) drawing {
	const step = 5
	d := caption(title, 11, ink)
	d.Width, d.Height = max(d.Width, levels*step), keyHeight
	for i := range levels {
		d.Shapes = append(d.Shapes, shape{D: box(point{float64(i) * step, 17}, float64(min(2, levels-i))*step, 10), Fill: shadeAt(i).Fill})
	}
	d.Shapes = append(d.Shapes, shape{D: box(point{0, 17}, levels*step, 10), Stroke: rule, Width: 0.6})
	for i, anchor := range [decades + 1]string{"start", "middle", "middle", "end"} {
		text := strconv.FormatFloat(math.Pow10(i-decades), 'f', -1, 64)
		d.Labels = append(d.Labels, label{At: point{float64(i * levels * step / decades), 39}, Text: text, Size: 10, Fill: grey, Anchor: anchor})
	}
	return d
}

// key explains a sample that is drawn between x = 0 and 26, at y = 22.
func key(text string, sample ...shape) drawing {
	return drawing{
		Width: 32 + textWidth(text, 11), Height: keyHeight, Shapes: sample,
		Labels: []label{{At: point{32, 26}, Text: text, Size: 11, Fill: ink}},
	}
}

func arrowKey(text string, style shape) drawing {
	return key(text, arrow(style, point{0, 22}, point{5, 22}, point{10, 22}, point{26, 22})...)
}

func startKey() drawing {
	return key("start", shape{D: disc(point{18, 22}, 6), Stroke: startColour, Width: 2.4})
}

func optionsKey() drawing {
	return row([]drawing{
		scaleKey("Chance of ending here, from a random cell"),
		arrowKey("from a cell to its likeliest end; fainter if less sure", shape{Stroke: optionColour, Width: 0.8}),
	}, 22)
}

// verdictKeys explains the arcs, with how many there are of each kind unless tally is nil.
func (v *View) verdictKeys(tally map[verdict]int) (keys []drawing) {
	if v.relation == "" && v.stage.form == codeForm {
		return []drawing{arrowKey(fmt.Sprintf("probability ≥ %.3g", v.threshold), unjudged.style())}
	}
	if v.relation == "" {
		return nil
	}
	for _, kind := range []verdict{right, missed, wrong} {
		text := string(kind)
		if tally != nil {
			text = count(tally[kind]) + " " + text
		}
		keys = append(keys, arrowKey(text, kind.style()))
	}
	return keys
}
