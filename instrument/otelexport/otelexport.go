// Package otelexport sends what goconsole sees in this process to OpenTelemetry,
// with no console attached: spans of tasks and of their long waits, warnings as
// logs, and metrics by group.
//
// A long wait within one of the application's own spans becomes its child.
package otelexport

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/goconsole/goconsole/internal/budget"
	"github.com/goconsole/goconsole/internal/export"
	"github.com/goconsole/goconsole/internal/feed"
	"github.com/goconsole/goconsole/internal/tracer"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"go.opentelemetry.io/otel/log"
	"go.opentelemetry.io/otel/metric"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// Option changes how [Start] exports.
type Option func(*config)

type config struct {
	export.Providers
	export.Options
	budget float64
	err    error
}

// WithTracerProvider sends spans to the application's provider. If that is the
// SDK's, it is given a [SpanProcessor] too.
func WithTracerProvider(p trace.TracerProvider) Option { return func(c *config) { c.Tracers = p } }

// WithMeterProvider sends metrics to the application's provider. Its reader needs [Histograms] for those.
func WithMeterProvider(p metric.MeterProvider) Option { return func(c *config) { c.Meters = p } }

// WithLoggerProvider sends warnings to the application's provider.
func WithLoggerProvider(p log.LoggerProvider) Option { return func(c *config) { c.Loggers = p } }

// WithCPUBudget sets the share of GOMAXPROCS that tracing and export may cost.
// Past it, the process is traced in windows. The default is 0.03, and 1 lifts the limit.
func WithCPUBudget(share float64) Option { return func(c *config) { c.budget = share } }

// WithSpanRate sets how many spans of tasks, and how many of episodes, may be
// made in a second. The default is 50.
func WithSpanRate(perSecond float64) Option { return func(c *config) { c.SpanRate = perSecond } }

// WithAllowed raises no warnings that match, each given as KIND or KIND:GROUP.
func WithAllowed(matches ...string) Option {
	return func(c *config) {
		for _, text := range matches {
			var match warn.Match
			c.err = errors.Join(c.err, match.UnmarshalText([]byte(text)))
			c.Warnings.Allow = append(c.Warnings.Allow, match)
		}
	}
}

var histograms export.Histograms

// Histograms returns the producer of the histograms, for [sdkmetric.WithProducer].
// It is needed only with [WithMeterProvider].
func Histograms() sdkmetric.Producer { return &histograms }

// Exporter exports until it is shut down.
type Exporter struct {
	inner     *export.Exporter
	providers export.Providers
	// built is nil if the providers are the application's.
	built *export.OTLP
	stop  context.CancelCauseFunc
	done  chan struct{}
	once  sync.Once
}

// Start begins tracing this process and exporting. Given any provider, it uses
// only those given. Given none, it builds all three for OTLP, from the standard
// OTEL_* variables. A collector that is down is no error.
func Start(ctx context.Context, options ...Option) (*Exporter, error) {
	cfg := config{budget: budget.Unattended, Options: export.Options{Warnings: warn.DefaultConfig(), SpanRate: export.DefaultSpanRate}}
	for _, option := range options {
		option(&cfg)
	}
	e := &Exporter{providers: cfg.Providers, done: make(chan struct{})}
	err := errors.Join(cfg.err, budget.Check(cfg.budget))
	if err == nil && cfg.Tracers == nil && cfg.Meters == nil && cfg.Loggers == nil {
		if e.built, err = export.NewOTLP(ctx, tracer.Describe(), true, &histograms); err == nil {
			e.providers = e.built.Providers
		}
	}
	if err == nil {
		e.inner, err = export.New(e.providers, cfg.Options)
	}
	if err != nil {
		return nil, fmt.Errorf("goconsole: %w", err)
	}
	if sdk, ok := e.providers.Tracers.(*sdktrace.TracerProvider); ok {
		sdk.RegisterSpanProcessor(SpanProcessor())
	}
	histograms.Store(e.inner)

	ctx, e.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	if e.built != nil && e.built.IsOff() {
		close(e.done)
		return e, nil
	}
	demand := tracer.Demand{Budget: cfg.budget}
	f, detach := tracer.Attach(demand)
	tracer.AwaitStart(time.Second)
	go e.run(ctx, demand, f, detach)
	return e, nil
}

// retryInterval is after a fault of ours, which may well come again.
const retryInterval = time.Minute

func (e *Exporter) run(ctx context.Context, demand tracer.Demand, f *feed.Feed, detach func() <-chan struct{}) {
	defer close(e.done)
	for {
		e.follow(ctx, f)
		<-detach()
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryInterval):
			f, detach = tracer.Attach(demand)
		}
	}
}

// These are about what the store and the rules take for a task, and the SDK for a span.
const (
	taskCost = time.Microsecond
	spanCost = 25 * time.Microsecond
)

func (e *Exporter) follow(ctx context.Context, f *feed.Feed) {
	defer f.EndOnPanic()
	_ = f.WatchActive(ctx, func(u *pb.Update) error { // the host has no use for the error, and the metrics stop moving
		made, err := e.inner.Apply(u)
		f.Charge(taskCost*time.Duration(len(u.GetTasks())) + spanCost*time.Duration(made))
		return err
	})
}

// TracerProvider returns the one in use. An application with none of its own can start its spans on it.
func (e *Exporter) TracerProvider() trace.TracerProvider {
	if e == nil || e.providers.Tracers == nil {
		return noop.NewTracerProvider()
	}
	return e.providers.Tracers
}

// Shutdown exports all that has happened, and stops tracing. It shuts down the
// providers that it built; shut down your own afterwards. With providers that it
// built, it returns the last failure to deliver, if there was one.
func (e *Exporter) Shutdown(ctx context.Context) (err error) {
	if e == nil {
		return nil
	}
	e.once.Do(func() {
		tracer.Flush(ctx)
		e.stop(feed.ErrClosing)
		select {
		case <-e.done:
			e.inner.Finish()
		case <-ctx.Done():
			err = ctx.Err()
		}
		if e.built != nil {
			err = errors.Join(err, e.built.Shutdown(ctx), e.built.Delivery.Err())
		}
	})
	return err
}
