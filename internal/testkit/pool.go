package testkit

import (
	"testing"
	"time"

	"github.com/goconsole/goconsole/instrument"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/session"
)

// Compute keeps a processor busy for d.
func Compute(d time.Duration) {
	end := time.Now().Add(d)
	for time.Now().Before(end) {
		continue
	}
}

// CheckPool has run put six jobs through a pool of two workers, in a process
// that viewer is attached to. It checks their figures against their own clocks.
func CheckPool(t *testing.T, viewer *Viewer, name string, run func(jobs []func())) {
	t.Helper()
	const busy, idle = 15 * time.Millisecond, 20 * time.Millisecond
	jobs := make([]func(), 6)
	queued, ran := make([]time.Duration, len(jobs)), make([]time.Duration, len(jobs))
	for i := range jobs {
		made := time.Now()
		jobs[i] = instrument.Executor(name).Job(t.Context(), name+" job", func() {
			queued[i] = time.Since(made)
			Compute(busy)
			time.Sleep(idle)
			ran[i] = time.Since(made) - queued[i]
		})
	}
	run(jobs)
	var waited, lived time.Duration
	for i := range jobs {
		waited, lived = waited+queued[i], lived+queued[i]+ran[i]
	}
	viewer.Until(func(v *session.View) error {
		c := Group(v.Store, name+" job").Totals(v.Now)
		near := func(got, want time.Duration) bool { return (got - want).Abs() < want/5 }
		// A job that is preempted is busy for less of its 15 ms, and scheduled for the rest.
		return Expect(c.Spawned == 6 && c.Exited == 6 && c.Polls == 12 && c.Wakes == 6 && c.LongPolls > 0 &&
			near(c.QueueTime, waited) && near(c.Total(), lived) && c.Time[measure.Idle] >= 6*idle*9/10 &&
			c.Time[measure.Running]+c.Time[measure.Scheduled]-c.QueueTime >= 6*busy,
			"%s: %+v; by their own clocks they queued for %v and lived for %v", name, c, waited, lived)
	})
}
