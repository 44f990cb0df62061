package collector_test

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/testkit"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// linked counts the spans that match and are children of a request, and checks their times.
func (c *collector) linked(pattern string) (n int) {
	requests, matches := map[pcommon.SpanID]ptrace.Span{}, regexp.MustCompile(pattern).MatchString
	all := c.spans()
	for _, span := range all {
		if span.Kind() == ptrace.SpanKindServer {
			requests[span.SpanID()] = span
		}
	}
	for _, span := range all {
		request, ok := requests[span.ParentSpanID()]
		if !ok || !matches(span.Name()) {
			continue
		}
		n++
		// A job ends a moment after it has let its request go, which a busy machine can stretch.
		early, late := request.StartTimestamp().AsTime().Sub(span.StartTimestamp().AsTime()), span.EndTimestamp().AsTime().Sub(request.EndTimestamp().AsTime())
		if span.TraceID() != request.TraceID() || early > 5*time.Millisecond || late > 5*time.Millisecond && span.Name() != "print-invoice" {
			c.t.Errorf("%s starts %v before its request, and ends %v after", span.Name(), early, late)
		}
	}
	return n
}

func TestUnattended(t *testing.T) {
	for _, protocol := range protocols {
		t.Run(protocol, func(t *testing.T) {
			c := newCollector(t, protocol).start()
			demo := testkit.Start(t, c.command("OTEL_SERVICE_NAME=shop", testkit.Demo(t), "traced", "lost-waker")...)
			testkit.Eventually(t, func() error {
				locks, jobs := c.linked(`^blocked [\d.]+ms on RWMutex read at service\.go:\d+$`), c.linked(`^print-invoice$`)
				return testkit.Expect(locks >= 3 && jobs >= 3 && c.logs.LogRecordCount() > 0, "%d lock waits and %d jobs are linked", locks, jobs)
			})
			testkit.Must(t, demo.Process.Signal(os.Interrupt))
			if status := demo.Wait(); status != 0 || strings.Count(demo.Output(), "\n") != 1 {
				t.Errorf("status %d:\n%s", status, demo.Output())
			}

			logs := c.logs.AllLogs()[0].ResourceLogs().At(0)
			record := logs.ScopeLogs().At(0).LogRecords().At(0)
			if text(logs.Resource().Attributes(), "service.name") != "shop" || text(logs.Resource().Attributes(), "process.pid") != demo.Target ||
				text(record.Attributes(), "goconsole.warning.kind") != "lost-waker" || !strings.Contains(text(record.Attributes(), "code.stacktrace"), "lost_waker.go") {
				t.Errorf("%v\n%v", logs.Resource().Attributes().AsRaw(), record.Attributes().AsRaw())
			}
			// The warned task's span is still open until the flush at shutdown.
			events := 0
			for _, span := range c.spans() {
				if span.SpanID() == record.SpanID() {
					events += span.Events().Len()
				}
				if group := text(span.Attributes(), "goconsole.group"); regexp.MustCompile(`^(export|otelexport|tracer|trace|metric|log)\.`).MatchString(group) {
					t.Errorf("the export exported itself: %s in %s", span.Name(), group)
				}
			}
			if events != 1 || c.latest("goconsole.warning.active", "goconsole.warning.kind", "lost-waker") != 1 {
				t.Errorf("%d events on the warned task's span", events)
			}
		})
	}
}

func TestMetricTotalsEqualTheReports(t *testing.T) {
	recording := filepath.Join(t.TempDir(), "demo.rec")
	demo := testkit.Start(t, testkit.Demo(t), "healthy", "long-polls", "budgeted-stream")
	if result := testkit.Run(t, testkit.Console(t), "record", demo.Target, "-o", recording, "--for", "3s"); result.Status != 0 {
		t.Fatal(result)
	}
	demo.Kill()
	for i, file := range []string{recording, testkit.Trace(t, testkit.Plain(t), 1500*time.Millisecond, "http-gentle", "bursts", "cooperative")} {
		c := newCollector(t, protocols[i]).start()
		if result := testkit.Run(t, c.command(testkit.Console(t), "export", file)...); result.Status != 0 {
			t.Fatal(result)
		}
		r := testkit.Run(t, testkit.Console(t), "report", "--json", file).Report(t, 0)
		for _, g := range r.Groups {
			for name, want := range map[string]float64{
				"busy.time": g.Busy.Seconds(), "sched.time": g.Sched.Seconds(), "polls": float64(g.Polls), "self_wakes": float64(g.SelfWakes),
				"long_polls": float64(g.LongPolls), "live": float64(g.Live), "spawned": float64(g.Spawned),
			} {
				// These groups are guesses that tasks leave, taking their figures along. A counter cannot go down.
				if got := c.latest("goconsole.task."+name, "goconsole.group", g.Name); math.Abs(got-want) > 1e-9 && g.Name != "(no stack seen)" && !strings.Contains(g.Name, " via ") {
					t.Errorf("%s of %s is %v, and the report has %v", name, g.Name, got, want)
				}
			}
		}
		for _, e := range r.Executors {
			if got := c.latest("goconsole.executor.runs", "goconsole.executor", e.Name); got != float64(e.Finished) || e.Name == "shipping" && c.latest("goconsole.executor.queue.duration", "goconsole.executor", e.Name) == 0 {
				t.Errorf("%s ran %v times, and the report has %d", e.Name, got, e.Finished)
			}
		}
		if got := c.latest("goconsole.observed.time", "", ""); got != r.Observed.Seconds() || len(r.Groups) < 5 || c.logs.LogRecordCount() == 0 {
			t.Errorf("%v s observed of %v, in %d groups", got, r.Observed, len(r.Groups))
		}
	}
}

func TestExportFromOutside(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t), "pprof", "spin")
	for _, target := range []string{subject.Target, subject.Await(`pprof at (\S+)`)} {
		c, began := newCollector(t, "grpc").start(), time.Now()
		result := testkit.Run(t, c.command(testkit.Console(t), "export", target, "--for", "1500ms")...)
		if result.Status != 0 || len(c.spans()) == 0 {
			t.Fatalf("%s: %+v", target, result)
		}
		if span := c.spans()[0]; span.Name() != "main.spin" || span.StartTimestamp().AsTime().Before(began) || span.EndTimestamp().AsTime().After(time.Now()) {
			t.Errorf("%s: %s from %v", target, span.Name(), span.StartTimestamp())
		}
	}
	for _, protocol := range protocols {
		down := newCollector(t, protocol)
		testkit.Run(t, down.command(testkit.Console(t), "export", subject.Target, "--for", "100ms")...).Refused(t, "nothing could be delivered")
	}
}

func TestATroubledCollectorDoesNoHarm(t *testing.T) {
	for i, trouble := range []string{"down", "slow", "refusing"} {
		t.Run(trouble, func(t *testing.T) {
			c := newCollector(t, protocols[i%2])
			c.slow.Store(trouble == "slow")
			if c.refusing.Store(trouble == "refusing"); trouble != "down" {
				c.start()
			}
			subject := testkit.Start(t, c.command(testkit.Build(t, testkit.SubjectPackage, "-tags=instrumented,exporting"), "export", "spans")...)
			// Far more spans are made than the queue holds.
			spansMade := func(n float64) {
				testkit.Eventually(t, func() error {
					return testkit.Expect(subject.AskNumber("operations") > n, "the application has stalled")
				})
			}
			spansMade(20_000)
			heap := subject.AskNumber("heap")
			spansMade(60_000)
			if grown := subject.AskNumber("heap") - heap; grown > 8<<20 {
				t.Errorf("the heap grew by %.0f bytes", grown)
			}

			c.slow.Store(false)
			if c.refusing.Store(false); trouble == "down" {
				c.start()
			}
			testkit.Eventually(t, func() error {
				lost := c.latest("goconsole.export.dropped", "goconsole.export.item", "span")
				return testkit.Expect(c.traces.SpanCount() > 0 && lost > 40_000, "%d spans have come, and %v are counted as lost", c.traces.SpanCount(), lost)
			})
			if printed := regexp.MustCompile(`(?m)^(running|operations|heap).*\n`).ReplaceAllString(subject.Output(), ""); printed != "" {
				t.Errorf("the host printed:\n%s", printed)
			}
		})
	}
}
