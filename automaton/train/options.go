package train

import (
	"errors"
	"fmt"
	"time"

	"github.com/gfsa-go/gfsa/automaton"
)

// DefaultTime is how long training may take if Options set no limit.
const DefaultTime = 2 * time.Minute

// ErrOutOfTime reports that the time ran out before any model had been validated.
var ErrOutOfTime = errors.New("the time ran out before there was a first model")

// Options adjust training. The zero value suits most data.
type Options struct {
	// Time limits the whole call, reading included. Updates limits the optimiser's steps, over
	// all restarts. With Updates alone the result depends only on the data and these options,
	// and not on Threads.
	Time    time.Duration
	Updates int

	Seed    uint64
	Threads int // 0 means every core

	States   int                    // 0 means 4, or 6 for plain graphs
	Variants *automaton.VariantKind // nil means SameLabel if most pairs join nodes of one label

	// Resume is a model to go on from. It settles the states and variants, and counts as
	// the best so far.
	Resume *automaton.Model

	// Progress is called after each validation, one call at a time. An error stops the training.
	Progress func(Progress) error

	// Draft is called likewise with ever better models until the first Progress, if that is
	// more than a second away. The last is the result only if the search ends before then.
	Draft func(*automaton.Model) error
}

func (o *Options) validate() error {
	if o.Time < 0 || o.Updates < 0 || o.States < 0 {
		return fmt.Errorf("the time (%v), updates (%d) and states (%d) cannot be negative", o.Time, o.Updates, o.States)
	}
	m := o.Resume
	if m == nil {
		return nil
	}
	if err := m.Validate(); err != nil {
		return err
	}
	if o.States != 0 && o.States != m.Params.States() || o.Variants != nil && *o.Variants != m.Variants {
		return fmt.Errorf("the model to resume has %d states and the variants %q, which cannot change", m.Params.States(), m.Variants)
	}
	return nil
}

// A Phase is a part of the search.
type Phase string

// The phases, in order.
const (
	Explore Phase = "explore" // many restarts train briefly
	Halve   Phase = "halve"   // the better half go on, again and again
	Polish  Phase = "polish"  // the last few dwell on hard examples and widen their margins
	Sharpen Phase = "sharpen" // the best loses its rarest choices
)

// Progress reports one validation of one restart.
type Progress struct {
	Phase      Phase
	Restart    int     // from 1, or 0 when sharpening
	Loss       float64 // the mean for an example since the restart's last report
	Validation Score

	Best     Result // so far
	Improved bool   // whether this restart has just become Best
}

// A Result is the best model of a search, and what the search took.
type Result struct {
	Model      *automaton.Model // with its Relation, Threshold and Sources
	Validation Score

	Restarts, Updates int
	Elapsed           time.Duration
	Perfect           bool     // nothing was left to improve, so the search stopped early
	Notes             []string // what the user should know about the data
}
