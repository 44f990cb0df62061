package tracer

import (
	"context"
	"runtime"
	"runtime/trace"
	"sync/atomic"
	"time"

	"github.com/goconsole/goconsole/internal/annotate"
	"github.com/goconsole/goconsole/internal/budget"
	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/feed"
)

// silenceLimit is how long the runtime may write nothing before we suspect
// that the program has called trace.Stop. It ends a generation every second.
const silenceLimit = 3 * time.Second

// writer takes trace data on the runtime's goroutine. If it blocked, the
// runtime would buffer without limit, so it drops generations instead.
type writer struct {
	splitter     decode.Splitter
	whole, spare chan *decode.Generation
	fail         func(error)
	// dropped is set from a drop until the next generation is passed on.
	dropped bool
	behind  atomic.Bool

	// wrote is signalled by every write, each of which proves that the slot is ours.
	wrote chan struct{}
	// abandoned asks the next write, if there is one, to give up the slot.
	abandoned atomic.Bool
}

func newWriter(fail func(error)) *writer {
	w := &writer{
		whole: make(chan *decode.Generation, 2), spare: make(chan *decode.Generation, 1),
		wrote: make(chan struct{}, 1), fail: fail,
	}
	w.splitter = decode.Splitter{Emit: w.emit, Limit: maxGeneration, Oversize: func() error { w.behind.Store(true); return nil }}
	w.splitter.Restart()
	return w
}

func (w *writer) Write(p []byte) (int, error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			go w.fail(feed.Fault(recovered))
		}
	}()
	offer(w.wrote, struct{}{})
	if w.abandoned.CompareAndSwap(true, false) {
		go trace.Stop()
	}
	if _, err := w.splitter.Write(p); err != nil {
		w.splitter.Restart()
		go w.fail(err)
	}
	return len(p), nil
}

func (w *writer) emit(g *decode.Generation) (*decode.Generation, error) {
	g.AfterGap = g.AfterGap || w.dropped
	if w.dropped = !offer(w.whole, g); w.dropped {
		w.behind.Store(true)
		return g, nil
	}
	spare, _ := poll(w.spare)
	return spare, nil
}

// stop gives up the slot. trace.Stop stops whoever holds it, and the program
// may have stopped us and taken it, so it is called only on fresh proof.
func (w *writer) stop(proven time.Time) {
	if time.Since(proven) > budget.MinWindow+firstWindow {
		poll(w.wrote)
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
	w := newWriter(s.feed.End)
	if trace.Start(w) != nil {
		return false
	}
	began := s.begin()
	proven := began
	defer func() {
		w.stop(proven)
		for g, ok := poll(w.whole); ok && ctx.Err() == nil; g, ok = poll(w.whole) {
			_ = s.fold(g)
		}
	}()

	// Stopping ends a generation too, so a window that is known to be short is
	// stopped before the runtime ends one.
	var deadline <-chan time.Time
	if s.lastFold.IsZero() && runtime.NumGoroutine() < largeProcess {
		deadline = time.After(firstWindow)
	} else if !s.account.Affords(max(s.lastCost, budget.Cost(0, runtime.NumGoroutine(), 0))) {
		deadline = time.After(budget.MinWindow)
	}
	silence := time.NewTimer(silenceLimit)
	defer silence.Stop()
	for {
		select {
		case g := <-w.whole:
			proven = time.Now()
			if w.behind.Swap(false) {
				s.tell(fellBehind)
			}
			annotate.Sample()
			err := s.fold(g)
			offer(w.spare, g)
			if s.demand(); err != nil || s.overBudget(began) {
				return true
			}
		case <-silence.C:
			if _, wrote := poll(w.wrote); !wrote {
				s.tell("the program stopped the tracer; starting it again")
				return true
			}
			if w.behind.Swap(false) {
				// Every generation is over the limit, and only a short window can fit.
				s.tell(fellBehind)
				return true
			}
			silence.Reset(silenceLimit)
		case <-deadline:
			return true
		case <-ctx.Done():
			return true
		}
	}
}

// offer sends if it can do so at once.
func offer[T any](c chan<- T, v T) bool {
	select {
	case c <- v:
		return true
	default:
		return false
	}
}

// poll receives if it can do so at once.
func poll[T any](c <-chan T) (v T, ok bool) {
	select {
	case v = <-c:
		return v, true
	default:
		return v, false
	}
}
