package tracer

import (
	"context"
	"runtime"
	"time"

	"github.com/goconsole/goconsole/internal/annotate"
	"github.com/goconsole/goconsole/internal/budget"
	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/feed"
	"github.com/goconsole/goconsole/internal/fold"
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
	// noticeLife keeps a passing notice up long enough to read.
	noticeLife = 3 * time.Second

	slotsTaken = "the program is using both runtime/trace.Start and a flight recorder; retrying until one is free"
	fellBehind = "dropped some of the trace, which came faster than it could be read"
)

// session is one unbroken time of having viewers. It traces in windows, of
// which there is only one unless something gets in the way.
type session struct {
	feed    *feed.Feed
	demands map[*Demand]struct{} // guarded by shared
	stop    context.CancelFunc
	done    chan struct{}

	account budget.Account
	// announced is set from the start of a window until its first generation.
	announced bool
	// lastCost is that of the last generation, which was folded at lastFold.
	lastCost    time.Duration
	lastFold    time.Time
	notice      string
	noticeUntil time.Time
}

func (s *session) run(ctx context.Context) {
	for ctx.Err() == nil && s.feed.Err() == nil {
		s.demand()
		first, second := s.traceByRecorder, s.traceByWriter
		if runtime.NumGoroutine() >= largeProcess {
			first, second = second, first
		}
		if !first(ctx) && !second(ctx) {
			s.pause(ctx, slotsTaken, retryInterval)
			s.notice = ""
		}
		for wait := s.account.Pause(time.Now()); wait > 0 && ctx.Err() == nil; wait = s.account.Pause(time.Now()) {
			s.pause(ctx, s.account.Notice(), min(wait, time.Second))
			s.demand()
		}
	}
}

// pause tells the viewers that nothing is being observed, and waits.
func (s *session) pause(ctx context.Context, why string, d time.Duration) {
	s.tell(why)
	_ = s.feed.Change(func(f *fold.Fold) {
		f.SetNotice(why)
		if !s.lastFold.IsZero() {
			f.Pause(time.Since(s.lastFold))
		}
	})
	sleep(ctx, d)
}

func (s *session) tell(notice string) {
	s.notice, s.noticeUntil = notice, time.Now().Add(noticeLife)
}

// begin is called as soon as a window's tracing is on.
func (s *session) begin() time.Time {
	began := time.Now()
	annotate.Announce()
	s.announced = true
	return began
}

// fold takes in a generation. It returns an error only if the feed has ended.
func (s *session) fold(g *decode.Generation) error {
	if g.AfterGap && !s.announced {
		annotate.Announce() // what was dropped may have told of names and tasks
	}
	s.announced = false
	return s.feed.Change(func(f *fold.Fold) {
		began, events := time.Now(), f.Events()
		if err := f.Add(g); err != nil {
			s.tell("skipped part of the trace: " + err.Error())
		}
		s.lastFold = time.Now()
		s.lastCost = budget.Cost(f.Events()-events, f.Goroutines(), s.lastFold.Sub(began))
		s.account.Spend(s.lastFold, s.lastCost)
		if s.lastFold.After(s.noticeUntil) {
			s.notice = ""
		}
		f.SetNotice(s.notice)
		s.fetchProfile(f)
	})
}

// overBudget reports whether a window that began at the given time must end.
func (s *session) overBudget(began time.Time) bool {
	return time.Since(began) >= budget.MinWindow && s.account.Pause(time.Now()) > 0
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
