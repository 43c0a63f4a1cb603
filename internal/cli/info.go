package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/pretrained"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/display"
)

// listedTypes is the most types of one kind that the readable report names.
const listedTypes = 20

func (a *app) infoCommand() *cobra.Command {
	var (
		flags  graphFlags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "info FILE",
		Short: "Show what was understood of a graph, a data set or a model",
		Long: `Count the nodes, edges, types and sinks of a graph or a data set, or describe a model (.npz).

Edges are counted as the file lists them. A sink is a node that no edge leaves.`,
		Example: `  gfsa info testdata/films.tsv
  gfsa info testdata/citations.csv --undirected --json`,
		Args: oneArgument("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := a.describe(cmd.Context(), args[0], &flags)
			if err != nil {
				return err
			}
			a.endProgress()
			defer a.stats.Write.since(time.Now())
			if asJSON {
				return writeJSON(a.stdout, report)
			}
			return writeFacts(a.stdout, report.facts())
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, which lists every type")
	flags.register(cmd)
	return cmd
}

// A description is printed as JSON, or as facts.
type description interface{ facts() []fact }

// A fact is one line of a readable report. It is left out if its value is empty.
type fact struct {
	name  string
	value any
}

func writeFacts(w io.Writer, facts []fact) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, f := range facts {
		if value := fmt.Sprint(f.value); value != "" {
			fmt.Fprintf(table, "%s\t%s\n", display.Harmless(f.name), display.Harmless(value))
		}
	}
	table.Flush()
	_, err := io.WriteString(w, text.String())
	return err
}

func (a *app) describe(ctx context.Context, path string, flags *graphFlags) (description, error) {
	if hasExtension(path, ".npz") || namesBuiltIn(path) && slices.Contains(pretrained.Names(), path) {
		defer a.stats.Read.since(time.Now())
		model, err := a.loadModel(path)
		if err != nil {
			return nil, err
		}
		return describeModel(model), nil
	}
	in, err := a.openGraphs(path, flags)
	if err != nil {
		return nil, err
	}
	info := &graphInfo{Kind: "graph", Format: "source", NodeTypes: map[string]int{}, EdgeTypes: map[string]int{}, Relations: map[string]int{}}
	a.beginProgress("graphs", 0)
	for g, err := range a.counted(in.graphs(ctx)) {
		if err != nil {
			return nil, err
		}
		began := time.Now()
		info.add(g)
		a.stats.Compute.since(began)
	}
	if info.Graphs == 0 {
		return nil, in.errEmpty()
	}
	if in.dataSet {
		info.Kind = "data set"
	}
	if in.reader != nil {
		info.Format = string(in.reader.Format())
	}
	return info, nil
}

// graphInfo holds totals over one or more graphs.
type graphInfo struct {
	Kind        string `json:"kind"`
	Format      string `json:"format"`
	Graphs      int    `json:"graphs"`
	Nodes       int    `json:"nodes"`
	Edges       int    `json:"edges"`
	FewestNodes int    `json:"min_nodes"`
	MostNodes   int    `json:"max_nodes"`

	Undirected int  `json:"undirected_edges"`
	SelfLoops  int  `json:"self_loops"`
	Sinks      int  `json:"sinks"`
	Isolated   int  `json:"isolated"`
	Labelled   int  `json:"labelled_nodes"`
	Weighted   bool `json:"weighted"`
	HasSchema  bool `json:"has_schema"`

	NodeTypes map[string]int `json:"node_types"`
	EdgeTypes map[string]int `json:"edge_types"`
	Relations map[string]int `json:"relations"`
}

func (info *graphInfo) add(g *graph.Graph) {
	n := g.NumNodes()
	if info.Graphs++; info.Graphs == 1 {
		info.FewestNodes = n
	}
	info.Nodes, info.Edges = info.Nodes+n, info.Edges+g.NumEdges()
	info.FewestNodes, info.MostNodes = min(info.FewestNodes, n), max(info.MostNodes, n)
	info.Weighted, info.HasSchema = info.Weighted || g.Weighted(), info.HasSchema || !g.Plain()

	left, entered := make([]bool, n), make([]bool, n)
	for i := range g.NumEdges() {
		edge := g.Edge(i)
		info.EdgeTypes[edge.Out]++
		left[edge.Source], entered[edge.Target] = true, true
		if edge.Undirected {
			left[edge.Target] = true
			info.Undirected++
		}
		if edge.Source == edge.Target {
			info.SelfLoops++
		}
	}
	for i := range graph.NodeID(n) {
		node := g.Node(i)
		info.NodeTypes[node.Type]++
		if node.Label != "" {
			info.Labelled++
		}
		if !left[i] {
			info.Sinks++
		}
		if !left[i] && !entered[i] {
			info.Isolated++
		}
	}
	for _, name := range g.Relations() {
		pairs, _ := g.Relation(name)
		info.Relations[name] += len(pairs)
	}
}

func (info *graphInfo) facts() []fact {
	facts := []fact{{"format", info.Format}}
	if info.Kind != "graph" {
		facts = append(facts, fact{"graphs", fmt.Sprintf("%d, of %d to %d nodes", info.Graphs, info.FewestNodes, info.MostNodes)})
	}
	facts = append(facts,
		fact{"nodes", info.Nodes}, fact{"edges", info.Edges}, fact{"undirected edges", info.Undirected},
		fact{"self-loops", info.SelfLoops}, fact{"sinks", info.Sinks}, fact{"isolated nodes", info.Isolated},
		fact{"labelled nodes", info.Labelled}, fact{"weighted", yesNo(info.Weighted)}, fact{"own schema", yesNo(info.HasSchema)})
	return slices.Concat(facts, commonest("node types", info.NodeTypes), commonest("edge types", info.EdgeTypes), commonest("relations", info.Relations))
}

func yesNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}

// commonest lists the largest counts beneath a title.
func commonest(title string, counts map[string]int) []fact {
	if len(counts) == 0 {
		return nil
	}
	names := slices.SortedFunc(maps.Keys(counts), func(x, y string) int { return cmp.Or(counts[y]-counts[x], cmp.Compare(x, y)) })
	facts := []fact{{title, len(names)}}
	for _, name := range names[:min(len(names), listedTypes)] {
		facts = append(facts, fact{"  " + name, counts[name]})
	}
	if rest := len(names) - listedTypes; rest > 0 {
		facts = append(facts, fact{"  …", fmt.Sprintf("%d more, which --json lists", rest)})
	}
	return facts
}

type modelInfo struct {
	Kind           string   `json:"kind"`
	States         int      `json:"states"`
	Variants       string   `json:"variants"`
	VariantCount   int      `json:"variant_count"`
	Actions        []string `json:"actions"`
	StartStates    []int    `json:"start_states"`
	BacktrackFails float64  `json:"backtrack_fails"`
	NodeTypes      []string `json:"node_types"`
	InRoutes       int      `json:"in_routes"`
	InOutRoutes    int      `json:"in_out_routes"`
	Params         int      `json:"params"`
	Relation       string   `json:"relation,omitzero"`
	Threshold      float64  `json:"threshold,omitzero"`
	Sources        []string `json:"sources,omitempty"`
}

func describeModel(m *automaton.Model) *modelInfo {
	builder := m.Params.Builder()
	info := &modelInfo{
		Kind: "model", States: m.Params.States(), Variants: m.Variants.String(), VariantCount: m.Params.Variants(),
		StartStates: m.StartStates, BacktrackFails: m.BacktrackFails,
		InRoutes: len(builder.InRoutes()), InOutRoutes: builder.NumRoutes(), Params: len(m.Params.Values()),
		Relation: m.Relation, Threshold: m.Threshold, Sources: m.Sources,
	}
	if len(info.StartStates) == 0 {
		info.StartStates = []int{0}
	}
	for _, action := range builder.Actions() {
		info.Actions = append(info.Actions, action.String())
	}
	for _, t := range builder.Schema().Types() {
		info.NodeTypes = append(info.NodeTypes, t.Name)
	}
	return info
}

func (info *modelInfo) facts() []fact {
	facts := []fact{
		{"states", info.States}, {"variants", fmt.Sprintf("%d (%s)", info.VariantCount, info.Variants)},
		{"actions", strings.Join(info.Actions, ", ")}, {"start states", strings.Trim(fmt.Sprint(info.StartStates), "[]")},
		{"backtrack fails", info.BacktrackFails}, {"node types", len(info.NodeTypes)},
		{"in-routes", info.InRoutes}, {"in-out routes", info.InOutRoutes}, {"params", info.Params},
		{"relation", info.Relation}, {"source types", strings.Join(info.Sources, ", ")},
	}
	if info.Threshold > 0 {
		facts = append(facts, fact{"threshold", info.Threshold})
	}
	return facts
}
