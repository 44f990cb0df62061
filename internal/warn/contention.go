package warn

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const (
	// minQueue is the least average number of waiters that makes a queue.
	minQueue = 0.8
	// A server's group may be mostly idle connections. With a crowd at one lock,
	// the wait is set against only the time that they had work to do.
	crowd      = 20
	crowdShare = 0.9
)

func contention(p *pass) {
	limits := p.config.Thresholds.Contention
	for site, g := range p.sites(symbol.IsLock) {
		recent := site.Recent(p.Now, limits.Window.Duration)
		queue := format.Share(recent.Waited, recent.At)
		// With no wake at all, it is for the deadlock rule to judge.
		if recent.At < limits.Window.Duration || queue < minQueue || recent.Waits == 0 {
			continue
		}
		group := g.Recent(p.Now, limits.Window.Duration)
		share, working := format.Share(recent.Waited, group.Total()), group.Total()-group.Time[measure.Idle]+recent.Waited
		if share < limits.Share.Fraction && (queue < crowd || format.Share(recent.Waited, working) < max(crowdShare, limits.Share.Fraction)) {
			continue
		}
		w := Warning{
			Message: "tasks queue at one lock", Task: site.Stats.GetOldestTask(), Stack: site.Stack, weight: queue,
			Evidence: fmt.Sprintf("%s wait on %s%s on average, for %s of the group's time", format.Rate(queue),
				symbol.WaitName(site.Wait), placed(" at ", site.Stack), format.Percent(min(share, 1))),
		}
		if wakers := site.Stats.GetWakers(); len(wakers) > 0 {
			// Waiters hand the lock on to each other, so the most frequent waker is often a victim.
			holder := slices.MaxFunc(wakers, func(a, b *pb.Waker) int { return cmp.Compare(a.GetHeldNs(), b.GetHeldNs()) })
			if release := p.Stack(holder.GetStack()); release != nil {
				w.Cause = blame(p, holder.GetGroup(), "holds it longest, and releases it", release)
				w.Stack, w.Related, w.RelatedAs = release, site.Stack, "Where they wait"
			}
		}
		p.raise(g, w)
	}
}
