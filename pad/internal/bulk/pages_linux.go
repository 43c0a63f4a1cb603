package bulk

import "syscall"

// preferHugePages asks for memory to be faulted in 2 MiB at a time, as NumPy does for its
// arrays. Otherwise faults take far longer than filling it. Go's large allocations start
// on a page, as the call requires; a refusal only costs speed.
func preferHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
