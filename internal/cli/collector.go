package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// headroomBytes of garbage are always allowed, so a small job never collects.
	headroomBytes = 40 << 20
	// leastPercent keeps a large job's heap near its live size. Our big arrays hold no
	// pointers, so collecting them often costs little.
	leastPercent = 25
	// The runtime's smallest heap is this times the percentage over 100.
	runtimeMinHeap = 4 << 20
)

// tuneCollector sets the garbage collector's pace now and after every collection, unless
// the user has set it.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

func pace(liveBytes uint64) {
	debug.SetGCPercent(int(max(leastPercent, 100*headroomBytes/max(liveBytes, runtimeMinHeap))))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		pace(live[0].Value.Uint64())
	}, struct{}{})
}
