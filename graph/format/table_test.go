package format

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func tableCases() map[string]readCase {
	return map[string]readCase{
		"pairs":                {text: "a b\nb a\na c", edges: "a>b b>a a>c"},
		"ids are text":         {text: "7 007\r007 7.0\r", edges: "7>007 007>7.0"},
		"float targets":        {text: "source,target\n1,2.0\n2,1.0", edges: "1>2 2>1", note: "as whole numbers"},
		"float sources":        {text: "1.0 2\n2.0 10", edges: "1>2 2>10", note: "as whole numbers"},
		"versions":             {text: "1.0 2.0\n2.0 2.1", edges: "1.0>2.0 2.0>2.1"},
		"accents":              {text: "é a\ne\u0301 b", edges: "é>a é>b", note: "matched 1 name"},
		"comments":             {text: "# x\n%y z\na b 2 # why\n\n#1 2\nb c", edges: "a>b*2 b>c", note: "skipped 1 comment"},
		"one triple":           {text: "u works c1", edges: "u>c1:works", note: "column 2 as edge types"},
		"three of nodes":       {text: "a b c\nb c a\nc a b", err: "both hold nodes"},
		"doubt and blanks":     {text: "person acme\nbob initech", edges: "person>acme bob>initech", note: "for an edge"},
		"semicolon style":      {text: "a;b;1,234", edges: "a>b*1.234", note: "decimal mark"},
		"triples":              {text: "u\tworks\tc1\nu\tworks\tc2\nc1\tmakes\tp1", edges: "u>c1:works u>c2:works c1>p1:makes"},
		"numbered triples":     {text: "1 r 2\n3 s 4", edges: "1>2:r 3>4:s"},
		"relation last":        {text: "a b knows\nb c likes", edges: "a>b:knows b>c:likes"},
		"bipartite":            {text: "ann,acme\nbob,initech", edges: "ann>acme bob>initech", note: "for an edge"},
		"numbered bipartite":   {text: "user1,item1\nuser7,item8", edges: "user1>item1 user7>item8"},
		"own header":           {text: "person,company\nann,acme", edges: "ann>acme", note: "for a header"},
		"header by shape":      {text: "lender,debtor\nB1,C1\nB2,C1\nB3,C2", edges: "B1>C1 B2>C1 B3>C2"},
		"header of numbers":    {text: "u v\n1 2", edges: "1>2"},
		"header and weight":    {text: ",x,y,weight\n0,a,b,2", edges: "a>b*2"},
		"header and year":      {text: "x,y,year\na,b,1999", edges: "a>b", note: "left out column 3"},
		"header of triples":    {text: "entity1,relation,entity2\na,r,b", edges: "a>b:r"},
		"doubtful header":      {text: "person,acme\nbob,initech", err: `in:1: ["person" "acme"] could be a header`},
		"settled as header":    {text: "x,y\na,b", opts: Options{Header: WithHeader}, edges: "a>b"},
		"settled as edge":      {text: "from,to\na,b", opts: Options{Header: NoHeader}, edges: "from>to a>b"},
		"words as ids":         {text: "go from\nfrom to\nto go", edges: "go>from from>to to>go"},
		"title":                {text: "\ufeffTitle\r\n\r\nTarget;Source\r\nb;a\r\n;\r\n", edges: "a>b", note: "skipped 1 row"},
		"title, no header":     {text: "Report\n\na\tr\tb\nb\tr\ta", edges: "a>b:r b>a:r", note: "title"},
		"header and remark":    {text: "person,company,note\nann,acme,ok", edges: "ann>acme"},
		"dash for a unit":      {text: "source,target,weight\n,,-\na,b,2", edges: "a>b*2"},
		"sep line":             {text: "sep=;\na,1;b,2", edges: "a,1>b,2"},
		"wide metadata":        {text: "Exported,today\nBy,me\nsource,target\na,b", edges: "a>b"},
		"two-row header":       {text: "Ends,,Values\nsource,target,weight\n,,kg\na,b,2", edges: "a>b*2"},
		"joined files":         {text: "source,target\na,b\n\ufeffsource,target\nb,c", edges: "a>b b>c"},
		"commented header":     {text: "# target source year\na b 1999", edges: "b>a"},
		"Gephi":                {text: "Source,Target,Type,Id,Weight\na,b,Directed,0,2\nb,c,Undirected,1,1", edges: "a>b*2 b-c"},
		"type column":          {text: "source,target,type\na,b,0", edges: "a>b:0"},
		"data set":             {text: "graph,source,target,probability\n0,a,b,0.5\n1,a,c,1", edges: "a>b*0.5|a>c"},
		"scattered data set":   {text: "graph,source,target\n0,a,b\n1,a,c\n0,b,c", err: `in:4: the rows of graph "0"`},
		"merged data set":      {text: "graph,source,target\n0,a,b\n1,a,c", opts: Options{Graph: None}, edges: "a>b a>c"},
		"hashtags":             {text: "source,target\n#go,ann\n# so, what\nbob,ann", edges: "#go>ann bob>ann", note: "read 1 edge"},
		"only hashtags":        {text: "#go,#c\n#c,#d", edges: "#go>#c #c>#d"},
		"spaced hashtags":      {text: "#go ann\nann #c", edges: "#go>ann ann>#c"},
		"row commented out":    {text: "1,2\n#2,3", edges: "1>2"},
		"dicts":                {text: "a b {}\nb c {'x': [1, 2], 'weight': np.float64(2.0), 'relation': 'r, s'}", edges: "a>b b>c:r, s*2"},
		"chosen in dict":       {text: "a,b,{'cost': 3, 'weight': 2}", opts: Options{Weight: "cost"}, edges: "a>b*3"},
		"tuples":               {text: "(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}", edges: "(0, 0)>(0, 1) (0, 1)>(1, 1)"},
		"bad dict":             {text: "a b {}\nb c {'weight'}", err: "in:2: the attributes"},
		"spaces and tabs":      {text: "a\tb\nb c\nc \t d", edges: "a>b b>c c>d"},
		"tab before weight":    {text: "1 2\t3\n2 3\t4", edges: "1>2*3 2>3*4"},
		"spaces in ids":        {text: "New York\tRoute 66\n\"Q\" Bar\tNew York", edges: `New York>Route 66 "Q" Bar>New York`},
		"no-break spaces":      {text: "a\u00a0b\nb \u00a0c\u00a0", edges: "a>b b>c"},
		"padded cells":         {text: "a\u00a0, b c\nb c,\u00a0a", edges: "a>b c b c>a"},
		"SNAP times":           {text: "1 2 1082040961\n2 3 1082155839", edges: "1>2 2>3", note: "times"},
		"SNAP signs":           {text: "1\t2\t1\n2\t3\t-1", edges: "1>2:1 2>3:-1", note: "signs"},
		"KONECT":               {text: "% sym positive\n1 2 3\t1082040961", edges: "1-2*3"},
		"KONECT bipartite":     {text: "% bip unweighted\n1 1", edges: "r1>c1", nodes: "r1:row c1:column"},
		"decimal commas":       {text: "a;b;1,5\nb;c;1.234,5\nc;a;0,125\na;c;1 234,5", edges: "a>b*1.5 b>c*1234.5 c>a*0.125 a>c*1234.5"},
		"spaced decimals":      {text: "a b 0,5", edges: "a>b*0.5"},
		"doubtful comma":       {text: "a\tb\t1,234", err: "decimals or thousands"},
		"doubtful point":       {text: "a;b;900\nb;c;1.234", err: `in:2: the mark in the weight "1.234" could set off decimals or thousands: write 1234 for thousands, or 1.2340 for`},
		"both doubtful":        {text: "a;b;1,234\nb;c;1.234", err: "in:2: the mark"},
		"both styles":          {text: "a;b;1,5\nb;c;2.5\nc;a;1.234", err: "in:3: the mark"},
		"settled by a comma":   {text: "a;b;1.234\na;c;900,5\na;d;1.234,5", edges: "a>b*1234 a>c*900.5 a>d*1234.5"},
		"settled by a point":   {text: "a;b;1.234\na;c;0.125\na;d;1,234", edges: "a>b*1.234 a>c*0.125 a>d*1234"},
		"settled by millions":  {text: "from;to;weight\na;b;1.234\na;c;1.234.567", edges: "a>b*1234 a>c*1.234567e+06"},
		"point among commas":   {text: "a,b,1.234", edges: "a>b*1.234"},
		"stray quotes":         {text: "a\tr\t\"hi\nb\tr\tc\nd\tr\tbye\"\ne\tr\tc", edges: `a>"hi:r b>c:r d>bye":r e>c:r`, note: "kept 1 opening quote"},
		"adjacent strays":      {text: "from\tto\r\n\"a\tb\r\n\r\nb\t12\"\r\n", edges: `"a>b b>12"`},
		"stray in a long file": {text: "a\t\"b\n" + strings.Repeat("a\tb\n", maxRowBytes/3) + "c", err: fmt.Sprintf("in:%d: the row [", 2+maxRowBytes/3)},
		"lines in a TSV cell":  {text: "from\tnote\tto\na\t\"x\ny\"\tb\nb\t\"if x:\n\ty\"\tc", edges: "a>b b>c"},
		"provenance":           {text: "head,relation,tail,source\na,r,b,wiki", edges: "a>b:r", quiet: true},
		"provenance first":     {text: "source,subject,predicate,object\nwiki,a,r,b", edges: "a>b:r"},
		"lone target":          {text: "src,dst,target\na,b,x", edges: "a>b"},
		"commented provenance": {text: "# to from source\na b wiki", edges: "b>a"},
		"own names and source": {text: "sender,recipient,subject\nann,bob,hi", edges: "ann>bob"},
		"own names and target": {text: "person,company,target\nann,acme,1", edges: "ann>acme"},
		"own name for one end": {text: "drug,action,target\na,blocks,b", edges: "a>b:blocks"},
		"unmatched names":      {text: "to,source\na,b", edges: "b>a"},
		"default pair first":   {text: "from,to,source,target\n1,2,a,b", edges: "a>b", note: `if they run from "from" to "to"`},
		"two pairs":            {text: "Title\nhead,tail,from,to\na,b,1,2", err: `in:2: the edges could run from "from" to "to" or from "head" to "tail"`},
		"partner of chosen":    {text: "head,tail,from,to\na,b,1,2", opts: Options{Source: "head"}, edges: "a>b"},
		"drug and target":      {text: "Drug,Target,Source\na,b,chembl", err: `or from "Drug" to "Target"`},
		"drug chosen":          {text: "Drug,Target,Source\na,b,chembl", opts: Options{Source: "drug"}, edges: "a>b"},
		"pandas index":         {text: "Unnamed: 0,person,org\n0,80,17\n1,82,29", edges: "80>17 82>29"},
		"two indexes":          {text: ",Unnamed: 0,h,rr,t\n0,0,1,r,2\n1,1,2,s,3", edges: "1>2:r 2>3:s"},
		"pandas numbering":     {text: ",0,1,2\n0,5,6,0.5\n1,6,7,2", edges: "5>6*0.5 6>7*2"},
		"numbering over text":  {text: "0,1\na,b", edges: "a>b", note: "for a header"},
		"numbering or edge":    {text: "0,1\n10,11", edges: "0>1 10>11", note: "for an edge"},
		"edge like the header": {text: "0,1\n5,6\n0,1", opts: Options{Header: WithHeader}, edges: "5>6 0>1"},
		"list from node 0":     {text: "0,1\n1,2", edges: "0>1 1>2", quiet: true},
		"unused numbers":       {text: "source,target,count\na,b,9", edges: "a>b", note: `numbers in ["count"]`},
		"unused in a dict":     {text: "a b {'value': 9}", edges: "a>b", note: `numbers in ["value"]`},
		"unused in JSON":       {text: `{"links":[{"source":"a","target":"b","value":9}]}`, edges: "a>b", note: `numbers in ["value"]`},
		"ids and times":        {text: ",source,target,Id,at\n0,a,b,0,1082040961", edges: "a>b", quiet: true},
		"weights and numbers":  {text: "source,target,weight,count\na,b,2,9", edges: "a>b*2", quiet: true},
		"integer triples":      {text: "0 0 1\n1 1 2\n2 0 3\n3 1 4", edges: "0>0 1>1*2 2>0*3 3>1*4", note: "choose the format triples"},
		"integer weights":      {text: "0 1 1\n1 2 7\n0 2 9", edges: "0>1 1>2*7 0>2*9", quiet: true},
		"matrix":               {text: "0,1,1\n1,0,0\n1,0,0", err: "in:1: this looks like an adjacency matrix"},
		"weighted matrix":      {text: "a,b,c\n0,2,3\n2,0,0.5\n3,4,0", err: "in:2: this looks like an adjacency matrix"},
		"not a matrix":         {text: "0,1,1\n1,0,1\n1,1,1", opts: Options{Format: EdgeList}, edges: "0>1 1>0 1>1"},
		"columns reversed":     {text: "source,tail,relation,head\nwiki,b,r,a", edges: "a>b:r"},
		"ditto marks":          {text: "from\trel\tto\na\tr\t\"\nb\tr\t\"", edges: `a>":r b>":r`},
		"negative weight":      {text: "a b 2\nb c -3", err: "in:2: the weight -3 is negative"},
		"NaN weight":           {text: "source,target,weight\na,b,NaN", err: "not a finite number"},
		"ignored weight":       {text: "a b -3", opts: Options{Weight: None}, edges: "a>b"},
		"swapped":              {text: "a b 2", opts: Options{Source: "2", Target: "1"}, edges: "b>a*2"},
		"chosen relation":      {text: "1 0 2", opts: Options{EdgeType: "2"}, edges: "1>2:0"},
		"forced triples":       {text: "1 0 2", opts: Options{Format: Triples}, edges: "1>2:0"},
		"chosen names":         {text: "n,q,p\n2,a,b", opts: Options{Source: "P", Target: "q", Weight: "n"}, edges: "b>a*2"},
		"missing column":       {text: "source,target\na,b", opts: Options{Weight: "w"}, err: `no column "w"`},
		"node columns":         {text: "from,to,from_kind,to_kind,x,y\na,b,p,q,A,B", opts: Options{NodeType: "kind", Label: "x,6"}, edges: "a>b", nodes: "a:p=A b:q=B"},
		"no node columns":      {text: "a b", opts: Options{NodeType: "kind"}, err: "two columns"},
		"two types":            {text: "source,target,source_type\na,b,p\na,c,q", err: `in:3: node "a" has the type "q"`},
		"wide":                 {text: "1 2 3 4 5", err: "5 columns"},
		"short row":            {text: "a b\nc", err: "in:2: the row"},
		"long row":             {text: "source,target\na,b,c", err: "in:2: the row has 3 cells"},
		"open quote":           {text: "a,b\n\"c,d", err: "in:2: a quote is never closed"},
		"Latin-1":              {text: "a b\n\xe9 c", err: "in:2: this is not UTF-8"},
		"row limit":            {text: "a b\n" + strings.Repeat("x", 2*maxRowBytes), err: "in:2: the row is longer"},
		"column limit":         {text: "a b\n" + strings.Repeat("x ", 2*maxColumns), err: "in:2: the row has more than the limit"},
		"late error":           {text: strings.Repeat("a b\r", 50_000) + "c", err: "in:50001:"},
		"long preamble":        {text: strings.Repeat("# words\n", 20_000) + "target,source\na,b", edges: "b>a"},
	}
}

func TestTables(t *testing.T) { runCases(t, tableCases()) }

// hostileName draws names that stress every format's quoting.
func hostileName() *rapid.Generator[string] {
	return rapid.StringOfN(rapid.RuneFrom([]rune("ab1N\\\"'<>&#%=+-@,;|{}]` \t\n\ré\u00a0")), 1, 6, -1)
}

func TestCellsRoundTrip(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		sep := rapid.SampledFrom([]byte(",\t;")).Draw(rt, "sep")
		names := rapid.SliceOfN(hostileName(), 2, 8).Draw(rt, "names")
		text := fmt.Appendf(nil, "source%ctarget\n", sep)
		for i := range names[1:] {
			text = append(AppendCell(append(AppendCell(text, names[i], sep), sep), names[i+1], sep), '\n')
		}
		pairs, _, err := ReadPairs(t.Context(), strings.NewReader(string(text)), "in", Options{})
		require.NoError(rt, err)
		require.Len(rt, pairs, len(names)-1)
		oracle := csv.NewReader(strings.NewReader(string(text)))
		oracle.Comma = rune(sep)
		records, err := oracle.ReadAll()
		require.NoError(rt, err)
		for i, p := range pairs {
			require.Equal(rt, names[i:i+2], []string{p.Source, p.Target})
			require.NotContains(rt, "=+-@", records[i+1][0][:1], "a spreadsheet would see a formula")
		}
	})
}

func TestCellThatResemblesRowsRoundTrips(t *testing.T) {
	const id = "hi\nb\tc\nd\tbye"
	g, err := read(t, string(AppendCell([]byte("source\ttarget\na\t"), id, '\t')), Options{})
	require.NoError(t, err)
	assert.Equal(t, "a>"+id, describe(g))
}

func TestRowsCrossBlocks(t *testing.T) {
	const rows = 20_000
	text := []byte("source,target\r\n")
	for i := range rows {
		text = fmt.Appendf(text, "\"two\nlines %d\",%d\r\n", i, i)
	}
	for _, threads := range []int{1, 5} {
		pairs, _, err := ReadPairs(t.Context(), strings.NewReader(string(text)), "in", Options{Threads: threads})
		require.NoError(t, err)
		g, err := read(t, string(text), Options{Threads: threads})
		require.NoError(t, err)
		require.Equal(t, []int{rows, rows}, []int{len(pairs), g.NumEdges()})
		for i, p := range pairs {
			if want := (Example{Source: fmt.Sprint("two\nlines ", i), Target: fmt.Sprint(i), Weight: 1, Line: 2 + 2*i}); p != want || g.ID(g.Edge(i).Source) != want.Source {
				t.Fatalf("row %d is %v, and the edge's source %q", i, p, g.ID(g.Edge(i).Source))
			}
		}
	}
}

func TestReadPairs(t *testing.T) {
	const leftOut = "left out 1 row marked as wrong"
	for name, c := range map[string]readCase{
		"empty":            {text: "source,target\n"},
		"label":            {text: "source,target,label\na,b,1\na,c,0", edges: "a>b", note: leftOut},
		"words":            {text: "source,target,is_edge\na,b,True\na,c,False", edges: "a>b", note: leftOut},
		"own names":        {text: "person,company,target\na,b,1.0\na,c,-1.0", edges: "a>b", note: leftOut},
		"weight":           {text: "source,target,weight\na,b,2\na,c,0", edges: "a>b", note: leftOut},
		"dict":             {text: "a b {'weight': 2}\na c {'weight': 0}", edges: "a>b", note: leftOut},
		"no header":        {text: "a\tb\t1\na\tc\t0", edges: "a>b", note: leftOut},
		"signs":            {text: "a b 1\na c -1", edges: "a>b", note: leftOut},
		"bare words":       {text: "a b yes\na c no", edges: "a>b", note: leftOut},
		"triples":          {text: "a r b 1\nb r c 1\nb r a -1", edges: "a>b:r b>c:r", note: leftOut},
		"tails of 0 and 1": {text: "5 r 1\n6 r 0", edges: "5>1:r 6>0:r"},
		"wrong ones last":  {text: "from,to,y\n" + strings.Repeat("a,b,1\n", 300) + "a,c,0", edges: strings.Repeat(" a>b", 300)[1:], note: leftOut},
		"label of text":    {text: "source,target,label\na,b,knows", edges: "a>b"},
		"label and fold":   {text: "source,target,fold,label\na,b,0,1", edges: "a>b"},
		"unknown meaning":  {text: "source,target,is_negative\na,b,1\na,c,0", err: `in:3: the 0 under "is_negative" could mark`},
		"three classes":    {text: "source,target,label\na,b,0\na,c,2", err: `in:3: column 3 tells right pairs from wrong ones, but holds "2"`},
		"bad weight":       {text: "a b 2\na c -3", err: "in:2: the weight \"-3\" is not a number from 0 up: mend it, or delete"},
		"guess":            {text: "ann,acme\nbob,initech", edges: "ann>acme bob>initech", note: "if it is a header, give the file the header"},
		"transposed":       {text: "1 2 3 4 5\n6 7 8 9 10", err: "in:1: the table has 5 columns and no header: give the file the header"},
		"JSON":             {text: `[["a", "b"]]`, err: "pairs are read from a table, but this is in the format json"},
		"NumPy":            {text: "\x93NUMPY\x01\x00", err: "pairs are read from a table, but this is a NumPy array"},
	} {
		pairs, notes, err := ReadPairs(t.Context(), strings.NewReader(c.text), "in", Options{})
		if c.err != "" {
			assert.ErrorContains(t, err, c.err, name)
			continue
		}
		var list []string
		for _, p := range pairs {
			list = append(list, strings.TrimSuffix(p.Source+">"+p.Target+":"+p.Relation, ":"))
		}
		assert.NoError(t, err, name)
		assert.Equal(t, c.edges, strings.Join(list, " "), name)
		assert.Contains(t, strings.Join(notes, "\n"), c.note, name)
	}
}

func TestReadIDs(t *testing.T) {
	for text, want := range map[string][]Mention{
		"":                          nil,
		"a\r\n\r\n# note\nNew York": {{"a", 1}, {"New York", 4}},
		"Node ID\n007\n#go":         {{"007", 2}, {"#go", 3}},
		"\"id\"\nb":                 {{"id", 1}, {"b", 2}},
		"\"id\"\n\"'=b\"":           {{"=b", 2}},
		"node":                      {{"node", 1}},
	} {
		ids, err := ReadIDs(t.Context(), strings.NewReader(text), "in")
		require.NoError(t, err)
		assert.Equal(t, want, ids, text)
	}
	_, err := ReadIDs(t.Context(), strings.NewReader("a\nb\tc"), "in")
	assert.EqualError(t, err, "in:2: expected one node id, not 2 columns")
}

func TestPlainRowsMatchTheGeneralPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("aaaab1,, \t\n\n\r\"#'°\u00a0")), 20, 80, -1).Draw(t, "text")
		sep := rapid.SampledFrom([]byte(", \t")).Draw(t, "sep")
		fast, general := newSplitter(text, sep), newSplitter(text, sep)
		fast.cells, general.dirty = make([]string, 0, 8), true
		for more := true; more; {
			more = general.next()
			require.Equal(t, more, fast.next())
			require.Equal(t, fmt.Sprintf("%q %d %d", general.cells, general.line, general.pos), fmt.Sprintf("%q %d %d", fast.cells, fast.line, fast.pos))
		}
	})
}
