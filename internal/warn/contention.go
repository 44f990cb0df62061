package warn

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const (
	// minQueue is the least average number of waiters that makes a queue.
	minQueue = 0.8
	// A server's group may be mostly idle connections. With a crowd at one lock, or
	// long waits, the waiting is set against only the time that they had work to do.
	crowd      = 20
	longWait   = 10 * time.Millisecond
	crowdShare = 0.9
)

func contention(p *pass) {
	limits := p.config.Thresholds.Contention
	for site, g := range p.sites(symbol.IsLock) {
		recent := site.Recent(p.Now, limits.Window.Duration)
		queue := format.Share(recent.Waited, recent.At)
		// A lock that is not released is for the deadlock rule to judge, and a Once makes tasks wait only once.
		if recent.At < limits.Window.Duration || queue < minQueue || recent.Waits == 0 ||
			isStranded(p, site, limits.Window.Duration/2) || site.Stack.Has("sync.(*Once).") {
			continue
		}
		group := g.Recent(p.Now, limits.Window.Duration)
		share, working := format.Share(recent.Waited, group.Total()), group.Total()-group.Time[measure.Idle]+recent.Waited
		hurts := queue >= crowd || recent.Waited/time.Duration(recent.Waits) >= longWait
		if share < limits.Share.Fraction && (!hurts || format.Share(recent.Waited, working) < max(crowdShare, limits.Share.Fraction)) {
			continue
		}
		w := Warning{
			Message: "tasks queue at one lock", Task: site.Stats.GetOldestTask(), Stack: site.Stack, weight: queue,
			Evidence: fmt.Sprintf("%s tasks wait on %s%s on average, for %s of the group's time", format.Rate(queue),
				symbol.WaitName(site.Wait), placed(" at ", site.Stack), format.Percent(min(share, 1))),
		}
		holder := holderOf(p, site)
		if release := p.Stack(holder.GetStack()); release != nil {
			w.Cause = blame(p, holder.GetGroup(), "holds it longest, and releases it", release)
			w.Stack, w.Related, w.RelatedAs = release, site.Stack, "Where they wait"
		}
		p.raise(g, w)
	}
}

// holderOf returns who kept the waiters at a lock waiting longest, or nil. Waiters
// hand the lock on to each other, so the most frequent waker is often a victim.
func holderOf(p *pass, site *store.Site) *pb.Waker {
	if len(site.Stats.GetWakers()) == 0 {
		return nil
	}
	holder := slices.MaxFunc(site.Stats.GetWakers(), func(a, b *pb.Waker) int { return cmp.Compare(a.GetHeldNs(), b.GetHeldNs()) })
	if site.Wait != pb.Wait_WAIT_RWMUTEX_READ {
		return holder
	}
	// Readers also queue behind a writer that is itself waiting for a slow reader.
	for _, id := range p.Group(holder.GetGroup()).Sites {
		if write := p.Site(id); write.Wait == pb.Wait_WAIT_RWMUTEX_WRITE && 2*int64(write.Totals(p.Now).Waited) > holder.GetHeldNs() {
			if behind := holderOf(p, write); behind.GetGroup() != holder.GetGroup() {
				return cmp.Or(behind, holder)
			}
		}
	}
	return holder
}
