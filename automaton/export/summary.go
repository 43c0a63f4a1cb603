package export

import (
	"fmt"
	"strconv"

	"github.com/gfsa-go/gfsa/automaton"
)

// A Summary says how the walkers from many starts ended.
type Summary struct {
	Starts         int
	Total          automaton.Shares // summed over the starts
	MostUnfinished float64          // the largest unfinished share of one start
}

func (s *Summary) add(shares automaton.Shares) {
	s.Starts++
	s.Total.Finished += shares.Finished
	s.Total.Failed += shares.Failed
	s.Total.Unfinished += shares.Unfinished
	s.MostUnfinished = max(s.MostUnfinished, shares.Unfinished)
}

// Mean returns the shares of a walker from a random start, or zeros if there is none.
func (s Summary) Mean() automaton.Shares {
	n := float64(max(s.Starts, 1))
	return automaton.Shares{Finished: s.Total.Finished / n, Failed: s.Total.Failed / n, Unfinished: s.Total.Unfinished / n}
}

// String returns one line, in which no positive share is rounded to 0.
func (s Summary) String() string {
	switch {
	case s.Starts == 0:
		return "0 starts"
	case s.Starts == 1:
		return "1 start: " + describeShares(s.Total)
	}
	line := fmt.Sprintf("%d starts, on average: %s", s.Starts, describeShares(s.Mean()))
	if s.MostUnfinished > 0 {
		line += " (at most " + brief(s.MostUnfinished) + " from one start)"
	}
	return line
}

func describeShares(s automaton.Shares) string {
	return "finished " + brief(s.Finished) + ", failed " + brief(s.Failed) + ", unfinished " + brief(s.Unfinished)
}

func brief(p float64) string { return strconv.FormatFloat(p, 'g', 4, 64) }
