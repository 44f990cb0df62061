package warn

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// fewExits is the share of a group's growth up to which its exits count as almost none.
const fewExits = 0.1

func leak(p *pass) {
	for g := range p.groups() {
		if change, ok := growth(p, g, p.config.Thresholds.Leak); ok && hardlyExit(change) {
			p.raise(g, growthWarning(p, g, change, "tasks keep being started, and almost none exit"))
		} else if ok && someNeverExit(p, g, change) {
			p.raise(g, growthWarning(p, g, change, "tasks keep being started, and some never exit"))
		}
	}
}

func hardlyExit(change store.GroupSample) bool {
	return float64(change.Exited) <= fewExits*float64(change.Live)
}

// someNeverExit is the leak on an error path: the others exit, and the growth is all stranded at one line.
func someNeverExit(p *pass, g *store.Group, change store.GroupSample) bool {
	site := p.busiestSite(g, waiters)
	return float64(waiters(site)) >= (1-fewExits)*float64(change.Live) && site.Strands(p.Now, change.At*2/3)
}

func waiters(s *store.Site) int64 { return s.Stats.GetWaiters() }

// size leaves out queued jobs, which are queue-backlog's concern.
func size(g *store.Group, s *store.GroupSample) int64 {
	if g.GetKind() == pb.Kind_KIND_JOB {
		return s.Active
	}
	return s.Live
}

func sizeNow(g *store.Group) int64 {
	return size(g, &store.GroupSample{Live: g.Census().Live(), Active: g.Stats.GetWork().GetActive()})
}

// growth returns the change in g if it has grown steadily and enough. It looks
// over a longer window too, for a leak that is slow or comes in batches.
func growth(p *pass, g *store.Group, limits Growth) (store.GroupSample, bool) {
	now := sizeNow(g)
	if now < limits.Growth.N || len(g.Past()) == 0 {
		return store.GroupSample{}, false
	}
	for _, window := range [...]time.Duration{limits.Window.Duration, 4 * limits.Window.Duration} {
		then := g.Before(p.Now - window)
		if grown, span := now-size(g, then), p.Now-then.At; span >= window && grown >= limits.Growth.N && rises(p, g, span, now) {
			change := g.Totals(p.Now).Since(then)
			change.Live = grown
			return change, true
		}
	}
	return store.GroupSample{}, false
}

// rises reports whether g grew through each third of span, to its size now. The troughs must
// rise, so that bursts which drain do not count, and so must the last third
// itself, so that a pool which has filled does not.
func rises(p *pass, g *store.Group, span time.Duration, now int64) bool {
	low, high := [3]int64{math.MaxInt64, math.MaxInt64, math.MaxInt64}, [3]int64{}
	past := g.Past()
	for i := len(past) - 1; i >= 0 && p.Now-past[i].At <= span; i-- {
		third, n := min(int(3*(span-p.Now+past[i].At)/span), 2), size(g, &past[i])
		low[third], high[third] = min(low[third], n), max(high[third], n)
	}
	return low[0] < low[1] && low[1] < low[2] && high[0] < low[2] && high[1] < now && low[2] < now
}

func growthWarning(p *pass, g *store.Group, change store.GroupSample, message string) Warning {
	site := p.busiestSite(g, waiters)
	w := Warning{
		Message: message, Task: site.Stats.GetOldestTask(), Stack: site.Stack,
		Evidence: fmt.Sprintf("%s alive, up %s in %s, in which %s exited", format.Count(sizeNow(g)),
			format.Count(change.Live), format.Duration(change.At), format.Count(change.Exited)),
	}
	if site.ID != 0 {
		w.Evidence += fmt.Sprintf("; %s wait on %s%s", format.Count(site.Stats.GetWaiters()), symbol.WaitName(site.Wait), placed(" at ", site.Stack))
	}
	if origins := g.Stats.GetOrigins(); len(origins) > 0 {
		origin := slices.MaxFunc(origins, func(a, b *pb.Origin) int { return cmp.Compare(a.GetLive(), b.GetLive()) })
		w.Related, w.RelatedAs = p.Stack(cmp.Or(origin.GetAppStack(), origin.GetStack())), "Where they were started"
	}
	callers := w.Related
	for len(callers) > 1 && callers[0].Launches() {
		callers = callers[1:]
	}
	if start := callers.AppLocation(); start != nil {
		w.Cause = "started by " + symbol.Short(start.Function) + " at " + start.Place()
		// Where they wait is the better clue only if it is in the application's own code.
		if w.Location = w.Stack.AppLocation(); w.Location == nil || w.Location.Code < start.Code {
			w.Location = start
		}
	}
	return w
}
