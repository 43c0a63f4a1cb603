package sampling

import (
	"context"
	"errors"

	"github.com/gfsa-go/gfsa/internal/kernel"
	"github.com/gfsa-go/gfsa/sparse"
)

// maxLeapEffort bounds the memory of a leap, to about 200 MB.
const maxLeapEffort = 1 << 26

// leap ends a team's live rollouts without walking them. It finds by elimination the exact
// chance of each end from each walker's position, and draws from that, so the rollouts stay
// independent and unbiased. It does nothing if that would take much more than the given effort.
func (b *batch) leap(ctx context.Context, index, effort int) error {
	t := &b.teams[index]
	ours := func(w *kernel.Walker) bool { return int(w.Team) == index }
	if t.doomed {
		b.retire(func(w *kernel.Walker) (end, bool) { return end{w.Row, Failed}, ours(w) })
		return nil
	}
	if t.leapedWith == maxLeapEffort {
		return nil
	}
	t.leapedWith = min(effort, maxLeapEffort)
	r := region{viewpoint: b.viewpoint(t.start, b.Output), numbers: map[position]int32{}}
	var walkers [][]*kernel.Walker // by the number of their position
	for i := range b.live {
		if w := &b.live[i]; ours(w) {
			n := r.number(position{w.Row, w.State})
			if int(n) == len(walkers) {
				walkers = append(walkers, nil)
			}
			walkers[n] = append(walkers[n], w)
		}
	}
	lu, err := r.factor(ctx, t.leapedWith)
	if errors.Is(err, sparse.ErrTooMuchFill) {
		return nil
	} else if err != nil {
		return err
	}
	defer lu.Release()

	var work sparse.Workspace
	var table []kernel.Slot
	visits := make([]float64, (len(r.positions)+len(r.outlets))*sparse.Lanes)
	masses := visits[len(r.positions)*sparse.Lanes:] // [outlet][lane]
	for first := 0; first < len(walkers); first += sparse.Lanes {
		seeds := make([]sparse.Seed, min(sparse.Lanes, len(walkers)-first))
		for lane := range seeds {
			seeds[lane] = sparse.Seed{State: int32(first + lane), Lane: int32(lane), Mass: 1}
		}
		if err := errors.Join(ctx.Err(), lu.Visits(visits, seeds, &work)); err != nil {
			return err
		}
		for lane := range seeds {
			for outlet := range r.outlets {
				b.alias.add(uint32(outlet), masses[outlet*sparse.Lanes+lane])
			}
			if len(b.alias.weights) == 0 { // the visits overflowed
				b.alias.add(uint32(len(r.outlets)-1), 1)
			}
			table = b.alias.appendTable(table[:0], len(b.alias.weights))
			for _, w := range walkers[first+lane] {
				b.ends[w.ID] = r.outlets[kernel.Pick(table, w.Draw())]
			}
		}
	}
	b.retire(func(w *kernel.Walker) (end, bool) { return b.ends[w.ID], ours(w) })
	return nil
}

// A region is the positions that some walkers can reach, restarts included, as an absorbing chain.
type region struct {
	*viewpoint
	numbers   map[position]int32 // into positions or, complemented, into outlets
	positions []position
	outlets   []end
}

func (r *region) number(at position) int32 {
	if at.ended() && at.state != endFinish {
		at.row = 0 // where it happens makes no difference
	}
	n, ok := r.numbers[at]
	switch {
	case ok:
		return n
	case at.ended() && at.state != endRestart:
		n, r.outlets = ^int32(len(r.outlets)), append(r.outlets, end{at.row, outcomeOf(at.state)})
	default:
		n, r.positions = int32(len(r.positions)), append(r.positions, at)
	}
	r.numbers[at] = n
	return n
}

// factor explores the region and factorises it, or returns [sparse.ErrTooMuchFill].
func (r *region) factor(ctx context.Context, effort int) (*sparse.LU, error) {
	m := &sparse.BlockMatrix{Size: 1, Start: []int32{0}, Tables: [][]float64{{1}}}
	add := func(next position, chance float64) {
		m.Entries = append(m.Entries, sparse.Entry{Col: r.number(next), Scale: chance})
	}
	for i := 0; i < len(r.positions); i++ {
		if at := r.positions[i]; at.state == endRestart {
			for next, chance := range r.beginnings() {
				add(next, chance)
			}
		} else {
			r.eachNext(at, add)
		}
		m.Start = append(m.Start, int32(len(m.Entries)))
		if len(m.Entries) > effort/32 || len(r.numbers) > effort/128 {
			return nil, sparse.ErrTooMuchFill
		}
	}
	r.outlets = append(r.outlets, end{outcome: Unfinished}) // for closed loops
	m.Cols = len(r.positions) + len(r.outlets)
	for i := range m.Entries {
		if col := &m.Entries[i].Col; *col < 0 {
			*col = int32(len(r.positions)) + ^*col
		}
	}
	order, err := sparse.Order(ctx, m, sparse.Budget{Updates: 4 * effort, Blocks: effort / 16})
	if err != nil {
		return nil, err
	}
	lu, err := sparse.NewLU(m, order)
	if err != nil {
		return nil, err
	}
	whole := []float64{1}
	return lu, lu.Factor(ctx, func(int32) []float64 { return whole })
}
