package parallel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestForGivesEachIndexToOneWorker(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		threads, n := rapid.IntRange(0, 5).Draw(t, "threads"), rapid.IntRange(0, 50).Draw(t, "n")
		taken := make([][]int, Workers(threads))
		require.NoError(t, For(t.Context(), threads, n, func(worker, i int) error {
			taken[worker] = append(taken[worker], i)
			return nil
		}))
		all := slices.Sorted(slices.Values(slices.Concat(taken...)))
		require.Len(t, all, n)
		for want, got := range all {
			require.Equal(t, want, got)
		}
	})
}

func TestForReportsTheLowestFailureEvenIfItComesLast(t *testing.T) {
	laterFailed := make(chan struct{})
	err := For(t.Context(), 2, 2, func(_, i int) error {
		if i == 0 {
			<-laterFailed
		} else {
			close(laterFailed)
		}
		return fmt.Errorf("index %d", i)
	})
	require.EqualError(t, err, "index 0")
}

func TestForStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	err := For(ctx, 1, 10, func(int, int) error {
		calls++
		cancel()
		return nil
	})
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, 1, calls)
}

func TestMapKeepsTheOrderAndWaitsForItsCalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		threads, bad, last := rapid.IntRange(1, 4).Draw(t, "threads"), rapid.IntRange(0, 60).Draw(t, "bad"), rapid.IntRange(0, 60).Draw(t, "last")
		errBad, read, next := errors.New("bad item"), 0, 0
		var done atomic.Int64
		endless := func(yield func(int, error) bool) {
			for i := 0; ; i++ {
				err := errBad
				if i != bad {
					read, err = read+1, nil
				}
				if !yield(i, err) {
					return
				}
			}
		}
		for square, err := range Map(threads, endless, func(i int) (int, error) { done.Add(1); return i * i, nil }) {
			if next == bad {
				require.ErrorIs(t, err, errBad)
			} else {
				require.NoError(t, err)
				require.Equal(t, next*next, square)
			}
			if next++; next > last {
				break
			}
		}
		require.EqualValues(t, read, done.Load())
		require.LessOrEqual(t, read, next+4*threads)
	})
}
