// Package budget decides when tracing must pause to keep to a share of a
// process's CPU.
package budget

import (
	"fmt"
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/format"
)

// The runtime does not say what its tracer costs, so that is estimated from
// what it wrote. docs/performance.md has the measured costs.
const (
	perEvent     = 70 * time.Nanosecond
	perGoroutine = 1400 * time.Nanosecond
	// Past one event in sparseSpacing of busy time, the tracer is much of the
	// program's work and an estimate that is too low does harm. So those err high.
	sparseSpacing = 400 * time.Nanosecond
	perDenseEvent = 170 * time.Nanosecond
	// maxReadPerEvent bounds the time charged for reading, which is measured by
	// the wall clock and so grows when others hold the processors.
	maxReadPerEvent = 40 * time.Nanosecond
)

const (
	// Default is the share of GOMAXPROCS that tracing may use for a console.
	Default = 0.10
	// Unattended is the share for an export, which nobody is there to stop.
	Unattended = 0.03
	// Unlimited lifts the budget.
	Unlimited = 1.0

	// MinWindow is long enough to see a task not yield for 500 ms, and short
	// enough to end before the runtime starts a second generation.
	MinWindow = 800 * time.Millisecond
	// savings is how long an unspent allowance is kept, to ride out a burst.
	savings = 3 * time.Second
)

// Load is what one generation of the trace held.
type Load struct {
	Events     uint64
	Goroutines int
	// Busy is the time of all goroutines on processors, and Reading what we took to fold it.
	Busy, Reading time.Duration
}

// Cost estimates the CPU time that the generation took from the traced process.
func (l Load) Cost() time.Duration {
	all := time.Duration(l.Events)
	// The runtime lists each goroutine once, which perGoroutine covers.
	events := max(all-time.Duration(l.Goroutines), 0)
	dense := max(events-l.Busy/sparseSpacing, 0)
	tracing := (events-dense)*perEvent + dense*perDenseEvent
	return tracing + time.Duration(l.Goroutines)*perGoroutine + min(l.Reading, all*maxReadPerEvent)
}

// Account holds the CPU time that tracing has yet to spend. It has no limit
// until Set is called.
type Account struct {
	share, cores float64
	balance      time.Duration
	settled      time.Time
}

// Set changes the allowance to a share of procs processors.
func (a *Account) Set(now time.Time, share float64, procs int) {
	first := a.share == 0
	a.settle(now)
	a.share, a.cores = share, share*float64(max(procs, 1))
	if first {
		a.balance += a.allowance(time.Second)
	}
}

func (a *Account) limited() bool { return a.share > 0 && a.share < Unlimited }

func (a *Account) allowance(d time.Duration) time.Duration {
	return time.Duration(float64(d) * a.cores)
}

func (a *Account) settle(now time.Time) {
	if a.share > 0 {
		a.balance = min(a.balance+a.allowance(now.Sub(a.settled)), a.allowance(savings))
	}
	a.settled = now
}

// Spend charges for a generation.
func (a *Account) Spend(now time.Time, cost time.Duration) {
	a.settle(now)
	if a.share < Unlimited {
		a.balance -= cost
	}
}

// Affords reports whether cost could be spent within the next second.
func (a *Account) Affords(cost time.Duration) bool {
	return !a.limited() || cost <= a.balance+a.allowance(time.Second)
}

// Pause returns how long tracing must stay off from now, or 0.
func (a *Account) Pause(now time.Time) time.Duration {
	a.settle(now)
	if a.balance >= 0 || !a.limited() {
		return 0
	}
	return time.Duration(float64(-a.balance) / a.cores)
}

// Notice tells a viewer why there are gaps.
func (a *Account) Notice() string {
	return fmt.Sprintf("tracing in windows, to keep to %.3g%% of the CPU", 100*a.share)
}

// Parse reads a share written as "5%" or "0.05", or "off" for no limit.
func Parse(text string) (float64, error) {
	if strings.EqualFold(strings.TrimSpace(text), "off") {
		return Unlimited, nil
	}
	share, ok := format.ParseShare(text)
	if !ok {
		return 0, fmt.Errorf("%q is not a CPU budget: write one like 5%%, or off", text)
	}
	return share, Check(share)
}

// Check returns an error unless share can be a budget.
func Check(share float64) error {
	if share >= 0.001 && share <= Unlimited {
		return nil
	}
	return fmt.Errorf("a CPU budget is a share from 0.001 (0.1%%) to 1 (100%%), and %g is not", share)
}
