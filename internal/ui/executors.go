package ui

import (
	"iter"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

type executorRow struct {
	store.Executor
	now, recent store.GroupSample
	work        *pb.WorkStats
}

func executorsPage() page {
	type row = *executorRow
	// A channel has no workers, so those columns are blank for it.
	figure := func(name string, u unit, rank int, value func(row) float64) column[row] {
		return column[row]{
			name: name, unit: u, rank: rank, width: 5, number: func(_ *view, r row) float64 { return value(r) },
			blank: func(r row) bool { return r.Channel() != nil || u == duration && value(r) == 0 },
		}
	}
	quantile := func(name string, rank int, of func(*pb.WorkStats) *pb.Histogram, q float64) column[row] {
		return figure(name, duration, rank, func(r row) float64 { return float64(measure.HistogramOf(of(r.work)).Quantile(q)) })
	}
	outcome := func(name string, rank int, of func(*pb.WorkStats) int64) column[row] {
		return figure(name, count, rank, func(r row) float64 { return float64(of(r.work)) })
	}
	trend := func(name string, rank int, value func(before, after *store.GroupSample) float64) column[row] {
		return column[row]{
			name: name, width: 10, rank: rank,
			number: func(_ *view, r row) float64 { return value(new(r.now.Since(&r.recent)), &r.now) },
			cell: func(_ *view, r row, width int) line {
				return styled(sparkline(changes(r.Past(width+1), value), width, max(float64(r.Channel().GetCapacity()), 1)), accent)
			},
		}
	}
	return (&table[row]{
		name:   "Executors",
		empty:  "No executor or watched channel has been seen. Wrap a pool with instrument.Executor, or call instrument.WatchChannel.",
		source: executorRows,
		target: func(_ *view, r row) page {
			if r.Channel() != nil {
				return nil
			}
			name := r.Name
			return taskTable(name, func(v *view, t *store.Task) bool {
				return v.Group(t.Group).GetExecutor() == name && v.Group(t.Group).Stats.GetWork() != nil
			})
		},
		columns: []column[row]{
			{name: "name", width: 14, grow: 1, text: func(_ *view, r row) string { return r.Name }, cell: func(v *view, r row, _ int) line {
				for _, g := range r.Groups {
					if v.kinds[g.ID] != "" {
						return styled("! "+r.Name, alarm)
					}
				}
				return styled(r.Name, plain)
			}},
			{name: "kind", width: 7, rank: 3, text: func(_ *view, r row) string { return r.Groups[0].KindName() }},
			figure("busy", count, 0, func(r row) float64 { return float64(r.now.Active) }),
			trend("workers", 5, func(_, s *store.GroupSample) float64 { return float64(s.Active) }),
			{name: "queued", width: 9, number: func(_ *view, r row) float64 { return float64(r.now.Queued) }, cell: func(_ *view, r row, _ int) line {
				l := styled(format.Count(r.now.Queued), plain)
				if channel := r.Channel(); channel != nil {
					l = l.add("/"+format.Count(channel.GetCapacity()), dim)
				}
				return l
			}},
			trend("depth", 1, func(_, s *store.GroupSample) float64 { return float64(s.Queued) }),
			figure("done/s", rate, 0, func(r row) float64 { return r.recent.PerSecond(r.recent.Finished) }),
			trend("rate", 4, func(before, after *store.GroupSample) float64 {
				change := after.Since(before)
				return change.PerSecond(change.Finished)
			}),
			quantile("wait-p50", 2, (*pb.WorkStats).GetQueueTimes, .5),
			quantile("wait-p99", 1, (*pb.WorkStats).GetQueueTimes, .99),
			quantile("run-p50", 2, (*pb.WorkStats).GetRunTimes, .5),
			quantile("run-p99", 1, (*pb.WorkStats).GetRunTimes, .99),
			outcome("failed", 4, (*pb.WorkStats).GetFailed),
			outcome("cancelled", 6, (*pb.WorkStats).GetCancelled),
			outcome("panicked", 6, (*pb.WorkStats).GetPanicked),
			outcome("dropped", 6, (*pb.WorkStats).GetDropped),
		},
	}).sortedBy("queued")
}

func executorRows(v *view) iter.Seq2[uint64, *executorRow] {
	return func(yield func(uint64, *executorRow) bool) {
		for _, e := range v.Executors() {
			if !yield(uint64(e.Groups[0].ID), &executorRow{e, e.Totals(v.Now), e.Recent(v.Now, store.RecentSpan), e.Work()}) {
				return
			}
		}
	}
}
