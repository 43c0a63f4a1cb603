package pad

import (
	"maps"
	"slices"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
)

// An indexKind says what the numbers in a column refer to.
type indexKind uint8

const (
	nodeTypeIndex indexKind = iota
	inRouteIndex
	routeIndex
	relationIndex
	ownIndex // something that is the same in any schema
)

// A numbering takes an example's indices of each kind to those of the whole set.
type numbering [ownIndex][]int32

// A dialect is a schema and a list of relations that some examples share. Each plain graph
// has only the types that it uses, so a data set may have many.
type dialect struct {
	builder   *automaton.Builder
	relations []string
	numbering numbering
}

// unite returns a schema that has all the types of some others. Unless they are all equal,
// its names are sorted, so that the order of the graphs does not matter.
func unite(schemas []*graph.Schema) (*graph.Schema, error) {
	if !slices.ContainsFunc(schemas, func(s *graph.Schema) bool { return !s.Equal(schemas[0]) }) {
		return schemas[0], nil
	}
	type nameSet = map[string]bool
	in, out, everyOut, plain := map[string]nameSet{}, map[string]nameSet{}, nameSet{}, true
	for _, schema := range schemas {
		for _, t := range schema.Types() {
			if in[t.Name] == nil {
				in[t.Name], out[t.Name] = nameSet{}, nameSet{}
			}
			for _, name := range t.In {
				in[t.Name][name] = true
			}
			for _, name := range t.Out {
				out[t.Name][name], everyOut[name] = true, true
			}
			plain = plain && slices.Equal(t.In, []string{graph.PlainIn})
		}
	}
	var types []graph.NodeType
	for _, name := range slices.Sorted(maps.Keys(in)) {
		if plain {
			out[name] = everyOut // as in any plain graph
		}
		types = append(types, graph.NodeType{Name: name, In: slices.Sorted(maps.Keys(in[name])), Out: slices.Sorted(maps.Keys(out[name]))})
	}
	return graph.NewSchema(types...)
}

// numberSchema finds the types and routes of one builder in another, which has them all.
func numberSchema(from, to *automaton.Builder) (n numbering) {
	type observation struct{ nodeType, in string }
	inRoutes := map[observation]int32{}
	for i, r := range to.InRoutes() {
		inRoutes[observation{r.NodeType, r.In}] = int32(i)
	}
	for _, r := range from.InRoutes() {
		nodeType, _ := to.Schema().TypeIndex(r.NodeType)
		if r.In == "" { // each node type has one start
			n[nodeTypeIndex] = append(n[nodeTypeIndex], nodeType)
		}
		inRoute := inRoutes[observation{r.NodeType, r.In}]
		n[inRouteIndex] = append(n[inRouteIndex], inRoute)
		for _, name := range r.Out {
			out, _ := to.Schema().OutIndex(nodeType, name)
			n[routeIndex] = append(n[routeIndex], int32(to.InRoutes()[inRoute].First)+out)
		}
	}
	return n
}

// agree sets the numbering of each dialect, and returns the one that they lead to.
func agree(dialects []*dialect, schema *graph.Schema) (*dialect, error) {
	builder, err := automaton.NewBuilder(schema)
	if err != nil {
		return nil, err
	}
	common, positions := &dialect{builder: builder}, map[string]int32{}
	for _, d := range dialects {
		for _, name := range d.relations {
			positions[name] = 0
		}
	}
	common.relations = slices.Sorted(maps.Keys(positions))
	if !slices.ContainsFunc(dialects, func(d *dialect) bool { return !slices.Equal(d.relations, dialects[0].relations) }) {
		common.relations = dialects[0].relations
	}
	for i, name := range common.relations {
		positions[name] = int32(i)
	}
	for i, d := range dialects {
		if i > 0 && d.builder.Schema().Equal(dialects[i-1].builder.Schema()) {
			d.numbering = dialects[i-1].numbering
		} else {
			d.numbering = numberSchema(d.builder, builder)
		}
		d.numbering[relationIndex] = make([]int32, len(d.relations))
		for k, name := range d.relations {
			d.numbering[relationIndex][k] = positions[name]
		}
	}
	return common, nil
}
