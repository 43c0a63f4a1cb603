package python

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/internal/rng"
)

// The sizes of generated programs, in nodes of the syntax tree. The graph has about a third
// more, which are sequence helpers.
const (
	MinSize     = 6
	DefaultSize = 150 // the paper's
	MaxSize     = 20_000
)

// Generate returns a random function of exactly size tree nodes as a graph of the [Paper]
// schema, with its source text and relations. The result depends only on the arguments, so
// the programs of one seed can be made in any order. It does not need Python.
func Generate(seed uint64, index, size int) (*graph.Graph, error) {
	if size < MinSize || size > MaxSize {
		return nil, fmt.Errorf("a program's size must be from %d to %d nodes, not %d", MinSize, MaxSize, size)
	}
	g := grower{rand: rng.New(seed, uint64(index)), slack: size - MinSize}
	tree := g.grow()
	origin := graph.Origin{Name: "program-" + strconv.Itoa(index), Source: writeProgram(tree, g.rand)}
	result := Paper.convert(unit{tree, origin}, syntax.Options{})
	if err := cmp.Or(result.Skipped, result.Unlabelled); err != nil {
		return nil, err
	}
	return result.Graph, nil
}

// A sort is a kind of hole in an unfinished program.
type sort int

const (
	number    sort = iota
	condition      // a Boolean expression
	statement
	ending // the start of a block, which decides whether it ends in a jump
	more   // room for more statements in a block
	sorts
)

// urgency is how likely a hole of each sort is to be filled next. Expressions grow while
// there is slack, so these decide how it is shared between them and new statements.
var urgency = [sorts]float64{number: 1.8, condition: 10, statement: 100, ending: 10, more: 1}

// A hole is a node whose type is not yet chosen, or a place in one of a node's blocks.
type hole struct {
	node   *syntax.Node
	field  string // the block
	inLoop bool
	depth  int // of indentation
}

// maxIndent keeps blocks within what Python compiles.
const maxIndent = 18

// A grower fills holes in random order until the program has its size. One node is set
// aside for each hole but those of the sort more, so that all can always be filled.
type grower struct {
	rand  *rng.Rand
	slack int // nodes that are neither made nor set aside
	holes [sorts][]hole
}

// A production is one way to fill a hole.
type production struct {
	name   string
	weight float64
	cost   int // nodes beyond the one set aside
}

// The weights are fitted to the frequencies in the paper's data.
var (
	numbers = []production{
		{"Name", 10, 0}, {"Constant", 2, 0}, {"BinOp", 4.2, 3}, {"Call1", 2.45, 2}, {"Call2", 1.55, 3}, {"Call4", 0.75, 5},
	}
	conditions = []production{{"Compare", 10, 3}, {"BoolOp", 3, 3}, {"Constant", 2, 0}}
	statements = []production{
		{"Assign", 13, 2}, {"Expr", 2, 3}, {"Pass", 0.4, 0},
		{"If", 0.83, 2}, {"IfElse", 0.83, 3}, {"For", 0.8, 7}, {"While", 0.8, 2},
	}
	endings = []production{
		{"", 13, 0}, {"Return", 1, 0}, {"ReturnValue", 1, 1}, {"Break", 3, 0}, {"Continue", 2, 0},
	}
)

// How many of the first statements hold no block, and of the first endings need no loop.
const (
	simpleStatements = 3
	endingsAnywhere  = 3
)

func (g *grower) grow() *syntax.Node {
	module := &syntax.Node{Type: "Module"}
	function := addChild(module, "body", "FunctionDef")
	args := addChild(function, "args", "arguments")
	addChild(args, "args", "Name")
	addChild(args, "args", "Name")
	g.extend(hole{node: function, field: "body", depth: 1})
	for {
		s, h, ok := g.nextHole()
		if !ok {
			return module
		}
		switch s {
		case number:
			g.fillExpression(h.node, numbers)
		case condition:
			g.fillExpression(h.node, conditions)
		case statement:
			g.fillStatement(h)
		case ending:
			g.fillEnding(h)
		case more:
			if g.slack > 0 {
				g.slack--
				g.extend(h)
			}
		}
	}
}

func (g *grower) nextHole() (sort, hole, bool) {
	s := sort(g.pick(int(sorts), func(s int) float64 { return urgency[s] * float64(len(g.holes[s])) }))
	if s < 0 {
		return 0, hole{}, false
	}
	holes := g.holes[s]
	i, last := g.rand.Intn(len(holes)), len(holes)-1
	h := holes[i]
	holes[i], g.holes[s] = holes[last], holes[:last]
	return s, h, true
}

// pick draws a number below n in proportion to its weight, or returns -1 if all are 0.
func (g *grower) pick(n int, weight func(int) float64) int {
	total := 0.0
	for i := range n {
		total += weight(i)
	}
	picked, rest := -1, total*g.rand.Float64()
	for i := 0; i < n && rest >= 0; i++ {
		if w := weight(i); w > 0 {
			picked, rest = i, rest-w
		}
	}
	return picked
}

// choose draws one of the productions that fit, and pays for it.
func (g *grower) choose(productions []production) string {
	p := productions[g.pick(len(productions), func(i int) float64 {
		if productions[i].cost > g.slack {
			return 0
		}
		return productions[i].weight
	})]
	g.slack -= p.cost
	return p.name
}

func addChild(parent *syntax.Node, field, nodeType string) *syntax.Node {
	child := &syntax.Node{Type: nodeType, Field: field}
	parent.Children = append(parent.Children, child)
	return child
}

// addHole gives parent a child that is still to be filled.
func (g *grower) addHole(parent *syntax.Node, field string, s sort) {
	g.holes[s] = append(g.holes[s], hole{node: addChild(parent, field, "")})
}

func (g *grower) oneOf(options ...string) string { return options[g.rand.Intn(len(options))] }

func (g *grower) fillExpression(n *syntax.Node, productions []production) {
	switch n.Type = g.choose(productions); n.Type {
	case "BinOp":
		g.addHole(n, "left", number)
		addChild(n, "op", g.oneOf("Add", "Sub", "Mult", "Div"))
		g.addHole(n, "right", number)
	case "Compare":
		g.addHole(n, "left", number)
		addChild(n, "ops", g.oneOf("Eq", "NotEq", "Lt", "LtE", "Gt", "GtE"))
		g.addHole(n, "comparators", number)
	case "BoolOp":
		addChild(n, "op", g.oneOf("And", "Or"))
		g.addHole(n, "values", condition)
		g.addHole(n, "values", condition)
	case "Call1", "Call2", "Call4":
		arity := n.Type[len("Call"):]
		makeCall(n, g.oneOf("foo_", "bar_")+arity)
		for range arity[0] - '0' {
			g.addHole(n, "args", number)
		}
	}
}

func makeCall(n *syntax.Node, function string) *syntax.Node {
	n.Type = "Call"
	addChild(n, "func", "Name").Label = function
	return n
}

func (g *grower) fillStatement(h hole) {
	n, productions := h.node, statements
	if h.depth >= maxIndent {
		productions = statements[:simpleStatements]
	}
	addBlock := func(field string, isLoop bool) {
		g.holes[ending] = append(g.holes[ending], hole{n, field, h.inLoop || isLoop, h.depth + 1})
	}
	switch n.Type = g.choose(productions); n.Type {
	case "Assign":
		addChild(n, "targets", "Name")
		g.addHole(n, "value", number)
	case "Expr":
		g.addHole(makeCall(addChild(n, "value", ""), "print"), "args", number)
	case "IfElse":
		n.Type = "If"
		addBlock("orelse", false)
		fallthrough
	case "If", "While":
		g.addHole(n, "test", condition)
		addBlock("body", n.Type == "While")
	case "For":
		addChild(n, "target", "Name")
		bound := addChild(makeCall(addChild(n, "iter", ""), "range"), "args", "")
		g.addHole(makeCall(bound, "int"), "args", number)
		addBlock("body", true)
	}
}

func (g *grower) fillEnding(h hole) {
	productions := endings
	if !h.inLoop {
		productions = endings[:endingsAnywhere]
	}
	switch name := g.choose(productions); name {
	case "":
		g.extend(h)
		return
	case "ReturnValue":
		g.addHole(addChild(h.node, h.field, "Return"), "value", number)
	default:
		addChild(h.node, h.field, name)
	}
	g.holes[more] = append(g.holes[more], h)
}

// extend adds a statement to a block, before the jump that ends it if there is one.
func (g *grower) extend(block hole) {
	g.holes[more] = append(g.holes[more], block)
	added := addChild(block.node, block.field, "")
	siblings := block.node.Children
	for i := len(siblings) - 2; i >= 0; i-- {
		if previous := siblings[i]; previous.Field == block.field {
			if previous.Type == "Return" || previous.Type == "Break" || previous.Type == "Continue" {
				siblings[i], siblings[len(siblings)-1] = added, previous
			}
			break
		}
	}
	block.node = added
	g.holes[statement] = append(g.holes[statement], block)
}
