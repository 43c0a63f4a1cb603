package stride

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Slice selects part of a tensor. Its entries take the axes from left to right, and
// axes that are left over are kept whole.
type Slice []Entry

// A Kind tells what an entry does.
type Kind uint8

// The kinds of entry.
const (
	KindRange    Kind = iota // takes every Step-th item from Begin, stopping before End
	KindIndex                // takes the item at Begin and drops the axis
	KindNewAxis              // adds an axis of size 1
	KindEllipsis             // stands for all the axes that no other entry takes
)

// An Entry is one of the comma-separated parts of a NumPy index. A negative Begin or End
// counts from the end of the axis.
type Entry struct {
	Kind             Kind
	Begin, End, Step int64
	// OpenBegin and OpenEnd make a range ignore that bound and run to the axis's edge.
	OpenBegin, OpenEnd bool
}

// Range returns the entry begin:end:step.
func Range(begin, end, step int64) Entry { return Entry{Begin: begin, End: end, Step: step} }

// Every returns the entry ::step. Every(1) is a whole axis and Every(-1) reverses it.
func Every(step int64) Entry { return Entry{Step: step, OpenBegin: true, OpenEnd: true} }

// Index returns the entry that picks item i and drops the axis.
func Index(i int64) Entry { return Entry{Kind: KindIndex, Begin: i} }

// NewAxis returns the entry that NumPy writes as None.
func NewAxis() Entry { return Entry{Kind: KindNewAxis} }

// Ellipsis returns the entry that NumPy writes as "...".
func Ellipsis() Entry { return Entry{Kind: KindEllipsis} }

// String returns the entry as NumPy index text.
func (e Entry) String() string {
	switch e.Kind {
	case KindIndex:
		return strconv.FormatInt(e.Begin, 10)
	case KindNewAxis:
		return "None"
	case KindEllipsis:
		return "..."
	}
	text := ":"
	if !e.OpenBegin {
		text = strconv.FormatInt(e.Begin, 10) + text
	}
	if !e.OpenEnd {
		text += strconv.FormatInt(e.End, 10)
	}
	if e.Step != 1 {
		text += ":" + strconv.FormatInt(e.Step, 10)
	}
	return text
}

// String returns the slice as NumPy index text, which [Parse] reads.
func (s Slice) String() string {
	if len(s) == 0 {
		return "[()]"
	}
	entries := make([]string, len(s))
	for i, e := range s {
		entries[i] = e.String()
	}
	return "[" + strings.Join(entries, ", ") + "]"
}

// validate checks what can be checked without a shape.
func (s Slice) validate() error {
	_, err := s.spareAxes(math.MaxInt)
	return err
}

// spareAxes validates s for a tensor of some rank, and returns how many axes no entry takes.
func (s Slice) spareAxes(rank int) (int, error) {
	var count [KindEllipsis + 1]int
	for i, e := range s {
		if e.Kind > KindEllipsis {
			return 0, fmt.Errorf("%w: entry %d has unknown kind %d", ErrSyntax, i, e.Kind)
		}
		if e.Kind == KindRange && e.Step == 0 {
			return 0, fmt.Errorf("%w, as it is in %s", ErrZeroStride, e)
		}
		count[e.Kind]++
	}
	if count[KindEllipsis] > 1 {
		return 0, ErrMultipleEllipses
	}
	taken := count[KindRange] + count[KindIndex]
	if taken > rank {
		return 0, fmt.Errorf("%w: %s takes %d axes, but the array has %d", ErrTooManyIndices, s.String(), taken, rank)
	}
	return rank - taken, nil
}

// appendExplicit appends s to out with an entry for each of rank axes, and no ellipsis.
func (s Slice) appendExplicit(out Slice, rank int) (Slice, error) {
	spare, err := s.spareAxes(rank)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(s) || spare > 0; i++ {
		if i < len(s) && s[i].Kind != KindEllipsis {
			out = append(out, s[i])
			continue
		}
		for ; spare > 0; spare-- {
			out = append(out, Every(1))
		}
	}
	return out, nil
}
