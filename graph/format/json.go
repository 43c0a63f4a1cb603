package format

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// A jsonReader reads one node-link graph straight into a builder. Nodes depend on the
// schema, and edges on the nodes, so a list that comes too early is left for a second visit.
type jsonReader struct {
	*document
	s *jsonStream

	declared   int      // nodes
	ids        []string // of the nodes, while byPosition holds
	byPosition bool     // a number at the end of an edge counts nodes, as in D3
}

func decodeJSON(doc *document) (*graph.Graph, error) {
	doc.nodes.add(roleID, "", "id")
	doc.nodes.add(roleName, "", "name", "key")
	doc.edges.add(roleSource, "", "source")
	doc.edges.add(roleTarget, "", "target")
	r := jsonReader{document: doc, s: &jsonStream{text: doc.text}}
	if err := r.s.whole(r.readTop); err != nil {
		return nil, err
	}
	return r.build(r.declared)
}

func (r *jsonReader) readTop() {
	s := r.s
	var keys []string
	var nodesAt, edgesAt int // of lists that have to wait
	for s.open('{', `a node-link graph: an object with "nodes" and "edges"`); s.more(); {
		key := strings.ToLower(s.key())
		if key == "links" {
			key = "edges"
		}
		switch {
		case !slices.Contains([]string{"directed", "graph", "nodes", "edges"}, key):
			s.raw()
			continue
		case slices.Contains(keys, key) && key == "edges":
			s.fail(errors.New(`the graph has two lists named "edges" or "links": keep one`))
		case slices.Contains(keys, key): // in another letter case
			s.fail(errRepeatedKey(key))
		case key == "directed":
			r.readDirected()
		case key == "graph":
			r.readAttributes()
		case key == "nodes" && slices.Contains(keys, "graph"):
			r.readNodes()
		case key == "nodes":
			s.raw()
			nodesAt = s.start
		case r.b != nil && slices.Contains(keys, "directed"):
			r.readEdges()
		default:
			s.raw()
			edgesAt = s.start
		}
		keys = append(keys, key)
	}
	if !slices.Contains(keys, "edges") {
		s.failAt(0, errors.New(`this is not a node-link graph: it has no list named "edges" or "links"`))
	}
	if nodesAt > 0 {
		s.visit(nodesAt, r.readNodes)
	} else if r.b == nil {
		r.b = graph.NewBuilder(r.schema)
	}
	if edgesAt > 0 {
		s.visit(edgesAt, r.readEdges)
	}
}

func (r *jsonReader) readDirected() {
	value := strings.Trim(r.s.raw(), `"`)
	r.undirected = isUndirected(value, false)
	if understood := r.undirected == isUndirected(value, true); !understood && value != "null" {
		r.s.fail(fmt.Errorf(`"directed" must be true or false, not %.40s`, value))
	}
}

// readAttributes reads the attributes of the graph itself.
func (r *jsonReader) readAttributes() {
	s := r.s
	if s.peek() != '{' {
		s.raw()
		return
	}
	for s.open('{', ""); s.more(); {
		switch key, kind := s.key(), s.peek(); {
		case key == "relations" && kind == '{':
			r.relations = s.relations()
		case kind == '"':
			s.fail(r.setAttribute(key, s.string("")))
		case key == "schema" && kind != 'n':
			s.fail(r.setAttribute(key, s.raw()))
		default:
			s.raw()
		}
	}
}

// estimate guesses how many objects are in the next list.
func (r *jsonReader) estimate() int {
	list, _, _ := strings.Cut(r.s.rest(), "]")
	return min(strings.Count(list, "{"), len(list)/len(`{"source":0,"target":1}`))
}

// readNodes reads the list of nodes. If they have no ids, they go by their names; and if
// those do not tell them apart, by their positions.
func (r *jsonReader) readNodes() {
	start := r.s.next()
	suits := r.readNodesBy(roleID)
	if suits {
		return
	}
	for r.s.more() {
		r.s.raw()
	}
	for _, identity := range [...]role{roleName, byNumber} {
		if !suits {
			r.s.visit(start, func() { suits = r.readNodesBy(identity) })
		}
	}
}

// byNumber stands for the role of a node's position.
const byNumber = roles

// readNodesBy reads the nodes with one role as their ids, and reports whether that suits them.
func (r *jsonReader) readNodesBy(identity role) bool {
	r.b, r.declared, r.ids, r.byPosition = graph.NewBuilder(r.schema), 0, nil, true
	r.b.Grow(r.estimate(), 0)
	s := r.s
	node := jsonRecords{jsonStream: s, vocabulary: &r.nodes, what: "a node, as an object"}
	for s.open('[', "a list of nodes"); s.more(); {
		node.read()
		switch id := &node.values[roleID]; {
		case r.declared > 0 && node.has(roleID) != (identity == roleID):
			s.failAt(node.offset, errors.New(`some nodes have an "id" and others have none`))
		case identity == byNumber && r.declared == maxImplied:
			s.failAt(node.offset, fmt.Errorf(`more than the limit of %d nodes have no "id"`, maxImplied))
		case identity == byNumber:
			*id = strconv.Itoa(r.declared)
		case !node.has(identity):
			return false
		default:
			*id = node.values[identity]
			_, numeric := parseCount(*id)
			r.byPosition = r.byPosition && !node.numbers[identity] && (identity == roleName || !numeric)
		}
		if _, err := r.addNode(&node.record); err != nil && identity == roleName {
			return false
		} else if err != nil {
			s.failAt(node.offset, err)
		}
		if r.declared++; r.byPosition {
			r.ids = append(r.ids, node.values[roleID])
		}
	}
	return true
}

// edgeRun is how many edges have their ends looked up together.
const edgeRun = 32

type jsonEdge struct {
	record
	offset int
}

func (r *jsonReader) readEdges() {
	r.b.Grow(0, r.estimate())
	s := r.s
	edge := jsonRecords{jsonStream: s, vocabulary: &r.edges, what: "an edge, as an object"}
	run := make([]jsonEdge, 0, edgeRun)
	for s.open('[', "a list of edges"); s.more(); {
		edge.read()
		s.failAt(edge.offset, checkEnds(&edge.record))
		if r.byPosition && r.declared > 0 {
			r.resolvePositions(&edge)
		}
		if run = append(run, jsonEdge{edge.record, edge.offset}); len(run) == edgeRun {
			r.addEdges(run)
			run = run[:0]
		}
	}
	r.addEdges(run)
}

// resolvePositions replaces a number at either end of an edge with the id of that node.
func (r *jsonReader) resolvePositions(edge *jsonRecords) {
	for _, end := range [...]role{roleSource, roleTarget} {
		if !edge.numbers[end] {
			continue
		}
		if n, ok := parseCount(edge.values[end]); ok && n < r.declared {
			edge.values[end] = r.ids[n]
		} else {
			r.s.failAt(edge.offset, fmt.Errorf("the edge names the node %.40s, which is neither an id nor a position from 0 to %d",
				edge.values[end], r.declared-1))
		}
	}
}

// addEdges adds a run of edges. If the graph lists any nodes, their ends must be among them.
func (r *jsonReader) addEdges(run []jsonEdge) {
	if r.s.err != nil {
		return
	}
	var ids [2 * edgeRun]string
	var buffer [2 * edgeRun]graph.NodeID
	for i := range run {
		ids[2*i], ids[2*i+1] = run[i].values[roleSource], run[i].values[roleTarget]
	}
	ends := r.b.AppendNodes(buffer[:0], ids[:2*len(run)])
	if r.declared > 0 && r.b.NumNodes() > r.declared {
		i := slices.Index(ends, graph.NodeID(r.declared))
		r.s.failAt(run[i/2].offset, fmt.Errorf(`no node has the id %.40q: mend the edge, or add it to "nodes"`, ids[i]))
	}
	for i := 0; i < len(run) && r.s.err == nil; i++ {
		r.s.failAt(run[i].offset, r.addEdge(graph.Pair{ends[2*i], ends[2*i+1]}, &run[i].record))
	}
}
