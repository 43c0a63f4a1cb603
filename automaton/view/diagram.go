package view

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/explain"
)

// A diagram shows the automaton as walks on this graph use it.
type diagram struct {
	Drawing drawing
	Caption string
	Rules   []ruleRow // the most used first
}

type ruleRow struct {
	State             int
	At, In, Does      string
	Chance, TimesUsed string
}

// A transition adds up the rules that lead from one state to another, or to an ending.
type transition struct {
	from, to int
	uses     float64
	byName   []weighted // the uses of its rules, by the first rule with each name
}

const (
	ending = automaton.MaxStates // the state after a special action

	stateRadius = 19

	diagramStarts      = 48
	diagramStates      = 8
	diagramTransitions = 18
	diagramRules       = 12
)

func (v *View) diagram(ctx context.Context) (*diagram, error) {
	starts := v.focus
	if len(v.opts.Starts) == 0 {
		starts = append(filter(v.starts()[1:], v.predicts), starts...)
	}
	// Counting costs as much as a gradient, which is several solves.
	opts := v.solveOptions(spread(starts, min(diagramStarts, v.affordableStarts()/16+1)), v.opts.Output)
	usage, err := explain.Answers(ctx, v.chain, opts)
	outcome, end := "finish", "finish"
	if err == nil && usage.Walks == 0 {
		usage, err = explain.Failures(ctx, v.chain, opts)
		outcome, end = "give no answer", "fail"
	}
	if err != nil {
		return nil, err
	}
	rules := usage.Rules()
	transitions, shown := mainTransitions(transitionsOf(rules))
	d := &diagram{Drawing: drawTransitions(transitions, rules, end)}
	d.Drawing.Title = "State diagram"
	d.Caption = fmt.Sprintf("The arrows show %.0f%% of the choices of the walks that %s, from %s. Wider ones are used more.",
		100*shown, outcome, counted(usage.Starts, "start"))
	for _, r := range rules[:min(len(rules), diagramRules)] {
		d.Rules = append(d.Rules, v.describe(r, usage.Walks))
	}
	return d, nil
}

func (v *View) describe(r explain.Rule, walks float64) ruleRow {
	row := ruleRow{
		State: r.State, At: legible(r.NodeType), In: legible(cmp.Or(r.In, "(start)")), Does: r.Action.String(),
		Chance: fmt.Sprintf("%.3f", r.Prob), TimesUsed: fmt.Sprintf("%.3g", r.Uses/walks),
	}
	if r.Out != "" {
		row.Does = fmt.Sprintf("%s → %d", legible(r.Out), r.Next)
	}
	if kind := v.model.Variants; kind == automaton.SameLabel && r.Variant == 1 {
		row.At += ", same label"
	} else if kind == automaton.Given {
		row.At += fmt.Sprintf(", variant %d", r.Variant)
	}
	return row
}

// names returns a transition's chief moves, or the types of node at which it ends walks.
func (t transition) names(rules []explain.Rule) (names []string) {
	const most, nearlyAll = 2, 0.95
	named := 0.0
	for _, w := range t.byName {
		if named >= nearlyAll*t.uses {
			break
		}
		if len(names) == most {
			names[most-1] += ", …"
			break
		}
		r := rules[w.item]
		names, named = append(names, shorten(legible(cmp.Or(r.Out, "at "+r.NodeType)), 24)), named+w.weight
	}
	return names
}

// transitionsOf adds up some rules, and returns the most used transition first.
func transitionsOf(rules []explain.Rule) (all []transition) {
	position := map[[2]int]int{}
	for i, r := range rules {
		if r.Out == "" {
			r.Next = ending
		}
		at, listed := position[[2]int{r.State, r.Next}]
		if !listed {
			at, position[[2]int{r.State, r.Next}], all = len(all), len(all), append(all, transition{from: r.State, to: r.Next})
		}
		t := &all[at]
		same := slices.IndexFunc(t.byName, func(w weighted) bool {
			return rules[w.item].Out == r.Out && (r.Out != "" || rules[w.item].NodeType == r.NodeType)
		})
		if same < 0 {
			same, t.byName = len(t.byName), append(t.byName, weighted{item: i})
		}
		t.byName[same].weight += r.Uses
		t.uses += r.Uses
	}
	slices.SortStableFunc(all, func(a, b transition) int { return cmp.Compare(b.uses, a.uses) })
	return all
}

// mainTransitions picks those that are drawn, and returns their share of all choices. The chief
// ending, and then the chief way into each state, come before busier transitions.
func mainTransitions(all []transition) (main []transition, share float64) {
	var waysIn, rest []transition
	total := 0.0
	for _, t := range all {
		total += t.uses
		if t.from != t.to && !slices.ContainsFunc(waysIn, func(in transition) bool { return in.to == t.to }) {
			waysIn = append(waysIn, t)
		} else {
			rest = append(rest, t)
		}
	}
	least := total
	if at := slices.IndexFunc(waysIn, func(t transition) bool { return t.to == ending }); at >= 0 {
		least, waysIn = waysIn[at].uses, slices.Concat(waysIn[at:at+1], waysIn[:at], waysIn[at+1:])
	}
	for _, t := range slices.Concat(waysIn, rest) {
		if len(main) < diagramTransitions && t.uses >= least/100 && len(statesOf(append(main, t))) <= diagramStates {
			slices.SortStableFunc(t.byName, func(a, b weighted) int { return cmp.Compare(b.weight, a.weight) })
			main, share = append(main, t), share+t.uses/total
		}
	}
	return main, share
}

func statesOf(transitions []transition) (states []int) {
	for _, t := range transitions {
		states = append(states, t.from, t.to)
	}
	slices.Sort(states)
	return slices.Compact(states)
}

// drawTransitions sets the states in a row, with arrows to the right above it and to the left
// below. An arrow's height follows its span, so no two have their names in one place.
func drawTransitions(transitions []transition, rules []explain.Rule, end string) drawing {
	const spacing, textSize, loopHeight = 144, 11, 56
	states, mostUses := statesOf(transitions), 0.0
	for _, t := range transitions {
		mostUses = max(mostUses, t.uses)
	}
	place := func(state int) point { return point{spacing * (0.5 + float64(slices.Index(states, state))), 0} }
	d := drawing{Width: spacing * float64(len(states))}
	top, bottom := -2.0*stateRadius, 2.0*stateRadius
	for _, t := range transitions {
		from, to := place(t.from), place(t.to)
		style := shape{Stroke: category(t.from), Width: math.Round(10+25*math.Sqrt(t.uses/mostUses)) / 10}
		side, span := math.Copysign(1, to.X-from.X), math.Abs(to.X-from.X)/spacing
		height, lean := min(56*span-6, 40*span+30), point{side * 0.24 * spacing * span, 0}
		switch span {
		case 0:
			height, lean = loopHeight, point{-26, 0}
		case 1:
			height, lean = 18, lean.times(1.2)
		}
		rise := point{0, -side * (height*4/3 - 4)}
		pull1, pull2 := from.plus(lean).plus(rise), to.minus(lean).plus(rise)
		rim := func(centre, pull point) point { return centre.plus(pull.minus(centre).unit().times(stateRadius + 2)) }
		d.Shapes = append(d.Shapes, arrow(style, rim(from, pull1), pull1, pull2, rim(to, pull2))...)

		names := t.names(rules)
		y := height + 8 + textSize/2
		if side > 0 {
			y = -height - 8 - float64(len(names)-1)*(textSize+1)
		}
		for _, name := range names {
			d.Labels = append(d.Labels, label{At: point{(from.X + to.X) / 2, y}, Text: name, Size: textSize, Fill: ink, Anchor: "middle", Halo: true})
			top, bottom, y = min(top, y-textSize), max(bottom, y+textSize), y+textSize+1
		}
	}
	for _, state := range states {
		d.addState(state, place(state), end)
	}
	for _, r := range rules {
		if at := place(r.State); r.In == "" && slices.Contains(states, r.State) {
			tip := at.minus(point{stateRadius + 2, 0})
			d.Shapes = append(d.Shapes, arrow(shape{Stroke: ink, Width: 1.2}, tip.minus(point{26, 0}), tip.minus(point{20, 0}), tip.minus(point{14, 0}), tip)...)
			break
		}
	}
	d.At.Y = 4 - top
	return drawing{Width: max(d.Width, 1), Height: d.At.Y + bottom, Parts: []drawing{d}}
}

func (d *drawing) addState(state int, centre point, end string) {
	ring := disc(centre, stateRadius)
	if state == ending {
		d.Shapes = append(d.Shapes, shape{D: ring + disc(centre, stateRadius-3), Stroke: ink, Width: 1})
		d.Labels = append(d.Labels, label{At: centre.plus(point{0, 3.5}), Text: end, Size: 10, Fill: ink, Anchor: "middle"})
		return
	}
	d.Shapes = append(d.Shapes, shape{D: ring, Fill: category(state), Opacity: 0.25}, shape{D: ring, Stroke: category(state), Width: 2})
	d.Labels = append(d.Labels, label{At: centre.plus(point{0, 5}), Text: strconv.Itoa(state), Size: 14, Fill: ink, Anchor: "middle", Bold: true})
}

func (v *View) automatonFigure(ctx context.Context) ([]drawing, error) {
	d, err := v.diagram(ctx)
	if err != nil {
		return nil, err
	}
	return []drawing{d.Drawing, caption(d.Caption, 12, grey)}, nil
}
