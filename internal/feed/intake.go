package feed

import (
	"time"

	"github.com/goconsole/goconsole/internal/budget"
	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/fold"
	"github.com/goconsole/goconsole/internal/profile"
)

// FellBehind is the notice for generations that were dropped.
const FellBehind = "dropped some of the trace, which came faster than it could be read"

// noticeLife keeps a passing notice up long enough to read.
const noticeLife = 3 * time.Second

// Profiler is where the traced process's profiles come from.
type Profiler interface {
	// Facts must be quick. The size of the heap is 0 if it is unknown.
	Facts() (hasLeakProfile bool, heapBytes uint64)
	// Profile returns the text form of one.
	Profile(name string) (string, error)
}

// Intake is the side of a feed that generations go in at. It is for one goroutine.
type Intake struct {
	// Budget is charged for each generation. Until it is Set, there is no limit.
	Budget budget.Account
	// Remote says that reading costs the traced process nothing.
	Remote bool

	feed     *Feed
	profiler Profiler
	// lastCost is that of the last generation, which was folded at lastFold.
	lastCost    time.Duration
	lastFold    time.Time
	procs       int
	notice      string
	noticeUntil time.Time
}

// NewIntake returns the intake of f. The profiler may be nil.
func NewIntake(f *Feed, profiler Profiler) *Intake { return &Intake{feed: f, profiler: profiler} }

// Add takes over a generation. It returns an error only if the feed has ended.
func (in *Intake) Add(g *decode.Generation) error {
	return in.feed.Change(func(f *fold.Fold) {
		began, events, busy := time.Now(), f.Events(), f.Busy()
		if began.After(in.noticeUntil) {
			in.notice = ""
		}
		if err := f.Add(g); err != nil {
			in.Tell("skipped part of the trace: " + err.Error())
		}
		in.lastFold, in.procs = time.Now(), f.Procs()
		reading, viewing := in.lastFold.Sub(began), time.Duration(in.feed.charged.Swap(0))
		if in.Remote {
			reading, viewing = 0, 0
		}
		in.lastCost = budget.Load{Events: f.Events() - events, Goroutines: f.Goroutines(), Busy: f.Busy() - busy, Reading: reading}.Cost()
		in.Budget.Spend(in.lastFold, in.lastCost+viewing)
		in.feed.recent.keep(g, f.Goroutines(), in.lastFold)
		f.SetNotice(in.notice)
		if in.profiler != nil {
			if name := f.WantedProfile(in.profiler.Facts()); name != "" {
				go in.fetch(name)
			}
		}
	})
}

func (in *Intake) fetch(name string) {
	defer in.feed.EndOnPanic()
	if text, err := in.profiler.Profile(name); err == nil {
		records := profile.Parse(text)
		_ = in.feed.Change(func(f *fold.Fold) { f.SetProfile(name, records) }) // if the feed has ended, nobody is asking
	}
}

// Procs is the process's GOMAXPROCS, as of the last generation.
func (in *Intake) Procs() int { return in.procs }

// Started reports whether any generation has been added.
func (in *Intake) Started() bool { return !in.lastFold.IsZero() }

// Tell has the next updates carry a notice.
func (in *Intake) Tell(notice string) { in.notice, in.noticeUntil = notice, time.Now().Add(noticeLife) }

// Stall tells the viewers at once that nothing is being observed, and why.
func (in *Intake) Stall(why string) {
	_ = in.feed.Change(func(f *fold.Fold) { // the caller checks for the end
		f.SetNotice(why)
		if in.Started() {
			f.Pause(time.Since(in.lastFold))
		}
	})
}

// Affords reports whether the budget can bear a generation like the last, of at
// least the given number of goroutines, in each second.
func (in *Intake) Affords(goroutines int) bool {
	return in.Budget.Affords(max(in.lastCost, budget.Load{Goroutines: goroutines}.Cost()))
}

// OverBudget reports whether a window that began at the given time must end.
func (in *Intake) OverBudget(began time.Time) bool {
	return time.Since(began) >= budget.MinWindow && in.Budget.Pause(time.Now()) > 0
}

// Rest returns how long to leave the tracer off before asking again, or 0 to go on.
func (in *Intake) Rest() time.Duration {
	wait := in.Budget.Pause(time.Now())
	if wait > 0 {
		in.Tell(in.Budget.Notice())
		in.Stall(in.notice)
	}
	return min(wait, time.Second)
}
