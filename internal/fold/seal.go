package fold

import (
	"github.com/goconsole/goconsole/internal/measure"
)

// seal totals the groups and sites at the end of a generation. One pass over
// the live tasks here costs less than keeping the totals right at every event,
// and far less than the runtime's own pass over them.
func (f *Fold) seal() {
	f.claimKeepalives()
	f.giveLateNames()
	f.reviewJobs()
	for _, g := range f.groups.all {
		g.total, g.census, g.spawned, g.assisting = g.departed, measure.Census{}, g.departedSpawns, 0
		g.work.reset()
		for i := range g.origins {
			g.origins[i].live = 0
		}
	}
	for _, s := range f.sites.all {
		if s.waits != s.sealedWaits {
			s.version = f.version
		}
		s.sealedWaits, s.waiters, s.waiting, s.oldest, s.oldestSince = s.waits, 0, 0, 0, 0
	}
	clear(f.process.procRunning[:])
	f.blind = 0
	for _, t := range f.tasks.From(1) {
		if t.id != 0 {
			if t.isBlind() {
				f.placeBlind(t)
			}
			f.sealTask(t)
			f.sealWait(t)
		}
	}
	for _, j := range f.jobs.slots.From(0) {
		if j.id != 0 {
			f.sealTask(&j.task)
			j.group.work.count(j)
		}
	}
	f.notable.seal()
}

func (f *Fold) sealTask(t *task) {
	t.flags |= sealed
	g, counters := t.group, t.countersAt(f.now)
	t.addTo(&g.total, &counters, f.now)
	if g.location == 0 && !t.stack.inLauncher && !g.vague {
		g.location = t.stack.locationID
	}
	g.census[t.state]++
	g.version = max(g.version, t.version)
	if t.lineage != nil {
		g.spawned++
		g.origin(t.lineage).live++
	}
	if t.has(assisting) {
		g.assisting++
	}
	if t.state == measure.Running {
		f.process.procRunning[t.proc] += f.now - t.since
		g.version = f.version // its longest poll may be growing
	}
}

func (f *Fold) sealWait(t *task) {
	s := t.site
	if s == nil {
		return
	}
	if s.group != t.waitsAs && s.group != nil {
		s.version = f.version
		s = f.site(t, s.stack, s.wait)
		t.site = s
	}
	s.waiters++
	s.waiting += f.now - t.since
	s.version = max(s.version, t.version)
	if s.oldest == 0 || t.since < s.oldestSince {
		s.oldest, s.oldestSince = t.id, t.since
	}
}
