package train

import (
	"math"
	"time"
)

// A budget is a limit on time, on updates or on both. 0 means no limit.
type budget struct {
	start   time.Time
	time    time.Duration
	updates int
}

// timeSpent returns the share of the time that has passed.
func (b budget) timeSpent() float64 {
	if b.time == 0 {
		return 0
	}
	return float64(time.Since(b.start)) / float64(b.time)
}

// spent returns the share of the budget that is gone after so many updates.
func (b budget) spent(updates int) float64 {
	if b.updates == 0 {
		return b.timeSpent()
	}
	return max(b.timeSpent(), float64(updates)/float64(b.updates))
}

// validationCells limits the validation data, in queries times nodes, so that one pass over
// it takes a small part of the time.
func (b budget) validationCells() int {
	const most, perSecond = 20e6, 1e6
	if b.time == 0 {
		return most
	}
	return int(min(perSecond*b.time.Seconds(), most))
}

// An allowance is what one restart may spend between two validations.
type allowance struct {
	updates int
	time    time.Duration
}

// divide shares out what is left up to a part of the budget, among restarts that take turns
// on some workers. Each turn ends with a validation, which takes the time in reserve.
func (b budget) divide(part float64, updates, restarts, workers int, reserve time.Duration) allowance {
	a := allowance{math.MaxInt, math.MaxInt64}
	if b.updates > 0 {
		a.updates = (int(part*float64(b.updates)) - updates) / restarts
	}
	if b.time > 0 {
		turns := (restarts + workers - 1) / workers
		a.time = (time.Duration(part*float64(b.time))-time.Since(b.start))/time.Duration(turns) - reserve
	}
	return a
}

func (a allowance) empty() bool { return a.updates <= 0 || a.time <= 0 }

func (a allowance) atMost(updates int) allowance { return allowance{min(a.updates, updates), a.time} }

// StartBudget starts the clock on the limits Time and Updates, for a training loop of another
// kind. The function that it returns gives the share of them that is gone after so many updates.
func (o Options) StartBudget() (spent func(updates int) float64, err error) {
	return budget{time.Now(), o.Time, o.Updates}.spent, o.validate()
}
