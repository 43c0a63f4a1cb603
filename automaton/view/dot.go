package view

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

// WriteDOT writes the nodes and colours of the [Graph] figure for Graphviz to lay out.
func (v *View) WriteDOT(ctx context.Context, w io.Writer) error {
	answers, err := v.solve(ctx, v.focus, v.opts.Output, mostTargets)
	if err != nil {
		return err
	}
	probs, isStart := map[graph.NodeID]float64{}, map[graph.NodeID]bool{}
	for _, a := range answers {
		isStart[a.start] = true
		for _, t := range a.targets {
			probs[t.Node] = max(probs[t.Node], t.Prob)
		}
	}
	// Graphviz reads both backslashes and entities in a label.
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`).Replace
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "digraph {\n\tlabel=\"%s\"\n", quote(strings.TrimSpace(v.opts.Title+" "+v.nodesLeftOut(answers))))
	fmt.Fprintf(out, "\tnode [shape=box style=\"rounded,filled\" fillcolor=%q fontname=Helvetica]\n", paper)
	fmt.Fprintf(out, "\tedge [color=%q fontname=Helvetica fontsize=10]\n", grey)
	for _, n := range v.stage.nodes() {
		fmt.Fprintf(out, "\t%d [label=\"%s\" tooltip=\"%.6g\"", n, quote(v.name(n)), probs[n])
		if at := level(probs[n]); at >= 0 {
			fmt.Fprintf(out, " fillcolor=%q", shadeAt(at).Fill)
			if shadeAt(at).Dark {
				fmt.Fprintf(out, " fontcolor=%q", paper)
			}
		}
		if isStart[n] {
			fmt.Fprintf(out, " color=%q penwidth=3", startColour)
		}
		out.WriteString("]\n")
	}
	for i := range v.graph.NumEdges() {
		e := v.graph.Edge(i)
		_, fromDrawn := v.stage.markOf[e.Source]
		if _, toDrawn := v.stage.markOf[e.Target]; !fromDrawn || !toDrawn {
			continue
		}
		direction, name := "forward", e.Out
		if e.Undirected {
			direction = "none"
		}
		if name == graph.PlainEdge {
			name = ""
		}
		fmt.Fprintf(out, "\t%d -> %d [label=\"%s\" dir=%s]\n", e.Source, e.Target, quote(legible(name)), direction)
	}
	out.WriteString("}\n")
	return out.Flush()
}
