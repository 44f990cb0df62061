package warn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func deadlock(p *pass) {
	limit := p.config.Thresholds.Deadlock.Wait.Duration
	var stuck []*store.Site
	for site := range p.sites(symbol.IsLock) {
		if site.Longest(p.Now) >= limit && p.Now-time.Duration(site.Stats.GetLastWakeNs()) >= limit || isStranded(p, site, limit) {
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
		if sender := stuckSender(p, site, limit); sender != nil {
			w.Cause = blame(p, sender.Group, "may hold it, and is stuck in a send", sender.Stack)
			w.Related, w.RelatedAs = sender.Stack, "Where the other is stuck"
		} else if len(stuck) > 1 {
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

// isStranded finds one stuck lock among many that are taken at the same line. A lock
// serves its oldest waiter first, so those that get past are at other locks. Across a
// gap, the same task may have been found in two different waits.
func isStranded(p *pass, site *store.Site, limit time.Duration) bool {
	return site.Strands(p.Now, limit) && p.Now-p.Resumed >= limit
}

// stuckSender returns a send that has been stuck as long, in a method of the same type or a function of the same package.
func stuckSender(p *pass, lock *store.Site, limit time.Duration) *store.Site {
	owner := func(s *store.Site) string { return s.Location.Function[:strings.LastIndex(s.Location.Function, ".")+1] }
	for i := range p.Sites {
		send := &p.Sites[i]
		if send.Wait == pb.Wait_WAIT_CHAN_SEND && send.Location != nil && lock.Location != nil && owner(send) == owner(lock) &&
			send.Stats.GetWaiters() == 1 && send.Strands(p.Now, limit-time.Second) {
			return send
		}
	}
	return nil
}
