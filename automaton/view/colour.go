package view

import (
	"fmt"
	"math"
)

const (
	paper    = "#ffffff"
	ink      = "#1f2328"
	grey     = "#636c76"
	rule     = "#d0d7de"
	unfilled = "transparent"

	startColour  = "#d55e00"
	optionColour = "#b8430a"
)

// category returns one of Okabe and Ito's colours, which colour-blind readers can tell apart.
func category(i int) string {
	colours := [...]string{"#e69f00", "#cc79a7", "#009e73", "#0072b2", "#d55e00", "#56b4e9", "#333333", "#bdb000"}
	return colours[i%len(colours)]
}

// The scale of probabilities is logarithmic and the same in every picture, so that they compare.
const (
	decades  = 3
	faintest = 1e-3
	levels   = 12 * decades
)

// A shade is one level of the scale.
type shade struct {
	From float64 `json:"from"` // the least probability that has it
	Fill string  `json:"fill"`
	Dark bool    `json:"dark"` // text on it must be white
}

// level returns a probability's place on the scale, which is negative below faintest.
func level(p float64) int {
	if p < faintest {
		return -1
	}
	return min(int(math.Log10(p/faintest)*levels/decades), levels-1)
}

// shadeAt follows ColorBrewer's YlGnBu, whose lightness falls steadily, so it also prints in grey.
func shadeAt(level int) shade {
	stops := [...][3]float64{
		{255, 255, 217}, {237, 248, 177}, {199, 233, 180}, {127, 205, 187},
		{65, 182, 196}, {29, 145, 192}, {34, 94, 168}, {37, 52, 148},
	}
	along := (float64(level) + 0.5) / levels
	stop, part := math.Modf(along * float64(len(stops)-1))
	mix := func(channel int) int {
		return int(stops[int(stop)][channel]*(1-part) + stops[int(stop)+1][channel]*part)
	}
	return shade{
		From: faintest * math.Pow(10, float64(level)*decades/levels),
		Fill: fmt.Sprintf("#%02x%02x%02x", mix(0), mix(1), mix(2)),
		Dark: along > 0.68,
	}
}

// A verdict compares a predicted edge with the true relation.
type verdict string

const (
	unjudged verdict = ""
	right    verdict = "right"
	missed   verdict = "missed"
	wrong    verdict = "false"
)

// style tells verdicts apart by dashes as well as by colour.
func (v verdict) style() shape {
	switch v {
	case right:
		return shape{Stroke: "#009e73", Width: 1.6}
	case missed:
		return shape{Stroke: "#e69f00", Width: 1.6, Dash: "6 4"}
	case wrong:
		return shape{Stroke: "#b5367a", Width: 1.6, Dash: "1.5 3"}
	}
	return shape{Stroke: "#4a6fa5", Width: 1.4}
}
