package maze

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
	"github.com/gfsa-go/gfsa/internal/rng"
)

// The sides of generated mazes.
const (
	MinSize     = 5
	DefaultSize = 19
)

// A maze is dug between posts, the cells whose row and column are both odd.
const (
	postsPerRoom    = 13 // which makes 6 rooms at the default size
	attemptsPerRoom = 10
	minRoom         = 2 // posts along a side: 3 to 7 cells
	maxRoom         = 4
	extraDoors      = 0.15 // the chance of a door between regions that are already joined
)

// Generate returns the index-th maze of a seed: size×size cells of rooms and corridors, walled
// all round. It is connected and has no dead ends. An even size leaves a double wall at the
// bottom and on the right.
func Generate(size int, seed uint64, index int) (*Maze, error) {
	if size < MinSize || size > MaxSize {
		return nil, fmt.Errorf("a maze's size must lie between %d and %d, not %d", MinSize, MaxSize, size)
	}
	d := digger{Maze: solid(size, size), random: rng.New(seed, uint64(index)), posts: (size - 1) / 2, region: make([]int32, size*size)}
	d.digRooms()
	for i := range d.posts * d.posts {
		if post := d.post(i); !d.Open(post) {
			d.digCorridor(post)
		}
	}
	d.digDoors()
	d.fillDeadEnds()
	return d.Maze, nil
}

type digger struct {
	*Maze
	random *rng.Rand
	posts  int     // along a side
	region []int32 // for each post, the room or corridor that it is in
	joined []int32 // for each region, one that it is joined to, or itself
}

func (d *digger) post(i int) Cell { return Cell{2*(i/d.posts) + 1, 2*(i%d.posts) + 1} }

func (d *digger) inside(c Cell) bool { return min(c.Row, c.Col) > 0 && max(c.Row, c.Col) < 2*d.posts }

func (d *digger) newRegion() { d.joined = append(d.joined, int32(len(d.joined))) }

// dig opens a cell as part of the newest region.
func (d *digger) dig(c Cell) { d.open[d.index(c)], d.region[d.index(c)] = true, int32(len(d.joined)-1) }

// digRooms always digs at least one, since the first attempt has nothing to overlap.
func (d *digger) digRooms() {
	span := func() (first, last int) {
		posts := minRoom + d.random.Intn(min(maxRoom, d.posts)-minRoom+1)
		first = 2*d.random.Intn(d.posts-posts+1) + 1
		return first, first + 2*(posts-1)
	}
	rooms := max(1, d.posts*d.posts/postsPerRoom)
	var cells []Cell
	for attempt := 0; attempt < rooms*attemptsPerRoom && len(d.joined) < rooms; attempt++ {
		top, bottom := span()
		left, right := span()
		cells = cells[:0]
		for row := top; row <= bottom; row++ {
			for col := left; col <= right; col++ {
				cells = append(cells, Cell{row, col})
			}
		}
		if !slices.ContainsFunc(cells, d.Open) {
			d.newRegion()
			for _, c := range cells {
				d.dig(c)
			}
		}
	}
}

// digCorridor wanders depth first through all the undug posts that it can reach.
func (d *digger) digCorridor(from Cell) {
	d.newRegion()
	d.dig(from)
	for trail := []Cell{from}; len(trail) > 0; {
		at, ways := trail[len(trail)-1], make([]side, 0, len(sides))
		for _, s := range sides {
			if next := at.toward(s, 2); d.inside(next) && !d.Open(next) {
				ways = append(ways, s)
			}
		}
		if len(ways) == 0 {
			trail = trail[:len(trail)-1]
			continue
		}
		way := ways[d.random.Intn(len(ways))]
		d.dig(at.toward(way, 1))
		d.dig(at.toward(way, 2))
		trail = append(trail, at.toward(way, 2))
	}
}

// digDoors joins the regions by a random spanning tree of doors, and some more that make loops.
func (d *digger) digDoors() {
	for _, i := range d.random.Perm(2 * d.posts * d.posts) {
		post, s := d.post(i/2), sides[1+i%2*2] // right or down
		if !d.inside(post.toward(s, 2)) {
			continue
		}
		a, b := d.region[d.index(post)], d.region[d.index(post.toward(s, 2))]
		if a != b && (d.root(a) != d.root(b) || d.random.Float64() < extraDoors) {
			d.joined[d.root(a)] = d.root(b)
			d.open[d.index(post.toward(s, 1))] = true
		}
	}
}

func (d *digger) root(region int32) int32 {
	for d.joined[region] != region {
		d.joined[region] = d.joined[d.joined[region]]
		region = d.joined[region]
	}
	return region
}

// fillDeadEnds fills each one back to the junction that it branches from.
func (d *digger) fillDeadEnds() {
	for i := range d.open {
		for c := d.cell(i); d.Open(c) && d.exits(c).deadEnd(); {
			d.open[d.index(c)] = false
			for _, s := range sides {
				if next := c.toward(s, 1); d.Open(next) {
					c = next
					break
				}
			}
		}
	}
}

// Graphs yields the first count mazes of [Generate] as graphs, working ahead on several threads.
func Graphs(ctx context.Context, seed uint64, count, size, threads int) iter.Seq2[*graph.Graph, error] {
	indices := func(yield func(int, error) bool) {
		for i := 0; i < count && yield(i, ctx.Err()); i++ {
		}
	}
	return parallel.Map(threads, indices, func(i int) (*graph.Graph, error) {
		m, err := Generate(size, seed, i)
		if err != nil {
			return nil, err
		}
		return m.Graph(fmt.Sprintf("maze-%d-%d", seed, i))
	})
}
