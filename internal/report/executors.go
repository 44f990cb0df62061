package report

import (
	"bytes"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Outcomes count runs, each of which is a whole job or one poll.
type Outcomes struct {
	Started   int64       `json:"started"`
	Finished  int64       `json:"finished"`
	Failed    int64       `json:"failed"`
	Cancelled int64       `json:"cancelled"`
	Panicked  int64       `json:"panicked"`
	Dropped   int64       `json:"dropped"`
	QueueWait Percentiles `json:"queue_wait,omitzero"`
	RunTime   Percentiles `json:"run_time,omitzero"`
}

// Percentiles describe a histogram.
type Percentiles struct {
	P50 time.Duration `json:"p50_ns"`
	P90 time.Duration `json:"p90_ns"`
	P99 time.Duration `json:"p99_ns"`
}

// Executor is a wrapped pool, event loop or server.
type Executor struct {
	Name        string  `json:"name"`
	WorkersBusy int64   `json:"workers_busy"`
	Queued      int64   `json:"queued"`
	PerSecond   float64 `json:"finished_per_second"`
	Outcomes
}

// Channel is a watched channel at its last sample.
type Channel struct {
	Name     string `json:"name"`
	Length   int64  `json:"length"`
	Capacity int64  `json:"capacity"`
	Location string `json:"location"`
}

func percentilesOf(now, earlier *pb.Histogram) Percentiles {
	h := measure.HistogramOf(now)
	h.Sub(measure.HistogramOf(earlier))
	return Percentiles{h.Quantile(.5), h.Quantile(.9), h.Quantile(.99)}
}

func outcomesOf(now, earlier *pb.WorkStats) *Outcomes {
	if now == nil {
		return nil
	}
	change := func(count func(*pb.WorkStats) int64) int64 { return max(count(now)-count(earlier), 0) }
	return &Outcomes{
		change((*pb.WorkStats).GetStarted), change((*pb.WorkStats).GetFinished), change((*pb.WorkStats).GetFailed),
		change((*pb.WorkStats).GetCancelled), change((*pb.WorkStats).GetPanicked), change((*pb.WorkStats).GetDropped),
		percentilesOf(now.GetQueueTimes(), earlier.GetQueueTimes()), percentilesOf(now.GetRunTimes(), earlier.GetRunTimes()),
	}
}

func executorsOf(s, base *store.Store) ([]Executor, []Channel) {
	executors, channels, before := []Executor{}, []Channel{}, base.Executors()
	for _, e := range s.Executors() {
		if channel := e.Channel(); channel != nil {
			channels = append(channels, Channel{e.Name, channel.GetLength(), channel.GetCapacity(), e.Groups[0].Location.Path()})
			continue
		}
		var earlier *pb.WorkStats
		if i := slices.IndexFunc(before, func(b store.Executor) bool { return b.Name == e.Name && b.Channel() == nil }); i >= 0 {
			earlier = before[i].Work()
		}
		now, outcomes := e.Totals(s.Now), outcomesOf(e.Work(), earlier)
		executors = append(executors, Executor{e.Name, now.Active, now.Queued, store.GroupSample{At: s.Now - base.Now}.PerSecond(outcomes.Finished), *outcomes})
	}
	return executors, channels
}

func (p Percentiles) text() string {
	if p == (Percentiles{}) {
		return "-"
	}
	return format.Duration(p.P50) + " " + format.Duration(p.P99)
}

func (r *Report) writeExecutors(b *bytes.Buffer) {
	rows := [][]string{{"EXECUTOR", "BUSY", "QUEUED", "DONE/S", "WAIT P50 P99", "RUN P50 P99", "FAILED", "CANCELLED", "PANICKED", "DROPPED"}}
	for _, e := range r.Executors {
		rows = append(rows, []string{
			e.Name, format.Count(e.WorkersBusy), format.Count(e.Queued), format.Rate(e.PerSecond), e.QueueWait.text(), e.RunTime.text(),
			format.Count(e.Failed), format.Count(e.Cancelled), format.Count(e.Panicked), format.Count(e.Dropped),
		})
	}
	if len(rows) > 1 {
		b.WriteString(Table(rows) + "\n")
	}
	rows = [][]string{{"CHANNEL", "LENGTH", "CAPACITY"}}
	for _, c := range r.Channels {
		rows = append(rows, []string{c.Name, format.Count(c.Length), format.Count(c.Capacity)})
	}
	if len(rows) > 1 {
		b.WriteString(Table(rows) + "\n")
	}
}
