package pretrained

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/automaton/train"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax/python"
	"github.com/gfsa-go/gfsa/graph/syntax/source"
)

const pythonSample = `
import json

async def load(paths, limit=3):
    found = []
    for path in paths:
        if not path:
            continue
        async with open(path) as file:
            text = file.read()
        match json.loads(text):
            case [first, *rest] if rest:
                found += [item for item in rest if item != first]
            case _:
                limit -= 1
        while limit < 0:
            break
    return found, limit
`

const goSample = `package p

func sum(rows [][]int) (total int, err error) {
	for i, row := range rows {
		if n := len(row); n > i {
			add := func(i int) { total += row[i] }
			add(n - 1)
		}
	}
	var last = total
	return last, err
}
`

func TestModelsAgreeWithTheAnalyses(t *testing.T) {
	assert.Equal(t, []string{"go-definition", "last-read", "last-write", "next-control-flow"}, Names())
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			model, err := Load(name)
			require.NoError(t, err)
			schema, ok := source.SchemaOf(model.Params.Builder().Schema())
			require.True(t, ok, "the schema has changed: run make pretrained")
			text := map[source.Schema]string{source.Python: pythonSample, source.Go: goSample}[schema]
			graphs := func(yield func(*graph.Graph, error) bool) {
				for result, err := range source.FromText(t.Context(), "sample", []byte(text), source.Options{Schema: schema}) {
					if !yield(result.Graph, errors.Join(err, result.Skipped)) {
						return
					}
				}
			}
			score, err := train.Evaluate(t.Context(), model, graphs, model.Relation, 1)
			if errors.Is(err, python.ErrNoInterpreter) {
				t.Skip(err)
			}
			require.NoError(t, err)
			assert.Greater(t, score.Found, 8)
			assert.LessOrEqual(t, score.False+score.Missed, 1, "the models get about one pair in a hundred wrong")
		})
	}
}

func TestUnknownName(t *testing.T) {
	_, err := Load("../last-write")
	assert.ErrorContains(t, err, "choose from go-definition, last-read")
}
