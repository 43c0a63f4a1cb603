package path

import "slices"

// A passage says what becomes of a walker that sets out from a point and takes tests, for
// as long as it picks them and they hold.
type passage struct {
	visits []visit
	caught float64 // the chance that it never does anything else, which takes a goOn of 1
}

// A visit is how often a walker is expected to stand at a point.
type visit struct {
	point int
	times float64
}

// fold returns the passage from each of the given points, at a node where the steps marked
// in holds are the tests that succeed.
//
// Tests can form loops, as in ([A]|a)*, so this solves a small Markov chain. Gauss-Jordan
// elimination without subtraction keeps every impossible move at exactly 0.
func (m *machine) fold(from []int, holds []bool, goOn float64) []passage {
	// A row holds the chance of a passed test to each point, of anything else, and of being
	// caught; and then the visits to each point. Points where no test holds have no row.
	n := len(m.points)
	other, caught, visits := n, n+1, n+2
	rows := make([][]float64, n)
	for i, p := range m.points {
		if !slices.ContainsFunc(p.next, func(a arc) bool { return holds[a.step] }) {
			continue
		}
		rows[i] = make([]float64, visits+n)
		stop, each := p.chances(goOn)
		rows[i][other], rows[i][visits+i] = stop, 1
		for _, a := range p.next {
			if holds[a.step] {
				rows[i][a.to] += each
			} else {
				rows[i][other] += each
			}
		}
	}
	for k, pivot := range rows {
		if pivot != nil {
			pivot[k] = 0
			leaving := 0.0
			for _, chance := range pivot[:visits] {
				leaving += chance
			}
			if leaving == 0 {
				clear(pivot)
				pivot[caught], leaving = 1, 1
			}
			for j := range pivot {
				pivot[j] /= leaving
			}
		}
		for _, row := range rows {
			if row == nil || row[k] == 0 {
				continue
			}
			chance := row[k]
			if row[k] = 0; pivot == nil {
				row[other] += chance
				row[visits+k] += chance
			}
			for j, x := range pivot {
				row[j] += chance * x
			}
		}
	}

	passages := make([]passage, len(from))
	for i, start := range from {
		if rows[start] == nil {
			passages[i].visits = []visit{{start, 1}}
			continue
		}
		passages[i].caught = rows[start][caught]
		for point, times := range rows[start][visits:] {
			if times > 0 {
				passages[i].visits = append(passages[i].visits, visit{point, times})
			}
		}
	}
	return passages
}
