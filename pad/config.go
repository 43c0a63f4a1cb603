package pad

import (
	"fmt"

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
	return c.max(sizes), c.Check(sizes)
}

func (c Config) max(other Config) Config {
	for b := range numBounds {
		*c.at(b) = max(*c.at(b), *other.at(b))
	}
	return c
}
