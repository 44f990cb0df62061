package export

import (
	"context"
	"errors"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/warn"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
)

// instruments makes them, and keeps the list and the errors.
type instruments struct {
	meter metric.Meter
	all   []metric.Observable
	err   error
}

func keep[T metric.Observable](in *instruments, made T, err error) T {
	in.all, in.err = append(in.all, made), errors.Join(in.err, err)
	return made
}

func (in *instruments) counter(name, unit, about string) metric.Int64Observable {
	made, err := in.meter.Int64ObservableCounter("goconsole."+name, metric.WithUnit(unit), metric.WithDescription(about))
	return keep(in, made, err)
}

func (in *instruments) level(name, unit, about string) metric.Int64Observable {
	made, err := in.meter.Int64ObservableUpDownCounter("goconsole."+name, metric.WithUnit(unit), metric.WithDescription(about))
	return keep(in, made, err)
}

func (in *instruments) time(name, about string) metric.Float64Observable {
	made, err := in.meter.Float64ObservableCounter("goconsole."+name, metric.WithUnit("s"), metric.WithDescription(about))
	return keep(in, made, err)
}

func (e *Exporter) registerMetrics(meter metric.Meter) (metric.Registration, error) {
	in := &instruments{meter: meter}
	times := map[int]metric.Float64Observable{
		busyNs:  in.time("task.busy.time", "Time on a processor, while observed."),
		schedNs: in.time("task.sched.time", "Time spent waiting for a processor or a worker, while observed."),
	}
	counts := map[int]metric.Int64Observable{
		polls:     in.counter("task.polls", "{poll}", "Polls begun."),
		selfWakes: in.counter("task.self_wakes", "{wake}", "Wakes of a task by itself."),
		longPolls: in.counter("task.long_polls", "{poll}", "Polls of 10 ms or more."),
		spawned:   in.counter("task.spawned", "{task}", "Tasks seen to start."),
	}
	live := in.level("task.live", "{task}", "Tasks alive, by state.")
	runs := in.counter("executor.runs", "{run}", "Jobs, and polls of polled tasks, that have finished.")
	queued := in.level("executor.queued", "{task}", "Tasks that await a worker.")
	active := in.level("warning.active", "{warning}", "Groups that have a warning, by its kind.")
	elapsed, observed := in.time("elapsed.time", "Time since tracing began."), in.time("observed.time", "How much of it was traced.")
	dropped := in.counter("export.dropped", "{item}", "What was selected for export and left out.")
	share, err := meter.Float64ObservableGauge("goconsole.observed.ratio", metric.WithUnit("1"), metric.WithDescription("The share of time that was traced."))
	if keep(in, share, err); in.err != nil {
		return nil, in.err
	}

	return meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		e.mu.Lock()
		defer e.mu.Unlock()
		m := &e.series
		if m.observed == 0 {
			return nil
		}
		for _, g := range m.groups {
			with := metric.WithAttributeSet(g.attributes)
			for i, instrument := range times {
				o.ObserveFloat64(instrument, time.Duration(g.counts[i]).Seconds(), with)
			}
			for i, instrument := range counts {
				o.ObserveInt64(instrument, g.counts[i], with)
			}
			for state, n := range g.census {
				o.ObserveInt64(live, n, with, metric.WithAttributes(attribute.String("goconsole.task.state", measure.State(state).String())))
			}
			if g.hasWork {
				o.ObserveInt64(runs, g.counts[finished], with)
				o.ObserveInt64(queued, g.queued, with)
			}
		}
		for _, kind := range warn.Kinds() {
			o.ObserveInt64(active, m.active[kind], metric.WithAttributes(attribute.String("goconsole.warning.kind", string(kind))))
		}
		o.ObserveFloat64(elapsed, m.elapsed.Seconds())
		o.ObserveFloat64(observed, m.observed.Seconds())
		o.ObserveFloat64(share, format.Share(m.observed, m.elapsed))
		drop := func(item, reason string, n int64) {
			o.ObserveInt64(dropped, n, metric.WithAttributes(attribute.String("goconsole.export.item", item), attribute.String("goconsole.export.reason", reason)))
		}
		drop("task", "limit", e.spans.droppedTasks+m.unsentTasks)
		drop("episode", "limit", e.spans.droppedEpisodes+m.unsentEpisodes)
		if d := e.providers.Delivery; d != nil {
			drop("span", "undelivered", d.Spans.Lost.Load())
			drop("log", "undelivered", d.Logs.Lost.Load())
			drop("metrics", "undelivered", d.Metrics.Lost.Load())
		}
		return nil
	}, in.all...)
}

// bucketsPerBound joins our buckets into octaves, from 1.5 µs to 17 s.
const (
	bucketsPerBound = 8
	firstBound      = 2
	numBounds       = 24
)

// Produce implements the SDK's metric.Producer. The API has no way to hand over
// a whole histogram, and recording millions of polls one by one is out of the question.
func (e *Exporter) Produce(context.Context) ([]metricdata.ScopeMetrics, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	scope := metricdata.ScopeMetrics{Scope: instrumentation.Scope{Name: Scope}}
	add := func(name, about string, of func(*groupSeries) *measure.Histogram) {
		data := metricdata.Histogram[float64]{Temporality: metricdata.CumulativeTemporality}
		for _, g := range e.series.groups {
			if point := histogramPoint(of(g)); point.Count > 0 {
				point.Attributes, point.StartTime, point.Time = g.attributes, e.series.start, time.Now()
				data.DataPoints = append(data.DataPoints, point)
			}
		}
		if len(data.DataPoints) > 0 {
			scope.Metrics = append(scope.Metrics, metricdata.Metrics{Name: "goconsole." + name, Description: about, Unit: "s", Data: data})
		}
	}
	add("task.poll.duration", "The busy time of each poll.", func(g *groupSeries) *measure.Histogram { return &g.pollTimes })
	add("task.sched.duration", "Each wait for a processor or a worker.", func(g *groupSeries) *measure.Histogram { return &g.schedTimes })
	add("executor.queue.duration", "Each wait for a worker.", func(g *groupSeries) *measure.Histogram { return &g.queueTimes })
	if len(scope.Metrics) == 0 {
		return nil, nil
	}
	return []metricdata.ScopeMetrics{scope}, nil
}

func histogramPoint(h *measure.Histogram) (point metricdata.HistogramDataPoint[float64]) {
	point.BucketCounts = make([]uint64, numBounds+1)
	for i := range numBounds {
		// OpenTelemetry's bounds are the last value in a bucket, not the first of the next.
		point.Bounds = append(point.Bounds, (measure.BucketStart((firstBound+i)*bucketsPerBound) - 1).Seconds())
	}
	for i, n := range h {
		point.BucketCounts[min(max(i/bucketsPerBound-firstBound+1, 0), numBounds)] += uint64(n)
		point.Count += uint64(n)
		point.Sum += float64(n) * measure.BucketMiddle(i).Seconds()
	}
	return point
}
