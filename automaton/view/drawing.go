package view

import (
	"embed"
	"html/template"
	"math"
	"slices"
	"strconv"
	"sync"
)

//go:embed assets/*.html
var assets embed.FS

// templates writes all markup, so that users' text is always escaped.
var templates = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{"number": number}
	return template.Must(template.New("").Funcs(funcs).ParseFS(assets, "assets/*.html"))
})

// A drawing is a picture in layers, from the bottom up. It is styled by attributes alone,
// which every program that reads SVG understands.
type drawing struct {
	At            point // its place in the drawing that it is part of
	Width, Height float64
	Title         string // for screen readers

	Shapes []shape
	Marks  []mark
	Arrows []shape
	Labels []label
	Parts  []drawing
}

// A shape is an SVG path. In JSON its members are the attributes' names.
type shape struct {
	D       string  `json:"d"`
	Fill    string  `json:"fill,omitzero"`
	Stroke  string  `json:"stroke,omitzero"`
	Width   float64 `json:"stroke-width,omitzero"`
	Dash    string  `json:"stroke-dasharray,omitzero"`
	Opacity float64 `json:"opacity,omitzero"`
}

// A mark stands for one node, or for all that share a token of source code.
type mark struct {
	shape
	Name   string
	centre point
	half   point // of its width and height
}

// A label is one line of text, placed by its baseline.
type label struct {
	At           point
	Text         string
	Size         float64
	Fill, Anchor string
	Length       float64 // if set, the text is spaced to this width, whatever the font
	Turn         float64 // in degrees, clockwise

	Mono, Bold bool
	Halo       bool // outlined in white, to be read across lines
	Hidden     bool // there is no room for it, unless the page needs it
	Mark       int  // 1 + the mark that it names, or 0
}

// below adds a part under all that is in the drawing so far.
func (d *drawing) below(part drawing, gap float64) {
	part.At.Y = d.Height + gap
	d.add(part)
}

// add adds a part, and grows to hold it.
func (d *drawing) add(part drawing) {
	d.Parts = append(d.Parts, part)
	d.Width, d.Height = max(d.Width, part.At.X+part.Width), max(d.Height, part.At.Y+part.Height)
}

type point struct{ X, Y float64 }

func (p point) plus(q point) point    { return point{p.X + q.X, p.Y + q.Y} }
func (p point) minus(q point) point   { return point{p.X - q.X, p.Y - q.Y} }
func (p point) times(k float64) point { return point{p.X * k, p.Y * k} }
func (p point) length() float64       { return math.Sqrt(p.X*p.X + p.Y*p.Y) }
func (p point) unit() point           { return p.times(1 / max(p.length(), 1e-9)) }
func (p point) normal() point         { return point{-p.Y, p.X} }
func (p point) String() string        { return number(p.X) + " " + number(p.Y) }

// number writes a length to a tenth of a pixel.
func number(x float64) string { return strconv.FormatFloat(math.Round(x*10)/10, 'f', -1, 64) }

func line(from, to point) string { return "M" + from.String() + "L" + to.String() }

func box(corner point, width, height float64) string {
	return "M" + corner.String() + "h" + number(width) + "v" + number(height) + "h" + number(-width) + "z"
}

func roundBox(centre, half point, radius float64) string {
	corner := func(x, y float64) string {
		return "a" + point{radius, radius}.String() + " 0 0 1 " + point{x, y}.times(radius).String()
	}
	w, h := 2*(half.X-radius), 2*(half.Y-radius)
	return "M" + centre.minus(half).plus(point{radius, 0}).String() +
		"h" + number(w) + corner(1, 1) + "v" + number(h) + corner(-1, 1) +
		"h" + number(-w) + corner(-1, -1) + "v" + number(-h) + corner(1, -1) + "z"
}

func disc(centre point, radius float64) string {
	half := "a" + point{radius, radius}.String() + " 0 1 0 "
	return "M" + centre.minus(point{radius, 0}).String() + half + number(2*radius) + " 0" + half + number(-2*radius) + " 0z"
}

// head returns the triangle of an arrow that points from behind to tip, and the middle of its base.
func head(behind, tip point, size float64) (d string, base point) {
	back := behind.minus(tip).unit().times(size)
	base, side := tip.plus(back), back.normal().times(0.4)
	return line(tip, base.plus(side)) + "L" + base.minus(side).String() + "z", base
}

// arrow draws a cubic Bézier curve with a head, in the stroke of style.
func arrow(style shape, from, pull1, pull2, to point) []shape {
	tip, base := head(pull2, to, 4+2*style.Width)
	style.D = "M" + from.String() + "C" + pull1.String() + " " + pull2.String() + " " + base.String()
	return []shape{style, {D: tip, Fill: style.Stroke, Opacity: style.Opacity}}
}

// arc draws an arrow between two marks. It always bends to the same hand, so the arrow back stays apart.
func arc(style shape, from, to mark) []shape {
	span := to.centre.minus(from.centre)
	if span == (point{}) {
		top := from.centre.minus(point{0, from.half.Y})
		return arrow(style, top.plus(point{3, 0}), top.plus(point{16, -18}), top.plus(point{-14, -20}), top.minus(point{3, 0}))
	}
	bend := span.unit().normal().times(min(12+span.length()/8, 44))
	pull1, pull2 := from.centre.plus(span.times(0.25)).plus(bend), from.centre.plus(span.times(0.75)).plus(bend)
	return arrow(style, from.rim(pull1), pull1, pull2, to.rim(pull2))
}

// rim returns where the line from a mark's centre towards a point leaves the box around it.
func (m mark) rim(towards point) point {
	way := towards.minus(m.centre).unit()
	return m.centre.plus(way.times(min(m.half.X/math.Abs(way.X), m.half.Y/math.Abs(way.Y))))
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

// withPlainHalos draws each halo as a text of its own, since some converters of SVG ignore
// paint-order and would paint it over the letters.
func (d drawing) withPlainHalos() drawing {
	halos, labels := filter(d.Labels, func(l label) bool { return l.Halo }), slices.Clone(d.Labels)
	for i := range halos {
		halos[i].Fill = paper
	}
	for i := range labels {
		labels[i].Halo = false
	}
	d.Labels, d.Parts = append(halos, labels...), slices.Clone(d.Parts)
	for i, part := range d.Parts {
		d.Parts[i] = part.withPlainHalos()
	}
	return d
}
