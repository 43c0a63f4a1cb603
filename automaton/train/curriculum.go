package train

import (
	"math"

	"github.com/gfsa-go/gfsa/internal/rng"
)

// A curriculum picks training examples: in shuffled rounds, or by how badly they last went.
// Late in training nearly all are right, and the few that hold a rare case teach the most.
type curriculum struct {
	round   []int     // what is left of this one
	weights []float64 // 0 for an example that has not been seen
	seen    int
}

func newCurriculum(examples int) curriculum { return curriculum{weights: make([]float64, examples)} }

func (c *curriculum) next(random *rng.Rand, hard bool) int {
	if hard {
		var total float64
		for _, w := range c.weights {
			total += w
		}
		left := random.Float64() * total
		for i, w := range c.weights {
			if left -= w; left < 0 {
				return i
			}
		}
	}
	if len(c.round) == 0 {
		c.round = random.Perm(len(c.weights))
	}
	index := c.round[0]
	c.round, c.seen = c.round[1:], c.seen+1
	return index
}

// maxWeight keeps an example that cannot be learned from taking over.
const maxWeight = 10

func (c *curriculum) record(index int, loss float64) {
	c.weights[index] = min(loss, maxWeight)
}

// mastered reports whether every example has been seen, and last had less loss than one mistake costs.
func (c *curriculum) mastered() bool {
	for _, w := range c.weights {
		if w > math.Ln2 {
			return false
		}
	}
	return c.seen >= len(c.weights)
}
