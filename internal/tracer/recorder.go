package tracer

import (
	"context"
	"runtime"
	"runtime/trace"
	"time"

	"github.com/goconsole/goconsole/internal/annotate"
	"github.com/goconsole/goconsole/internal/budget"
	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/feed"
)

const (
	promptInterval  = 200 * time.Millisecond
	relaxedInterval = time.Second
)

// traceByRecorder traces one window through the flight recorder's slot, and
// reports whether that was free. Each snapshot ends a generation, which is the
// only public way to get updates faster than once a second.
func (s *session) traceByRecorder(ctx context.Context) bool {
	// The recorder must keep every generation since the last snapshot, and the
	// runtime ends one of its own each second.
	recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{MinAge: relaxedInterval + promptInterval, MaxBytes: maxGeneration / 2})
	if recorder.Start() != nil {
		return false
	}
	defer recorder.Stop()

	advanced := false
	splitter := decode.Splitter{
		Emit:     func(g *decode.Generation) error { advanced = true; return s.fold(g) },
		Limit:    maxGeneration,
		Oversize: func() error { advanced = true; s.intake.Tell(feed.FellBehind); return nil },
	}
	splitter.Restart()
	began, wasSmall := s.begin(), runtime.NumGoroutine() < largeProcess
	due := began.Add(firstWindow)
	if s.intake.Started() {
		due = began.Add(promptInterval)
	}
	for {
		flushed := make(chan struct{})
		select {
		case <-time.After(time.Until(due)):
		case flushed = <-s.flushes:
		case <-ctx.Done():
			return true
		}
		taken := time.Now()
		annotate.Sample()
		splitter.Rewind()
		_, err := recorder.WriteTo(&splitter)
		if close(flushed); err != nil {
			s.feed.End(err)
			return true
		}
		// A trace.Stop with no trace.Start before it stops the tracer under a flight recorder.
		if !advanced {
			s.intake.Tell(stoppedByProgram)
			return true
		}
		advanced = false
		goroutines, interval := runtime.NumGoroutine(), relaxedInterval
		if s.demand().Prompt && goroutines < largeProcess {
			interval = promptInterval
		} else if time.Since(began) < budget.MinWindow || !s.intake.Affords(0) {
			// Look again soon, while the cost of this load is in doubt.
			interval = budget.MinWindow / 2
		}
		if s.intake.OverBudget(began) || wasSmall && goroutines >= 2*largeProcess {
			return true
		}
		// Leave the host some time even if the snapshot took all of the interval.
		due = taken.Add(max(interval, time.Since(taken)+firstWindow))
	}
}
