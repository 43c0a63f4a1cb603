package pad

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// MaxBound is the largest bound that a [Config] may set: 67 million nodes, transitions or edges.
const MaxBound = 1 << 26

// A Config gives the sizes that examples are padded to. A bound of 0 leaves that size as it is.
type Config struct {
	Nodes               int `json:"nodes"`
	InTagged            int `json:"in_tagged"`
	InitialTransitions  int `json:"initial_transitions"`
	InTaggedTransitions int `json:"in_tagged_transitions"`
	Edges               int `json:"edges"`
	Tokens              int `json:"tokens"` // the entries of a variable-misuse example's token operator
}

// A Bound names one field of a [Config].
type Bound uint8

// The bounds, in the order of a [Config].
const (
	Nodes Bound = iota
	InTagged
	InitialTransitions
	InTaggedTransitions
	Edges
	Tokens
	numBounds
)

func (b Bound) String() string {
	if b >= numBounds {
		return fmt.Sprintf("Bound(%d)", uint8(b))
	}
	return [...]string{"nodes", "in-tagged nodes", "initial transitions", "in-tagged transitions", "edges", "tokens"}[b]
}

// A TooLargeError reports an example that does not fit a config. A caller can skip it and go on.
type TooLargeError struct {
	Bound       Bound
	Size, Limit int
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the graph has %d %v, more than the %d that it is to be padded to", e.Size, e.Bound, e.Limit)
}

func (c *Config) at(b Bound) *int {
	return [...]*int{&c.Nodes, &c.InTagged, &c.InitialTransitions, &c.InTaggedTransitions, &c.Edges, &c.Tokens}[b]
}

// Validate reports a bound that is negative, or above [MaxBound] ([tensor.ErrTooLarge]).
func (c Config) Validate() error {
	for b := range numBounds {
		switch bound := *c.at(b); {
		case bound < 0:
			return fmt.Errorf("cannot pad to %d %v: a bound cannot be negative", bound, b)
		case bound > MaxBound:
			return fmt.Errorf("padding to %d %v is %w: the limit is %d", bound, b, tensor.ErrTooLarge, MaxBound)
		}
	}
	return nil
}

// Check returns a [*TooLargeError] for the first of an example's sizes that is above its bound.
func (c Config) Check(sizes Config) error {
	if err := c.exceeded(sizes); err != nil {
		return err
	}
	return nil
}

func (c Config) exceeded(sizes Config) *TooLargeError {
	for b := range numBounds {
		if size, limit := *sizes.at(b), *c.at(b); limit > 0 && size > limit {
			return &TooLargeError{b, size, limit}
		}
	}
	return nil
}

// resolve returns the sizes that c pads an example to.
func (c Config) resolve(sizes Config) (Config, error) {
	if err := c.Validate(); err != nil {
		return c, err
	}
	padded := c.max(sizes)
	// The padded arrays are all held at once, so they have to fit together.
	if err := tensor.Fits[int32](padded.words()); err != nil && padded != sizes {
		return c, fmt.Errorf("padding to %v: %w", padded, err)
	}
	return padded, c.Check(sizes)
}

// words returns about how many 4-byte words an example of these sizes takes.
func (c Config) words() int {
	return 3*c.Nodes + 2*c.InTagged + 5*(c.InitialTransitions+c.InTaggedTransitions+c.Edges) + 4*c.Tokens
}

// String lists the bounds that are not 0.
func (c Config) String() string {
	var parts []string
	for b := range numBounds {
		if *c.at(b) != 0 {
			parts = append(parts, fmt.Sprintf("%d %v", *c.at(b), b))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}

func (c Config) max(other Config) Config {
	for b := range numBounds {
		*c.at(b) = max(*c.at(b), *other.at(b))
	}
	return c
}
