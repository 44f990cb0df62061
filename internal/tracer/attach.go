// Package tracer runs the runtime's tracer in this process for as long as
// anyone is attached, and folds what it writes into a feed.
//
// Its state is global because the runtime's tracer is.
package tracer

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/goconsole/goconsole/internal/feed"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Demand is what a viewer asks of the tracer. It meets the highest of them.
type Demand struct {
	// Budget is a share of GOMAXPROCS.
	Budget float64
	// Prompt asks for several updates a second, where that is cheap.
	Prompt bool
}

var shared struct {
	sync.Mutex
	// current is the latest session, which may have ended.
	current *session
}

// Describe says what this process is.
func Describe() *pb.Target {
	target := &pb.Target{Pid: int64(os.Getpid()), GoVersion: runtime.Version()}
	if len(os.Args) > 0 {
		target.Program = string([]rune(filepath.Base(os.Args[0])))
	}
	return target
}

// Attach starts tracing, or joins it. The last detach stops it and frees all
// that it held; the channel that it returns is closed when that is done.
func Attach(demand Demand) (f *feed.Feed, detach func() <-chan struct{}) {
	shared.Lock()
	defer shared.Unlock()
	s := shared.current
	if s == nil || len(s.demands) == 0 || s.feed.Err() != nil {
		s = startSession(s)
		shared.current = s
	}
	s.demands[&demand] = struct{}{}
	return s.feed, sync.OnceValue(func() <-chan struct{} { return s.detach(&demand) })
}

// Current returns the feed if anyone is attached, or nil.
func Current() *feed.Feed {
	shared.Lock()
	defer shared.Unlock()
	if s := shared.current; s != nil && len(s.demands) > 0 {
		return s.feed
	}
	return nil
}

// AwaitStart returns once the process is being traced for us, or after the given time.
func AwaitStart(patience time.Duration) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		shared.Lock()
		s := shared.current
		shared.Unlock()
		if s != nil && s.started.Load() {
			return
		}
	}
}

// Flush returns once all that has happened so far is in the feed, or ctx is done.
func Flush(ctx context.Context) {
	shared.Lock()
	s := shared.current
	shared.Unlock()
	if s == nil {
		return
	}
	flushed := make(chan struct{})
	for request := s.flushes; ; {
		select {
		case request <- flushed:
			request = nil
			continue
		case <-flushed:
		case <-s.done:
		case <-ctx.Done():
		}
		return
	}
}

func startSession(previous *session) *session {
	ctx, cancel := context.WithCancel(context.Background())
	s := &session{feed: feed.New(Describe()), demands: map[*Demand]struct{}{}, stop: cancel, done: make(chan struct{}), flushes: make(chan chan struct{})}
	s.intake = feed.NewIntake(s.feed, ownProfiles{})
	var previousDone chan struct{}
	if previous != nil {
		previousDone = previous.done
	}
	go func() {
		defer s.finish()
		defer s.feed.EndOnPanic()
		if previousDone != nil {
			<-previousDone
		}
		s.run(ctx)
	}()
	return s
}

func (s *session) finish() {
	s.feed.End(context.Canceled)
	shared.Lock()
	defer shared.Unlock()
	if shared.current == s {
		shared.current = nil
	}
	close(s.done)
}

func (s *session) detach(demand *Demand) <-chan struct{} {
	shared.Lock()
	defer shared.Unlock()
	if delete(s.demands, demand); len(s.demands) > 0 {
		nothingToWaitFor := make(chan struct{})
		close(nothingToWaitFor)
		return nothingToWaitFor
	}
	s.stop()
	return s.done
}

// demand returns the highest demand, and applies its budget.
func (s *session) demand() (highest Demand) {
	shared.Lock()
	defer shared.Unlock()
	for d := range s.demands {
		highest = Demand{max(highest.Budget, d.Budget), highest.Prompt || d.Prompt}
	}
	if highest.Budget > 0 {
		s.intake.Budget.Set(time.Now(), highest.Budget, runtime.GOMAXPROCS(0))
	}
	return highest
}
