package format

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// A role is what an attribute of a node or edge means to us.
type role uint8

const (
	roleID role = iota
	roleNodeType
	roleLabel
	roleLine
	roleCol
	roleName // stands in for a missing id
)

const (
	roleSource role = iota
	roleTarget
	roleEdgeType
	roleWeight
	roleOut
	roleIn
	roleDirected
	roles

	roleUnused = roles + 1 // might be meant as a weight; no record holds it
)

// A record holds the attributes of one node or edge that have a role.
type record struct {
	values [roles]string
	ranks  [roles]uint8 // of the attribute that gave each value: 1 is best, and 0 is none
}

func (r *record) has(role role) bool { return r.ranks[role] > 0 }

// offer stores a value, unless the role has one of a better rank.
func (r *record) offer(role role, rank uint8, value string) {
	if !r.has(role) || rank <= r.ranks[role] {
		r.values[role], r.ranks[role] = value, rank
	}
}

// lowestRank is for values that any attribute overrides.
const lowestRank = math.MaxUint8

// overlay offers every value of another record.
func (r *record) overlay(other *record) {
	for role := range roles {
		if other.has(role) {
			r.offer(role, other.ranks[role], other.values[role])
		}
	}
}

// An attribute is a name that fills a role.
type attribute struct {
	name   string
	role   role
	chosen bool // by the user, so some element must have it
}

// A vocabulary lists the attributes of nodes, or of edges. Earlier ones take precedence.
type vocabulary struct {
	attributes []attribute
	seen       match
}

// A match says which attributes a name stands for. Bit 2i is set if it is the i-th
// exactly, and bit 2i+1 if it differs in letter case.
type match uint32

func nodeVocabulary(opts Options) (v vocabulary) {
	v.attributes = make([]attribute, 0, 8)
	v.add(roleNodeType, opts.NodeType, "type", "labelV")
	v.add(roleLabel, opts.Label, "label")
	v.add(roleLine, "", "line")
	v.add(roleCol, "", "col")
	return v
}

func edgeVocabulary(opts Options) (v vocabulary) {
	v.attributes = make([]attribute, 0, 13)
	v.add(roleSource, opts.Source)
	v.add(roleTarget, opts.Target)
	v.add(roleEdgeType, opts.EdgeType, "relation", "type", "labelE")
	v.add(roleWeight, opts.Weight, "weight")
	v.add(roleOut, "", "out")
	v.add(roleIn, "", "in")
	v.add(roleDirected, "", "directed")
	if opts.Weight == "" {
		v.add(roleUnused, "", "value", "count")
	}
	return v
}

// add gives a role to the attribute that the user chose, or else to the defaults.
func (v *vocabulary) add(r role, chosen string, defaults ...string) {
	switch chosen {
	case None:
	case "":
		for _, name := range defaults {
			v.attributes = append(v.attributes, attribute{name, r, false})
		}
	default:
		v.attributes = append(v.attributes, attribute{chosen, r, true})
	}
}

func (v *vocabulary) find(name string) (m match) {
	for i, a := range v.attributes {
		switch {
		case len(a.name) != len(name):
		case a.name == name:
			m |= 1 << (2 * i)
		case strings.EqualFold(a.name, name):
			m |= 2 << (2 * i)
		}
	}
	return m
}

// reachesInto reports whether a dotted name leads into the object with this name.
func (v *vocabulary) reachesInto(name string) bool {
	return slices.ContainsFunc(v.attributes, func(a attribute) bool {
		return len(a.name) > len(name) && a.name[len(name)] == '.' && strings.EqualFold(a.name[:len(name)], name)
	})
}

// set gives a record the value of the attributes that a name matched.
func (v *vocabulary) set(r *record, m match, value string) {
	for ; m != 0; m &= m - 1 {
		bit := bits.TrailingZeros32(uint32(m))
		a := &v.attributes[bit/2]
		if a.role == roleUnused {
			if value != "" && isDigit(value[0]) {
				v.seen |= 1 << bit
			}
			continue
		}
		v.seen |= 1 << bit
		if a.role == roleEdgeType && a.name == "type" && !a.chosen && isDirection(value) {
			r.offer(roleDirected, uint8(bit+1), value)
		} else {
			r.offer(a.role, uint8(bit+1), value)
		}
	}
}

func (v *vocabulary) saw(attribute int) bool { return v.seen>>(2*attribute)&3 != 0 }

// unusedNumbers lists the attributes that could be the weights of edges that have none.
func (v *vocabulary) unusedNumbers() (names []string) {
	for i, a := range v.attributes {
		if v.saw(i) && a.role == roleWeight {
			return nil
		} else if v.saw(i) && a.role == roleUnused {
			names = append(names, a.name)
		}
	}
	return names
}

// checkChosen reports an attribute that the user chose and no element has.
func (v *vocabulary) checkChosen(noun string) error {
	for i, a := range v.attributes {
		if a.chosen && !v.saw(i) {
			return fmt.Errorf("no %s has the attribute %q", noun, a.name)
		}
	}
	return nil
}

// isDirection knows the values of what Gephi calls an edge's type.
func isDirection(value string) bool {
	return strings.EqualFold(value, "directed") || strings.EqualFold(value, "undirected")
}

// isUndirected reads an edge's own word on its direction, if it has one.
func isUndirected(directed string, otherwise bool) bool {
	if directed == "" {
		return otherwise
	}
	switch strings.ToLower(directed) {
	case "false", "0", "undirected":
		return true
	case "true", "1", "directed":
		return false
	}
	return otherwise
}
