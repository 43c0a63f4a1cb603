package view

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLogLine is the most bytes in one line of a training log.
const MaxLogLine = 1 << 16

// A Report is one line of a training log: one validation of one restart. Scores that the task
// does not have are nil.
type Report struct {
	Restart int      `json:"restart"` // 0 for work on the best model that is not training, and so has no loss
	Updates int      `json:"updates"` // so far, over all restarts; a resumed run counts from 0 again
	Best    bool     `json:"best"`    // whether the restart has just become the best
	Loss    *float64 `json:"loss"`

	Validation struct {
		F1  *float64 `json:"f1"`
		MRR *float64 `json:"mrr"`
	} `json:"validation"`

	// Options for mazes have these instead.
	Actions *float64 `json:"actions"`
	Value   *float64 `json:"value"`
}

// Curves are the reports of a training run, in order.
type Curves []Report

// IsLog reports whether a text begins like a training log.
func IsLog(head []byte) bool {
	var first struct {
		Loss    any `json:"loss"`
		Actions any `json:"actions"`
		Nodes   any `json:"nodes"`
	}
	err := json.UnmarshalDecode(jsontext.NewDecoder(withoutBOM(bytes.NewReader(head))), &first)
	return err == nil && first.Nodes == nil && (first.Loss != nil || first.Actions != nil)
}

func withoutBOM(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadLog reads a training log, which has a JSON object on each line. It passes over a last
// line that was cut short, as by a kill. The name is for errors.
func ReadLog(r io.Reader, name string) (curves Curves, err error) {
	lines := bufio.NewScanner(withoutBOM(r))
	lines.Buffer(nil, MaxLogLine)
	var cutShort error
	number := 1
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if cutShort != nil {
			return nil, cutShort
		}
		var report Report
		err := json.Unmarshal(lines.Bytes(), &report)
		if err == nil && report.Loss == nil && report.Actions == nil {
			err = errors.New(`it has neither "loss" nor "actions"`)
		}
		if err == nil {
			curves = append(curves, report)
			continue
		}
		if cutShort = fmt.Errorf("%s:%d: this is not a line of a training log: %w", name, number, err); !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, cutShort
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("%s:%d: the line is past the limit of %d bytes for a training log", name, number, MaxLogLine)
	}
	if lines.Err() == nil && len(curves) == 0 {
		return nil, fmt.Errorf("%s has no complete line of a training log", name)
	}
	return curves, lines.Err()
}
