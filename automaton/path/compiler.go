package path

import (
	"sync"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// A Compiler compiles one expression for the graphs of a data set. Each plain graph has
// only the types that it uses, so a name is a mistake only if none of them has it.
// Goroutines can share a Compiler.
type Compiler struct {
	expr *Expr
	goOn float64

	mu     sync.Mutex
	known  vocabulary
	schema *graph.Schema // the last one, and its model
	model  *automaton.Model
}

// NewCompiler returns a compiler with the chance goOn of [Expr.Compile].
func NewCompiler(expr *Expr, goOn float64) *Compiler {
	return &Compiler{expr: expr, goOn: goOn, known: newVocabulary()}
}

// Compile is [Expr.Compile], except that a plain graph may lack a name: a move of that type
// is a missing edge, and no node has that type. Call [Compiler.Check] after the last graph.
//
// Models for equal schemas may share their params, which must not be changed.
func (c *Compiler) Compile(schema *graph.Schema) (*automaton.Model, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.schema == nil || !c.schema.Equal(schema) {
		if c.known.add(schema); !isPlain(schema) {
			if err := c.known.check(c.expr); err != nil {
				return nil, err
			}
		}
		model, err := c.expr.compile(schema, c.goOn)
		if err != nil {
			return nil, err
		}
		c.schema, c.model = schema, model
	}
	model := *c.model
	return &model, nil
}

// Check returns an [*Error] for the first name that none of the schemas so far has had.
func (c *Compiler) Check() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.known.check(c.expr)
}
