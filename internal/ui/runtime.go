package ui

import (
	"fmt"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// step measures the process between two samples.
type step = func(before, after *store.Sample) float64

func runtimePage() page {
	return &document{name: "Runtime", write: func(s *sheet) {
		if len(s.History) < 2 {
			s.lines(styled("The first figures come after a second of tracing.", dim))
			return
		}
		s.lines(styled("", plain).fit(seriesLabel).join(styled("now", bold).alignRight(9)).join(styled("peak", bold).alignRight(9)).
			add("  each bar is about a second of observed time", dim))
		s.schedulerSeries()
		s.taskSeries()
		s.collectorSeries()
	}}
}

const seriesLabel = 18

// series draws one figure over time. floor is the least value that fills a bar.
func (s *sheet) series(label string, write func(float64) string, floor float64, measure step) {
	width := max(s.width-seriesLabel-20, 1)
	values := changes(s.History[max(0, len(s.History)-width-1):], measure)
	s.lines(styled("  "+label, plain).fit(seriesLabel).
		join(styled(write(values[len(values)-1]), plain).alignRight(9)).
		join(styled(write(slices.Max(values)), dim).alignRight(9)).
		add("  "+sparkline(values, len(values), floor), accent))
}

func perSecond(total func(*store.Sample) int64) step {
	return func(before, after *store.Sample) float64 {
		return store.GroupSample{At: after.At - before.At}.PerSecond(total(after) - total(before))
	}
}

func runtimeRate(total func(*pb.Runtime) int64) step {
	return perSecond(func(s *store.Sample) int64 { return total(s.Runtime) })
}

func gauge(value func(*pb.Runtime) int64) step {
	return func(_, s *store.Sample) float64 { return float64(value(s.Runtime)) }
}

// shareOfTime writes nanoseconds a second as a percentage.
func shareOfTime(v float64) string { return format.Percent(v / float64(time.Second)) }

func (s *sheet) schedulerSeries() {
	if s.Runtime.GetProcs() == 0 {
		return
	}
	s.lines(styled("Processors", bold))
	for p := range s.Runtime.GetProcBusyNs() {
		s.series(fmt.Sprint("P", p), shareOfTime, float64(time.Second), runtimeRate(func(r *pb.Runtime) int64 {
			if busy := r.GetProcBusyNs(); p < len(busy) {
				return busy[p]
			}
			return 0
		}))
	}
	s.lines(styled("Scheduler", bold))
	// Time spent scheduled, over time, is the average number in the queues.
	s.series("run queue", func(v float64) string { return format.Rate(v / float64(time.Second)) }, float64(time.Second),
		perSecond(func(s *store.Sample) int64 { return int64(s.Totals.Time[measure.Scheduled]) }))
	for _, q := range []float64{.5, .99} {
		s.series(fmt.Sprint("delay p", 100*q), duration.format, 1e4, func(before, after *store.Sample) float64 {
			delays := measure.HistogramOf(after.Runtime.GetSchedTimes())
			delays.Sub(measure.HistogramOf(before.Runtime.GetSchedTimes()))
			return float64(delays.Quantile(q))
		})
	}
	s.series("delay max", duration.format, 1e4, func(_, s *store.Sample) float64 { return float64(s.SchedMax) })
	s.series("active threads", count.format, 1, gauge((*pb.Runtime).GetThreads))
	s.series("parks/s", format.Rate, 1, runtimeRate((*pb.Runtime).GetParks))
	s.series("migrations/s", format.Rate, 1, runtimeRate((*pb.Runtime).GetMigrations))
}

func (s *sheet) taskSeries() {
	s.lines(styled("Tasks", bold).add(", hidden ones included", dim))
	for state := range measure.Done {
		s.series(state.String(), count.format, 1, func(_, s *store.Sample) float64 { return float64(s.Census[state]) })
	}
	s.series("spawns/s", format.Rate, 1, perSecond(func(s *store.Sample) int64 { return s.Totals.Spawned }))
	s.series("exits/s", format.Rate, 1, perSecond(func(s *store.Sample) int64 { return s.Totals.Exited }))
}

func (s *sheet) collectorSeries() {
	if s.Runtime.GetProcs() == 0 {
		return
	}
	s.lines(styled("Garbage collector", bold).add(fmt.Sprintf(", %s and %s", format.Plural(s.Runtime.GetGcCycles(), "cycle"),
		format.Plural(s.Runtime.GetGcPauses(), "pause")), dim))
	s.series("cycles/s", format.Rate, 1, runtimeRate((*pb.Runtime).GetGcCycles))
	s.series("paused", shareOfTime, 1e7, runtimeRate((*pb.Runtime).GetGcPauseNs))
	s.series("assists", format.Percent, 0.1, func(before, after *store.Sample) float64 {
		change := after.Totals.Since(&before.Totals)
		return min(format.Share(change.Assist, change.Total()-change.Time[measure.Idle]-change.Time[measure.Syscall]), 1)
	})
	// The runtime reports the heap only when it changes.
	size := func(v float64) string {
		if v == 0 {
			return "not seen"
		}
		return format.Bytes(int64(v))
	}
	s.series("heap", size, float64(max(s.Runtime.GetHeapGoalBytes(), 1)), gauge((*pb.Runtime).GetHeapBytes))
	s.series("heap goal", size, 1, gauge((*pb.Runtime).GetHeapGoalBytes))
}
