package view

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A restart is the reports of one restart of one run, with updates counted over all runs.
type restart struct {
	name    string
	reports []Report
	style   shape
}

// namedRestarts is how many restarts have a colour and a name. The others are grey.
const namedRestarts = 5

// WriteSVG plots the loss and the validation scores of each restart.
func (c Curves) WriteSVG(w io.Writer, title string) error {
	panels, key, subtitle, err := c.draw()
	if err != nil {
		return err
	}
	return writeSheet(w, legible(title), subtitle, []drawing{row(panels, 24), key})
}

// WriteHTML writes the plots of [Curves.WriteSVG] as a page.
func (c Curves) WriteHTML(w io.Writer, title string) error {
	panels, key, subtitle, err := c.draw()
	if err != nil {
		return err
	}
	return render(w, "curves", struct {
		document
		Panels, Keys []drawing
	}{document{Title: legible(title), Subtitle: subtitle, Style: template.CSS(pageStyle)}, panels, key.Parts})
}

func (c Curves) draw() (panels []drawing, keys drawing, subtitle string, err error) {
	restarts, updates := c.restarts()
	for _, p := range []plot{
		{"Training loss", true, func(r Report) *float64 { return r.Loss }},
		{"Validation F1", false, func(r Report) *float64 { return r.Validation.F1 }},
		{"Validation MRR", false, func(r Report) *float64 { return r.Validation.MRR }},
		{"Expected actions to the goal", false, func(r Report) *float64 { return r.Actions }},
		{"Mean value", false, func(r Report) *float64 { return r.Value }},
	} {
		if slices.ContainsFunc(c, func(r Report) bool { return p.value(r) != nil }) {
			panels = append(panels, p.draw(restarts, updates))
		}
	}
	if panels == nil {
		return nil, keys, "", errors.New("the log has no loss or score to plot")
	}
	if len(restarts) == 1 {
		return panels, keys, counted(updates, "update"), nil
	}
	var parts []drawing
	for i, r := range restarts[:min(len(restarts), namedRestarts+1)] {
		if r.style.D = line(point{4, 22}, point{26, 22}); i == namedRestarts {
			r.name = count(len(restarts)-namedRestarts) + " more"
		}
		parts = append(parts, key(r.name, r.style))
	}
	return panels, row(parts, 8), counted(len(restarts), "restart") + " · " + counted(updates, "update"), nil
}

// restarts splits the reports by restart: the best first, and then those that went on longest.
func (c Curves) restarts() (restarts []*restart, updates int) {
	var best *restart
	var ofRun map[int]*restart
	run, earlier := 0, 0
	for i, report := range c {
		if i == 0 || report.Updates < c[i-1].Updates {
			run, earlier, ofRun = run+1, updates, map[int]*restart{}
		}
		r := ofRun[report.Restart]
		if report.Restart == 0 && best != nil {
			r, report.Loss = best, nil
		}
		if r == nil {
			r = &restart{name: "restart " + strconv.Itoa(report.Restart), style: shape{Stroke: "#b6bec8", Width: 0.9}}
			if run > 1 {
				r.name += fmt.Sprintf(" of run %d", run)
			}
			ofRun[report.Restart], restarts = r, append(restarts, r)
		}
		report.Updates += earlier
		if r.reports, updates = append(r.reports, report), max(updates, report.Updates); report.Best {
			best = r
		}
	}
	rank := func(r *restart) int {
		if r == best {
			return math.MaxInt
		}
		return len(r.reports)
	}
	slices.SortStableFunc(restarts, func(a, b *restart) int { return cmp.Compare(rank(b), rank(a)) })
	for i, r := range restarts[:min(len(restarts), namedRestarts)] {
		if r.style = (shape{Stroke: category([namedRestarts]int{3, 0, 2, 1, 5}[i]), Width: 1.3}); r == best {
			r.name, r.style.Width = r.name+", the best", 2.2
		}
	}
	return restarts, updates
}

// A plot shows one number of each report against the updates.
type plot struct {
	title string
	wide  bool // it may span decades
	value func(Report) *float64
}

func (p plot) draw(restarts []*restart, updates int) drawing {
	const left, top, width, height, mostDots = 48, 26, 360, 240, 40
	low, high := math.Inf(1), math.Inf(-1)
	for _, r := range restarts {
		for _, report := range r.reports {
			if value := p.value(report); value != nil {
				low, high = min(low, *value), max(high, *value)
			}
		}
	}
	across, up := linearAxis(0, float64(max(updates, 4))), linearAxis(low, high)
	if p.wide && low > 0 && high > 20*low {
		up = logAxis(low, high)
	}
	place := func(x, y float64) point { return point{left + width*across.along(x), top + height*(1-up.along(y))} }

	d := drawing{Width: left + width + 22, Height: top + height + 40, Title: p.title}
	d.Labels = []label{
		{At: point{left, 14}, Text: p.title, Size: 13, Fill: ink},
		{At: point{left + width/2, top + height + 35}, Text: "Updates in all", Size: 11, Fill: grey, Anchor: "middle"},
	}
	for _, tick := range up.ticks {
		at := place(0, tick)
		d.Shapes = append(d.Shapes, shape{D: line(at, at.plus(point{width, 0})), Stroke: "#e6eaef", Width: 1})
		d.Labels = append(d.Labels, label{At: at.plus(point{-6, 3.5}), Text: fmt.Sprintf("%.6g", tick), Size: 10.5, Fill: grey, Anchor: "end"})
	}
	baseline := shape{D: line(point{left, top + height}, point{left + width, top + height}), Stroke: grey, Width: 0.8}
	for _, tick := range across.ticks {
		at := place(tick, up.ticks[0])
		baseline.D += line(at, at.plus(point{0, 4}))
		d.Labels = append(d.Labels, label{At: at.plus(point{0, 17}), Text: count(int(tick)), Size: 10.5, Fill: grey, Anchor: "middle"})
	}
	d.Shapes = append(d.Shapes, baseline)
	for _, r := range slices.Backward(restarts) {
		var points []string
		var dots string
		for _, report := range r.reports {
			if value := p.value(report); value != nil {
				at := place(float64(report.Updates), *value)
				if points = append(points, at.String()); len(r.reports) <= mostDots {
					dots += disc(at, 0.8+r.style.Width)
				}
			}
		}
		if curve := r.style; points != nil {
			curve.D = "M" + strings.Join(points, "L")
			d.Shapes = append(d.Shapes, curve, shape{D: dots, Fill: curve.Stroke})
		}
	}
	return d
}

// An axis runs from its first tick to its last.
type axis struct {
	ticks []float64
	warp  func(float64) float64
}

func (a axis) along(value float64) float64 {
	first, last := a.warp(a.ticks[0]), a.warp(a.ticks[len(a.ticks)-1])
	return (a.warp(value) - first) / (last - first)
}

// linearAxis covers a range in steps of 1, 2 or 5 times a power of ten.
func linearAxis(low, high float64) axis {
	const mostSteps, largest = 6, 1e300
	low, high = min(max(low, -largest), largest), min(max(high, -largest), largest)
	if least := max(math.Abs(high)*1e-4, 1e-9); !(high-low >= least) {
		low = high - 1000*least
	}
	step := math.Pow(10, math.Floor(math.Log10((high-low)/mostSteps)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if (high-low)/(step*multiple) <= mostSteps {
			step *= multiple
			break
		}
	}
	a := axis{warp: func(x float64) float64 { return x }}
	for i := math.Floor(low / step); i <= math.Ceil(high/step); i++ {
		a.ticks = append(a.ticks, i*step)
	}
	return a
}

func logAxis(low, high float64) axis {
	const mostSteps = 7
	first, last := max(math.Floor(math.Log10(low)), -300), min(math.Ceil(math.Log10(high)), 220)
	a, step := axis{warp: math.Log10}, max(math.Ceil((last-first)/mostSteps), 1)
	for power := first; power < last+step || len(a.ticks) < 2; power += step {
		a.ticks = append(a.ticks, math.Pow(10, power))
	}
	return a
}
