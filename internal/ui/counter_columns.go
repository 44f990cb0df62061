package ui

import (
	"github.com/goconsole/goconsole/internal/measure"
)

// counterColumns are the same for tasks and groups. ranks gives each its rank, by name.
func counterColumns[R any](counters func(*view, R) measure.Counters, ranks map[string]int) []column[R] {
	timeIn := func(name string, state measure.State) column[R] {
		return column[R]{name: name, unit: duration, width: 6, number: func(v *view, r R) float64 { return float64(counters(v, r).Time[state]) }}
	}
	columns := []column[R]{
		timeIn("busy", measure.Running),
		timeIn("sched", measure.Scheduled),
		timeIn("idle", measure.Idle),
		timeIn("syscall", measure.Syscall),
		{name: "polls", width: 5, number: func(v *view, r R) float64 { return float64(counters(v, r).Polls) }},
		{name: "self", width: 5, number: func(v *view, r R) float64 { return float64(counters(v, r).SelfWakes) }},
		{name: "long", number: func(v *view, r R) float64 { return float64(counters(v, r).LongPolls) }},
		{
			name: "longest", unit: duration, number: func(v *view, r R) float64 { return float64(counters(v, r).LongestPoll) },
			// A maximum cannot be narrowed to the last seconds.
			absent: func(v *view) bool { return v.recent || isTokio(v) },
		},
	}
	for i := range columns {
		c := &columns[i]
		if c.rank = ranks[c.name]; c.name == "syscall" || c.name == "long" {
			c.absent = isTokio
		}
	}
	return columns
}

func nameColumn[R any](group func(R) uint32) column[R] {
	return column[R]{
		name: "name", width: 22, grow: 3,
		text: func(v *view, r R) string { return v.Group(group(r)).GetName() },
		cell: func(v *view, r R, _ int) line { return v.name(group(r)) },
	}
}

func kindColumn[R any](group func(R) uint32, rank int) column[R] {
	return column[R]{name: "kind", width: 9, rank: rank, text: func(v *view, r R) string { return v.Group(group(r)).KindName() }}
}

func warnColumn[R any](group func(R) uint32, rank int) column[R] {
	return column[R]{
		name: "warn", width: 13, grow: 1, rank: rank,
		text: func(v *view, r R) string { return v.kinds[group(r)] },
		cell: func(v *view, r R, _ int) line { return styled(v.kinds[group(r)], alarm) },
	}
}

func isTokio(v *view) bool { return v.Target.GetTokio() }
func isGo(v *view) bool    { return !isTokio(v) }
