package conformance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A tensorOp runs one case of the ragged or stride folder, whose inputs are a C, and
// returns the result in the form of the case's "want".
type tensorOp[C any] func(t *testing.T, c C) (any, error)

// replayTensorCases runs every line of a folder. A line's operation is its "op" or else its
// file's name, and errorOf gives the error for each label.
func replayTensorCases[C any](t *testing.T, folder string, ops map[string]tensorOp[C], errorOf map[string]error) {
	for _, path := range casePaths(t, folder, "*.jsonl") {
		file := strings.TrimSuffix(filepath.Base(path), ".jsonl")
		t.Run(file, func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			for i, line := range bytes.Split(text, []byte("\n")) {
				if len(bytes.TrimSpace(line)) == 0 {
					continue
				}
				var expected struct {
					ID, Op, Error string
					Want          json.RawMessage
				}
				require.NoError(t, json.Unmarshal(line, &expected), "line %d", i+1)
				t.Run(cmp.Or(expected.ID, fmt.Sprint("line", i+1)), func(t *testing.T) {
					name := cmp.Or(expected.Op, file)
					if ops[name] == nil {
						t.Skipf("%s is not an operation of this library", name)
					}
					var inputs C
					require.NoError(t, json.Unmarshal(line, &inputs))
					got, err := ops[name](t, inputs)
					if expected.Error != "" {
						requireTensorError(t, err, expected.Error, errorOf)
						return
					}
					require.NoError(t, err)
					require.JSONEq(t, string(expected.Want), tensorJSON(t, got))
				})
			}
		})
	}
}

// requireTensorError accepts the error of any rule: an input may break two, and its label
// names only one of them.
func requireTensorError(t *testing.T, err error, label string, errorOf map[string]error) {
	require.Error(t, err, "want %s", label)
	for other, rule := range errorOf {
		if errors.Is(err, rule) {
			if other != label {
				t.Logf("labelled %s, refused as %s: %v", label, other, err)
			}
			return
		}
	}
	require.Failf(t, "the error names no rule", "want %s, got %v", label, err)
}

func tensorJSON(t *testing.T, v any) string {
	text, err := json.Marshal(v)
	require.NoError(t, err)
	return string(text)
}

// tensorDense is a dense tensor as the cases write it.
type tensorDense struct {
	Shape  []int     `json:"shape"`
	Values []float64 `json:"values"`
}

func (d tensorDense) dense() tensor.Dense[float64] { return tensor.Of(d.Values, d.Shape...) }

func tensorDenseOf(d tensor.Dense[float64]) tensorDense {
	return tensorDense{append([]int{}, d.Shape...), append([]float64{}, d.Data...)}
}
