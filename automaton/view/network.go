package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gfsa-go/gfsa/graph"
)

const (
	nodeRadius    = 7.5
	nodeLabelSize = 10.5
	crowded       = 8   // with more links a node than this, only those that the walker takes are drawn
	mostHeads     = 400 // with more links than this, their directions are not drawn
)

// drawNetwork lays out some nodes and the edges between them.
func (v *View) drawNetwork(nodes []graph.NodeID) *stage {
	s := &stage{form: networkForm, markOf: map[graph.NodeID]int{}}
	for i, n := range nodes {
		s.markOf[n] = i
	}
	links, directed := v.links(s)
	if len(links) > crowded*len(nodes) {
		taken := v.taken(s, links)
		links, s.onlyTakenEdges = taken, len(taken) < len(links)
	}
	places := layOut(len(nodes), links)
	side := min(120*math.Sqrt(float64(len(nodes))), 830)
	fit(places, point{side, 0.6 * side}, 4*nodeRadius)

	longest := 0.0
	for i, n := range nodes {
		s.Marks = append(s.Marks, mark{Name: v.name(n), half: point{nodeRadius, nodeRadius}})
		longest = max(longest, textWidth(shorten(s.Marks[i].Name, longestLabel), nodeLabelSize))
	}
	margin := point{max(longest/2+4, 40), 28}
	low, high := extent(places)
	s.Width, s.Height = high.X-low.X+2*margin.X, high.Y-low.Y+2*margin.Y
	for i := range s.Marks {
		m := &s.Marks[i]
		m.centre = places[i].minus(low).plus(margin)
		m.shape = shape{D: disc(m.centre, nodeRadius), Fill: paper, Stroke: grey, Width: 0.8}
	}

	var lines, heads strings.Builder
	degree := make([]int, len(nodes))
	for _, l := range links {
		from, to := s.Marks[l[0]].centre, s.Marks[l[1]].centre
		degree[l[0]]++
		degree[l[1]]++
		lines.WriteString(line(from, to))
		if directed[l] && len(links) <= mostHeads {
			tip, _ := head(from, to.plus(from.minus(to).unit().times(nodeRadius+1)), 6)
			heads.WriteString(tip)
		}
	}
	const linkColour = "#c3cad3"
	width := max(math.Round(10*min(250/float64(len(links)+1), 0.9))/10, 0.2)
	s.Shapes = []shape{{D: lines.String(), Stroke: linkColour, Width: width}, {D: heads.String(), Fill: linkColour}}

	// Starts are named first, and then hubs.
	order := slices.Clone(nodes)
	slices.SortStableFunc(order, func(a, b graph.NodeID) int { return cmp.Compare(degree[s.markOf[b]], degree[s.markOf[a]]) })
	s.nameMarks(distinct(slices.Concat(v.focus, order)))
	return s
}

// links returns the distinct pairs of marks that an edge joins, and which of them have a direction.
func (v *View) links(s *stage) (links [][2]int, directed map[[2]int]bool) {
	directed = map[[2]int]bool{}
	for i := range v.graph.NumEdges() {
		e := v.graph.Edge(i)
		from, fromDrawn := s.markOf[e.Source]
		to, toDrawn := s.markOf[e.Target]
		if _, seen := directed[[2]int{from, to}]; fromDrawn && toDrawn && from != to && !seen {
			links, directed[[2]int{from, to}] = append(links, [2]int{from, to}), !e.Undirected
		}
	}
	return links, directed
}

// taken returns the links that the chain has a move along, either way.
func (v *View) taken(s *stage, links [][2]int) [][2]int {
	m, moves := v.chain.Matrix(), map[[2]int]bool{}
	for row := range int32(m.Blocks().Rows()) {
		from, drawn := s.markOf[m.Node(row)]
		for _, e := range m.Blocks().Row(row) {
			if !drawn || int(e.Col) >= m.InTagged() {
				break
			}
			if to, drawn := s.markOf[m.Node(e.Col)]; drawn {
				moves[[2]int{from, to}], moves[[2]int{to, from}] = true, true
			}
		}
	}
	return filter(links, func(l [2]int) bool { return moves[l] })
}

// nameMarks puts each node's name beside its mark, where it covers no mark and no earlier name.
func (s *stage) nameMarks(order []graph.NodeID) {
	taken := slices.Clone(s.Marks)
	for _, n := range order {
		at, drawn := s.markOf[n]
		if !drawn {
			continue
		}
		m := s.Marks[at]
		text := shorten(m.Name, longestLabel)
		half := point{textWidth(text, nodeLabelSize) / 2, nodeLabelSize / 2}
		reach := half.plus(m.half).plus(point{2.5, 2.5})
		centre, free := m.centre.minus(point{0, reach.Y}), false
		for _, side := range []point{{0, -1}, {1, 0}, {-1, 0}, {0, 1}, {0.7, -1}, {-0.7, -1}, {0.7, 1}, {-0.7, 1}} {
			place := mark{centre: m.centre.plus(point{side.X * reach.X, side.Y * reach.Y}), half: half}
			if place.centre.X >= half.X && place.centre.X+half.X <= s.Width && !slices.ContainsFunc(taken, place.overlaps) {
				centre, free, taken = place.centre, true, append(taken, place)
				break
			}
		}
		s.Labels = append(s.Labels, label{
			At: centre.plus(point{0, 0.35 * nodeLabelSize}), Text: text, Size: nodeLabelSize, Fill: ink, Anchor: "middle",
			Halo: true, Hidden: !free && len(s.Labels) > 0, Mark: at + 1,
		})
	}
}

func (m mark) overlaps(other mark) bool {
	gap, room := m.centre.minus(other.centre), m.half.plus(other.half)
	return math.Abs(gap.X) < room.X && math.Abs(gap.Y) < room.Y
}
