package kernel

import "math/bits"

// A Walker is one rollout under way.
type Walker struct {
	Random     uint64 // the state of its own stream of draws
	Row, State uint32
	Label      int32  // at a Place with this label, it uses the second variant
	ID, Team   uint16 // for the caller
}

// A walker's draws come from wyrand, whose single word of state and single multiplication
// let every rollout have its own stream.
const (
	randomStep = 0xa0761d6478bd642f
	randomMask = 0xe7037ed1a0b428db
	// Multiplying a draw by 2^64/φ gives a second one. The pairs cover the square evenly.
	randomSpread = 0x9e3779b97f4a7c15
)

// Draw returns the walker's next 64 random bits.
func (w *Walker) Draw() uint64 {
	w.Random += randomStep
	hi, lo := bits.Mul64(w.Random, w.Random^randomMask)
	return hi ^ lo
}

// A Slot is one of the equally likely parts of an alias table.
type Slot struct {
	Threshold    uint64
	Below, Above uint32
}

// Pick returns the outcome of an alias table for a draw.
func Pick(slots []Slot, draw uint64) uint32 {
	i, rest := bits.Mul64(draw, uint64(len(slots)))
	slot := &slots[i]
	outcome, below := slot.Above, slot.Below
	if rest < slot.Threshold {
		outcome = below
	}
	return outcome
}

// A Place is what a walker needs to know at one row.
type Place struct {
	Choices, Width uint32 // Routes.Choices[Choices:] is indexed [variant][state][Width]
	Groups         uint32 // Routes.Links[Groups:] has the first target and the count of each group
	Label, Node    int32
}

// A choice holds the next state in its high half, and a group of edges in its low half. A state
// from Stop on ends the attempt; its group is 0, which every place must therefore have.
const (
	GroupBits = 16
	Stop      = 1 << 15
)

// Routes let a walker act in two draws: a choice, and then a target row in the chosen group.
type Routes struct {
	Places   []Place
	Choices  []Slot
	Links    []uint32 // the groups and, unless Weighted is set, their equally likely targets
	Weighted []Slot   // an alias table of targets for each group, or nil
	States   uint32
}

// Choose returns the choice that a walker's next draw will make, the draw, and the
// distribution that it is made from, as variant·States + state.
func (r *Routes) Choose(w Walker) (choice uint32, draw uint64, from uint32) {
	place := &r.Places[w.Row]
	draw, from = w.Draw(), w.State
	if place.Label == w.Label {
		from += r.States
	}
	return Pick(r.Choices[place.Choices+from*place.Width:][:place.Width], draw), draw, from
}

// Advance lets each walker take one action. It sets bit i%64 of stopped[i/64] to whether
// walker i ended its attempt, in which case that walker keeps its row.
func (r *Routes) Advance(walkers []Walker, stopped []uint64) {
	r.advanceBy(fastestWalk(), walkers, stopped[:(len(walkers)+63)/64])
}

// A walkSet is the generated twins of Routes.advance.
type walkSet struct {
	even, weighted walkKernel
	wide           walkKernel // takes even's place for whole eights of walkers, unless nil
}

type walkKernel func(walkers []Walker, stopped []uint64, places []Place, choices []Slot, links []uint32, weighted []Slot, states uint32)

func (r *Routes) advanceBy(set *walkSet, walkers []Walker, stopped []uint64) {
	run := func(k walkKernel, walkers []Walker, stopped []uint64) {
		k(walkers, stopped, r.Places, r.Choices, r.Links, r.Weighted, r.States)
	}
	switch whole := len(walkers) &^ 7; {
	case set == nil:
		r.advance(walkers, stopped)
	case r.Weighted != nil:
		run(set.weighted, walkers, stopped)
	case set.wide == nil || whole == 0:
		run(set.even, walkers, stopped)
	default:
		// The wide kernel writes a byte for each eight, below the bits of the rest.
		last := stopped[len(stopped)-1:]
		last[0] = 0
		run(set.even, walkers[whole:], last)
		last[0] <<= whole % 64
		run(set.wide, walkers[:whole], stopped)
	}
}

func (r *Routes) advance(walkers []Walker, stopped []uint64) {
	clear(stopped)
	for i := range walkers {
		w := &walkers[i]
		choice, draw, _ := r.Choose(*w)
		w.Random += randomStep
		if w.State = choice >> GroupBits; w.State >= Stop {
			stopped[i/64] |= 1 << (i % 64)
			continue
		}
		group := r.Places[w.Row].Groups + 2*uint32(uint16(choice))
		first, count := r.Links[group], r.Links[group+1]
		if r.Weighted != nil {
			w.Row = Pick(r.Weighted[first:][:count], draw*randomSpread)
		} else {
			k, _ := bits.Mul64(draw*randomSpread, uint64(count))
			w.Row = r.Links[first+uint32(k)]
		}
	}
}
