package path_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/graph"
)

// A pattern is an expression as the tests make it. It shares no code with the parser.
type pattern struct {
	op       string // "step", "/", "|", "^" or "repeat"
	text     string // of a step
	parts    []*pattern
	min, max int // max < 0 is no limit
}

func drawPattern(t *rapid.T, depth int) *pattern {
	op := "step"
	if depth > 0 {
		op = rapid.SampledFrom([]string{"/", "|", "repeat", "repeat", "/", "^", "step"}).Draw(t, "op")
	}
	p := &pattern{op: op}
	switch op {
	case "step":
		p.text = rapid.SampledFrom([]string{
			"a", "b", "a", "c", ".", "!a", "!(a|c)", "[A]", "[!A]", "[A|B]", "[!B|C]", "[same]", "[!same]", "[C|same]",
		}).Draw(t, "step")
		return p
	case "/", "|":
		p.parts = append(p.parts, drawPattern(t, depth-1))
	case "repeat":
		counts := rapid.SampledFrom([][2]int{{0, -1}, {1, -1}, {0, 1}, {2, 2}, {1, 2}, {0, 2}, {2, -1}, {0, 0}}).Draw(t, "counts")
		p.min, p.max = counts[0], counts[1]
	}
	p.parts = append(p.parts, drawPattern(t, depth-1))
	return p
}

// format writes p with only the parentheses that the place where it binds needs.
func (p *pattern) format(binding int) string {
	own, text := slices.Index([]string{"|", "/", "^", "repeat", "step"}, p.op), p.text
	switch p.op {
	case "/", "|":
		text = p.parts[0].format(own) + p.op + p.parts[1].format(own)
	case "^":
		text = "^" + p.parts[0].format(own)
	case "repeat":
		sign, ok := map[[2]int]string{
			{0, -1}: "*", {1, -1}: "+", {0, 1}: "?", {2, 2}: "{2}", {0, 2}: "{,2}", {2, -1}: "{2,}",
		}[[2]int{p.min, p.max}]
		if !ok {
			sign = fmt.Sprintf("{%d, %d}", p.min, p.max)
		}
		text = p.parts[0].format(own) + sign
	}
	if own < binding {
		return "(" + text + ")"
	}
	return text
}

// A world is a plain graph, as lists.
type world struct {
	types, labels []string
	edges         []edge
}

type edge struct {
	from, to int
	name     string
	weight   float64
}

// drawWorld returns a graph that has every name that patterns use.
func drawWorld(t *rapid.T) *world {
	w := &world{types: append([]string{"A", "B", "C"}, rapid.SliceOfN(rapid.SampledFrom([]string{"A", "B"}), 0, 3).Draw(t, "types")...)}
	n := len(w.types)
	w.labels = rapid.SliceOfN(rapid.SampledFrom([]string{"x", "y", ""}), n, n).Draw(t, "labels")
	node := rapid.IntRange(0, n-1)
	for i := range rapid.IntRange(3, 14).Draw(t, "edges") {
		w.edges = append(w.edges, edge{node.Draw(t, "from"), node.Draw(t, "to"), "abc"[i%3:][:1], float64(rapid.IntRange(1, 3).Draw(t, "weight"))})
	}
	return w
}

func (w *world) build() (*graph.Graph, error) {
	b := graph.NewBuilder(nil)
	for i := range w.types {
		b.AddNode(graph.Node{ID: fmt.Sprint(i), Type: w.types[i], Label: w.labels[i]})
	}
	for _, e := range w.edges {
		b.Link(graph.NodeID(e.from), e.name, graph.NodeID(e.to)).Weight(e.weight)
	}
	return b.Build()
}

// take returns where one step leads from a node. What its chances lack of 1 is a BACKTRACK.
func (w *world) take(step string, backward bool, start, node int) map[int]float64 {
	if step[0] == '[' {
		same := w.labels[node] != "" && w.labels[node] == w.labels[start]
		listed := strings.Contains(step, w.types[node]) || same && strings.Contains(step, "same")
		if listed == strings.Contains(step, "!") {
			return nil
		}
		return map[int]float64{node: 1}
	}
	names := map[string]string{"a": "a", "b": "b", "c": "c", ".": "abc", "!a": "bc", "!(a|c)": "b"}[step]
	chances := map[int]float64{}
	for _, name := range names {
		weights, total := map[int]float64{}, 0.0
		for _, e := range w.edges {
			if backward {
				e.from, e.to = e.to, e.from
			}
			if e.from == node && e.name == string(name) {
				weights[e.to] += e.weight
				total += e.weight
			}
		}
		for to, weight := range weights {
			chances[to] += weight / total / float64(len(names))
		}
	}
	return chances
}

// match returns the ends of the paths that set out from some nodes and match p. It works on
// sets of nodes, as a SPARQL engine does, with no automaton.
func (w *world) match(p *pattern, backward bool, start int, from map[int]bool) map[int]bool {
	ends := map[int]bool{}
	switch p.op {
	case "step":
		for node := range from {
			for to := range w.take(p.text, backward, start, node) {
				ends[to] = true
			}
		}
	case "^":
		return w.match(p.parts[0], !backward, start, from)
	case "|":
		maps.Copy(ends, w.match(p.parts[0], backward, start, from))
		maps.Copy(ends, w.match(p.parts[1], backward, start, from))
	case "/":
		first, second := p.inOrder(backward)
		return w.match(second, backward, start, w.match(first, backward, start, from))
	case "repeat":
		for i := 0; i <= p.max || p.max < 0 && i <= p.min+len(w.types); i++ {
			if i >= p.min {
				maps.Copy(ends, from)
			}
			from = w.match(p.parts[0], backward, start, from)
		}
	}
	return ends
}

func (p *pattern) inOrder(backward bool) (first, second *pattern) {
	if backward {
		return p.parts[1], p.parts[0]
	}
	return p.parts[0], p.parts[1]
}

// positions is Glushkov's construction: one position for each written step, never merged.
type positions struct {
	steps    []string
	backward []bool
	follow   []map[int]bool
}

type fragment struct {
	first, last []int
	empty       bool
}

func (g *positions) link(a, b fragment) fragment {
	for _, from := range a.last {
		for _, to := range b.first {
			g.follow[from][to] = true
		}
	}
	joined := fragment{a.first, b.last, a.empty && b.empty}
	if a.empty {
		joined.first = slices.Concat(a.first, b.first)
	}
	if b.empty {
		joined.last = slices.Concat(a.last, b.last)
	}
	return joined
}

func (g *positions) add(p *pattern, backward bool) fragment {
	switch p.op {
	case "step":
		g.steps, g.backward, g.follow = append(g.steps, p.text), append(g.backward, backward), append(g.follow, map[int]bool{})
		return fragment{first: []int{len(g.steps) - 1}, last: []int{len(g.steps) - 1}}
	case "^":
		return g.add(p.parts[0], !backward)
	case "|":
		a, b := g.add(p.parts[0], backward), g.add(p.parts[1], backward)
		return fragment{slices.Concat(a.first, b.first), slices.Concat(a.last, b.last), a.empty || b.empty}
	case "/":
		first, second := p.inOrder(backward)
		return g.link(g.add(first, backward), g.add(second, backward))
	}
	if p.max == 0 {
		return fragment{empty: true}
	}
	f := g.add(p.parts[0], backward)
	if p.max < 0 && p.min <= 1 {
		g.link(f, f)
	} else {
		f = g.link(f, g.add(&pattern{op: "repeat", parts: p.parts, min: max(p.min-1, 0), max: p.max - 1}, backward))
	}
	f.empty = f.empty || p.min == 0
	return f
}

// enumerate follows all walks from start a step at a time, tests included, and returns the
// chance that one attempt finishes at each node, and the chance that it is still going.
func (w *world) enumerate(p *pattern, start int, goOn float64) (finish []float64, moving float64) {
	var g positions
	origin := g.add(&pattern{op: "step"}, false)
	last := g.link(origin, g.add(p, false)).last
	type place struct{ node, position int }
	finish, moving = make([]float64, len(w.types)), 1
	walkers, taken := map[place]float64{{start, 0}: 1}, map[place]map[int]float64{}
	for round := 0; round < 2000 && moving > 1e-13; round++ {
		next := map[place]float64{}
		moving = 0
		for at, mass := range walkers {
			options := g.follow[at.position]
			if len(options) == 0 {
				finish[at.node] += mass
			} else if slices.Contains(last, at.position) {
				finish[at.node] += mass * (1 - goOn)
				mass *= goOn
			}
			for position := range options {
				key := place{at.node, position}
				if _, ok := taken[key]; !ok {
					taken[key] = w.take(g.steps[position], g.backward[position], start, at.node)
				}
				for to, chance := range taken[key] {
					next[place{to, position}] += mass * chance / float64(len(options))
					moving += mass * chance / float64(len(options))
				}
			}
		}
		walkers = next
	}
	return finish, moving
}
