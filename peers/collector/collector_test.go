// Package collector_test exports to the OpenTelemetry Collector's own OTLP receiver.
package collector_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/testkit"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
)

func TestMain(m *testing.M) { testkit.Main(m) }

var protocols = []string{"grpc", "http/protobuf"}

type collector struct {
	t        testing.TB
	protocol string
	address  string
	traces   consumertest.TracesSink
	metrics  consumertest.MetricsSink
	logs     consumertest.LogsSink
	// These make it refuse spans, or hold on to them until the sender gives up.
	refusing, slow atomic.Bool
}

// newCollector picks an address, where nothing listens until start.
func newCollector(t testing.TB, protocol string) *collector {
	return &collector{t: t, protocol: protocol, address: "127.0.0.1:" + testkit.FreePort(t)}
}

func (c *collector) start() *collector {
	factory, ctx := otlpreceiver.NewFactory(), context.Background()
	config, settings := factory.CreateDefaultConfig(), receivertest.NewNopSettings(factory.Type())
	testkit.Must(c.t, confmap.NewFromStringMap(map[string]any{"protocols": map[string]any{c.protocol[:4]: map[string]any{"endpoint": c.address}}}).Unmarshal(config))
	gate, err := consumer.NewTraces(func(ctx context.Context, traces ptrace.Traces) error {
		for c.slow.Load() && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		if c.refusing.Load() || ctx.Err() != nil {
			return consumererror.NewPermanent(errors.New("refused"))
		}
		return c.traces.ConsumeTraces(ctx, traces)
	})
	traces, tracesErr := factory.CreateTraces(ctx, settings, config, gate)
	metrics, metricsErr := factory.CreateMetrics(ctx, settings, config, &c.metrics)
	logs, logsErr := factory.CreateLogs(ctx, settings, config, &c.logs)
	testkit.Must(c.t, errors.Join(err, tracesErr, metricsErr, logsErr))
	for _, receiver := range []component.Component{traces, metrics, logs} {
		testkit.Must(c.t, receiver.Start(ctx, componenttest.NewNopHost()))
		c.t.Cleanup(func() {
			c.slow.Store(false)
			testkit.Must(c.t, receiver.Shutdown(ctx))
		})
	}
	return c
}

// command puts the variables that point at c before a command.
func (c *collector) command(args ...string) []string {
	return append([]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + c.address, "OTEL_EXPORTER_OTLP_PROTOCOL=" + c.protocol,
		"OTEL_EXPORTER_OTLP_TIMEOUT=1000", "OTEL_BSP_SCHEDULE_DELAY=200", "OTEL_BSP_EXPORT_TIMEOUT=1000", "OTEL_METRIC_EXPORT_INTERVAL=500", "OTEL_METRIC_EXPORT_TIMEOUT=1000",
	}, args...)
}

func (c *collector) spans() (all []ptrace.Span) {
	for _, traces := range c.traces.AllTraces() {
		for _, resource := range traces.ResourceSpans().All() {
			for _, scope := range resource.ScopeSpans().All() {
				for _, span := range scope.Spans().All() {
					all = append(all, span)
				}
			}
		}
	}
	return all
}

func text(attributes pcommon.Map, key string) string {
	if v, ok := attributes.Get(key); ok {
		return v.AsString()
	}
	return ""
}

// latest sums a metric's points that have an attribute, in the last report. A histogram gives its count.
func (c *collector) latest(name, key, value string) (sum float64) {
	reports := c.metrics.AllMetrics()
	if len(reports) == 0 {
		return 0
	}
	for _, scope := range reports[len(reports)-1].ResourceMetrics().At(0).ScopeMetrics().All() {
		for _, m := range scope.Metrics().All() {
			switch {
			case m.Name() != name:
			case m.Type() == pmetric.MetricTypeHistogram:
				for _, p := range m.Histogram().DataPoints().All() {
					if text(p.Attributes(), key) == value {
						sum += float64(p.Count())
					}
				}
			default:
				for _, p := range m.Sum().DataPoints().All() {
					if text(p.Attributes(), key) == value {
						sum += float64(p.IntValue()) + p.DoubleValue()
					}
				}
			}
		}
	}
	return sum
}
