package view

import (
	"fmt"
	"math"
	"strconv"
)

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
