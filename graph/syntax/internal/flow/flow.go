// Package flow answers one question about a control-flow graph: which events of some kind
// can have been the last to happen before a given event?
package flow

import (
	"errors"
	"slices"

	"github.com/gfsa-go/gfsa/graph/syntax"
)

const (
	maxVisits = 1 << 26 // blocks visited for one graph: about half a second
	maxLinks  = 1 << 20 // of one relation
)

// ErrTooLarge reports a graph whose analysis would take too much time or memory.
var ErrTooLarge = errors.New("its control flow is too large to analyse")

// A Block is a stretch of code that is entered only at its start and left only at its end.
type Block int32

// Nowhere stands for the block of code that control does not reach.
const Nowhere Block = 0

// A Role is a set of parts that an event plays.
type Role uint8

// The roles. Each but Asks marks a kind of event that [Graph.Last] can look for.
const (
	Asks Role = 1 << iota // the event wants to know what came last
	Reads
	Writes
	Steps
)

// An Event is something that happens to one subject, such as a variable.
type Event struct {
	Block Block
	Role  Role
	Node  *syntax.Node // nil if the event only hides those before it
}

// A Graph is a set of blocks and the jumps between them. The zero value is empty.
type Graph struct {
	blocks []block // Nowhere has the first
	round  int32   // stamps the marks of one subject, and the visits of one search
	visits int
	stack  []Block
}

type block struct {
	from    []Block
	last    *syntax.Node // the last event sought in the block, if marked is the current subject's round
	marked  int32
	visited int32
}

// NewBlock adds a block that control enters from the ends of the given ones.
func (g *Graph) NewBlock(from ...Block) Block {
	if len(g.blocks) == 0 {
		g.blocks = append(g.blocks, block{})
	}
	g.blocks = append(g.blocks, block{})
	b := Block(len(g.blocks) - 1)
	for _, source := range from {
		g.Jump(source, b)
	}
	return b
}

// Jump lets control pass from the end of one block to the start of another.
// It does nothing if either is Nowhere.
func (g *Graph) Jump(from, to Block) {
	if from != Nowhere && to != Nowhere {
		g.blocks[to].from = append(g.blocks[to].from, from)
	}
}

// Entered returns b if any jump leads to it, or else Nowhere.
func (g *Graph) Entered(b Block) Block {
	if len(g.blocks[b].from) == 0 {
		return Nowhere
	}
	return b
}

// Last appends a link from each event that asks to each event of the sought role from which
// some path leads to it with no other such event between. The events are those of one
// subject; the events of a block must be adjacent and in order.
//
// It takes O(events·blocks) time at worst, and far less when uses are near their sources.
func (g *Graph) Last(links []syntax.Link, events []Event, sought Role) ([]syntax.Link, error) {
	isSought := func(e Event) bool { return e.Role&sought != 0 }
	if !slices.ContainsFunc(events, isSought) {
		return links, nil
	}
	g.round++
	subject := g.round
	for _, e := range events {
		if isSought(e) {
			g.blocks[e.Block].last, g.blocks[e.Block].marked = e.Node, subject
		}
	}
	var latest Event
	for _, e := range events {
		switch {
		case e.Role&Asks == 0:
		case latest.Block != e.Block:
			links = g.search(links, e, subject)
		case latest.Node != nil:
			links = append(links, syntax.Link{e.Node, latest.Node})
		}
		if isSought(e) {
			latest = e
		}
		if g.visits > maxVisits || len(links) > maxLinks {
			return nil, ErrTooLarge
		}
	}
	return links, nil
}

// search goes backwards from the start of e's block, and stops at each marked block.
func (g *Graph) search(links []syntax.Link, e Event, subject int32) []syntax.Link {
	g.round++
	stack := append(g.stack[:0], g.blocks[e.Block].from...)
	for len(stack) > 0 {
		b := &g.blocks[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		g.visits++
		switch {
		case b.visited == g.round:
		case b.marked != subject:
			stack = append(stack, b.from...)
		case b.last != nil:
			links = append(links, syntax.Link{e.Node, b.last})
		}
		b.visited = g.round
	}
	g.stack = stack
	return links
}
