//go:build linux

package perf_test

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func size(b *testing.B, path string) float64 {
	info, err := os.Stat(path)
	testkit.Must(b, err)
	return float64(info.Size())
}

// timed runs a command, and returns its seconds and its peak megabytes.
func timed(b *testing.B, args ...string) (seconds, megabytes float64) {
	cmd, began := testkit.Command(b.Context(), args), time.Now()
	testkit.Must(b, cmd.Run())
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return time.Since(began).Seconds(), float64(usage.Maxrss) / 1000
}

// httpTrace returns a trace of about the given size.
func httpTrace(b *testing.B, megabytes float64) string {
	perSecond := size(b, testkit.Trace(b, testkit.Plain(b), time.Second, "http")) / 1e6
	return testkit.Trace(b, testkit.Plain(b), time.Duration(megabytes/perSecond*float64(time.Second)), "http")
}

func BenchmarkLargeTrace(b *testing.B) {
	path, console := httpTrace(b, 110), testkit.Console(b)
	testkit.Run(b, "go", "tool", "trace", "-h") // which builds it
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer collector.Close()
	for b.Loop() {
		recording := filepath.Join(b.TempDir(), "trace.rec")
		ours, ourMemory := timed(b, console, "report", path)
		record, _ := timed(b, console, "record", path, "-o", recording)
		replay, _ := timed(b, console, "report", recording)
		export, _ := timed(b, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, console, "export", path)
		theirs, theirMemory := timed(b, "go", "tool", "trace", "-pprof=sched", path)
		figures(b, map[string]float64{
			"trace-MB": size(b, path) / 1e6, "report-s": ours, "report-MB": ourMemory, "go-tool-trace-s": theirs, "go-tool-trace-MB": theirMemory,
			"record-s": record, "replay-s": replay, "export-s": export,
		})
	}
}

// BenchmarkRecording records a saturated HTTP server while that writes its own
// trace. For the seeks, those updates are repeated until they last an hour.
func BenchmarkRecording(b *testing.B) {
	raw, path := filepath.Join(b.TempDir(), "raw.trace"), filepath.Join(b.TempDir(), "http.rec")
	p := start(b, "-trace", raw, "http=32")
	for b.Loop() {
		before := size(b, raw)
		timed(b, testkit.Console(b), "record", p.Target, "-o", path, "--for", "6s")
		rawSize := size(b, raw) - before
		p.Kill()

		var updates []*pb.Update
		testkit.Must(b, testkit.Open(b, path).Stream(b.Context(), func(u *pb.Update) error { updates = append(updates, u); return nil }))
		began := time.Now()
		viewer := testkit.WatchWith(b, &source.Source{Stream: func(_ context.Context, sink source.Sink) (err error) {
			for i := 0; i < 5*3600 && err == nil; i++ {
				u := updates[min(i, 10+i%(len(updates)-10))]
				if i >= len(updates) {
					u = &pb.Update{Tasks: u.GetTasks(), GroupStats: u.GetGroupStats(), SiteStats: u.GetSiteStats(), Exited: u.GetExited(), Runtime: u.GetRuntime()}
					u.ElapsedNs = int64(i) * int64(time.Second/5)
					u.ObservedNs = u.GetElapsedNs()
				} else {
					u = updates[i]
				}
				err = sink(u)
			}
			return err
		}}, warn.DefaultConfig())
		viewer.Until(func(v *session.View) error {
			return testkit.Expect(v.Link == session.Ended && v.Last-v.First > 59*time.Minute, "%+v", v.Playback)
		})
		opening := time.Since(began)
		var worst time.Duration
		for range 30 {
			viewer.Follow()
			began := time.Now()
			viewer.Seek(-rand.N(time.Hour))
			worst = max(worst, time.Since(began))
		}
		figures(b, map[string]float64{"times-smaller": rawSize / size(b, path), "open-an-hour-s": opening.Seconds(), "worst-seek-ms": worst.Seconds() * 1000})
	}
}
