package ui

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

type waitKey struct {
	name     string
	location symbol.Frame
}

// waitRow is one kind of wait at one line, over all the groups that wait there.
type waitRow struct {
	waitKey
	sites           []*store.Site
	waiters, waits  int64
	waited, longest time.Duration
	times           measure.Histogram
	// wakers is in order of the waits ended, or for a lock of the time held.
	wakers []*pb.Waker
}

func keyOf(site *store.Site) waitKey {
	return waitKey{site.Name(), *cmp.Or(site.Location, &symbol.Frame{})}
}

func (r *waitRow) add(v *view, site *store.Site) {
	total := site.Totals(v.Now)
	r.sites, r.wakers = append(r.sites, site), append(r.wakers, site.Stats.GetWakers()...)
	r.waiters, r.waits, r.waited = r.waiters+site.Stats.GetWaiters(), r.waits+total.Waits, r.waited+total.Waited
	r.longest = max(r.longest, site.Longest(v.Now))
	r.times.Add(site.Stats.GetWaitTimes())
	slices.SortStableFunc(r.wakers, func(a, b *pb.Waker) int {
		if symbol.IsLock(site.Wait) {
			return cmp.Compare(b.GetHeldNs(), a.GetHeldNs())
		}
		return cmp.Compare(b.GetCount(), a.GetCount())
	})
}

func waitRows(v *view) iter.Seq2[uint64, *waitRow] {
	byKey := map[waitKey]*waitRow{}
	for i := range v.Sites {
		site := &v.Sites[i]
		if site.Stats.GetWaiters()+site.Stats.GetWaits()+site.Stats.GetResourceCount() == 0 || site.Group != 0 && !v.lists(v.Group(site.Group)) {
			continue
		}
		if byKey[keyOf(site)] == nil {
			byKey[keyOf(site)] = &waitRow{waitKey: keyOf(site)}
		}
		byKey[keyOf(site)].add(v, site)
	}
	return func(yield func(uint64, *waitRow) bool) {
		for _, row := range byKey {
			if !yield(uint64(row.sites[0].ID), row) {
				return
			}
		}
	}
}

func (r *waitRow) longestText(v *view) string {
	return format.AtLeast(v.Now-r.longest <= v.Resumed, format.Duration(r.longest))
}

func waitsPage() page {
	type row = *waitRow
	quantile := func(name string, rank int, q float64) column[row] {
		return column[row]{
			name: name, unit: duration, width: 6, rank: rank, number: func(_ *view, r row) float64 { return float64(r.times.Quantile(q)) },
			blank: func(r row) bool { return r.times.Count() == 0 },
		}
	}
	return (&table[row]{
		name:   "Waits",
		empty:  "No task has been seen to wait.",
		source: waitRows,
		target: func(_ *view, r row) page { return waitPage(r.waitKey) },
		about: func(_ *view, r row) subject {
			return subject{group: r.sites[0].Group, frame: r.sites[0].Location, text: r.sites[0].Stack.Lines()}
		},
		columns: []column[row]{
			{name: "wait", width: 13, text: func(_ *view, r row) string { return r.name }},
			{name: "location", width: 18, grow: 1, text: func(_ *view, r row) string { return r.location.Place() }},
			{name: "function", width: 20, grow: 2, rank: 3, absent: isTokio, text: func(_ *view, r row) string { return symbol.Short(r.location.Function) }},
			{name: "resources", absent: isGo, number: func(_ *view, r row) float64 { return float64(r.sites[0].Stats.GetResourceCount()) }},
			{name: "waiters", number: func(_ *view, r row) float64 { return float64(r.waiters) }},
			{
				name: "longest", unit: duration, rank: 2, number: func(_ *view, r row) float64 { return float64(r.longest) },
				cell: func(v *view, r row, _ int) line { return styled(r.longestText(v), plain) }, blank: func(r row) bool { return r.waiters == 0 },
			},
			{name: "waits", width: 5, rank: 2, number: func(_ *view, r row) float64 { return float64(r.waits) }},
			{name: "waited", unit: duration, rank: 4, number: func(_ *view, r row) float64 { return float64(r.waited) }},
			quantile("p50", 1, .5),
			quantile("p99", 1, .99),
			{name: "woken-by", width: 18, grow: 2, rank: 1, absent: isTokio, text: func(v *view, r row) string {
				if len(r.wakers) == 0 {
					return ""
				}
				return v.wakerName(r.wakers[0])
			}},
		},
	}).sortedBy("waiters")
}

func waitPage(key waitKey) page {
	return &document{name: key.name + " " + key.location.Place(), write: func(s *sheet) {
		r := waitRow{waitKey: key}
		for i := range s.Sites {
			if site := &s.Sites[i]; site.Stats != nil && keyOf(site) == key {
				r.add(s.view, site)
			}
		}
		if r.sites == nil {
			s.lines(styled("Nothing has waited here. Esc goes back.", dim))
			return
		}
		waiting := styled(format.Plural(r.waiters, "task"), plain)
		if r.waiters > 0 {
			waiting = waiting.add(", the longest for "+r.longestText(s.view), plain)
		}
		s.field("waiting", waiting)
		s.link(func() page {
			return taskTable("Waiters", func(v *view, t *store.Task) bool { return t.Site != 0 && keyOf(v.Site(t.Site)) == key })
		})
		s.field("ended", styled(format.Plural(r.waits, "wait")+"; "+format.Duration(r.waited)+" spent here in all", plain))
		if r.sites[0].Wait == pb.Wait_WAIT_RESOURCE {
			s.resources(r.sites[0].Stats)
		} else {
			s.heading("Who waits")
			for _, site := range r.sites {
				s.indented(s.name(site.Group).add("  "+format.Count(site.Stats.GetWaiters())+" now", dim))
				s.linkToTask(0, site.Group)
			}
		}
		s.wakers("Who ends the waits", r.wakers, symbol.IsLock(r.sites[0].Wait))
		s.heading("Wait times")
		s.indented(histogram(&r.times, min(s.width-4, 64))...)
		s.stack("The first stack seen here", r.sites[0].Stack)
	}}
}

// resources lists tokio's, each with its async ops.
func (s *sheet) resources(stats *pb.SiteStats) {
	s.heading(fmt.Sprintf("Resources (%d of %d)", len(stats.GetResources()), stats.GetResourceCount()))
	age := func(created int64) string { return format.Duration(s.Now - time.Duration(created)) }
	for _, r := range stats.GetResources() {
		s.indented(styled("made "+age(r.GetCreatedNs())+" ago  ", dim).add(r.GetAttributes(), plain))
		for _, op := range r.GetOperations() {
			l := blanks(2).add(op.GetSource(), bold).add(fmt.Sprintf(" for %s, %s, busy %s  %s", age(op.GetCreatedNs()),
				format.Plural(op.GetPolls(), "poll"), format.Duration(time.Duration(op.GetBusyNs())), op.GetAttributes()), plain)
			if t := s.Task(op.GetTask()); t != nil {
				l = l.add("  by ", dim).join(s.name(t.Group))
			}
			s.indented(l)
			s.linkToTask(op.GetTask(), 0)
		}
	}
}
