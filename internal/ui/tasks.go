package ui

import (
	"iter"
	"slices"
	"strconv"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
)

func tasksPage() page {
	return taskTable("Tasks", func(v *view, t *store.Task) bool { return v.lists(v.Group(t.Group)) })
}

func groupTasksPage(g *store.Group) page {
	id := g.ID
	return taskTable(g.GetName(), func(_ *view, t *store.Task) bool { return t.Group == id })
}

func taskTable(name string, keep func(*view, *store.Task) bool) page {
	group := func(t *store.Task) uint32 { return t.Group }
	total := func(v *view, t *store.Task) float64 { return float64(new(t.Counters(v.Now)).Total()) }
	return (&table[*store.Task]{
		name:  name,
		empty: "No task here is alive. Those that start and end between two updates show only in the totals of their group.",
		source: func(v *view) iter.Seq2[uint64, *store.Task] {
			return func(yield func(uint64, *store.Task) bool) {
				for t := range v.Tasks() {
					if keep(v, t) && (t.State != measure.Done || t.InState(v.Now) < v.retainFor) && !yield(t.ID, t) {
						return
					}
				}
			}
		},
		target: func(_ *view, t *store.Task) page { return taskPage(t.ID) },
		about:  (*view).aboutTask,
		columns: slices.Concat([]column[*store.Task]{
			{
				name: "id", unit: identity, width: 7, number: func(_ *view, t *store.Task) float64 { return float64(t.ID) },
				cell: func(_ *view, t *store.Task, _ int) line { return styled(taskID(t.ID), plain) },
			},
			nameColumn(group),
			kindColumn(group, 9),
			{
				name: "state", width: 9, text: func(_ *view, t *store.Task) string { return t.State.String() },
				cell: func(_ *view, t *store.Task, _ int) line { return styled(t.State.String(), stateStyles[t.State]) },
			},
			{name: "wait", width: 12, rank: 1, text: func(v *view, t *store.Task) string { return v.WaitsOn(t) }},
			{
				name: "for", unit: duration, width: 7, rank: 6,
				number: func(v *view, t *store.Task) float64 { return float64(t.InState(v.Now)) },
				cell:   func(v *view, t *store.Task, _ int) line { return styled(timeInState(v, t), plain) },
			},
			{name: "cpu", unit: percent, width: 5, number: func(v *view, t *store.Task) float64 { return v.CPU(t) }},
			{name: "total", unit: duration, width: 7, rank: 4, number: total, cell: func(v *view, t *store.Task, _ int) line {
				return styled(age(v, t), plain)
			}},
		}, counterColumns(taskFigures, map[string]int{"busy": 1, "sched": 2, "polls": 2, "idle": 4, "longest": 5, "self": 5, "long": 5, "syscall": 7}),
			[]column[*store.Task]{
				{name: "location", width: 16, grow: 1, rank: 3, text: func(v *view, t *store.Task) string { return v.place(v.Location(t)) }},
				{name: "wakers", rank: 5, absent: isGo, number: func(_ *view, t *store.Task) float64 { return float64(t.Wakers) }},
				warnColumn(group, 8),
				{name: "fields", width: 12, grow: 2, rank: 10, text: func(v *view, t *store.Task) string { return v.Extras(t).Fields }},
			}),
	}).sortedBy("cpu")
}

func taskFigures(v *view, t *store.Task) measure.Counters {
	if v.recent {
		change, _ := v.Recent(t)
		return change
	}
	return t.Counters(v.Now)
}

// age is a lower bound for a task that started unseen, or has lived through a gap.
func age(v *view, t *store.Task) string {
	total := new(t.Counters(v.Now)).Total()
	firstSeen := t.Since + t.InState(v.Now) - total
	return format.AtLeast(!t.StartSeen || firstSeen < v.Resumed, format.Duration(total))
}

func timeInState(v *view, t *store.Task) string {
	return format.AtLeast(t.Since <= v.Resumed, format.Duration(t.InState(v.Now)))
}

// taskID shortens the ids of jobs and polled tasks, which start at 10^15.
func taskID(id uint64) string {
	if id < measure.FirstJobID {
		return strconv.FormatUint(id, 10)
	}
	return string("jr"[min(id/measure.FirstJobID, 2)-1]) + strconv.FormatUint(id%measure.FirstJobID, 10)
}
