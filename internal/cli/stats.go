package cli

import (
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gfsa-go/gfsa/internal/parallel"
)

// seconds is the time spent in one phase.
type seconds float64

// since adds the time from began until now: defer a.stats.Read.since(time.Now()).
func (s *seconds) since(began time.Time) { *s += seconds(time.Since(began).Seconds()) }

// stats is what --stats writes. Only a command's own goroutine may change it.
type stats struct {
	Read    seconds `json:"read_seconds"`
	Encode  seconds `json:"encode_seconds"`
	Compute seconds `json:"compute_seconds"`
	Write   seconds `json:"write_seconds"`
	Total   seconds `json:"total_seconds"`
	Engine  string  `json:"engine"`
	Actions *int64  `json:"actions,omitzero"`
	Threads int     `json:"threads"`

	began time.Time
	out   io.Writer // nil without --stats
}

func (s *stats) save(threads int) error {
	if s.out == nil {
		return nil
	}
	s.Total.since(s.began)
	s.Threads = parallel.Workers(threads)
	if s.Engine == "" {
		s.Engine = "none"
	}
	return writeJSON(s.out, s)
}

// writeJSON writes one indented value, with map keys in order.
func writeJSON(w io.Writer, value any) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	_, err = w.Write(append(text, '\n'))
	return err
}
