package warn

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
)

func deadlock(p *pass) {
	limit := p.config.Thresholds.Deadlock.Wait.Duration
	var stuck []*store.Site
	for site := range p.sites(symbol.IsLock) {
		if site.Longest(p.Now) >= limit && p.Now-time.Duration(site.Stats.GetLastWakeNs()) >= limit {
			stuck = append(stuck, site)
		}
	}
	// The tasks in the cycle were stuck first, and are few. Others only queue behind them.
	slices.SortStableFunc(stuck, func(a, b *store.Site) int {
		return cmp.Or(cmp.Compare(b.Longest(p.Now), a.Longest(p.Now)), cmp.Compare(a.Stats.GetWaiters(), b.Stats.GetWaiters()))
	})
	for i, site := range stuck {
		w := Warning{
			Message: "task has waited " + format.Duration(limit) + " for a lock that is not being released",
			Task:    site.Stats.GetOldestTask(), Stack: site.Stack, weight: float64(-i),
			Evidence: fmt.Sprintf("%s on %s, the longest for %s", format.Plural(site.Stats.GetWaiters(), "task"),
				symbol.WaitName(site.Wait), longestWait(p, site)),
		}
		if len(stuck) > 1 {
			other := stuck[0]
			if i == 0 {
				other = stuck[1]
			}
			w.Cause = blame(p, other.Group, "is also stuck on a lock", other.Stack)
			w.Related, w.RelatedAs = other.Stack, "Where the other is stuck"
		}
		p.raise(p.Group(site.Group), w)
	}
}
