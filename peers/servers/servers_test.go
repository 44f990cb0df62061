// Package servers_test watches real servers under load, and programs too heavy for the main tests.
package servers_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/testkit"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// Loads are bounded in time by their test, and in count by this.
const (
	clients     = 16
	maxRequests = 5_000_000
)

// server is a real one under load.
type server struct {
	*testkit.Process
	pprof  string
	served atomic.Int64
}

func (s *server) load(t *testing.T, request func(ctx context.Context, n int64) error) {
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for range clients {
		running.Go(func() {
			for n := s.served.Add(1); n < maxRequests; n = s.served.Add(1) {
				if err := request(t.Context(), n); err != nil {
					if t.Context().Err() == nil {
						t.Error(err)
					}
					return
				}
			}
		})
	}
}

func startEtcd(t *testing.T, buildFlags ...string) *server {
	binary, port := testkit.Build(t, testkit.Module+"/peers/servers/etcd", buildFlags...), testkit.FreePort(t)
	s := &server{Process: testkit.Start(t, binary, t.TempDir(), port, testkit.FreePort(t)), pprof: "127.0.0.1:" + port}
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{s.pprof}, Logger: zap.NewNop()})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	go func() {
		for range client.Watch(t.Context(), "key", clientv3.WithPrefix()) {
			continue
		}
	}()
	s.load(t, func(ctx context.Context, n int64) (err error) {
		if key := fmt.Sprint("key", n%1000); n%4 == 0 {
			_, err = client.Put(ctx, key, "value")
		} else {
			_, err = client.Get(ctx, key)
		}
		return err
	})
	return s
}

func startCaddy(t *testing.T, buildFlags ...string) *server {
	binary, admin, proxy := testkit.Build(t, testkit.Module+"/peers/servers/caddy", buildFlags...), testkit.FreePort(t), testkit.FreePort(t)
	home := t.TempDir()
	s := &server{Process: testkit.Start(t, "XDG_DATA_HOME="+home, "XDG_CONFIG_HOME="+home, binary, admin, proxy, testkit.FreePort(t)), pprof: "127.0.0.1:" + admin}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	s.load(t, func(ctx context.Context, _ int64) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://127.0.0.1:"+proxy, nil)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, response.Body)
		return errors.Join(err, response.Body.Close(), testkit.Expect(response.StatusCode == http.StatusOK, "%s", response.Status))
	})
	return s
}

var servers = map[string]func(*testing.T, ...string) *server{"etcd": startEtcd, "caddy": startCaddy}

// staysQuiet watches for 30 s of observed time.
func staysQuiet(t *testing.T, targets ...string) {
	var viewers []*testkit.Viewer
	for _, target := range targets {
		viewers = append(viewers, testkit.Watch(t, target))
	}
	for _, viewer := range viewers {
		for span := 10 * time.Second; span <= 30*time.Second; span += 10 * time.Second {
			viewer.Observe(span)
		}
		viewer.NoWarnings()
	}
}

func TestRealServersRaiseNoWarning(t *testing.T) {
	for name, start := range servers {
		t.Run(name, func(t *testing.T) {
			s := start(t, "-tags=instrumented")
			if staysQuiet(t, s.Target); s.served.Load() < 5000 {
				t.Errorf("only %d requests were served", s.served.Load())
			}
			t.Log(s.served.Load(), "requests")
		})
	}
}

func TestHealthyProgramsRaiseNoWarning(t *testing.T) {
	subject := func(t *testing.T, scenarios ...string) string {
		return testkit.Start(t, append([]string{testkit.Instrumented(t)}, scenarios...)...).Target
	}
	t.Run("idle", func(t *testing.T) {
		newer := testkit.Start(t, nextGo(t), "healthy", "forever")
		staysQuiet(t, subject(t, "healthy", "forever"), subject(t, "connections=50000"), newer.Target)
	})
	t.Run("saturated HTTP", func(t *testing.T) { staysQuiet(t, subject(t, "http=64")) })
	t.Run("saturated gRPC", func(t *testing.T) { staysQuiet(t, subject(t, "grpc")) })
}

func TestRealServersOverPprof(t *testing.T) {
	for name, busy := range map[string]string{"etcd": "etcdserver.(*raftNode).start.func1", "caddy": "http.(*conn).serve"} {
		t.Run(name, func(t *testing.T) {
			s := servers[name](t)
			r := testkit.Run(t, testkit.Console(t), "report", s.pprof, "--json", "--for", "6s", "--fail-on", "any").Report(t, 0)
			if g := testkit.Reported(t, r, busy); g.Polls < 100 || r.Program != name {
				t.Errorf("%s: %+v", r.Program, g)
			}
			t.Logf("%d groups, %v of %v observed", len(r.Groups), r.Observed, r.Elapsed)
		})
	}
}
