package warn

import (
	"cmp"
	"fmt"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func neverYielded(p *pass) {
	limit := p.config.Thresholds.NeverYielded.Poll.Duration
	message := "task did not yield for " + format.Duration(limit)
	for t := range p.Polling() {
		g, length := p.Group(t.Group), t.OwnPoll(p.Now)
		if !p.judges(g) {
			continue
		}
		if length >= limit {
			stack := p.Stack(cmp.Or(t.HotStack, t.Stack))
			p.raise(g, Warning{
				Message: message, Task: t.ID, Stack: stack, weight: float64(length),
				Evidence: "busy for " + format.AtLeast(t.PollPartial, format.Duration(length)) + " so far" + mostlyAt(stack),
			})
		} else if old := p.standing(g); old != nil && old.Task == t.ID && t.PollPartial && !t.Excused {
			// A gap cut the poll short, and the task has not been seen to yield since.
			p.raise(g, *old)
		}
	}
	spinningOnCalls(p, limit, message)
	for e := range p.justEnded(pb.EpisodeKind_EPISODE_KIND_POLL, limit) {
		length, stack := time.Duration(e.GetLengthNs()), p.Stack(e.GetStack())
		p.raise(p.Group(e.GetGroup()), Warning{
			Message: message, Task: e.GetTask(), Stack: stack, weight: float64(length),
			Evidence: fmt.Sprintf("one poll took %s%s", episodeLength(e), mostlyAt(stack)),
		})
	}
}

// emptyCall is too short for a system call to have moved any data.
const emptyCall = 3 * time.Microsecond

// spinningOnCalls finds a loop that retries a call, such as a read at the end of a file. The runtime
// takes its processor during one call or another, which ends the poll, though the task never chose to wait.
func spinningOnCalls(p *pass, limit time.Duration, message string) {
	const minCalls = 50_000
	for t := range p.Changed() {
		if t.State == measure.Idle || t.State == measure.Done || t.Excused || t.Counters(p.Now).Time[measure.Syscall] < limit/4 {
			continue
		}
		change, span := p.Recent(t)
		g, inCalls := p.Group(t.Group), change.Time[measure.Syscall]
		if change.Time[measure.Idle] > span/100 || change.SelfWakes > 0 || inCalls < change.Time[measure.Running]/4 ||
			inCalls+change.Time[measure.Running] < limit || !p.judges(g) {
			continue
		}
		at := p.Stack(t.Stack).Location()
		if old := p.standing(g); old != nil && old.Task == t.ID {
			at = old.Location // it may have been caught elsewhere in its loop
		}
		site := p.busiestSite(g, func(s *store.Site) int64 {
			if s.Wait != pb.Wait_WAIT_SYSCALL || s.Location != at {
				return 0
			}
			return s.Stats.GetWaits()
		})
		if calls := site.Stats.GetWaits(); calls >= minCalls && measure.HistogramOf(site.Stats.GetWaitTimes()).Quantile(0.9) <= emptyCall {
			p.raise(g, Warning{
				Message: message, Task: t.ID, Stack: site.Stack,
				Evidence: fmt.Sprintf("it never waits; %s system calls%s have returned at once", format.Count(calls), placed(" at ", site.Stack)),
			})
		}
	}
}
