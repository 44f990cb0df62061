// Package export turns a stream of updates into OpenTelemetry spans, logs and
// metrics. It serves both the library and `console export`.
package export

import (
	"sync"
	"time"

	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"go.opentelemetry.io/otel/log"
	lognoop "go.opentelemetry.io/otel/log/noop"
	"go.opentelemetry.io/otel/metric"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/trace"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
)

// Scope is the instrumentation scope of all that is exported.
const Scope = "github.com/goconsole/goconsole"

// DefaultSpanRate is in spans a second, for tasks and for episodes each.
const DefaultSpanRate = 50

// Providers are where the signals go. A nil one turns its signal off.
type Providers struct {
	Tracers trace.TracerProvider
	Meters  metric.MeterProvider
	Loggers log.LoggerProvider
	// Delivery is nil for the application's own providers, which we cannot see into.
	Delivery *Delivery
}

// Options say what is exported.
type Options struct {
	Warnings warn.Config
	SpanRate float64
}

// Exporter follows one process. Its methods are safe for concurrent use.
type Exporter struct {
	providers Providers
	tracer    trace.Tracer
	logger    log.Logger

	mu    sync.Mutex
	store *store.Store
	judge *warn.Judge
	clock clock
	spans spans
	// series is as of the last whole update, so that a collection never sees part of one.
	series series
}

// New returns an exporter that awaits a snapshot.
func New(providers Providers, options Options) (*Exporter, error) {
	if providers.Tracers == nil {
		providers.Tracers = tracenoop.NewTracerProvider()
	}
	if providers.Meters == nil {
		providers.Meters = metricnoop.NewMeterProvider()
	}
	if providers.Loggers == nil {
		providers.Loggers = lognoop.NewLoggerProvider()
	}
	e := &Exporter{
		providers: providers, tracer: providers.Tracers.Tracer(Scope), logger: providers.Loggers.Logger(Scope),
		store: store.New(), judge: warn.NewJudge(options.Warnings), spans: newSpans(options.SpanRate), series: newSeries(),
	}
	_, err := e.registerMetrics(providers.Meters.Meter(Scope))
	return e, err
}

// Apply takes in one chunk. It returns the number of spans and logs that it made.
func (e *Exporter) Apply(u *pb.Update) (made int, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	before := e.spans.made
	if target := u.GetTarget(); target != nil && target.GetSession() != e.store.Target.GetSession() {
		e.endAll()
		e.clock = clock{}
		e.series.newSession()
	}
	if err := e.store.Apply(u); err != nil || !e.store.Whole() {
		return 0, err
	}
	e.clock.follow(e.store)
	raised := e.judge.Review(e.store)
	e.exportSpans(raised)
	e.series.update(e.store, e.judge.Warnings())
	return e.spans.made - before, nil
}

// Finish ends the open spans. The metrics go on being reported, as they last stood.
func (e *Exporter) Finish() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.endAll()
}

// clock turns the times in a store into wall-clock times.
type clock struct {
	epoch time.Time
	// guessed: the source has no wall clock, so its first update is taken to be now.
	guessed bool
	// windows lists the latest stretches of tracing, oldest first.
	windows []window
}

type window struct{ start, lost time.Duration }

// maxWindows reaches back further than any open span does.
const maxWindows = 256

func (c *clock) follow(s *store.Store) {
	if s.Now == s.Previous {
		return // Elapsed may include a gap in progress
	}
	if c.guessed = s.Epoch == 0; !c.guessed {
		c.epoch = time.Unix(0, s.Epoch)
	} else if c.epoch.IsZero() {
		c.epoch = time.Now().Add(-s.Elapsed)
	}
	if n := len(c.windows); n == 0 || c.windows[n-1].start != s.Resumed {
		c.windows = append(c.windows[max(0, n+1-maxWindows):], window{s.Resumed, s.Elapsed - s.Now})
	}
}

func (c *clock) elapsed(d time.Duration) time.Time { return c.epoch.Add(d) }

// observed puts a time that is on the edge of a gap before it, if it is an end.
func (c *clock) observed(d time.Duration, isEnd bool) time.Time {
	var lost time.Duration
	for i, w := range c.windows {
		if w.start < d || w.start == d && !isEnd || i == 0 {
			lost = w.lost
		}
	}
	return c.elapsed(d + lost)
}
