package export

import (
	"context"
	"sync/atomic"

	sdklog "go.opentelemetry.io/otel/sdk/log"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// queueSize is how many spans, and how many logs, may await delivery.
const queueSize = 2048

// Delivery counts what became of all that was exported. Metrics count by the batch.
type Delivery struct {
	Spans, Logs, Metrics Tally
	lastErr              atomic.Pointer[error]
}

// Tally is the counts for one signal.
type Tally struct {
	Sent, Lost atomic.Int64
	waiting    atomic.Int64
}

// Sent is the total of all signals.
func (d *Delivery) Sent() int64 {
	return d.Spans.Sent.Load() + d.Logs.Sent.Load() + d.Metrics.Sent.Load()
}

// Err returns the last failure, or nil if there has been none.
func (d *Delivery) Err() error {
	if err := d.lastErr.Load(); err != nil {
		return *err
	}
	return nil
}

// admit reports whether there is room in the queue. The SDK's queues drop without counting.
func (t *Tally) admit() bool {
	if t.waiting.Add(1) <= queueSize {
		return true
	}
	t.waiting.Add(-1)
	t.Lost.Add(1)
	return false
}

// settle swallows the error, which the SDK would print in the host.
func (d *Delivery) settle(t *Tally, n int, err error) error {
	t.waiting.Add(-int64(n))
	if err == nil {
		t.Sent.Add(int64(n))
	} else {
		t.Lost.Add(int64(n))
		d.lastErr.Store(&err)
	}
	return nil
}

type spanQueue struct {
	sdktrace.SpanProcessor
	delivery *Delivery
}

func (q spanQueue) OnEnd(s sdktrace.ReadOnlySpan) {
	if s.SpanContext().IsSampled() && q.delivery.Spans.admit() {
		q.SpanProcessor.OnEnd(s)
	}
}

type countedSpans struct {
	sdktrace.SpanExporter
	delivery *Delivery
}

func (c countedSpans) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	return c.delivery.settle(&c.delivery.Spans, len(spans), c.SpanExporter.ExportSpans(ctx, spans))
}

type logQueue struct {
	sdklog.Processor
	delivery *Delivery
}

func (q logQueue) OnEmit(ctx context.Context, record *sdklog.Record) error {
	if !q.delivery.Logs.admit() {
		return nil
	}
	return q.Processor.OnEmit(ctx, record)
}

type countedLogs struct {
	sdklog.Exporter
	delivery *Delivery
}

func (c countedLogs) Export(ctx context.Context, records []sdklog.Record) error {
	return c.delivery.settle(&c.delivery.Logs, len(records), c.Exporter.Export(ctx, records))
}

type countedMetrics struct {
	sdkmetric.Exporter
	delivery *Delivery
}

func (c countedMetrics) Export(ctx context.Context, metrics *metricdata.ResourceMetrics) error {
	if len(metrics.ScopeMetrics) == 0 {
		return nil
	}
	return c.delivery.settle(&c.delivery.Metrics, 1, c.Exporter.Export(ctx, metrics))
}
