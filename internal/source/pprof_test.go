package source_test

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func startPprof(t *testing.T, scenarios ...string) (*testkit.Process, string) {
	subject := testkit.Start(t, append([]string{testkit.Plain(t)}, scenarios...)...)
	return subject, subject.Await(`pprof at (\S+)`)
}

func awaitUntraced(t *testing.T, subject *testkit.Process) {
	testkit.Eventually(t, func() error { return testkit.Expect(subject.Ask("tracing") == "false", "the target is still tracing") })
}

func TestAnyProgramWithPprof(t *testing.T) {
	subject, address := startPprof(t, "pprof", "bare-loop", "parked=100")
	viewer := testkit.Watch(t, address)
	viewer.Warning(warn.NeverYielded, "main.crunch")
	viewer.Until(func(v *session.View) error {
		return testkit.Expect(v.Target.GetProgram() == "subject" && testkit.Group(v.Store, "main.park").Census().Live() == 100, "%v", v.Target)
	})
	viewer.Close()
	awaitUntraced(t, subject)
}

func TestIPv6(t *testing.T) {
	probe, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 loopback")
	}
	testkit.Must(t, probe.Close())
	_, address := startPprof(t, "pprof6")
	testkit.Watch(t, address).Observe(1)
}

func TestWaitsForTheTracer(t *testing.T) {
	t.Parallel()
	subject, address := startPprof(t, "pprof")
	subject.Ask("start-trace")
	viewer := testkit.Watch(t, address)
	viewer.Until(func(v *session.View) error {
		return testkit.Expect(strings.Contains(v.Notice, "something else is tracing"), "the notice is %q", v.Notice)
	})
	subject.Ask("stop-trace")
	viewer.Until(func(v *session.View) error {
		return testkit.Expect(v.Now > 0 && v.Notice == "", "the notice is %q", v.Notice)
	})
}

func TestKeepsToTheBudgetByLeaving(t *testing.T) {
	subject, address := startPprof(t, "pprof", "gosched")
	src, err := source.Open(t.Context(), address, source.Options{Budget: 0.02})
	testkit.Must(t, err)
	viewer := testkit.WatchWith(t, src, warn.DefaultConfig())
	viewer.Warning(warn.SelfWakes, "main.waitByYielding")
	awaitUntraced(t, subject)
	viewer.Until(func(v *session.View) error {
		return testkit.Expect(v.Now < v.Elapsed/2 && strings.Contains(v.Notice, "2% of the CPU"), "%v of %v; %q", v.Now, v.Elapsed, v.Notice)
	})
}

// proxy serves whatever is at the address that backend returns.
func proxy(t *testing.T, backend func() string, wrap func(http.Handler) http.Handler) string {
	server := httptest.NewUnstartedServer(wrap(&httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: backend()}) },
		FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
	}))
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

func TestThroughProxies(t *testing.T) {
	for name, wrap := range map[string]func(http.Handler) http.Handler{
		"one that cuts the stream": func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				ctx, cancel := context.WithTimeout(r.Context(), 1500*time.Millisecond)
				defer cancel()
				next.ServeHTTP(w, r.WithContext(ctx))
			})
		},
		"one that buffers and times out": func(next http.Handler) http.Handler { return http.TimeoutHandler(next, 1500*time.Millisecond, "") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, address := startPprof(t, "pprof")
			viewer := testkit.Watch(t, proxy(t, func() string { return address }, wrap))
			var first uint64
			viewer.Until(func(v *session.View) error { first = v.Target.GetSession(); return nil })
			viewer.Observe(2 * time.Second)
			viewer.Until(func(v *session.View) error {
				return testkit.Expect(v.Target.GetSession() == first && v.Now < v.Elapsed, "%v of %v in %v", v.Now, v.Elapsed, v.Target)
			})
		})
	}
}

func TestARestartBehindAProxyIsNoticed(t *testing.T) {
	t.Parallel()
	old, before := startPprof(t, "pprof", "parked=5")
	_, after := startPprof(t, "pprof", "ticking")
	viewer := testkit.Watch(t, proxy(t, func() string {
		if old.Alive() {
			return before
		}
		return after
	}, func(next http.Handler) http.Handler { return next }))
	viewer.Observe(1)
	old.Kill()
	viewer.Until(func(v *session.View) error {
		if testkit.Group(v.Store, "main.tick").ID != 0 && testkit.Group(v.Store, "main.park").ID != 0 {
			t.Fatal("the two processes were mixed")
		}
		return testkit.Expect(testkit.Group(v.Store, "main.tick").ID != 0, "still the old process")
	})
}
