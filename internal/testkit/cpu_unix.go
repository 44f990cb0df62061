//go:build unix

package testkit

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// CPU returns the time that this process spends on a processor while do runs.
func CPU(do func()) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for oneself
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	do()
	return used() - before
}

// Usage returns the CPU time and the resident memory of another process. It needs Linux.
func Usage(t testing.TB, pid int) (cpu time.Duration, resident, peak float64) {
	t.Helper()
	proc := "/proc/" + strconv.Itoa(pid)
	threads, err := filepath.Glob(proc + "/task/*/schedstat")
	if Must(t, err); len(threads) == 0 {
		t.Skip("it needs /proc")
	}
	for _, path := range threads {
		var ns time.Duration
		if text, err := os.ReadFile(path); err == nil { // the thread may have just ended
			_, _ = fmt.Sscan(string(text), &ns)
		}
		cpu += ns
	}
	for line := range strings.Lines(string(Read(t, proc+"/status"))) {
		_, _ = fmt.Sscanf(line, "VmRSS: %f", &resident)
		_, _ = fmt.Sscanf(line, "VmHWM: %f", &peak)
	}
	return cpu, resident * 1024, peak * 1024
}
