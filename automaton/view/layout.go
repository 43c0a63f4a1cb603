package view

import (
	"math"
	"math/rand/v2"
	"slices"
)

// layOut places n nodes so that their distances follow those in the graph, in O(n³) time. It
// minimises stress by stochastic gradient descent (Zheng, Pawar and Goodman, 2018).
func layOut(n int, links [][2]int) []point {
	distance := distances(n, links)
	random := rand.New(rand.NewPCG(1, 1))
	places := make([]point, n)
	var pairs [][2]int
	longest := 1.0
	for i := range places {
		places[i] = point{random.Float64(), random.Float64()}
		for j := range i {
			pairs, longest = append(pairs, [2]int{i, j}), max(longest, distance[i][j])
		}
	}
	const rounds, lastRate = 60, 0.05
	for round := range rounds {
		rate := longest * longest * math.Pow(lastRate/(longest*longest), float64(round)/(rounds-1))
		random.Shuffle(len(pairs), func(a, b int) { pairs[a], pairs[b] = pairs[b], pairs[a] })
		for _, pair := range pairs {
			d := distance[pair[0]][pair[1]]
			space(&places[pair[0]], &places[pair[1]], d, min(rate/(d*d), 1))
		}
	}
	return places
}

// space moves two points part of the way to a distance from each other.
func space(a, b *point, distance, part float64) {
	gap := a.minus(*b)
	shift := gap.unit().times(part * (gap.length() - distance) / 2)
	*a, *b = a.minus(shift), b.plus(shift)
}

// distances returns the lengths of shortest paths. A link is longer the more the neighbours of
// its ends differ, which parts the communities and gives hubs room.
func distances(n int, links [][2]int) [][]float64 {
	distance, linked := make([][]float64, n), make([][]bool, n)
	for i := range n {
		distance[i], linked[i] = slices.Repeat([]float64{math.Inf(1)}, n), make([]bool, n)
		distance[i][i], linked[i][i] = 0, true
	}
	for _, l := range links {
		linked[l[0]][l[1]], linked[l[1]][l[0]] = true, true
	}
	for _, l := range links {
		differing := 0.0
		for k := range n {
			if linked[l[0]][k] != linked[l[1]][k] {
				differing++
			}
		}
		distance[l[0]][l[1]] = 1 + math.Sqrt(differing)/3
		distance[l[1]][l[0]] = distance[l[0]][l[1]]
	}
	for k, onward := range distance {
		for _, row := range distance {
			for j, d := range onward {
				row[j] = min(row[j], row[k]+d)
			}
		}
	}
	// Parts that no path joins are kept near enough not to shrink the picture.
	apart := 2.0
	for _, d := range slices.Concat(distance...) {
		if !math.IsInf(d, 1) {
			apart = max(apart, 0.7*d)
		}
	}
	for _, row := range distance {
		for j, d := range row {
			if math.IsInf(d, 1) {
				row[j] = apart
			}
		}
	}
	return distance
}

// fit turns places so that they are widest from left to right, stretches them to a size, and
// moves apart those that are nearer than gap.
func fit(places []point, size point, gap float64) {
	var mean point
	for _, p := range places {
		mean = mean.plus(p.times(1 / float64(len(places))))
	}
	var wider, skew float64
	for _, p := range places {
		p = p.minus(mean)
		wider, skew = wider+p.X*p.X-p.Y*p.Y, skew+2*p.X*p.Y
	}
	sin, cos := math.Sincos(math.Atan2(skew, wider) / 2)
	for i, p := range places {
		places[i] = point{p.X*cos + p.Y*sin, p.Y*cos - p.X*sin}
	}
	const mostStretch = 1.4
	low, high := extent(places)
	x, y := size.X/max(high.X-low.X, 1), size.Y/max(high.Y-low.Y, 1)
	for i, p := range places {
		places[i] = point{p.X * min(x, mostStretch*y), p.Y * min(y, mostStretch*x)}
	}
	for range 30 {
		for i := range places {
			for j := range i {
				if places[i].minus(places[j]).length() < gap {
					space(&places[i], &places[j], gap, 0.5)
				}
			}
		}
	}
}

func extent(places []point) (low, high point) {
	low, high = places[0], places[0]
	for _, p := range places {
		low, high = point{min(low.X, p.X), min(low.Y, p.Y)}, point{max(high.X, p.X), max(high.Y, p.Y)}
	}
	return low, high
}
