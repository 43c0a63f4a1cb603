package cli

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/explain"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/display"
)

// atStart stands for the in-edge type before the first move.
const atStart = "(start)"

// coveredUse is the share of all use after which a table of rules stops early.
const coveredUse = 0.999

// writeColumns writes a heading, and beneath it rows of cells in aligned columns.
func (a *app) writeColumns(heading string, rows [][]string, footing string) error {
	defer a.stats.Write.since(time.Now())
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, heading)
	if len(rows) > 1 {
		fmt.Fprintln(w)
		for _, row := range rows {
			for i, cell := range row {
				row[i] = display.Harmless(cell)
			}
			fmt.Fprintln(w, strings.Join(row, "\t"))
		}
	}
	if footing != "" {
		fmt.Fprintf(w, "\n%s\n", footing)
	}
	return w.Flush()
}

func describeChoice(out string, state, next int, action automaton.Action) string {
	switch {
	case out == "":
		return action.String()
	case next == state:
		return "go " + out
	}
	return fmt.Sprintf("go %s, to state %d", out, next)
}

func introduceModel(model *automaton.Model, output int) string {
	text, start := count(model.Params.States(), "state"), 0
	if model.Relation != "" {
		text = display.Harmless(model.Relation) + ": " + text
	}
	if len(model.StartStates) > 0 {
		start = model.StartStates[output]
	}
	if model.StartDistribution.Shape == nil {
		text += fmt.Sprintf(", starting in state %d", start)
	}
	if outputs := len(model.StartStates); outputs > 1 {
		text += fmt.Sprintf(" (--relation-index %d of 0 to %d)", output, outputs-1)
	}
	return text + "."
}

func describeVariant(kind automaton.VariantKind, variant int) string {
	if kind == automaton.SameLabel {
		return [...]string{"other", "same label"}[variant]
	}
	return strconv.Itoa(variant)
}

func totalUse(rules []explain.Rule) (total float64) {
	for _, r := range rules {
		total += r.Uses
	}
	return total
}

// shorten returns the rules to show.
func (e *explainer) shorten(rules []explain.Rule) []explain.Rule {
	if e.all {
		return rules
	}
	total, covered := totalUse(rules), 0.0
	for i, r := range rules {
		if i == e.top || covered > coveredUse*total {
			return rules[:i]
		}
		covered += r.Uses
	}
	return rules
}

// withVariant begins a row with its variant, if the model has several.
func withVariant(model *automaton.Model, variant string, cells ...string) []string {
	if model.Params.Variants() == 1 {
		return cells
	}
	return append([]string{variant}, cells...)
}

func (e *explainer) writeUsage(model *automaton.Model, usage *explain.Usage) error {
	rules := usage.Rules()
	shown, total := e.shorten(rules), totalUse(rules)
	if e.asJSON {
		return writeJSON(e.stdout, rulesJSON{&usage.Starts, &usage.Walks, len(rules), newRulesJSON(shown)})
	}
	rows := [][]string{withVariant(model, "variant", "state", "at", "reached by", "do", "chance", "uses", "share")}
	for _, r := range shown {
		rows = append(rows, withVariant(model, describeVariant(model.Variants, r.Variant), strconv.Itoa(r.State), r.NodeType, cmp.Or(r.In, atStart),
			describeChoice(r.Out, r.State, r.Next, r.Action), fmt.Sprintf("%.3g", r.Prob), formatUses(r.Uses), fmt.Sprintf("%.1f%%", 100*r.Uses/total)))
	}
	var footing string
	if rest := rules[len(shown):]; len(rest) > 0 {
		footing = fmt.Sprintf("%s, with %.2g%% of the use: add --all to see them.", count(len(rest), "more rule"), 100*totalUse(rest)/total)
	}
	return e.writeColumns(introduceModel(model, e.walkerFlags.output)+"\n"+e.describeUsage(usage, len(rules)), rows, footing)
}

func (e *explainer) describeUsage(usage *explain.Usage, rules int) string {
	outcome, comment := "finish", "The rules that they use, most used first:"
	switch {
	case e.failures:
		if outcome = "give no answer"; rules == 0 {
			comment = "No attempt ends in failure: any such walker backtracks for ever."
		}
	case rules == 0:
		comment = "Add --failures to see the rules that they use."
	}
	share := 100 * usage.Walks / float64(max(usage.Starts, 1))
	return fmt.Sprintf("Of the walkers from %s, %.3g%% %s. %s", count(usage.Starts, "start"), share, outcome, comment)
}

// namedPlaces is how many of a choice's places a row of the policy names.
const namedPlaces = 3

// writePolicy gives a row to each choice that a state makes, wherever it makes it.
func (e *explainer) writePolicy(model *automaton.Model, rules []explain.Rule) error {
	if e.asJSON {
		return writeJSON(e.stdout, rulesJSON{Total: len(rules), Rules: newRulesJSON(e.shorten(rules))})
	}
	shown := explain.ByChoice(rules)
	var footing string
	if !e.all && len(shown) > e.top {
		shown, footing = shown[:e.top], count(len(shown)-e.top, "more choice")+": add --all to see them."
	}
	rows := [][]string{withVariant(model, "variant", "state", "do", "at (reached by), with what chance")}
	for _, alike := range shown {
		var places []string
		for i, r := range alike {
			if i == namedPlaces && !e.all {
				places = append(places, fmt.Sprintf("and %d more", len(alike)-i))
				break
			}
			places = append(places, fmt.Sprintf("%s (%s) %.2g", r.NodeType, cmp.Or(r.In, "start"), r.Prob))
		}
		r := alike[0]
		rows = append(rows, withVariant(model, describeVariant(model.Variants, r.Variant), strconv.Itoa(r.State),
			describeChoice(r.Out, r.State, r.Next, r.Action), strings.Join(places, ", ")))
	}
	const comment = "Its main choices, the surest first. Name DATA after the model to see which of them walks really use."
	return e.writeColumns(introduceModel(model, e.walkerFlags.output)+"\n"+comment, rows, footing)
}

func formatUses(uses float64) string {
	if uses >= 100 {
		return fmt.Sprintf("%.0f", uses)
	}
	return fmt.Sprintf("%.3g", uses)
}

type rulesJSON struct {
	Starts *int       `json:"starts,omitzero"`
	Walks  *float64   `json:"walks,omitzero"`
	Total  int        `json:"total_rules"`
	Rules  []ruleJSON `json:"rules"`
}

type ruleJSON struct {
	Variant     int     `json:"variant"`
	State       int     `json:"state"`
	NodeType    string  `json:"node_type"`
	In          string  `json:"in,omitzero"`
	Out         string  `json:"out,omitzero"`
	Next        *int    `json:"next_state,omitzero"`
	Action      string  `json:"action,omitzero"`
	Probability float64 `json:"probability"`
	Uses        float64 `json:"uses,omitzero"`
}

func newRulesJSON(rules []explain.Rule) (list []ruleJSON) {
	for _, r := range rules {
		rule := ruleJSON{r.Variant, r.State, r.NodeType, r.In, r.Out, &r.Next, "", r.Prob, r.Uses}
		if r.Out == "" {
			rule.Next, rule.Action = nil, r.Action.String()
		}
		list = append(list, rule)
	}
	return list
}

type walkJSON struct {
	Source          string     `json:"source"`
	Target          string     `json:"target"`
	Probability     float64    `json:"probability"`
	WalkProbability float64    `json:"walk_probability"`
	Steps           []stepJSON `json:"steps"`
}

type stepJSON struct {
	Node        string  `json:"node"`
	NodeType    string  `json:"node_type"`
	State       int     `json:"state"`
	In          string  `json:"in,omitzero"`
	Out         string  `json:"out,omitzero"`
	Probability float64 `json:"probability"`
}

// writeWalk writes the probability of a pair, and its likeliest walk, which may be nil.
func (e *explainer) writeWalk(g *graph.Graph, names []string, pair graph.Pair, prob float64, walk *explain.Walk) error {
	name := func(node graph.NodeID) string {
		if names == nil {
			return g.ID(node)
		}
		return names[node]
	}
	result := walkJSON{Source: name(pair[0]), Target: name(pair[1]), Probability: prob}
	source, target := display.Harmless(result.Source), display.Harmless(result.Target)
	heading := fmt.Sprintf("No walk from %s finishes at %s.", source, target)
	rows := [][]string{{"node", "type", "state", "do", "chance"}}
	if walk != nil {
		result.WalkProbability = walk.Probability
		heading = fmt.Sprintf("From %s, the walker finishes at %s with probability %.4g.\nThe likeliest walk has %s, and one attempt takes it with probability %s:",
			source, target, prob, count(len(walk.Steps)-1, "move"), formatChance(walk))
		for i, s := range walk.Steps {
			step, next := stepJSON{name(s.Node), g.Node(s.Node).Type, s.State, s.In, s.Out, s.Prob}, walk.Steps[min(i+1, len(walk.Steps)-1)]
			result.Steps = append(result.Steps, step)
			rows = append(rows, []string{step.Node, step.NodeType, strconv.Itoa(s.State), describeChoice(s.Out, s.State, next.State, automaton.Finish), fmt.Sprintf("%.3g", s.Prob)})
		}
	}
	if e.asJSON {
		return writeJSON(e.stdout, result)
	}
	return e.writeColumns(heading, rows, "")
}

// formatChance does not let a long walk's probability underflow to 0.
func formatChance(walk *explain.Walk) string {
	if walk.Probability == 0 {
		return fmt.Sprintf("about 1e%.0f", walk.LogProbability/math.Ln10)
	}
	return fmt.Sprintf("%.4g", walk.Probability)
}
