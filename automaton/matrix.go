package automaton

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/sparse"
)

// A TransitionMatrix holds the chance of every action at every position in one graph.
// It never changes, so goroutines can share it.
type TransitionMatrix struct {
	graph  EncodedGraph // without its operators, so that their memory can be freed
	params *RoutingParams
	blocks *sparse.BlockMatrix
	table  []float64 // the tables of blocks, one after another

	// Where each block of the tables came from, for gradients.
	origins []blockOrigin

	ends int // the number of absorbing block columns
	tile int // the size of the equal tiles, at most sparse.MaxBlockSize, that make up a block
}

// A blockOrigin is a route's move, or the first of the blocks that end an attempt.
type blockOrigin struct {
	inRoute int32
	out     int32  // a position in the in-route's Out list, or endBlock or laterEndBlock
	missing string // for endBlock, a bit for each out-edge type that the node has no edge of
}

const (
	endBlock      = -1
	laterEndBlock = -2
)

// missingRoutes yields the in-out routes that an end block's nodes have no edge for.
func (o *blockOrigin) missingRoutes(route *InRoute) iter.Seq[int] {
	return func(yield func(int) bool) {
		for out := range min(len(route.Out), 8*len(o.missing)) {
			if o.missing[out/8]>>(out%8)&1 != 0 && !yield(route.First+out) {
				return
			}
		}
	}
}

// Nodes returns the number of nodes, padding included.
func (m *TransitionMatrix) Nodes() int { return len(m.graph.InitialToSpecial) }

// InTagged returns the number of in-tagged nodes, padding included.
func (m *TransitionMatrix) InTagged() int { return len(m.graph.InTaggedNodes) }

// States returns the number of states.
func (m *TransitionMatrix) States() int { return m.params.states }

// Variants returns the number of variants.
func (m *TransitionMatrix) Variants() int { return m.params.variants }

// Blocks returns the matrix itself, with one layer for each variant. The caller must not
// change it. With T in-tagged nodes, padding included:
//
//   - row t < T is an in-tagged node, and row T+n is node n before the first move;
//   - column t < T is an in-tagged node. The columns from T on end an attempt: counting
//     their states from 0, the state [Action](i) is that action. A row's entries for these
//     come last, one for each column in order, with the scale 1.
//
// Blocks have the size States, rounded up above 8 to split evenly. Nothing enters the extra states.
func (m *TransitionMatrix) Blocks() *sparse.BlockMatrix { return m.blocks }

// Params returns the routing params that the matrix was built from.
func (m *TransitionMatrix) Params() *RoutingParams { return m.params }

// Observation returns what a walker observes in one row of [TransitionMatrix.Blocks].
func (m *TransitionMatrix) Observation(row int32) InRoute {
	return m.params.builder.inRoutes[m.inRoute(row)]
}

// OutType returns the out-edge type that a block of [TransitionMatrix.Blocks] moves along, as
// a position in its in-route's Out list. It is negative for the blocks that end an attempt.
func (m *TransitionMatrix) OutType(block int32) int { return int(m.origins[block].out) }

// Node returns the node of one row of [TransitionMatrix.Blocks].
func (m *TransitionMatrix) Node(row int32) graph.NodeID {
	if int(row) < m.InTagged() {
		return m.graph.InTaggedNodes[row]
	}
	return row - int32(m.InTagged())
}

func (m *TransitionMatrix) inRoute(row int32) int32 {
	if int(row) < m.InTagged() {
		return m.graph.InTaggedToSpecial[row]
	}
	return m.graph.InitialToSpecial[m.Node(row)]
}

// moves returns the number of entries between in-tagged nodes.
func (m *TransitionMatrix) moves() int {
	return int(m.blocks.Start[m.InTagged()]) - m.ends*m.InTagged()
}

// firstEnd returns the block of a row's first absorbing column, whose own first column is FINISH.
func (m *TransitionMatrix) firstEnd(row int32) int32 {
	return m.blocks.Entries[int(m.blocks.Start[row+1])-m.ends].Block
}

// endAt returns where in a table the chance of an action lies, given a row's firstEnd.
func (m *TransitionMatrix) endAt(firstEnd int32, state int, a Action) int {
	size := m.blocks.Size
	return ((int(firstEnd)+int(a)/size)*size+state)*size + int(a)%size
}

// The absorbing states are the actions and, last of all, the walks that never end.
const numOutcomes = numActions + 1

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// BuildTransitionMatrix applies an encoded graph's operators to routing params. It divides
// each distribution that the graph uses by its sum, and reports one that has none. A move
// along a type that the node has no edge of becomes BACKTRACK, or FAIL if there is none.
//
// Neither argument may change while the matrix is in use.
func BuildTransitionMatrix(enc *EncodedGraph, params *RoutingParams) (*TransitionMatrix, error) {
	if params.isMissing() {
		return nil, errNoParams
	}
	if err := params.builder.validate(enc); err != nil {
		return nil, err
	}
	tiles := ceilDiv(params.states, sparse.MaxBlockSize)
	tile := ceilDiv(params.states, tiles)
	size := tiles * tile
	m := &TransitionMatrix{graph: *enc, params: params, ends: ceilDiv(numOutcomes, size), tile: tile}
	m.blocks = &sparse.BlockMatrix{Size: size, Cols: m.InTagged() + m.ends}
	if rows := m.InTagged() + m.Nodes(); rows*size > sparse.MaxEntries {
		return nil, fmt.Errorf("%d positions with %d states each are past the limit of %d", rows, size, sparse.MaxEntries)
	}
	if err := m.sortEntries(); err != nil {
		return nil, err
	}
	m.graph.InitialToInTagged, m.graph.InTaggedToInTagged = sparse.COO{}, sparse.COO{}
	if err := m.numberBlocks(); err != nil {
		return nil, err
	}
	return m, m.fillTables()
}

// sortEntries compresses both operators by row, leaving each entry's route as its block
// and room for the absorbing columns.
func (m *TransitionMatrix) sortEntries() error {
	rows := m.InTagged() + m.Nodes()
	operators := [...]struct {
		sparse.COO
		firstRow int32
	}{{m.graph.InTaggedToInTagged, 0}, {m.graph.InitialToInTagged, int32(m.InTagged())}}

	next := make([]int32, rows+2)
	for _, op := range operators {
		for k, source := range op.Out[0] {
			if share := op.Values[k]; share > 0 && share <= 1 {
				next[op.firstRow+source+2]++
			} else if share != 0 {
				return fmt.Errorf("the encoded graph holds %v as the chance of a target", share)
			}
		}
	}
	for row := range rows {
		next[row+2] += next[row+1] + int32(m.ends)
	}
	entries := make([]sparse.Entry, next[rows+1])
	for _, op := range operators {
		routes, sources, targets := op.In[0], op.Out[0], op.Out[1]
		for k, share := range op.Values {
			if share != 0 {
				at := &next[op.firstRow+sources[k]+1]
				entries[*at] = sparse.Entry{Col: targets[k], Block: routes[k], Scale: share}
				*at++
			}
		}
	}
	for row := range rows {
		next[row+1] += int32(m.ends)
	}
	m.blocks.Start, m.blocks.Entries = next[:rows+1], entries
	return nil
}

// numberBlocks gives a block to each route in use, and end blocks to each pair of an
// in-route and a set of missing out-edge types.
func (m *TransitionMatrix) numberBlocks() error {
	b := m.params.builder
	// These hold a block's number plus 1.
	ofRoute, ofComplete, ofLacking := make([]int32, b.routes), make([]int32, len(b.inRoutes)), map[string]int32{}
	m.origins = make([]blockOrigin, 0, min(len(m.blocks.Entries), b.routes+m.ends*len(b.inRoutes)))
	add := func(origin blockOrigin) int32 {
		m.origins = append(m.origins, origin)
		return int32(len(m.origins))
	}
	addEnds := func(inRoute int32, missing string) int32 {
		first := add(blockOrigin{inRoute, endBlock, missing})
		for range m.ends - 1 {
			add(blockOrigin{inRoute: inRoute, out: laterEndBlock})
		}
		return first
	}
	var key []byte // the in-route, and a bit for each missing type
	for row := range int32(m.blocks.Rows()) {
		inRoute, entries := m.inRoute(row), m.blocks.Row(row)
		route, moves := &b.inRoutes[inRoute], entries[:len(entries)-m.ends]
		key = binary.LittleEndian.AppendUint32(key[:0], uint32(inRoute))
		for range ceilDiv(len(route.Out), 8) {
			key = append(key, math.MaxUint8)
		}
		missing, lacking := key[4:], len(route.Out)
		for i, e := range moves {
			out := uint(e.Block) - uint(route.First)
			if out >= uint(len(route.Out)) {
				return fmt.Errorf("the encoded graph gives route %d to %v: it was made for another schema", e.Block, route)
			}
			lacking -= int(missing[out/8] >> (out % 8) & 1)
			missing[out/8] &^= 1 << (out % 8)
			if ofRoute[e.Block] == 0 {
				ofRoute[e.Block] = add(blockOrigin{inRoute: inRoute, out: int32(out)})
			}
			moves[i].Block = ofRoute[e.Block] - 1
		}
		first := ofComplete[inRoute]
		if lacking > 0 {
			if first = ofLacking[string(key)]; first == 0 {
				kept := string(key)
				first = addEnds(inRoute, kept[4:])
				ofLacking[kept] = first
			}
		} else if first == 0 {
			first = addEnds(inRoute, "")
			ofComplete[inRoute] = first
		}
		for end := range int32(m.ends) {
			entries[len(moves)+int(end)] = sparse.Entry{Col: int32(m.InTagged()) + end, Block: first - 1 + end, Scale: 1}
		}
	}
	return nil
}
