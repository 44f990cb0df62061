//go:build unix

package testkit

import (
	"syscall"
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
