package options

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/rng"
)

// MaxCells is the most open cells that a maze may have, since an option is a matrix of cells by cells.
const MaxCells = 2500

const primitives = 4

var primitiveMoves = [primitives]string{"L_out", "R_out", "U_out", "D_out"}

// A world is where the primitive moves lead in one maze.
type world struct {
	next      [][primitives]graph.NodeID // a move into a wall stays
	entrances [][]entrance               // the reverse of next
	connected []graph.NodeID             // the cells that have a neighbour
}

type entrance struct {
	from graph.NodeID
	move int
}

func (w *world) cells() int { return len(w.next) }

func newWorld(g *graph.Graph) (*world, error) {
	n := g.NumNodes()
	if n > MaxCells {
		return nil, fmt.Errorf("the maze has %d open cells, and the limit is %d", n, MaxCells)
	}
	w := &world{next: make([][primitives]graph.NodeID, n), entrances: make([][]entrance, n)}
	for cell := range graph.NodeID(n) {
		w.next[cell] = [primitives]graph.NodeID{cell, cell, cell, cell}
	}
	for i := range g.NumEdges() {
		e := g.Edge(i)
		move := slices.Index(primitiveMoves[:], e.Out)
		if move < 0 || g.Plain() {
			return nil, fmt.Errorf("this is not a maze: it has an edge of type %q, where a maze's schema has only %v", e.Out, primitiveMoves)
		}
		if w.next[e.Source][move] != e.Source {
			return nil, fmt.Errorf("this is not a maze: the cell %q has more than one %q edge", g.ID(e.Source), e.Out)
		}
		w.next[e.Source][move] = e.Target
	}
	for cell, targets := range w.next {
		cell := graph.NodeID(cell)
		for move, target := range targets {
			if target != cell && !slices.Contains(w.next[target][:], cell) {
				return nil, fmt.Errorf("this is not a maze: there is no way back from %q to %q", g.ID(target), g.ID(cell))
			}
			w.entrances[target] = append(w.entrances[target], entrance{cell, move})
		}
		if slices.ContainsFunc(targets[:], func(target graph.NodeID) bool { return target != cell }) {
			w.connected = append(w.connected, cell)
		}
	}
	if len(w.connected) == 0 {
		return nil, errors.New("the maze has no two open cells side by side")
	}
	return w, nil
}

// drawGoals picks distinct goals, as far as the maze has enough cells.
func (w *world) drawGoals(random *rng.Rand) (goals [Goals]graph.NodeID) {
	order := random.Perm(len(w.connected))
	for lane := range goals {
		goals[lane] = w.connected[order[lane%len(order)]]
	}
	return goals
}

// distances returns the fewest moves from each cell to a goal, or 0 if there is no way.
func (w *world) distances(goal graph.NodeID) []int32 {
	distances := make([]int32, w.cells())
	queue := append(make([]graph.NodeID, 0, w.cells()), goal)
	for i := 0; i < len(queue); i++ {
		for _, way := range w.entrances[queue[i]] {
			if way.from != goal && distances[way.from] == 0 {
				distances[way.from], queue = distances[queue[i]]+1, append(queue, way.from)
			}
		}
	}
	return distances
}
