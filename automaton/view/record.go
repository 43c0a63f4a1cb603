package view

import (
	"context"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// A recording is all that a page's script knows. The script only looks things up in it.
type recording struct {
	Form      form                      `json:"form"`
	Nodes     map[graph.NodeID]nodeCard `json:"nodes"` // those that are drawn or mentioned
	Marks     [][2]float32              `json:"marks"` // their centres
	Moves     []string                  `json:"moves"`
	Shades    []shade                   `json:"shades"`
	States    []string                  `json:"states"` // their colours
	Quanta    int                       `json:"quanta"`
	Largest   int                       `json:"largest"` // of the sizes of walkers
	Output    int                       `json:"output"`
	First     graph.NodeID              `json:"first"`
	Starts    []graph.NodeID            `json:"starts"`  // the most prominent first
	Outputs   [][]take                  `json:"outputs"` // by output, then as in Starts
	StepLimit bool                      `json:"stepLimit"`
}

type nodeCard struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Mark int    `json:"mark"` // or nowhere
}

// A take is all about one start.
type take struct {
	Shares  [3]float64            `json:"shares"` // finished, failed, unfinished
	Targets []target              `json:"targets"`
	Others  int                   `json:"others"`
	Arcs    []shape               `json:"arcs"`
	Walks   map[graph.NodeID]walk `json:"walks"`
	Frames  []frame               `json:"frames"`
	Short   bool                  `json:"short"` // the frames end while walkers still move
}

// The budgets of a page keep it under 3 MB and quick to write.
const (
	pageTargets = 40_000

	filmNumbers, filmWork = 1_100_000, 220_000_000
	walkNumbers, walkWork = 400_000, 1_000_000_000
)

// portions divides the budgets among some starts, of which the first are the focus. That gets an
// extra share, and a start that edges are predicted from counts several times.
func (v *View) portions(starts []graph.NodeID) []float64 {
	const focusShare, sourceWeight = 0.2, 4
	portions := slices.Repeat([]float64{1}, len(starts))
	for i, start := range starts {
		if v.predicts(start) {
			portions[i] = sourceWeight
		}
	}
	total := sum(portions)
	for i := range portions {
		if portions[i] *= (1 - focusShare) / total; i < len(v.focus) {
			portions[i] += focusShare / float64(len(v.focus))
		}
		portions[i] /= float64(v.outputs())
	}
	return portions
}

func (v *View) record(ctx context.Context) (*recording, error) {
	finder, moves := v.newWalkFinder()
	r := &recording{
		Form: v.stage.form, Moves: moves, Quanta: quanta, Largest: largestWalker, StepLimit: v.opts.Steps != 0,
		Output: v.opts.Output, First: v.focus[0], Starts: v.starts(),
	}
	for _, m := range v.stage.Marks {
		r.Marks = append(r.Marks, [2]float32{float32(m.centre.X), float32(m.centre.Y)})
	}
	for at := range levels {
		r.Shades = append(r.Shades, shadeAt(at))
	}
	for state := range v.chain.Matrix().States() {
		r.States = append(r.States, category(state))
	}
	for output := range v.outputs() {
		takes, err := v.recordOutput(ctx, finder, r.Starts, output)
		if err != nil {
			return nil, err
		}
		r.Outputs = append(r.Outputs, takes)
	}
	r.Nodes = v.cards(r)
	return r, nil
}

func (v *View) recordOutput(ctx context.Context, finder walkFinder, starts []graph.NodeID, output int) ([]take, error) {
	all, focused := len(starts)*v.outputs(), len(v.focus)*v.outputs()
	top := func(sharers int) int { return min(max(pageTargets/sharers, frameTargets), mostTargets) }
	answers, err := v.solve(ctx, v.focus, output, top(focused))
	if err == nil && all > focused {
		var others []answer
		others, err = v.solve(ctx, starts[len(v.focus):], output, top(all))
		answers = append(answers, others...)
	}
	if err != nil {
		return nil, err
	}
	portions := v.portions(starts)
	takes, cameras := make([]take, len(starts)), make([]*camera, parallel.Workers(v.opts.Threads))
	return takes, parallel.For(ctx, v.opts.Threads, len(starts), func(worker, i int) (err error) {
		forFilm := allowance{int(filmNumbers * portions[i]), int(filmWork * portions[i])}
		forWalks := allowance{int(walkNumbers * portions[i]), int(walkWork * portions[i])}
		if i == 0 {
			forWalks.work = max(forWalks.work, v.searchWork())
		}
		if cameras[worker] == nil {
			cameras[worker] = v.newCamera()
		}
		a := answers[i]
		t := take{Shares: [3]float64{a.Finished, a.Failed, a.Unfinished}, Targets: a.targets, Others: a.others, Arcs: v.arcs(a)}
		t.Frames, t.Short = cameras[worker].film(ctx, a.start, output, v.opts.Steps, forFilm)
		t.Walks, err = finder.find(ctx, a, output, forWalks)
		takes[i] = t
		return err
	})
}

// cards describes the nodes that are drawn, and those that a recording mentions.
func (v *View) cards(r *recording) map[graph.NodeID]nodeCard {
	wanted := make([]bool, v.graph.NumNodes())
	for _, n := range slices.Concat(v.stage.nodes(), r.Starts) {
		wanted[n] = true
	}
	wantEvery := func(stride int, numbers []int) {
		for i := 0; i < len(numbers); i += stride {
			wanted[numbers[i]] = true
		}
	}
	for _, t := range slices.Concat(r.Outputs...) {
		for _, target := range t.Targets {
			wanted[target.Node] = true
			wantEvery(3, t.Walks[target.Node].Steps)
		}
		for _, f := range t.Frames {
			wantEvery(2, f.Targets)
		}
	}
	cards := map[graph.NodeID]nodeCard{}
	for _, n := range filter(v.allNodes(), func(n graph.NodeID) bool { return wanted[n] }) {
		at, drawn := v.stage.markOf[n]
		if !drawn {
			at = nowhere
		}
		cards[n] = nodeCard{legible(v.graph.ID(n)), v.name(n), at}
	}
	return cards
}
