package train

import (
	"context"
	"sync"
	"time"

	"github.com/gfsa-go/gfsa/automaton"
)

// firstDraft is how long a restart trains before its first draft. Tests shorten it.
var firstDraft = time.Second

// drafts stand in for the best model during the first round, which may take minutes.
// They depend on the clock, so the search never decides anything by them.
type drafts struct {
	sync.Mutex
	model   *automaton.Model
	verdict verdict
}

// drafter returns what a restart calls between the updates of a turn that begins now. The waits
// double, and are long beside a validation, so that drafts take little time from training.
func (s *search) drafter(ctx context.Context, r *restart, threads int) func() error {
	if s.result.Model != nil {
		return func() error { return nil }
	}
	start, due := time.Now(), firstDraft
	return func() error {
		trained := time.Since(start)
		if trained < due {
			return nil
		}
		err := s.draft(ctx, r, threads)
		due = 2*trained + 4*(time.Since(start)-trained)
		return err
	}
}

// draft validates a restart as it stands, and keeps it if it is the best draft.
func (s *search) draft(ctx context.Context, r *restart, threads int) error {
	m := s.modelOf(r.logits.Softmax())
	v, err := s.problem.validate(ctx, m, threads)
	if err != nil {
		return err
	}
	s.drafts.Lock()
	defer s.drafts.Unlock()
	if s.drafts.model != nil && v.risk >= s.drafts.verdict.risk {
		return nil
	}
	s.complete(m, v, Explore)
	if s.drafts.model, s.drafts.verdict = m, v; s.Draft == nil {
		return nil
	}
	return s.Draft(m)
}
