package sampling

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/sparse"
)

// maxSlots limits the tables of choices to 4 GB.
const maxSlots = 1 << 28

// An ending takes the place of a walker's state when its attempt is over.
const (
	endFinish uint32 = kernel.Stop + iota
	endFail
	endGiveUp  // a BACKTRACK that fails
	endRestart // a BACKTRACK that starts again
)

func actionOf(ending uint32) automaton.Action {
	return [...]automaton.Action{automaton.Finish, automaton.Fail, automaton.Backtrack, automaton.Backtrack}[ending-endFinish]
}

func outcomeOf(ending uint32) Outcome {
	outcome := Failed
	if ending == endFinish {
		outcome = Finished
	}
	return outcome
}

// tables hold a chain in the form that walkers draw from. The choices of a type and a next
// state are stored once for each kind of row, and the targets once for each node, so their
// size is about one word an edge whatever the number of states.
type tables struct {
	kernel.Routes
	kinds []kind // indexed by the first of the blocks that end a row
}

// A kind is the rows that have the same in-route and the same out-edge types.
type kind struct {
	choices, width uint32
	blocks         []int32 // of each group of edges
}

// built keeps each chain's tables for as long as the chain lives.
var built sync.Map // from weak.Pointer[automaton.Chain] to func() (*tables, error)

func tablesOf(chain *automaton.Chain) (*tables, error) {
	key := weak.Make(chain)
	build, known := built.LoadOrStore(key, sync.OnceValues(func() (*tables, error) { return newTables(key.Value()) }))
	if !known {
		runtime.AddCleanup(chain, built.Delete, any(key))
	}
	defer runtime.KeepAlive(chain)
	return build.(func() (*tables, error))()
}

type tableBuilder struct {
	*tables
	layout
	alias   aliaser
	outType []int32 // of each block
	sorted  []sparse.Entry
}

func newTables(chain *automaton.Chain) (*tables, error) {
	b := tableBuilder{tables: new(tables), layout: layoutOf(chain)}
	b.States = uint32(b.matrix.States())
	b.Places = make([]kernel.Place, b.blocks.Rows())
	b.kinds = make([]kind, len(b.blocks.Tables[0])/b.blocks.Size/b.blocks.Size)
	b.outType = make([]int32, len(b.kinds))
	for block := range b.outType {
		b.outType[block] = int32(b.matrix.OutType(int32(block)))
	}
	if err := b.addChoices(); err != nil {
		return nil, err
	}
	if !b.addTargets(false) {
		b.addTargets(true)
	}
	return b.tables, nil
}

// groups lists a row's moves by out-edge type, in the order of the types.
func (b *tableBuilder) groups(dst [][]sparse.Entry, row int32) [][]sparse.Entry {
	moves, first := b.moves(row), 0
	for i := 1; i <= len(moves); i++ {
		if i < len(moves) && moves[i].Block == moves[first].Block {
			continue
		}
		if i < len(moves) && b.outType[moves[i].Block] < b.outType[moves[first].Block] {
			moves = append(b.sorted[:0], moves...)
			slices.SortStableFunc(moves, func(x, y sparse.Entry) int { return cmp.Compare(b.outType[x.Block], b.outType[y.Block]) })
			b.sorted, dst, first, i = moves, dst[:0], 0, 0
			continue
		}
		dst, first = append(dst, moves[first:i]), i
	}
	return dst
}

// addChoices fills in the kinds, their alias tables, and each place but for its groups.
func (b *tableBuilder) addChoices() error {
	var groups [][]sparse.Entry
	slots := 0
	for row := range int32(len(b.Places)) {
		end := b.firstEnd(row)
		k := &b.kinds[end]
		if k.width == 0 {
			groups = b.groups(groups[:0], row)
			k.blocks = make([]int32, len(groups))
			for i, group := range groups {
				k.blocks[i] = group[0].Block
			}
			b.eachDistribution(end, func() {
				k.width = max(k.width, uint32(len(b.alias.weights)))
				b.alias.reset()
			})
			k.choices = uint32(slots)
			slots += int(k.width) * b.matrix.Variants() * b.matrix.States()
			if slots > maxSlots || len(groups) > 1<<kernel.GroupBits {
				return fmt.Errorf("the automaton has too many choices on this graph to sample: the limits are %d in all, and %d edge types at one node",
					maxSlots, 1<<kernel.GroupBits)
			}
		}
		node := b.matrix.Node(row)
		b.Places[row] = kernel.Place{Choices: k.choices, Width: k.width, Label: b.chain.Class(node), Node: node}
	}
	b.Choices = make([]kernel.Slot, slots)
	for end, k := range b.kinds {
		if dst := b.Choices[k.choices:k.choices]; k.width > 0 {
			b.eachDistribution(int32(end), func() { dst = b.alias.appendTable(dst, int(k.width)) })
		}
	}
	return nil
}

// eachDistribution adds a kind's choices to the aliaser and calls do, for each variant and state.
func (b *tableBuilder) eachDistribution(end int32, do func()) {
	for _, table := range b.blocks.Tables {
		for state := range b.States {
			for group, block := range b.kinds[end].blocks {
				for next, p := range table[b.moveCell(block, state):][:b.States] {
					b.alias.add(uint32(next<<kernel.GroupBits|group), p)
				}
			}
			for i, p := range b.endings(table, end, state) {
				b.alias.add((endFinish+uint32(i))<<kernel.GroupBits, p)
			}
			do()
		}
	}
}

// addTargets gives each place its groups. Unless weighted is set, it gives up on meeting a
// group whose targets are not equally likely.
func (b *tableBuilder) addTargets(weighted bool) bool {
	// A node's own row comes first and lends its groups to the node's other rows.
	edges, words := len(b.blocks.Entries)-int(b.blocks.Start[b.tagged]), 3
	for row := b.tagged; int(row) < len(b.Places); row++ {
		words += 2 * len(b.kinds[b.firstEnd(row)].blocks)
	}
	if weighted {
		b.Weighted = make([]kernel.Slot, 1, 1+edges)
	} else {
		words += edges
	}
	b.Links = append(make([]uint32, 0, words), 0, 1) // a group for the rows that have none
	var groups [][]sparse.Entry
	for row := int32(len(b.Places)) - 1; row >= 0; row-- {
		place := &b.Places[row]
		if own := b.tagged + place.Node; row != own && slices.EqualFunc(b.moves(row), b.moves(own), b.sameEdge) {
			place.Groups = b.Places[own].Groups
			continue
		}
		if groups = b.groups(groups[:0], row); len(groups) == 0 {
			place.Groups = 0
			continue
		}
		place.Groups = uint32(len(b.Links))
		first := len(b.Links) + 2*len(groups)
		if weighted {
			first = len(b.Weighted)
		}
		for _, group := range groups {
			b.Links = append(b.Links, uint32(first), uint32(len(group)))
			first += len(group)
		}
		for _, group := range groups {
			for _, e := range group {
				switch {
				case weighted:
					b.alias.add(uint32(e.Col), e.Scale)
				case e.Scale == group[0].Scale:
					b.Links = append(b.Links, uint32(e.Col))
				default:
					return false
				}
			}
			if weighted {
				b.Weighted = b.alias.appendTable(b.Weighted, len(group))
			}
		}
	}
	return true
}

func (b *tableBuilder) sameEdge(x, y sparse.Entry) bool {
	return x.Col == y.Col && x.Scale == y.Scale && b.outType[x.Block] == b.outType[y.Block]
}
