package tracer

import (
	"context"
	"runtime"
	"runtime/trace"
	"sync/atomic"
	"time"

	"github.com/goconsole/goconsole/internal/annotate"
	"github.com/goconsole/goconsole/internal/budget"
	"github.com/goconsole/goconsole/internal/feed"
)

// silenceLimit is how long the runtime may write nothing before we suspect
// that the program has called trace.Stop. It ends a generation every second.
const silenceLimit = 3 * time.Second

// writer takes trace data on the runtime's goroutine.
type writer struct {
	*feed.Inbox
	feed *feed.Feed
	// wrote is signalled by every write, each of which proves that the slot is ours.
	wrote chan struct{}
	// abandoned asks the next write, if there is one, to give up the slot.
	abandoned atomic.Bool
}

func (w *writer) Write(p []byte) (int, error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			go w.feed.End(feed.Fault(recovered)) // the fold may hold the feed's lock for a while
		}
	}()
	select {
	case w.wrote <- struct{}{}:
	default:
	}
	if w.abandoned.CompareAndSwap(true, false) {
		go trace.Stop()
	}
	if _, err := w.Inbox.Write(p); err != nil {
		w.Restart()
		go w.feed.End(err)
	}
	return len(p), nil
}

// hasWritten reports whether there has been a write since it was last called.
func (w *writer) hasWritten() bool {
	select {
	case <-w.wrote:
		return true
	default:
		return false
	}
}

// stop gives up the slot. trace.Stop stops whoever holds it, and the program
// may have stopped us and taken it, so it is called only on fresh proof.
func (w *writer) stop(proven time.Time) {
	if time.Since(proven) > budget.MinWindow+firstWindow {
		w.hasWritten()
		select {
		case <-w.wrote:
		case <-time.After(silenceLimit):
			w.abandoned.Store(true)
			return
		}
	}
	trace.Stop()
}

// traceByWriter traces one window through trace.Start's slot, and reports
// whether that was free. It adds no generations, so it suits a large process.
func (s *session) traceByWriter(ctx context.Context) bool {
	w := &writer{Inbox: feed.NewInbox(2, maxGeneration), feed: s.feed, wrote: make(chan struct{}, 1)}
	if trace.Start(w) != nil {
		return false
	}
	began, flushed := s.begin(), make(chan struct{})
	proven := began
	defer func() {
		w.stop(proven)
		for len(w.Generations) > 0 && ctx.Err() == nil {
			_ = s.fold(<-w.Generations) // the caller checks for the end
		}
		close(flushed)
	}()

	// Stopping ends a generation too, so a window that is known to be short is
	// stopped before the runtime ends one.
	var deadline <-chan time.Time
	if goroutines := runtime.NumGoroutine(); !s.intake.Started() && goroutines < largeProcess {
		deadline = time.After(firstWindow)
	} else if !s.intake.Affords(goroutines) {
		deadline = time.After(budget.MinWindow)
	}
	silence := time.NewTicker(silenceLimit)
	defer silence.Stop()
	for {
		select {
		case g := <-w.Generations:
			proven = time.Now()
			annotate.Sample()
			w.Report(s.intake)
			err := s.fold(g)
			if s.demand(); err != nil || s.intake.OverBudget(began) {
				return true
			}
		case <-silence.C:
			if !w.hasWritten() {
				s.intake.Tell(stoppedByProgram)
				return true
			}
			if w.Report(s.intake) {
				// Every generation is over the limit, and only a short window can fit.
				s.intake.Budget.Spend(time.Now(), silenceLimit)
				return true
			}
		case flushed = <-s.flushes:
			return true
		case <-deadline:
			return true
		case <-ctx.Done():
			return true
		}
	}
}
