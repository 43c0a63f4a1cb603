package options

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Goals is how many goals an agent is given in a maze. They are solved side by side.
const Goals = kernel.Lanes

const (
	// negligible is the chance below which an option's target is taken for staying in place.
	negligible = 1e-12
	// refreshEvery is how many sweeps share one policy and one total of the faint terms.
	refreshEvery = 8
	// maxSweeps is far above the tens that a maze takes.
	maxSweeps = 100_000
)

// An agent navigates one maze to each of its goals, with the primitive moves and some options.
//
// Its value is the fixed point of V(s) = log mean_a exp(Q(s, a)), where Q(s, a) = −1 + E[V(s′)]
// and V(goal) = 0. It follows the policy π(a|s) ∝ exp Q(s, a).
type agent struct {
	*world
	options    int
	tolerance  float64 // of a sweep's largest change
	faintBelow float64 // the chance below which a term of transitions is faint; 0 makes every sweep a full one

	// Where the options lead. Each row of chances, [option][cell], is a distribution over cells.
	chances        []float64
	targets, flows transitions

	// These have a lane for each goal.
	value   []float64 // [cell]
	playing []bool    // [cell], whether the goal is elsewhere and within reach
	policy  []float64 // [cell][action], the primitive moves first
	reward  []float64 // [cell], what the value has beyond the policy's mean of E[V(s′)]
	visits  []float64 // [cell], by an agent whose start and goal are drawn from those in play
	q       []float64 // [action], scratch for one cell
}

var errDiverged = errors.New("the agent's values do not settle")

// solve finds the agent's values, policy and visits, reusing its memory. The options finish
// as finishes says, [option, start, target], and otherwise stay; that tensor may be empty.
func (a *agent) solve(ctx context.Context, w *world, finishes tensor.Dense[float64], goals [Goals]graph.NodeID) error {
	a.world, a.options = w, len(finishes.Data)/w.cells()/w.cells()
	a.setOptions(finishes.Data)
	a.setGoals(goals)
	if err := a.settle(ctx, &a.targets, a.value, a.updateValue); err != nil {
		return err
	}
	return a.findVisits(ctx)
}

func (a *agent) actions() int { return primitives + a.options }

func (a *agent) setOptions(finishes []float64) {
	n := a.cells()
	a.chances = append(a.chances[:0], finishes...)
	a.targets.reset(a.options, len(finishes), a.faintBelow)
	for cell := range n {
		for option := range a.options {
			row, leaves := a.chances[(option*n+cell)*n:][:n], 0.0
			for target, chance := range row {
				if row[target] = 0; chance >= negligible && target != cell {
					row[target], leaves = chance, leaves+chance
					a.targets.add(target, chance)
				}
			}
			row[cell] = max(1-leaves, 0)
			a.targets.add(cell, row[cell])
			a.targets.close()
		}
	}
	a.flows.reset(1, len(finishes), a.faintBelow)
	for target := range n {
		for row := range a.options * n {
			if chance := a.chances[row*n+target]; chance > 0 {
				a.flows.add(primitives*n+row, chance)
			}
		}
		a.flows.close()
	}
}

// setGoals starts from the value of walking a shortest way. From that lower bound a sweep
// carries values as far as it runs, whereas from above they would sink by about 1 a sweep.
func (a *agent) setGoals(goals [Goals]graph.NodeID) {
	a.value, a.playing = zeros(a.value, a.cells()*Goals), zeros(a.playing, a.cells()*Goals)
	a.policy, a.reward = zeros(a.policy, a.cells()*a.actions()*Goals), zeros(a.reward, len(a.value))
	a.q = zeros(a.q, a.actions()*Goals)
	cost := 1 + math.Log(float64(a.actions()))
	for lane, goal := range goals {
		for cell, distance := range a.distances(goal) {
			a.value[cell*Goals+lane], a.playing[cell*Goals+lane] = -cost*float64(distance), distance > 0
		}
	}
}

func zeros[T any](old []T, n int) []T { return append(old[:0], make([]T, n)...) }

func lanes(x []float64, slot int) *[Goals]float64 { return (*[Goals]float64)(x[slot*Goals:]) }

// settle runs Gauss–Seidel sweeps, down and up in turn, until update changes nothing much.
// update sums t over src. Only a full sweep, with fresh totals of the faint terms, can be the last.
func (a *agent) settle(ctx context.Context, t *transitions, src []float64, update func(cell int, full bool) (change float64)) error {
	quiet := false
	for sweep := range maxSweeps {
		full := a.faintBelow == 0 || quiet || sweep%refreshEvery == 0
		if full {
			t.refresh(src)
		}
		largest := 0.0
		for cell := range a.cells() {
			if sweep%2 == 1 {
				cell = a.cells() - 1 - cell
			}
			largest = max(largest, update(cell, full))
		}
		if quiet = largest <= a.tolerance; quiet && full || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return errDiverged
}

// updateValue applies the Bellman equation at one cell in a full sweep. Other sweeps keep the
// policy, as in modified policy iteration, which spares them the exponentials.
func (a *agent) updateValue(cell int, full bool) (change float64) {
	q := a.q
	for move, next := range a.next[cell] {
		*lanes(q, move) = *lanes(a.value, int(next))
	}
	a.targets.sum(q[primitives*Goals:], a.value, cell)
	values, policy := lanes(a.value, cell), a.policy[cell*len(q):][:len(q)]
	if full {
		return a.improve(cell, policy)
	}
	next := *lanes(a.reward, cell)
	for i, chance := range policy {
		next[i%Goals] += chance * q[i]
	}
	for lane, value := range next {
		change, values[lane] = max(change, math.Abs(value-values[lane])), value
	}
	return change
}

// improve sets a cell's policy, value and reward from the expected values in a.q.
func (a *agent) improve(cell int, policy []float64) (change float64) {
	q, actions, values := a.q, a.actions(), lanes(a.value, cell)
	for lane := range Goals {
		best, sum, weighted := q[lane], 0.0, 0.0
		for i := lane; i < len(q); i += Goals {
			best = max(best, q[i])
		}
		for i := lane; i < len(q); i += Goals {
			policy[i] = math.Exp(q[i] - best)
			sum, weighted = sum+policy[i], weighted+policy[i]*q[i]
		}
		share := 0.0
		if a.playing[cell*Goals+lane] {
			value := best - 1 + math.Log(sum/float64(actions))
			share, change, values[lane] = 1/sum, max(change, math.Abs(value-values[lane])), value
			a.reward[cell*Goals+lane] = value - weighted*share
		}
		for i := lane; i < len(q); i += Goals {
			policy[i] *= share
		}
	}
	return change
}

// findVisits solves visits = starts + visits·(the policy's transitions).
func (a *agent) findVisits(ctx context.Context) error {
	a.visits = zeros(a.visits, len(a.value))
	n, actions, games := a.cells(), a.actions(), float64(a.games())
	taken := make([]float64, len(a.policy)) // visits × policy, as [action][cell]
	var arrived [Goals]float64
	return a.settle(ctx, &a.flows, taken, func(cell int, _ bool) (change float64) {
		a.flows.sum(arrived[:], taken, cell)
		for _, way := range a.entrances[cell] {
			for lane, flow := range lanes(taken, way.move*n+int(way.from)) {
				arrived[lane] += flow
			}
		}
		visits := lanes(a.visits, cell)
		for lane := range visits {
			if a.playing[cell*Goals+lane] {
				count := arrived[lane] + 1/games
				change, visits[lane] = max(change, math.Abs(count-visits[lane])/count), count
			}
		}
		for action := range actions {
			flows := lanes(taken, action*n+cell)
			for lane, chance := range lanes(a.policy, cell*actions+action) {
				flows[lane] = visits[lane] * chance
			}
		}
		return change
	})
}

// games counts the pairs of a start and a goal that are in play.
func (a *agent) games() (count int) {
	for _, playing := range a.playing {
		if playing {
			count++
		}
	}
	return count
}

// score averages over the games. Every visit is one action.
func (a *agent) score() Score {
	return Score{Actions: floats.Sum(a.visits), Value: floats.Sum(a.value) / float64(a.games())}
}

// differentiate overwrites the tensor that solve was given with the mean value's derivatives by it.
//
// At the fixed point V = f(V), the derivative is λ·∂f, where λ solves λ = starts + λ·∂f/∂V.
// As ∂f/∂V is the policy's transition matrix, λ is the visits. Finishing at t instead of
// staying at s is then worth visits(s)·π(option|s)·(V(t) − V(s)).
func (a *agent) differentiate(finishes tensor.Dense[float64]) {
	n, actions := a.cells(), a.actions()
	byGoal := make([]float64, Goals*n)
	for i, value := range a.value {
		byGoal[i%Goals*n+i/Goals] = value
	}
	for option := range a.options {
		for cell := range n {
			row := finishes.At(option, cell)
			clear(row)
			for lane, chance := range lanes(a.policy, cell*actions+primitives+option) {
				floats.AddScaled(row, a.visits[cell*Goals+lane]*chance, byGoal[lane*n:][:n])
			}
			floats.AddConst(-row[cell], row)
		}
	}
}
