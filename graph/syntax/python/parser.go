package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/syntax"
)

// ErrNoInterpreter reports that Python is missing, too old, or does not start.
var ErrNoInterpreter = errors.New("reading Python source needs Python 3.9 or later, as python3 on the PATH")

// A Parser turns Python source into graphs. The zero value is ready, and safe for concurrent
// use: it keeps one interpreter running for each concurrent call, until [Parser.Close].
type Parser struct {
	Dialect     Dialect
	Interpreter string // python3 by default

	mu   sync.Mutex
	idle []*worker
}

// Close stops the interpreters of the calls that have returned.
func (p *Parser) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.idle {
		w.stop()
	}
	p.idle = nil
}

// Graphs converts the bytes of one file. What is wrong with the file is reported in the
// results; the error is [ErrNoInterpreter] or the context's.
//
// With PerFunction every def has a graph, in source order, as the only statement of a
// module. A nested function is also part of the graph of the one around it.
func (p *Parser) Graphs(ctx context.Context, name string, source []byte, opts syntax.Options) ([]syntax.Result, error) {
	m, err := p.parse(ctx, name, source)
	if _, inFile := errors.AsType[*syntax.Error](err); inFile {
		return []syntax.Result{{Skipped: err}}, nil
	} else if err != nil {
		return nil, err
	}
	file := syntax.NewFile(name, m.text)
	units := []unit{{m.tree, file.Origin()}}
	if opts.PerFunction {
		units = m.functions(nil, file, m.tree, "")
	}
	results := make([]syntax.Result, len(units))
	for i, u := range units {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if p.Dialect == Paper {
			toPaper(u.tree)
		}
		results[i] = p.Dialect.convert(u, opts)
	}
	return results, nil
}

func (p *Parser) parse(ctx context.Context, name string, source []byte) (*module, error) {
	w, err := p.acquire(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := w.exchange(ctx, source)
	if err != nil {
		crash := &syntax.Error{File: name, Message: fmt.Sprintf("Python stopped while parsing it (%s)", w.stop())}
		return nil, cmp.Or[error](ctx.Err(), crash)
	}
	p.mu.Lock()
	p.idle = append(p.idle, w)
	p.mu.Unlock()
	return decodeReply(name, reply)
}

func (p *Parser) acquire(ctx context.Context) (*worker, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	p.mu.Unlock()
	return startWorker(ctx, cmp.Or(p.Interpreter, "python3"))
}

// A unit is the tree of one graph.
type unit struct {
	tree   *syntax.Node
	origin graph.Origin
}

func isFunction(n *syntax.Node) bool { return n.Type == "FunctionDef" || n.Type == "AsyncFunctionDef" }

// functions appends a unit for each function beneath n, named with the definitions around it.
func (m *module) functions(units []unit, file *syntax.File, n *syntax.Node, prefix string) []unit {
	if isFunction(n) {
		first := cmp.Or(n.Child("decorator_list"), n).Line
		statement := *n
		statement.Field = "body"
		units = append(units, unit{
			tree:   &syntax.Node{Type: "Module", Children: []*syntax.Node{&statement}},
			origin: file.Excerpt(prefix+n.Child("name").Label, first, m.lastLine[n]),
		})
	}
	if isFunction(n) || n.Type == "ClassDef" {
		prefix += n.Child("name").Label + "."
	}
	for _, child := range n.Children {
		units = m.functions(units, file, child, prefix)
	}
	return units
}

func (d Dialect) convert(u unit, opts syntax.Options) (result syntax.Result) {
	extras := syntax.Extras{Origin: u.origin, Structure: opts.Structure}
	if !opts.NoRelations {
		extras.Relations, result.Unlabelled = relations(u.origin.File, u.tree)
	}
	var err error
	if result.Graph, err = d.grammar().Convert(u.tree, extras); err != nil {
		if d == Paper {
			err = fmt.Errorf("%w (python-paper is a small subset of Python: the schema python has it all)", err)
		}
		return syntax.Result{Skipped: err}
	}
	return result
}
