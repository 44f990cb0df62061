package warn

import (
	"fmt"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// missedWakes is how many a task can sleep through and still be taken to be polling.
const missedWakes = 10

func hotPolling(p *pass) {
	limits := p.config.Thresholds.HotPolling
	for t := range p.Changed() {
		if t.WakeSource() != pb.WakeSource_WAKE_SOURCE_TIMER || t.Excused || t.State == measure.Done || t.Wakes() < limits.Rate.N {
			continue
		}
		// Few tasks get past this, which spares looking up their past. One slow wake does not clear a warning.
		if t.State == measure.Idle && t.InState(p.Now).Seconds()*float64(limits.Rate.N) > missedWakes && p.standing(p.Group(t.Group)) == nil {
			continue
		}
		change, span := p.Recent(t)
		rate, g := store.GroupSample{At: span}.PerSecond(change.Wakes), p.Group(t.Group)
		if span < store.RecentSpan || rate < float64(limits.Rate.N) || !p.judges(g) {
			continue
		}
		// Only the last wake is known to have been a timer's, so the group must agree.
		site := p.busiestSite(g, timerWakes)
		if poll := change.Time[measure.Running] / time.Duration(change.Wakes); poll < limits.Poll.Duration && 2*timerWakes(site) > t.Wakes() && 2*wakesBy(p, g) < timerWakes(site) {
			p.raise(g, Warning{
				Message: "task polls on a timer, and finds next to nothing to do", Task: t.ID, Stack: site.Stack, weight: rate,
				Evidence: fmt.Sprintf("%s wakes a second, with %s of work for each", format.Rate(rate), format.Duration(poll)),
			})
		}
	}
}

func timerWakes(site *store.Site) (n int64) {
	for _, w := range site.Stats.GetWakers() {
		if w.GetSource() == pb.WakeSource_WAKE_SOURCE_TIMER {
			n += w.GetCount()
		}
	}
	return n
}

// wakesBy counts the tasks that g has woken. One that hands on work at each tick is pacing it, and not polling.
func wakesBy(p *pass, g *store.Group) (n int64) {
	for i := range p.Sites {
		for _, w := range p.Sites[i].Stats.GetWakers() {
			if w.GetGroup() == g.ID && !symbol.IsLock(p.Sites[i].Wait) {
				n += w.GetCount()
			}
		}
	}
	return n
}
