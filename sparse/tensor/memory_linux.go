package tensor

import (
	"math"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// memoryBytes returns the machine's memory and swap, or its container's limit if lower.
var memoryBytes = sync.OnceValue(func() uint64 {
	total := uint64(math.MaxInt)
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) == nil {
		total = min(total, (uint64(info.Totalram)+uint64(info.Totalswap))*uint64(info.Unit))
	}
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max") // missing, or "max", if there is no limit
	if limit, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
		total = min(total, limit)
	}
	return total
})
