package otelexport_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/goconsole/goconsole/instrument"
	"github.com/goconsole/goconsole/instrument/otelexport"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/testkit"
	"go.opentelemetry.io/otel/attribute"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// app has providers of its own.
type app struct {
	trace.Tracer
	t        *testing.T
	recorder *tracetest.SpanRecorder
	reader   *sdkmetric.ManualReader
	exporter *otelexport.Exporter
}

func startApp(t *testing.T, options ...otelexport.Option) *app {
	a := &app{t: t, recorder: tracetest.NewSpanRecorder(), reader: sdkmetric.NewManualReader(sdkmetric.WithProducer(otelexport.Histograms()))}
	tracers := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(a.recorder))
	var err error
	a.exporter, err = otelexport.Start(t.Context(), append(options, otelexport.WithCPUBudget(1), otelexport.WithTracerProvider(tracers),
		otelexport.WithMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(a.reader))))...)
	testkit.Must(t, err)
	t.Cleanup(a.shutDown)
	a.Tracer = tracers.Tracer("app")
	return a
}

func (a *app) shutDown() { testkit.Must(a.t, a.exporter.Shutdown(context.Background())) }

func (a *app) named(name string) (spans []sdktrace.ReadOnlySpan) {
	return slices.DeleteFunc(a.recorder.Ended(), func(s sdktrace.ReadOnlySpan) bool { return s.Name() != name })
}

// children returns those of a span whose names start with prefix, and checks that they lie within it.
func (a *app) children(parent sdktrace.ReadOnlySpan, prefix string) (spans []sdktrace.ReadOnlySpan) {
	a.t.Helper()
	const slack = time.Millisecond
	for _, s := range a.recorder.Ended() {
		if s.Parent().SpanID() != parent.SpanContext().SpanID() || !strings.HasPrefix(s.Name(), prefix) {
			continue
		}
		if s.SpanContext().TraceID() != parent.SpanContext().TraceID() || s.StartTime().Before(parent.StartTime().Add(-slack)) || s.EndTime().After(parent.EndTime().Add(slack)) {
			a.t.Errorf("%s (%v to %v) is outside %s (%v to %v)", s.Name(), s.StartTime(), s.EndTime(), parent.Name(), parent.StartTime(), parent.EndTime())
		}
		spans = append(spans, s)
	}
	return spans
}

func value(s sdktrace.ReadOnlySpan, key attribute.Key) attribute.Value {
	set := attribute.NewSet(s.Attributes()...)
	v, _ := set.Value(key)
	return v
}

func waitForLock(d time.Duration) {
	var mu sync.Mutex
	mu.Lock()
	time.AfterFunc(d, mu.Unlock)
	mu.Lock()
}

func TestEachRequestGetsOnlyItsOwnEpisodes(t *testing.T) {
	a := startApp(t)
	request := func(name string, work func()) {
		_, span := a.Start(t.Context(), name)
		work()
		span.End()
	}
	request("locked", func() { waitForLock(80 * time.Millisecond) })
	waitForLock(20 * time.Millisecond)
	// These three share one poll.
	request("heavy", func() { testkit.Compute(60 * time.Millisecond) })
	request("light", func() {})
	request("medium", func() { testkit.Compute(30 * time.Millisecond) })
	a.shutDown()

	for name, want := range map[string][2]int{"locked": {1, 0}, "heavy": {0, 1}, "light": {0, 0}, "medium": {0, 1}} {
		parent := a.named(name)[0]
		if got := [2]int{len(a.children(parent, "blocked")), len(a.children(parent, "ran"))}; got != want {
			t.Errorf("%s has %v waits and runs, not %v", name, got, want)
		}
	}
	wait := a.children(a.named("locked")[0], "blocked")[0]
	if !strings.Contains(wait.Name(), "ms on sync.Mutex at otelexport_test.go:") || wait.EndTime().Sub(wait.StartTime()) < 70*time.Millisecond ||
		!strings.HasSuffix(value(wait, "code.function.name").AsString(), "waitForLock") {
		t.Errorf("%s: %v", wait.Name(), wait.Attributes())
	}
}

func TestAWaitForAProcessor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	a := startApp(t)
	var hogs sync.WaitGroup
	_, span := a.Start(t.Context(), "starved")
	for range 3 {
		hogs.Go(func() { testkit.Compute(100 * time.Millisecond) })
	}
	for range 3 {
		runtime.Gosched()
	}
	span.End()
	hogs.Wait()
	a.shutDown()
	waits := a.children(a.named("starved")[0], "waited")
	if len(waits) == 0 || !strings.HasSuffix(waits[0].Name(), "ms for a processor") || !strings.Contains(value(waits[0], "goconsole.cause").AsString(), t.Name()) {
		t.Fatal(waits)
	}
}

func TestJobsCarryTheirSpanAcrossTheQueue(t *testing.T) {
	a := startApp(t)
	ctx, span := a.Start(t.Context(), "request")
	job := instrument.Executor("pool").Job(ctx, "thumbnail", func() { waitForLock(30 * time.Millisecond) })
	done := make(chan struct{})
	time.AfterFunc(40*time.Millisecond, func() {
		job()
		waitForLock(20 * time.Millisecond) // the worker's own
		close(done)
	})
	<-done
	span.End()
	a.shutDown()

	request := a.named("request")[0]
	jobs := a.children(request, "thumbnail")
	queued := slices.ContainsFunc(a.children(request, "waited"), func(s sdktrace.ReadOnlySpan) bool { return strings.HasSuffix(s.Name(), "for a worker") })
	if len(jobs) != 1 || !queued || len(a.children(request, "blocked")) != 1 {
		t.Fatalf("%d jobs and %d lock waits; queued: %v", len(jobs), len(a.children(request, "blocked")), queued)
	}
	if j := jobs[0]; value(j, "goconsole.task.sched_time").AsFloat64() < 0.039 || value(j, "goconsole.task.idle_time").AsFloat64() < 0.025 ||
		value(j, "goconsole.task.polls").AsInt64() != 2 || value(j, "goconsole.executor").AsString() != "pool" {
		t.Error(j.Attributes())
	}
}

func TestTasksAreParentedAsTheyWereSpawned(t *testing.T) {
	a := startApp(t)
	var done sync.WaitGroup
	done.Add(1)
	instrument.Go("parent", func() {
		defer done.Done()
		var inner sync.WaitGroup
		inner.Add(2)
		instrument.Go("child", func() { defer inner.Done(); waitForLock(20 * time.Millisecond) })
		go inner.Done()
		inner.Wait()
		time.Sleep(20 * time.Millisecond)
	})
	done.Wait()
	a.shutDown()
	children := a.children(a.named("parent")[0], "child")
	if len(children) != 1 || len(a.children(children[0], "blocked")) != 1 {
		t.Fatal(children)
	}
	for _, s := range a.recorder.Ended() {
		if name := value(s, "goconsole.group").AsString(); name != "parent" && name != "child" {
			t.Errorf("there is a span for %s", name)
		}
	}
}

func (a *app) sum(name string, where ...attribute.KeyValue) (total int64, series int) {
	var collected metricdata.ResourceMetrics
	testkit.Must(a.t, a.reader.Collect(context.Background(), &collected))
	matches := func(set attribute.Set) bool {
		return !slices.ContainsFunc(where, func(kv attribute.KeyValue) bool { v, _ := set.Value(kv.Key); return v != kv.Value })
	}
	for _, scope := range collected.ScopeMetrics {
		for _, m := range scope.Metrics {
			sum, _ := m.Data.(metricdata.Sum[int64])
			for _, p := range sum.DataPoints {
				if m.Name == name && matches(p.Attributes) {
					total, series = total+p.Value, series+1
				}
			}
			histogram, _ := m.Data.(metricdata.Histogram[float64])
			for _, p := range histogram.DataPoints {
				if m.Name == name && matches(p.Attributes) {
					total, series = total+int64(p.Count), series+1
				}
			}
		}
	}
	return total, series
}

func TestLimitsAreKeptAndCounted(t *testing.T) {
	a := startApp(t, otelexport.WithSpanRate(2))
	const jobs = 3000
	for i := range jobs {
		instrument.Executor("flood").Job(t.Context(), fmt.Sprint("kind-", i%300), func() {})()
	}
	a.shutDown()
	var spans int64
	for _, s := range a.recorder.Ended() {
		if strings.HasPrefix(s.Name(), "kind-") {
			spans++
		}
	}
	dropped, _ := a.sum("goconsole.export.dropped", attribute.String("goconsole.export.item", "task"))
	runs, series := a.sum("goconsole.executor.runs")
	polls, _ := a.sum("goconsole.task.poll.duration", attribute.String("goconsole.task.kind", "job"))
	if spans == 0 || spans > 60 || spans+dropped != jobs || runs != jobs || polls != jobs || series > 201 {
		t.Errorf("%d spans, %d dropped; %d runs and %d polls in %d series", spans, dropped, runs, polls, series)
	}
}

func TestTheConsoleShowsATasksSpan(t *testing.T) {
	a := startApp(t)
	server, err := instrument.Start()
	testkit.Must(t, err)
	defer func() { testkit.Must(t, server.Close()) }()
	defer instrument.Name("handler")()
	_, span := a.Start(t.Context(), "GET /cart")
	defer span.End()
	testkit.Watch(t, server.Addrs()[0].String()).Until(func(v *session.View) error {
		task := testkit.Member(v.Store, "handler")
		if task == nil {
			return fmt.Errorf("no handler")
		}
		shown := v.Extras(task).Span
		return testkit.Expect(shown.GetName() == "GET /cart" && fmt.Sprintf("%x", shown.GetTraceId()) == span.SpanContext().TraceID().String(), "%v", shown)
	})
}

func TestBadSettingsAreNamed(t *testing.T) {
	for says, variable := range map[string][2]string{
		"http://": {"OTEL_EXPORTER_OTLP_ENDPOINT", "127.0.0.1:1"}, "grpc or http/protobuf": {"OTEL_EXPORTER_OTLP_PROTOCOL", "udp"},
	} {
		t.Run(variable[0], func(t *testing.T) {
			t.Setenv(variable[0], variable[1])
			if _, err := otelexport.Start(t.Context()); err == nil || !strings.Contains(err.Error(), says) {
				t.Error(err)
			}
		})
	}
}

// BenchmarkSpanProcessor is the cost of a span with and without it, while nothing is traced.
func BenchmarkSpanProcessor(b *testing.B) {
	tracer := func(options ...sdktrace.TracerProviderOption) trace.Tracer {
		return sdktrace.NewTracerProvider(append(options, sdktrace.WithSyncer(tracetest.NewNoopExporter()))...).Tracer("bench")
	}
	tracers, spent := []trace.Tracer{tracer(), tracer(sdktrace.WithSpanProcessor(otelexport.SpanProcessor()))}, [2]time.Duration{}
	const batch = 200
	for turn := 0; b.Loop(); turn++ {
		began := time.Now()
		for range batch {
			_, span := tracers[turn%2].Start(context.Background(), "span")
			span.End()
		}
		spent[turn%2] += time.Since(began)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(spent[0])/float64(b.N/2*batch), "ns/span")
	b.ReportMetric(100*(float64(spent[1])/float64(spent[0])-1), "%-added")
}

// logs keeps the body of each record.
type logs struct {
	sdklog.Processor
	bodies chan string
}

func (logs) Enabled(context.Context, sdklog.EnabledParameters) bool { return true }

func (l logs) OnEmit(_ context.Context, r *sdklog.Record) error {
	l.bodies <- r.Body().AsString()
	return nil
}

func TestWarningsAreLoggedUnlessAllowed(t *testing.T) {
	logged := logs{bodies: make(chan string, 100)}
	a := startApp(t, otelexport.WithLoggerProvider(sdklog.NewLoggerProvider(sdklog.WithProcessor(logged))), otelexport.WithAllowed("any:allowed"))
	var mended atomic.Bool
	defer mended.Store(true)
	for _, name := range []string{"allowed", "guilty"} {
		instrument.Go(name, func() {
			for !mended.Load() {
				runtime.Gosched()
			}
		})
	}
	var all string
	testkit.Eventually(t, func() error {
		for len(logged.bodies) > 0 {
			all += <-logged.bodies + "\n"
		}
		return testkit.Shows(all, []string{`keeps waking itself.*: guilty$`})
	})
	if a.shutDown(); strings.Contains(all, "allowed") {
		t.Error(all)
	}
}
