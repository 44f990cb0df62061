package warn

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// blockedPollWindow is how long a wait inside a poll is held against its group.
const blockedPollWindow = 5 * time.Second

func blockingCall(p *pass) {
	limit := p.config.Thresholds.BlockingCall.Call.Duration
	for site, g := range p.sites(func(w pb.Wait) bool { return w != pb.Wait_WAIT_RUNTIME && w != pb.Wait_WAIT_COROUTINE }) {
		if g.GetKind() == pb.Kind_KIND_POLLED {
			blockedPoll(p, site, g)
		} else if longest := site.Longest(p.Now); symbol.IsCall(site.Wait) && longest >= limit &&
			!site.Stack.Wrapping().Blocking && !waitsByDesign(site.Stack, site.Stats.GetWaiters()) {
			p.raise(g, Warning{
				Message: stuckInCall(limit, site.Wait), Task: site.Stats.GetOldestTask(), Stack: site.Stack, weight: float64(longest),
				Evidence: fmt.Sprintf("%s in %s, the longest for %s so far", format.Plural(site.Stats.GetWaiters(), "task"),
					calleeOf(site.Stack), longestWait(p, site)),
			})
		}
	}
	for e := range p.justEnded(pb.EpisodeKind_EPISODE_KIND_SYSCALL, limit) {
		if stack := p.Stack(e.GetStack()); !stack.Wrapping().Blocking && !waitsByDesign(stack, 1) {
			p.raise(p.Group(e.GetGroup()), Warning{
				Message: stuckInCall(limit, e.GetWait()), Task: e.GetTask(), Stack: stack, weight: float64(e.GetLengthNs()),
				Evidence: fmt.Sprintf("one call of %s took %s", calleeOf(stack), episodeLength(e)),
			})
		}
	}
	for _, run := range p.lately(0, blockedPollWindow, pb.EpisodeKind_EPISODE_KIND_LOCK, pb.EpisodeKind_EPISODE_KIND_SYSCALL) {
		blockedPollEnded(p, longest(run))
	}
}

const blockedInPoll = "task blocks inside a poll, and holds up its worker"

func blockedPoll(p *pass, site *store.Site, g *store.Group) {
	// Taking a lock and writing a log line are what any code does, so they count only if slow.
	routine := symbol.IsLock(site.Wait) || symbol.IsCall(site.Wait) || site.Wait == pb.Wait_WAIT_SEMAPHORE
	lately := site.Stats.GetWaiters() > 0 || site.Stats.GetWaits() > 0 && p.Now-time.Duration(site.Stats.GetLastWakeNs()) < blockedPollWindow
	if routine && site.Longest(p.Now) < measure.LongPoll || !lately {
		return
	}
	total := site.Totals(p.Now)
	p.raise(g, Warning{
		Message: blockedInPoll, Stack: site.Stack, weight: float64(total.Waited),
		Evidence: fmt.Sprintf("%s on %s, for %s in all", format.Plural(total.Waits+site.Stats.GetWaiters(), "wait"),
			symbol.WaitName(site.Wait), format.Duration(total.Waited)),
	})
}

func blockedPollEnded(p *pass, e *pb.Episode) {
	if g := p.Group(e.GetGroup()); g.GetKind() == pb.Kind_KIND_POLLED {
		p.raise(g, Warning{
			Message: blockedInPoll, Task: e.GetTask(), Stack: p.Stack(e.GetStack()), weight: float64(e.GetLengthNs()),
			Evidence: fmt.Sprintf("a wait on %s took %s", symbol.WaitName(e.GetWait()), episodeLength(e)),
		})
	}
}

func stuckInCall(limit time.Duration, wait pb.Wait) string {
	if wait == pb.Wait_WAIT_CGO {
		return "task spent " + format.Duration(limit) + " in one cgo call"
	}
	return "task spent " + format.Duration(limit) + " in one system call"
}

func calleeOf(stack symbol.Stack) string {
	if i := slices.Index(stack, stack.Location()); len(stack) > 0 {
		return symbol.Short(stack[max(i-1, 0)].Function)
	}
	return "a call"
}

// waitingCalls are those whose purpose is to wait for an event, a signal, a child or a user.
var waitingCalls = regexp.MustCompile(`^(os/signal\.|os\.\(\*Process\)\.|fmt\.Scan|golang\.org/x/term\.)|` +
	`(?i)[._](epoll_?p?wait2?|kevent|p?poll|p?select|wait4|waitid|waitpid|accept4?|sigwait\w*|io_?uring_?(enter|wait)\w*|WaitFor\w+Objects?|GetQueuedCompletionStatus\w*|ReadConsole)$`)

func waitsByDesign(stack symbol.Stack, waiters int64) bool {
	location := slices.Index(stack, stack.AppLocation())
	if slices.ContainsFunc(stack[:max(location, 0)], func(f *symbol.Frame) bool { return waitingCalls.MatchString(f.Function) }) ||
		stack.Has("os/signal.", "os.(*Process).") {
		return true
	}
	// The trace does not have the descriptor. Files that can keep a reader waiting
	// go through the network poller, except standard input, which has one reader.
	return waiters == 1 && stack.Has("os.(*File).Read", "os.(*File).WriteTo") && !stack.Has("os.ReadFile", "os.(*File).ReadAt", "os.(*File).ReadDir")
}
