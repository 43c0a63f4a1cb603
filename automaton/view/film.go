package view

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// A frame shows the walkers after k moves, and the answer if attempts were limited to those.
// Probabilities are counted in quanta.
type frame struct {
	Shares  [4]int `json:"shares"`  // finished, failed, unfinished, and how much of that was dropped
	Targets []int  `json:"targets"` // node, probability, …; the likeliest first
	Walkers []int  `json:"walkers"` // mark, state, size from 1 to largestWalker, …; the largest first
}

const (
	quanta        = 10_000
	largestWalker = 15

	mostFrames   = 400
	frameTargets = 8
	settled      = 1e-3 // the share that may still be moving in the last frame
)

func quantise(p float64) int { return int(math.Round(p * quanta)) }

// An allowance is what one start's film may cost.
type allowance struct{ numbers, work int }

// A camera records films, one at a time.
type camera struct {
	*follower
	stage   *stage
	markOf  []int32 // by row of the matrix, or nowhere
	walkers crowd   // by mark, then state
	ranked  []weighted
}

type weighted struct {
	item   int
	weight float64
}

func (v *View) newCamera() *camera {
	m := v.chain.Matrix()
	c := &camera{follower: newFollower(v.chain), stage: v.stage, walkers: newCrowd(len(v.stage.Marks), m.States())}
	c.markOf = slices.Repeat([]int32{nowhere}, m.Blocks().Rows())
	for row := range c.markOf {
		if at, drawn := v.stage.markOf[m.Node(int32(row))]; drawn {
			c.markOf[row] = int32(at)
		}
	}
	return c
}

// film follows a start until its walkers settle, reach a limit on steps as in
// [automaton.Options], or use up the allowance. It reports whether that cut the film short.
func (c *camera) film(ctx context.Context, start graph.NodeID, output, steps int, allowed allowance) (frames []frame, short bool) {
	// The more work is allowed, the thinner the rows that are followed: from 1e-5 of the
	// moving walkers on a crowded page to 1e-10 for a start that was asked for.
	thin := min(math.Pow(1000/float64(allowed.work), 2), 1e-5)
	mostPerFrame := min(max(allowed.numbers/160, frameTargets), 150)
	c.begin(start, output)
	for numbers := 0; ctx.Err() == nil; {
		f := frame{Walkers: c.shootWalkers(mostPerFrame)}
		c.step(thin * c.now.total())
		shares, scale := c.cutOff()
		f.Shares = [4]int{quantise(shares.Finished), quantise(shares.Failed), quantise(shares.Unfinished), quantise(c.dropped * scale)}
		f.Targets = c.shootTargets(mostPerFrame, scale)
		frames, numbers = append(frames, f), numbers+len(f.Shares)+len(f.Targets)+len(f.Walkers)
		if c.now.total()*scale < settled || steps == automaton.NoMoves || steps > 0 && len(frames) > steps {
			return frames, false
		}
		if numbers > allowed.numbers || c.work > allowed.work || len(frames) > mostFrames {
			break
		}
	}
	return frames, true
}

// shootWalkers gives the largest groups of walkers, with areas in proportion to the largest.
func (c *camera) shootWalkers(most int) []int {
	c.walkers.empty()
	for _, row := range c.now.used {
		if at := c.markOf[row]; at != nowhere {
			into := c.walkers.at(at)
			for state, mass := range c.now.at(row) {
				into[state] += mass
			}
		}
	}
	const visible = 1.0 / 64
	numbers, ranked := []int{}, c.heaviest(&c.walkers, most, visible)
	for _, w := range ranked {
		size := math.Round(largestWalker * math.Sqrt(w.weight/ranked[0].weight))
		numbers = append(numbers, w.item/c.walkers.width, w.item%c.walkers.width, int(size))
	}
	return numbers
}

// shootTargets gives the first few targets, and those after them that have a colour.
func (c *camera) shootTargets(most int, scale float64) []int {
	numbers := []int{}
	for rank, w := range c.heaviest(&c.finished, most, 0) {
		if p := quantise(w.weight * scale); p > 0 && (rank < frameTargets || w.weight*scale >= faintest) {
			numbers = append(numbers, w.item, p)
		}
	}
	return numbers
}

// heaviest ranks a crowd's largest masses, of those above a fraction of the very largest.
// The list is valid until the next call.
func (c *camera) heaviest(of *crowd, most int, fraction float64) []weighted {
	ranked, least := c.ranked[:0], 0.0
	for _, block := range of.used {
		for i, mass := range of.at(block) {
			if mass <= least {
				continue
			}
			at, _ := slices.BinarySearchFunc(ranked, mass, func(w weighted, mass float64) int { return cmp.Compare(mass, w.weight) })
			ranked = slices.Insert(ranked, at, weighted{int(block)*of.width + i, mass})
			if least = max(least, fraction*ranked[0].weight); len(ranked) > most {
				ranked, least = ranked[:most], max(least, ranked[most].weight)
			}
		}
	}
	c.ranked = ranked
	return slices.DeleteFunc(ranked, func(w weighted) bool { return w.weight < least })
}
