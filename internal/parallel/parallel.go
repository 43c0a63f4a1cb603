// Package parallel spreads work over goroutines without letting their number or timing
// change a result, or which error is reported.
package parallel

import (
	"context"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers returns threads, or every core if that is not positive.
func Workers(threads int) int {
	if threads > 0 {
		return threads
	}
	return runtime.GOMAXPROCS(0)
}

// For calls do(worker, i) for every i below n, handing out the indices in order to
// workers numbered below Workers(threads). The caller's goroutine is worker 0.
// It returns the error of the lowest index that failed.
func For(ctx context.Context, threads, n int, do func(worker, i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		firstErr error
		failedAt = n
		group    sync.WaitGroup
	)
	run := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			err := ctx.Err()
			if err == nil {
				err = do(worker, i)
			}
			if err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failedAt {
					failedAt, firstErr = i, err
				}
				mu.Unlock()
			}
		}
	}
	for worker := 1; worker < min(Workers(threads), n); worker++ {
		group.Go(func() { run(worker) })
	}
	run(0)
	group.Wait()
	return firstErr
}

// Map yields do(item) for every item of a stream, in the stream's order, working a few
// items ahead. An item that arrives with an error is passed on without calling do.
// When the loop over it ends, every call of do has returned.
func Map[In, Out any](threads int, items iter.Seq2[In, error], do func(In) (Out, error)) iter.Seq2[Out, error] {
	type job struct {
		done sync.WaitGroup
		out  Out
		err  error
	}
	return func(yield func(Out, error) bool) {
		running := make(chan struct{}, Workers(threads))
		var queue []*job
		defer func() {
			for _, j := range queue {
				j.done.Wait()
			}
		}()
		drainTo := func(keep int) bool {
			for len(queue) > keep {
				j := queue[0]
				queue = queue[1:]
				if j.done.Wait(); !yield(j.out, j.err) {
					return false
				}
			}
			return true
		}
		for item, err := range items {
			j := &job{err: err}
			if err == nil {
				j.done.Go(func() {
					running <- struct{}{}
					j.out, j.err = do(item)
					<-running
				})
			}
			if queue = append(queue, j); !drainTo(4 * cap(running)) {
				return
			}
		}
		drainTo(0)
	}
}
