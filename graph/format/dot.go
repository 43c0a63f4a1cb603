package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/gfsa-go/gfsa/graph"
)

type dotReader struct {
	*draft
	strict bool
	nodeAt map[string]int
	edgeAt map[[2]string]int // of a strict graph
	err    error
}

func decodeDOT(text string, opts Options, notes *notes) (*graph.Graph, error) {
	if len(text) > maxDOTBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB for DOT", maxDOTBytes>>20)
	}
	file, err := dot.ParseString(text + "\n") // a last comment needs its line end
	if err != nil {
		return nil, fmt.Errorf("invalid DOT: %w", err)
	}
	if len(file.Graphs) != 1 {
		return nil, errors.New("the file holds several graphs: save each in its own file")
	}
	top := file.Graphs[0]
	r := dotReader{draft: newDraft(text, opts), strict: top.Strict, nodeAt: map[string]int{}, edgeAt: map[[2]string]int{}}
	r.undirected = !top.Directed
	if r.walk(top.Stmts, record{}, record{}, 0); r.err != nil {
		return nil, r.err
	}
	g, err := r.build(opts, notes)
	if err != nil {
		return nil, located(err).Err // the syntax tree has no positions
	}
	return g, nil
}

// walk applies statements under the given defaults, and returns the nodes that they name.
func (r *dotReader) walk(stmts []ast.Stmt, node, edge record, depth int) (members []string) {
	if depth > maxNesting {
		r.err = fmt.Errorf("subgraphs are nested past the limit of %d", maxNesting)
		return nil
	}
	named := map[string]bool{}
	vertex := func(v ast.Vertex) (ids []string) {
		if sub, ok := v.(*ast.Subgraph); ok {
			ids = r.walk(sub.Stmts, node, edge, depth+1)
		} else {
			ids = []string{unquoteDOT(v.(*ast.Node).ID)}
		}
		for _, id := range ids {
			if _, ok := r.nodeAt[id]; !ok {
				r.nodeAt[id], node.values[roleID] = len(r.nodes.records), id
				r.nodes.records = append(r.nodes.records, node)
			}
			if !named[id] {
				named[id], members = true, append(members, id)
			}
		}
		return ids
	}
	header := func(attrs ...*ast.Attr) {
		for _, a := range attrs {
			if depth == 0 && r.err == nil {
				r.err = r.setText(unquoteDOT(a.Key), unquoteDOT(a.Val))
			}
		}
	}
	for _, stmt := range stmts {
		switch s := stmt.(type) {
		case *ast.Subgraph:
			vertex(s)
		case *ast.Attr:
			header(s)
		case *ast.NodeStmt:
			n := r.nodeAt[vertex(s.Node)[0]]
			r.nodes.setDOT(&r.nodes.records[n], s.Attrs)
		case *ast.EdgeStmt:
			for sources, to := vertex(s.From), s.To; to != nil; to = to.To {
				targets := vertex(to.Vertex)
				r.join(sources, targets, edge, s.Attrs)
				sources = targets
			}
		case *ast.AttrStmt:
			switch s.Kind {
			case ast.NodeKind:
				r.nodes.setDOT(&node, s.Attrs)
			case ast.EdgeKind:
				r.edges.setDOT(&edge, s.Attrs)
			default:
				header(s.Attrs...)
			}
		}
	}
	return members
}

func (r *dotReader) join(sources, targets []string, edge record, attrs []*ast.Attr) {
	if limit := max(len(r.text), 1<<18); len(r.edges.records)+len(sources)*len(targets) > limit {
		r.err = fmt.Errorf("subgraphs multiply out past the limit of %d edges", limit)
		return
	}
	edge.ranks[roleSource], edge.ranks[roleTarget] = lowestRank, lowestRank
	for _, source := range sources {
		for _, target := range targets {
			key := [2]string{source, target}
			if copy(edge.values[:], key[:]); r.undirected {
				slices.Sort(key[:])
			}
			i, known := r.edgeAt[key]
			if !known {
				i, r.edges.records = len(r.edges.records), append(r.edges.records, edge)
			}
			if r.strict {
				r.edgeAt[key] = i
			}
			r.edges.setDOT(&r.edges.records[i], attrs)
		}
	}
}

func (c *collection) setDOT(r *record, attrs []*ast.Attr) {
	for _, a := range attrs {
		if a.Val != `"\N"` { // Graphviz's way to say that there is no label
			c.set(r, unquoteDOT(a.Key), unquoteDOT(a.Val))
		}
	}
}

func unquoteDOT(id string) string {
	if id[0] != '"' && id[0] != '<' {
		return id
	}
	if id = id[1 : len(id)-1]; strings.Contains(id, `\`) {
		return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(id)
	}
	return id
}

func appendDOT(dst []byte, g *graph.Graph) ([]byte, error) {
	// A continuation keeps a backslash apart from a line break that follows it.
	escape := strings.NewReplacer("\\\n", "\\\\\\\n\n", `\`, `\\`, `"`, `\"`).Replace
	list := func(properties []property) {
		dst = append(dst, " ["...)
		for _, p := range properties {
			dst = fmt.Appendf(dst, ` %s="%s"`, p.name, escape(p.value))
		}
		dst = append(dst, "];\n"...)
	}
	directed, keyword, arrow := hasDirectedEdge(g), "graph", "--"
	if directed {
		keyword, arrow = "digraph", "->"
	}
	dst = append(dst, keyword+" {\ngraph"...)
	list(graphProperties(g))
	for n := range graph.NodeID(g.NumNodes()) {
		dst = fmt.Appendf(dst, `"%s"`, escape(g.ID(n)))
		list(nodeProperties(nil, g, n))
	}
	for i := range g.NumEdges() {
		e := g.Edge(i)
		dst = fmt.Appendf(dst, `"%s" %s "%s"`, escape(g.ID(e.Source)), arrow, escape(g.ID(e.Target)))
		properties := edgeProperties(nil, g, e)
		if directed && e.Undirected {
			properties = append(properties, property{"directed", "false", textKind}, property{"dir", "none", textKind})
		}
		list(properties)
	}
	return append(dst, "}\n"...), nil
}
