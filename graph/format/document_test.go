package format

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func jsonCases() map[string]readCase {
	const ab, schema = `{"source":"a","target":"b"`, `"graph":{"schema":[{"type":"T","in":["i"],"out":["o"]}]}`
	const typed = `"nodes":[{"id":"a","type":"T"},{"id":"b","type":"T"}]`
	edges := func(list string) string { return `{"edges":[` + list + `]}` }
	return map[string]readCase{
		"any order":       {text: `{"links":[` + ab + `}],"nodes":[{"id":"b","labelV":"p"},{"id":"a"}],"directed":false}`, edges: "a-b", nodes: "b:p a"},
		"late schema":     {text: `{"edges":[` + ab + `,"out":"o","in":"i"}],` + typed + "," + schema + "}", edges: "a>b:o"},
		"precedence":      {text: edges(ab + `,"type":"t","relation":"r","Weight":"2"},` + ab + `,"type":"Undirected","weight":null}`), edges: "a>b:r*2 a-b"},
		"Python's values": {text: edges(`{"source":[0, 1],"target":3.0,"x":[null],"type":null}`), edges: "[0,1]>3"},
		"NaN":             {text: edges(ab + ",\n" + `"type":NaN}`), err: "in:2:8: NaN and Infinity are not JSON: write null"},
		"Infinity":        {text: edges(ab + `,"x":[-Infinity]}`), err: "NaN and Infinity are not JSON"},
		"NaN weight":      {text: edges(ab + `,"weight":"NaN"}`), err: "in:1:11: the weight"},
		"not UTF-8":       {text: "\ufeff" + edges(ab+",\n\"x\":\"\xe9\"}"), err: "in:2:6: this is not UTF-8"},
		"repeated other":  {text: edges(ab + `,"x":{"y":1,"y":2}}`), err: `"y" appears twice`},
		"trailing comma":  {text: edges(ab + "},"), err: "in:1:39: invalid JSON: a comma follows the last item"},
		"last comma":      {text: `{"edges":[], }`, err: "in:1:12: invalid JSON: a comma follows the last item"},
		"trailing text":   {text: edges("") + " x", err: "in:1:14: invalid JSON: more text"},
		"wrong kind":      {text: `{"edges": 3}`, err: "in:1:11: invalid JSON: expected a list of edges"},
		"names in place":  {text: `{"directed":true,"graph":{},"nodes":[{"name":"x"},{"name":"y"}],"links":[{"source":0,"target":1}]}`, edges: "x>y"},
		"nested":          {text: edges(ab + `,"data":{"x":{"cost":4}}}`), opts: Options{Weight: "data.x.cost"}, edges: "a>b*4"},
		"absent choice":   {text: edges(ab + "}"), opts: Options{Weight: "cost"}, err: `no edge has the attribute "cost"`},
		"chosen ends":     {text: edges(ab + `,"s":"b","t":"a"}`), opts: Options{Source: "s", Target: "t"}, edges: "b>a"},
		"D3 names":        {text: `{"nodes":[{"name":"x"},{"name":"0"}],"links":[{"source":0,"target":1}]}`, edges: "x>0"},
		"D3 same names":   {text: `{"nodes":[{"name":"x"},{"name":"x"}],"links":[{"source":1,"target":0}]}`, edges: "1>0"},
		"D3 ids":          {text: `{"nodes":[{"id":"x"},{"id":"y"}],"links":[{"source":1,"target":"x"}]}`, edges: "y>x"},
		"numbers are ids": {text: `{"nodes":[{"id":1},{"id":0}],"links":[{"source":1,"target":0}]}`, edges: "1>0"},
		"bad position":    {text: `{"nodes":[{}],"links":[{"source":0,"target":1}]}`, err: "position from 0 to 0"},
		"undeclared":      {text: `{"nodes":[{"id":"a"}],"edges":[` + ab + `}]}`, err: `in:1:32: no node has the id "b"`},
		"unknown node":    {text: "{" + schema + "," + typed + `,"edges":[{"source":"a","target":"z","out":"o","in":"i"}]}`, err: `no node has the id "z"`},
		"unknown move":    {text: "{" + schema + "," + typed + `,"edges":[` + ab + `,"out":"x","in":"i"}]}`, err: `out-edge "x"`},
		"bad pair":        {text: `{"graph":{"relations":{"r":[[0]]}},"edges":[]}`, err: `pair 1 of "r"`},
		"missing id":      {text: `{"nodes":[{"id":1},{}],"edges":[]}`, err: "in:1:20: some nodes"},
		"repeated id":     {text: `{"nodes":[{"id":1},{"id":1}],"edges":[]}`, err: "two nodes"},
		"repeated key":    {text: edges(ab + `,"source":"c"}`), err: "appears twice"},
		"two lists":       {text: `{"edges":[],"links":[]}`, err: "two lists"},
		"no edges":        {text: `{"nodes":[]}`, err: "not a node-link graph"},
		"cut short":       {text: "{\n\"edges\":[" + ab, err: "cut short"},
		"nesting":         {text: `{"x":` + strings.Repeat("[", 2*maxJSONNesting), err: "limit of 10000"},
		"empty edges":     {text: edges(strings.Repeat("{},", 1000) + "{}"), err: "in:1:11: the edge has no source"},
		"data set":        {text: edges(ab+"}") + "\r\n\r\n" + edges(""), edges: "a>b|"},
		"bad data set":    {text: strings.Repeat(edges("")+"\n", 9000) + "{", err: "in:9001:2:"},
	}
}

func graphMLCases() map[string]readCase {
	wrap := func(keys, body string) string { return "<graphml>" + keys + "<graph>" + body + "</graph></graphml>" }
	const ab = `<edge id="e" source="a" target="b"`
	wide := strings.Join(strings.Split(`<?xml version="1.0" encoding="UTF-16"?>`+wrap("", ab+"/>"), ""), "\x00") + "\x00"
	return map[string]readCase{
		"yEd group": {text: wrap("", `<node id="g"><data key="d"><y:G><y:NodeLabel>G<y:M/></y:NodeLabel></y:G></data>
			<graph edgedefault="undirected"><node id="a"/><node id="b"/>`+ab+`/></graph></node>`), edges: "a-b", nodes: "g=G a b"},
		"repeated edge ids": {text: wrap("", ab+"/>"+ab+` directed="false"/>`), edges: "a>b a-b"},
		"undeclared nodes":  {text: wrap("", ab+`/><node id="c"/><node id="b"/>`), edges: "a>b", nodes: "a b c", note: "added 1 node"},
		"prefix":            {text: `<?xml version="1.0"?><g:graphml xmlns:g="x"><g:graph><g:node id='a&amp;&#xe9;'/></g:graph></g:graphml>`, nodes: "a&é"},
		"keys": {text: wrap(`<key id="w" for="edge" attr.name="weight"><default>2</default></key>`,
			ab+"/>"+ab+`><data key="w"> 3<!-- c --><![CDATA[.5]]> </data><data key="labelE">r</data></edge>`), edges: "a>b*2 a>b:r*3.5"},
		"Latin-1":          {text: `<?xml version="1.0" encoding="ISO-8859-1"?>` + wrap("", "<node id='\xe9'/>"), nodes: "é"},
		"UTF-16":           {text: "\xff\xfe" + wide, edges: "a>b"},
		"unmarked UTF-16":  {text: wide, err: "in:1: this is not UTF-8 text: save the file as UTF-8, or as UTF-16 with a byte-order mark"},
		"unmarked GraphML": {text: wide, opts: Options{Format: GraphML}, err: "in:1:2: this is not UTF-8"},
		"not UTF-8":        {text: wrap("", "\n<node id='\xe9'/>"), err: "in:2:11: this is not UTF-8"},
		"stale Latin-1":    {text: `<?xml version="1.0" encoding="ISO-8859-1"?>` + wrap("", "<node id='é'/>"), nodes: "é"},
		"Latin-1 place":    {text: `<?xml version="1.0" encoding="latin1"?>` + wrap("", "<node id='\xe9\xe9\xe9'/>\n<node/>"), err: "in:2:1: the node has no id"},
		"false encoding":   {text: `<?xml version="1.0" encoding="Shift_JIS"?>` + wrap("", "\n<node id='\xff'/>"), err: "in:2:11: this is not Shift_JIS"},
		"bad comment":      {text: wrap("", "\n<!-- \xe9 -->"), err: "in:2:6: this is not UTF-8"},
		"folded value":     {text: wrap("", "<node id='a\r\nb'/><node id='c&#10;d'/>"), nodes: "a b c\nd"},
		"half a character": {text: wrap("", "<node id='&#55357;&#xDE00;'/>"), err: "in:1:17: invalid XML: &#55357; is half"},
		"XML 1.1":          {text: `<?xml version="1.1"?>` + wrap("", ""), err: `in:1: invalid XML: unsupported version "1.1"`},
		"stray end":        {text: wrap("", "") + "</a>", err: "closes nothing"},
		"cut in a tag":     {text: "<graphml>\n<graph", err: "in:2: invalid XML: the text ends too soon"},
		"own entity":       {text: `<!DOCTYPE g [<!ENTITY x "y>">]>` + wrap("", `<node id="&x;"/>`), err: "not a known reference"},
		"repeated id":      {text: wrap("", "<node id='a'/>\n<node id='a'/>"), err: "in:2:1: two nodes"},
		"no target":        {text: wrap("", `<edge source="a"/>`), err: "no target"},
		"hyperedge":        {text: wrap("", "<hyperedge/>"), err: "hyperedges"},
		"second graph":     {text: wrap("<graph/>", ""), err: "second graph"},
		"other XML":        {text: `<?xml version="1.0"?><gexf/>`, err: "<gexf>"},
		"wrong end":        {text: wrap("", "<node id='a'>"), err: "does not close"},
		"cut short":        {text: "<graphml><graph>", err: "cut short"},
		"nesting":          {text: wrap("", strings.Repeat("<a>", maxNesting)), err: "limit of 200"},
	}
}

func dotCases() map[string]readCase {
	var many []byte
	for c := range rune(1500) {
		many = append(many, " "+string('一'+c)...)
	}
	return map[string]readCase{
		"chain":          {text: "# 1\n/* c */ DiGraph g { a:p:n -> {b c} -> d [weight=2; type=r] {e f} -> -1.5 } // end", edges: "a>b:r*2 a>c:r*2 b>d:r*2 c>d:r*2 e>-1.5 f>-1.5"},
		"strict":         {text: "strict graph { a -- b; edge [type=r] b -- a [weight=3] }", edges: "a-b*3"},
		"strings":        {text: "digraph { \"a\\\"\\\nb\" -> <<i>c</i>> -> \"d\\\\e\" }", edges: `a"b><i>c</i> <i>c</i>>d\\e`},
		"defaults":       {text: `graph { a; node [type=p, label="\N"] b { node [type=q] c a } d [label="x\\y"] }`, nodes: `a b:p c:q d:p=x\y`},
		"reopened":       {text: "digraph { subgraph s { node [type=p] a } subgraph s { b } c -> subgraph s {} }", edges: "c>a c>b", nodes: "a:p b:p c"},
		"joined strings": {text: "graph {\n\"a\" + \"b\" }", err: "in:2: invalid DOT: strings joined by +"},
		"comma list":     {text: "digraph {\ne, f -> g }", err: "in:2: invalid DOT: a comma cannot stand here: list nodes in braces"},
		"keyword as id":  {text: "digraph { a -> node }", err: "put it in quotes"},
		"keyword case":   {text: "gRaph { nODe [type=p] a }", nodes: "a:p"},
		"comments":       {text: "graph { a /***/ b /* { */ c # \"\n}", nodes: "a b c"},
		"quoted braces":  {text: `graph "{" { a [x="` + strings.Repeat("{", 2*maxNesting) + `"] }`, nodes: "a"},
		"backslash line": {text: "graph { \"a\\\\\nb\" }", err: `cannot end in \\`},
		"damaged text":   {text: "graph { \"a\ufffd\" }", err: "U+FFFD"},
		"not UTF-8":      {text: "graph {\n\xe9 }", err: "in:2:1: this is not UTF-8"},
		"open quote":     {text: "graph {\n\"a }", err: `in:2:1: invalid DOT: the " is never closed`},
		"plain arrow":    {text: "digraph {\na -> b -- c }", err: "in:2:8: invalid DOT"},
		"place":          {text: "graph c { // c\nb:\"c\" [c=\"\\\nc\"]\nb -- c [weight=x] }", err: "in:4:6: the weight"},
		"only a word":    {text: "graph theory\nstrict rule", edges: "graph>theory strict>rule"},
		"bad weight":     {text: "graph {\na -- b\nb -- c [weight=x] }", err: "in:3:6: the weight"},
		"wrong arrow":    {text: "graph {\na -> b }", err: "in:2:3: invalid DOT"},
		"run-on":         {text: "graph { 2nd }", err: "in quotes"},
		"two graphs":     {text: "graph {} graph {}", err: "own file"},
		"cut short":      {text: "graph { a", err: "cut short"},
		"nesting":        {text: "graph " + strings.Repeat("{", 2*maxNesting), err: "limit of 200"},
		"long chain":     {text: "graph {" + strings.Repeat("a--", maxChain) + "a}", err: "split it up"},
		"product":        {text: "graph { {" + string(many) + "} -- {" + string(many) + "} }", err: "multiply out"},
	}
}

func matrixCases() map[string]readCase {
	const banner = "%%MatrixMarket matrix "
	return map[string]readCase{
		"symmetric":       {text: banner + "coordinate real symmetric\n% c\n\n3 3 2\n2 1 .5\n2 2 1e1", edges: "2-1*0.5 2-2*10", nodes: "1 2 3"},
		"rectangular":     {text: banner + "coordinate pattern general\n1 2 1\n1 2", edges: "r1>c2", nodes: "r1:row c1:column c2:column", note: "bipartite"},
		"array":           {text: banner + "array real general\n2 2\n0\n2\n3\n0", edges: "2>1*2 1>2*3"},
		"symmetric array": {text: banner + "array integer symmetric\n2 2\n0\n2\n3", edges: "2-1*2 2-2*3"},
		"values ignored":  {text: banner + "coordinate real general\n1 1 1\n1 1 -2", opts: Options{Weight: None}, edges: "1>1"},
		"negative":        {text: banner + "coordinate real general\n1 1 1\n1 1 -2", err: "in:3: the weight -2"},
		"complex":         {text: banner + "coordinate complex general\n", err: "cannot give weights"},
		"outside":         {text: banner + "coordinate pattern general\n2 2 1\n1 3", err: "in:3: expected a row"},
		"too many":        {text: banner + "coordinate pattern general\n2 2 0\n1 2", err: "has more"},
		"false entries":   {text: banner + "coordinate pattern general\n2000000000 2000000000 2000000000\n1 2", err: "cut short"},
		"false size":      {text: banner + "coordinate pattern general\n4000000 4000000 1\n1 2", err: "in:2: the matrix has more than the limit"},
	}
}

func TestJSON(t *testing.T)    { runCases(t, jsonCases()) }
func TestGraphML(t *testing.T) { runCases(t, graphMLCases()) }
func TestDOT(t *testing.T)     { runCases(t, dotCases()) }
func TestMatrix(t *testing.T)  { runCases(t, matrixCases()) }

func TestDOTLimits(t *testing.T) {
	_, err := read(t, strings.Repeat(" ", maxDOTBytes), Options{Format: DOT})
	require.ErrorContains(t, err, "limit of 64 MiB")
	_, err = screenDOT("graph { a" + strings.Repeat(" -- subgraph s {b} -- c:p", maxChain/2) + "}")
	require.ErrorContains(t, err, "split it up")
	_, err = screenDOT("graph {" + strings.Repeat("a--b ", 2*maxChain) + "}")
	require.NoError(t, err, "statements need no semicolons")
}
