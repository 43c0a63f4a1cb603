package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// phaseKey is where a model's Meta says how far its training got.
const phaseKey = "training_phase"

const (
	explored, halved = 0.3, 0.6 // the shares of the budget that are spent by the end of those phases

	mostRestarts, finalists = 64, 2

	// The most updates in one turn of each phase.
	trialUpdates, halvingUpdates, polishUpdates = 250, 1000, 200

	// A perfect score ends the search once it has lasted so many rounds, or is this safe.
	perfectRounds, safeRisk = 6, 1e-4
)

// A search trains restarts in rounds. Every decision is taken between rounds, on results in
// a fixed order, so that only a limit on time can make two searches differ.
type search struct {
	Options
	*problem
	budget  budget
	workers int

	result  Result
	best    verdict       // of result.Model
	reserve time.Duration // the longest validation in the last round
	drafts  drafts
}

func newSearch(opts Options) (*search, error) {
	if opts.Time == 0 && opts.Updates == 0 {
		opts.Time = DefaultTime
	}
	s := &search{Options: opts, budget: budget{time.Now(), opts.Time, opts.Updates}, workers: parallel.Workers(opts.Threads)}
	return s, opts.validate()
}

func (s *search) note(format string, args ...any) {
	s.result.Notes = append(s.result.Notes, fmt.Sprintf(format, args...))
}

func (s *search) solve(ctx context.Context, p *problem) (*Result, error) {
	s.problem = p
	if s.Time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, s.budget.start.Add(s.Time), ErrOutOfTime)
		defer cancel()
	}
	err := s.run(ctx)
	if err == nil {
		err = s.sharpen(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) && context.Cause(ctx) == ErrOutOfTime {
		err = nil
	}
	if s.result.Model == nil {
		s.result.Model, s.result.Validation = s.drafts.model, s.drafts.verdict.Score
	}
	if s.result.Model == nil {
		return nil, cmp.Or(err, ErrOutOfTime)
	}
	s.result.Elapsed = time.Since(s.budget.start)
	return &s.result, err
}

func (s *search) run(ctx context.Context) error {
	var field []*restart
	if m := s.Resume; m != nil {
		reached, _ := m.Meta[phaseKey].(string)
		phase := cmp.Or(Phase(reached), Explore)
		for range finalists {
			r, err := s.start(m.Params)
			if err != nil {
				return err
			}
			field = append(field, r)
		}
		if err := s.round(ctx, field[:1], allowance{}, phase, 0); err != nil {
			return err
		}
		if phase == Polish || phase == Sharpen {
			for _, r := range field {
				r.polished = marginUpdates
			}
			return s.polish(ctx, field)
		}
		field = field[:1]
	}
	field, err := s.explore(ctx, field)
	if err == nil {
		field, err = s.halve(ctx, field)
	}
	if err != nil {
		return err
	}
	return s.polish(ctx, field[:min(finalists, len(field))])
}

func (s *search) start(probs *automaton.RoutingParams) (*restart, error) {
	s.result.Restarts++
	return s.newRestart(s.result.Restarts, probs, s.Options)
}

// explore adds briefly trained restarts to the field, and returns it with the best first.
func (s *search) explore(ctx context.Context, field []*restart) ([]*restart, error) {
	width := finalists
	if s.Updates == 0 {
		width = max(width, s.workers)
	}
	for last := 0.0; len(field) < mostRestarts; {
		before := s.budget.spent(s.result.Updates)
		if last > 0 && (before+last/2 > explored || field[0].verdict.perfect()) {
			break
		}
		fresh := make([]*restart, width)
		for i := range fresh {
			var err error
			if fresh[i], err = s.start(nil); err != nil {
				return nil, err
			}
		}
		a := s.divide(before+(1-before)*explored, width).atMost(trialUpdates)
		if err := s.round(ctx, fresh, a, Explore, 0); err != nil {
			return nil, err
		}
		field = bestFirst(append(field, fresh...))
		if last = s.budget.spent(s.result.Updates) - before; a.empty() {
			break
		}
	}
	return field, nil
}

// halve trains ever fewer of the field, until the finalists are left.
func (s *search) halve(ctx context.Context, field []*restart) ([]*restart, error) {
	for !field[0].verdict.perfect() {
		keep := (len(field)/2 + finalists - 1) / finalists * finalists
		field = field[:min(max(keep, finalists), len(field))]
		rounds := bits.Len(uint((len(field)-1)/finalists)) + 1
		spent := s.budget.spent(s.result.Updates)
		a := s.divide(spent+(halved-spent)/float64(rounds), len(field))
		if a.empty() {
			break
		}
		if err := s.round(ctx, field, a.atMost(halvingUpdates), Halve, 0); err != nil {
			return nil, err
		}
		if field = bestFirst(field); rounds == 1 {
			break
		}
	}
	return field, nil
}

// polish spends the rest of the budget on the finalists, unless one of them becomes perfect.
func (s *search) polish(ctx context.Context, field []*restart) error {
	begun := s.budget.spent(s.result.Updates)
	for streak := 0; ; {
		a := s.divide(1, len(field))
		a.time -= s.reserve * 3 / 2 // for sharpening
		if a.empty() {
			return nil
		}
		cooled := (s.budget.spent(s.result.Updates) - begun) / (1 - begun)
		if err := s.round(ctx, field, a.atMost(polishUpdates), Polish, cooled); err != nil {
			return err
		}
		if streak++; !s.best.perfect() {
			streak = 0
		}
		// The first perfect score is often a narrow one, which larger graphs would upset.
		settled := func(r *restart) bool { return r.verdict.risk < safeRisk && r.examples.mastered() }
		s.result.Perfect = streak >= perfectRounds || streak > 0 && (s.ranked || slices.ContainsFunc(field, settled))
		if s.result.Perfect {
			return nil
		}
	}
}

func (s *search) divide(part float64, restarts int) allowance {
	return s.budget.divide(part, s.result.Updates, restarts, s.workers, s.reserve*3/2)
}

func bestFirst(field []*restart) []*restart {
	slices.SortStableFunc(field, func(a, b *restart) int { return cmp.Compare(a.verdict.risk, b.verdict.risk) })
	return field
}

// round gives each restart one turn and validates it.
func (s *search) round(ctx context.Context, field []*restart, a allowance, phase Phase, cooled float64) error {
	threads := max(s.workers/len(field), 1)
	type turn struct {
		updates    int
		validation time.Duration
		done       bool
	}
	turns := make([]turn, len(field))
	failure := parallel.For(ctx, s.workers, len(field), func(_, i int) (err error) {
		r, t := field[i], &turns[i]
		if t.updates, err = r.train(ctx, a, phase, cooled, threads, s.drafter(ctx, r, threads)); err != nil {
			return err
		}
		start := time.Now()
		r.model = s.modelOf(r.logits.Softmax())
		r.verdict, err = s.problem.validate(ctx, r.model, threads)
		t.validation, t.done = time.Since(start), err == nil
		return err
	})
	s.reserve = 0
	for i, t := range turns {
		s.result.Updates += t.updates
		s.reserve = max(s.reserve, t.validation)
		if r := field[i]; t.done {
			improved := s.result.Model == nil || r.verdict.risk < s.best.risk
			if err := s.report(r.model, r.verdict, Progress{Phase: phase, Restart: r.number, Loss: r.loss, Improved: improved}); err != nil {
				return err
			}
		}
	}
	return failure
}

// complete gives a validated model all else that its file holds.
func (p *problem) complete(m *automaton.Model, v verdict, phase Phase) {
	m.Threshold, m.NoLoops, m.Meta = v.Threshold, p.noLoops, map[string]any{phaseKey: string(phase)}
}

// report keeps a model if it has improved on the best, and tells the caller.
func (s *search) report(m *automaton.Model, v verdict, p Progress) error {
	if p.Improved {
		s.complete(m, v, p.Phase)
		s.result.Model, s.result.Validation, s.best = m, v.Score, v
	}
	if s.Progress == nil {
		return nil
	}
	s.result.Elapsed = time.Since(s.budget.start)
	p.Validation, p.Best = v.Score, s.result
	return s.Progress(p)
}
