package tracer

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/goconsole/goconsole/internal/annotate"
	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/feed"
)

const (
	// largeProcess is the number of goroutines from which extra generations are
	// too dear, since the runtime walks all goroutines for each.
	largeProcess = 5000
	// firstWindow is how long a new viewer waits for its first screen.
	firstWindow = 50 * time.Millisecond
	// maxGeneration is the most trace data held for one generation.
	maxGeneration = 32 << 20
	retryInterval = time.Second

	stoppedByProgram = "the program stopped the tracer, which was started again"
	slotsTaken       = "the program is using both runtime/trace.Start and a flight recorder; retrying until one is free"
)

// session is one unbroken time of having viewers. It traces in windows, of
// which there is only one unless something gets in the way.
type session struct {
	feed    *feed.Feed
	demands map[*Demand]struct{} // guarded by shared
	stop    context.CancelFunc
	done    chan struct{}

	// flushes asks for all that has happened to be folded at once, and is then told so.
	flushes chan chan struct{}

	intake *feed.Intake
	// announced is set from the start of a window until its first generation.
	announced bool
	started   atomic.Bool
}

func (s *session) run(ctx context.Context) {
	for ctx.Err() == nil && s.feed.Err() == nil {
		s.demand()
		first, second := s.traceByRecorder, s.traceByWriter
		if runtime.NumGoroutine() >= largeProcess {
			first, second = second, first
		}
		if !first(ctx) && !second(ctx) {
			s.intake.Stall(slotsTaken)
			s.sleep(ctx, retryInterval)
		}
		for wait := s.intake.Rest(); wait > 0 && ctx.Err() == nil; wait = s.intake.Rest() {
			s.sleep(ctx, wait)
			s.demand()
		}
	}
}

// sleep is for when the tracer is off, and so there is nothing to flush.
func (s *session) sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case flushed := <-s.flushes:
		close(flushed)
	case <-ctx.Done():
	}
}

// begin is called as soon as a window's tracing is on.
func (s *session) begin() time.Time {
	began := time.Now()
	annotate.Announce()
	s.announced = true
	s.started.Store(true)
	return began
}

// fold takes in a generation. It returns an error only if the feed has ended.
func (s *session) fold(g *decode.Generation) error {
	if g.AfterGap && !s.announced {
		annotate.Announce() // what was dropped may have told of names and tasks
	}
	s.announced = false
	return s.intake.Add(g)
}
