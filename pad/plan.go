package pad

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/gfsa-go/gfsa/internal/rng"
)

// Calibrate returns a small config that fits at least the share keep of some examples'
// sizes, in all bounds at once. It cuts every bound at the same quantile, the lowest that
// is enough, and then lowers each to the largest size that is left.
func Calibrate(sizes []Config, keep float64, powersOfTwo bool) (Config, error) {
	if !(keep > 0 && keep <= 1) {
		return Config{}, fmt.Errorf("the share of examples to keep must be above 0 and at most 1, not %v", keep)
	}
	// An example's rank is that of the first quantile that it fits.
	ranks, sorted := make([]int, len(sizes)), make([]int, len(sizes))
	for b := range numBounds {
		for i := range sizes {
			sorted[i] = *sizes[i].at(b)
		}
		slices.Sort(sorted)
		for i := range sizes {
			ranks[i] = max(ranks[i], sort.SearchInts(sorted, *sizes[i].at(b)))
		}
	}
	copy(sorted, ranks)
	slices.Sort(sorted)
	last := sort.Search(len(sizes), func(i int) bool { return float64(i+1)/float64(len(sizes)) >= keep })

	var cfg Config
	for i, size := range sizes {
		for b := range numBounds {
			if ranks[i] > sorted[last] {
				*size.at(b) = min(*size.at(b), 1) // a bound of 0 would let it in
			}
		}
		cfg = cfg.max(size)
	}
	for b := range numBounds {
		if bound := cfg.at(b); powersOfTwo && *bound > 0 {
			*bound = 1 << bits.Len(uint(*bound-1))
		}
	}
	return cfg, nil
}

// A Plan says how to arrange examples. Its zero value keeps them all, in order, padded to
// the largest.
type Plan struct {
	// Configs has one config for each bucket. An example goes to the smallest that it fits,
	// or is dropped. Bounds of 0 are calibrated from the bucket's examples.
	Configs []Config
	// Keep is the share of the examples that fit Configs which calibrated bounds must hold.
	// 0 means all.
	Keep        float64
	PowersOfTwo bool // round calibrated bounds up

	Batch []int // the shape of one batch, as in [Stack]

	Shuffle bool
	Seed    uint64
}

// A Bucket is the examples that are padded to one config.
type Bucket struct {
	Config   Config
	Axes     []int // the leading axes of its arrays
	Examples []int // positions in the list of sizes, in their new order; filler follows them
}

// filler stands for no example.
const filler = -1

func (b *Bucket) slots() []int {
	return append(slices.Clone(b.Examples), slices.Repeat([]int{filler}, product(b.Axes)-len(b.Examples))...)
}

// An Arrangement is a plan carried out.
type Arrangement struct {
	Buckets []Bucket // from the smallest config to the largest
	Dropped []Drop
	Padding float64 // the share of the examples' arrays, by size, that is padding or filler

	// The sizes of the examples' arrays and of the derived edges, which only [Set.Write] knows.
	ExampleBytes, DerivedBytes int64
}

// A Drop is an example that fits no bucket, with the bound that it exceeds.
type Drop struct {
	Example int
	*TooLargeError
}

// Validate reports what is wrong with a plan, whatever the examples.
func (p Plan) Validate() error {
	_, err := p.Arrange(nil)
	return err
}

// Arrange sorts examples into buckets, given only their sizes.
func (p Plan) Arrange(sizes []Config) (*Arrangement, error) {
	a := &Arrangement{Buckets: make([]Bucket, max(len(p.Configs), 1))}
	for i, cfg := range slices.SortedStableFunc(slices.Values(p.Configs), compareConfigs) {
		if err := cfg.Validate(); err != nil {
			return nil, err
		}
		a.Buckets[i].Config = cfg
	}
	all := make([]int, len(sizes))
	for i := range all {
		all[i] = i
	}
	if p.Shuffle {
		all = rng.New(p.Seed).Perm(len(sizes))
	}

	// Each bucket takes what it can, and passes the rest on.
	var used, room float64
	for i := range a.Buckets {
		b := &a.Buckets[i]
		keep := 1.0
		if i == len(a.Buckets)-1 {
			keep = p.lastShare(sizes, all, b.Config)
		}
		if err := b.calibrate(sizes, all, keep, p.PowersOfTwo); err != nil {
			return nil, err
		}
		all, a.Dropped = b.take(sizes, all)
		var err error
		if b.Axes, err = leadingAxes(len(b.Examples), p.Batch); err != nil {
			return nil, err
		}
		for _, example := range b.Examples {
			used += float64(sizes[example].words())
		}
		room += float64(product(b.Axes)) * float64(b.Config.words())
	}
	if room > 0 {
		a.Padding = 1 - used/room
	}
	slices.SortFunc(a.Dropped, func(x, y Drop) int { return x.Example - y.Example })
	return a, nil
}

// lastShare returns what share of its examples the last bucket must keep. It makes all of
// the plan's cut, since the largest examples are there.
func (p Plan) lastShare(sizes []Config, left []int, cfg Config) float64 {
	own := len(fitting(sizes, left, cfg))
	if !(p.Keep > 0 && p.Keep < 1) || own == len(sizes) || own == 0 {
		return cmp.Or(p.Keep, 1)
	}
	earlier := len(sizes) - len(left)
	return max(p.Keep*float64(earlier+own)-float64(earlier), 1) / float64(own)
}

func fitting(sizes []Config, examples []int, cfg Config) (fit []Config) {
	for _, example := range examples {
		if cfg.exceeded(sizes[example]) == nil {
			fit = append(fit, sizes[example])
		}
	}
	return fit
}

// calibrate sets the bounds that are still 0.
func (b *Bucket) calibrate(sizes []Config, examples []int, keep float64, powersOfTwo bool) error {
	open := fitting(sizes, examples, b.Config)
	for i := range open {
		for bound := range numBounds {
			if *b.Config.at(bound) > 0 {
				*open[i].at(bound) = 0
			}
		}
	}
	calibrated, err := Calibrate(open, keep, powersOfTwo)
	b.Config = b.Config.max(calibrated)
	return cmp.Or(err, b.Config.Validate())
}

// take adds the examples that fit, and returns the others.
func (b *Bucket) take(sizes []Config, examples []int) (rest []int, why []Drop) {
	for _, example := range examples {
		if err := b.Config.exceeded(sizes[example]); err != nil {
			rest, why = append(rest, example), append(why, Drop{example, err})
		} else {
			b.Examples = append(b.Examples, example)
		}
	}
	return rest, why
}

// compareConfigs orders by the first bound that differs, where 0 is the largest.
func compareConfigs(x, y Config) int {
	for b := range numBounds {
		if order := cmp.Compare(cmp.Or(*x.at(b), math.MaxInt), cmp.Or(*y.at(b), math.MaxInt)); order != 0 {
			return order
		}
	}
	return 0
}
