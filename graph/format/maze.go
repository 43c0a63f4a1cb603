package format

import (
	"errors"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/maze"
)

func decodeMaze(text string) (*graph.Graph, error) {
	m, err := maze.Parse(text)
	if syntax, ok := errors.AsType[*maze.SyntaxError](err); ok {
		err = lineErrorf(syntax.Line, "%s", syntax.Problem)
	}
	if err != nil {
		return nil, err
	}
	return m.Graph("")
}
