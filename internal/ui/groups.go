package ui

import (
	"iter"
	"slices"

	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
)

const groupsTitle = "Groups"

func groupsPage() page {
	id := func(g *store.Group) uint32 { return g.ID }
	cpu := func(v *view, g *store.Group) float64 {
		if recent := g.Recent(v.Now, store.RecentSpan); recent.At > 0 {
			return recent.CPU()
		}
		return g.Totals(v.Now).CPU() // a viewer that comes late has only the whole at first
	}
	counters := func(v *view, g *store.Group) measure.Counters { return groupFigures(v, g).Counters }
	return (&table[*store.Group]{
		name:  groupsTitle,
		empty: "No tasks have been seen here. Press a to show the runtime's too.",
		source: func(v *view) iter.Seq2[uint64, *store.Group] {
			return func(yield func(uint64, *store.Group) bool) {
				for i := range v.Groups {
					if g := &v.Groups[i]; v.lists(g) && g.IsUsed() && !yield(uint64(g.ID), g) {
						return
					}
				}
			}
		},
		target: func(_ *view, g *store.Group) page { return groupTasksPage(g) },
		about:  func(_ *view, g *store.Group) subject { return subject{group: g.ID, frame: g.Location} },
		columns: slices.Concat([]column[*store.Group]{
			nameColumn(id),
			kindColumn(id, 9),
			{name: "live", width: 5, number: func(_ *view, g *store.Group) float64 { return float64(g.Census().Live()) }},
			{name: "spawned", rank: 6, number: func(v *view, g *store.Group) float64 { return float64(groupFigures(v, g).Spawned) }},
			{name: "cpu", unit: percent, width: 5, number: cpu},
			{name: "trend", unit: percent, width: 10, rank: 1, number: cpu, cell: func(_ *view, g *store.Group, width int) line {
				return styled(sparkline(cpuTrend(g), width, 0.05), good)
			}},
			{
				name: "share", unit: percent, width: 10, rank: 1,
				number: func(v *view, g *store.Group) float64 {
					c := counters(v, g)
					return float64(c.Time[measure.Running]) / float64(max(c.Total(), 1))
				},
				cell: func(v *view, g *store.Group, width int) line { return shareBar(new(counters(v, g)), width) },
			},
		}, counterColumns(counters, map[string]int{"busy": 2, "sched": 2, "polls": 2, "longest": 3, "idle": 5, "self": 5, "long": 5, "syscall": 7}),
			[]column[*store.Group]{
				{name: "location", width: 16, grow: 1, rank: 4, text: func(v *view, g *store.Group) string { return v.place(g.Location) }},
				warnColumn(id, 8),
			}),
	}).sortedBy("cpu")
}

func groupFigures(v *view, g *store.Group) store.GroupSample {
	if v.recent {
		return g.Recent(v.Now, store.RecentSpan)
	}
	return g.Totals(v.Now)
}

func cpuTrend(g *store.Group) []float64 {
	return changes(g.Past(), func(before, after *store.GroupSample) float64 { return after.Since(before).CPU() })
}

// changes measures each step from one sample to the next.
func changes[T any](samples []T, step func(before, after *T) float64) (values []float64) {
	for i := 1; i < len(samples); i++ {
		values = append(values, step(&samples[i-1], &samples[i]))
	}
	return values
}
