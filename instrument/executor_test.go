package instrument_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/goconsole/goconsole/instrument"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
)

// watchSelf attaches to the test's own process, with no gaps for a busy machine to cause.
func watchSelf(t *testing.T) *testkit.Viewer {
	t.Helper()
	viewer := testkit.Watch(t, start(t, instrument.WithCPUBudget(1)).Addrs()[0].String())
	viewer.Observe(1)
	return viewer
}

// spinner returns a function that keeps a processor busy, without yielding, until the test ends.
func spinner(t *testing.T) func() {
	var stopped atomic.Bool
	t.Cleanup(func() { stopped.Store(true) })
	return func() {
		for !stopped.Load() {
			testkit.Compute(time.Millisecond)
		}
	}
}

func TestPools(t *testing.T) {
	viewer := watchSelf(t)
	testkit.CheckPool(t, viewer, "errgroup", func(jobs []func()) {
		var pool errgroup.Group
		pool.SetLimit(2)
		for _, job := range jobs {
			pool.Go(func() error { job(); return nil })
		}
		testkit.Must(t, pool.Wait())
	})
	testkit.CheckPool(t, viewer, "WaitGroup", func(jobs []func()) {
		for pair := range slices.Chunk(jobs, 2) {
			var wg sync.WaitGroup
			wg.Go(pair[0])
			wg.Go(pair[1])
			wg.Wait()
		}
	})
	testkit.CheckPool(t, viewer, "channel", func(jobs []func()) {
		queue := make(chan func())
		var workers sync.WaitGroup
		for range 2 {
			workers.Go(func() {
				for job := range queue {
					job()
				}
			})
		}
		for _, job := range jobs {
			queue <- job
		}
		close(queue)
		workers.Wait()
	})
}

func TestOutcomesPassThroughAndAreCounted(t *testing.T) {
	const pool instrument.Executor = "outcomes"
	viewer := watchSelf(t)
	for _, want := range []error{nil, io.EOF, io.EOF, fmt.Errorf("fetch: %w", context.Canceled)} {
		if got := pool.JobErr(t.Context(), "mixed", func() error { return want })(); got != want { //nolint:errorlint // it must be the very same
			t.Errorf("%v became %v", want, got)
		}
	}
	func() {
		defer func() {
			if got := recover(); got != "boom" {
				t.Errorf("the panic became %v", got)
			}
		}()
		pool.Job(t.Context(), "mixed", func() { panic("boom") })()
	}()
	_ = pool.Job(t.Context(), "mixed", func() { t.Error("a rejected job ran") })
	viewer.Until(func(v *session.View) error {
		g := testkit.Group(v.Store, "mixed")
		w := g.Stats.GetWork()
		return testkit.Expect(w.GetFinished() == 5 && w.GetFailed() == 2 && w.GetCancelled() == 1 && w.GetPanicked() == 1 &&
			w.GetDropped() == 1 && g.Census().Live() == 0, "%v", w)
	})
	viewer.NoWarnings()
}

func TestAJobKnowsItsSubmitterAndWorker(t *testing.T) {
	viewer, release := watchSelf(t), make(chan struct{})
	defer close(release)
	defer instrument.Name("submitter")()
	job := instrument.Executor("family").Job(t.Context(), "child", func() { <-release }, slog.Int("order", 7))
	instrument.Go("worker", job)
	viewer.Until(func(v *session.View) error {
		child, worker := testkit.Member(v.Store, "child"), testkit.Member(v.Store, "worker")
		if child == nil || worker == nil {
			return errors.New("not there yet")
		}
		return testkit.Expect(v.Group(child.ParentGroup).GetName() == "submitter" && v.Goroutine(child) == worker.ID && v.Extras(worker).Job == child.ID &&
			v.Extras(child).Fields == "order=7" && v.WaitsOn(child) == "chan receive", "%+v, %v", child, v.Extras(child))
	})
}

func TestAWorkerIsJudgedByItsJobs(t *testing.T) {
	const pool instrument.Executor = "busy"
	viewer := watchSelf(t)
	spin := spinner(t)
	go func() {
		for range 300 { // over a second in one poll of the worker
			pool.Job(t.Context(), "quick", func() { testkit.Compute(4 * time.Millisecond) })()
		}
		pool.Job(t.Context(), "endless", spin)()
	}()
	viewer.Warning(warn.NeverYielded, "endless")
	viewer.Read(func(v *session.View) {
		if len(v.Warnings) != 1 {
			t.Error(testkit.Describe(v.Warnings))
		}
	})
}

func TestWhatWasMadeBeforeTheAttach(t *testing.T) {
	const executor instrument.Executor = "early"
	spin := spinner(t)
	release := make(chan struct{})
	defer close(release)
	var ready sync.WaitGroup
	ready.Add(3)
	instrument.Go("early-cruncher", func() { ready.Done(); spin() }, instrument.Blocking())
	go executor.Job(t.Context(), "early-job", func() { ready.Done(); spin() }, instrument.Blocking())()
	go func() {
		defer instrument.Name("early-sleeper", slog.String("tenant", "a b"), slog.Int("shard", 3))()
		ready.Done()
		<-release
	}()
	idle := executor.Spawn("early-actor", slog.Int("id", 1))
	defer idle.Finish()
	idle.Poll(func() bool { return false })
	queued := executor.Job(t.Context(), "early-queued", func() {})
	ready.Wait()

	viewer := watchSelf(t)
	viewer.Observe(1200 * time.Millisecond)
	queued()
	viewer.Until(func(v *session.View) error {
		sleeper, actor := testkit.Member(v.Store, "early-sleeper"), testkit.Member(v.Store, "early-actor")
		if sleeper == nil || actor == nil || testkit.Member(v.Store, "early-cruncher") == nil {
			return errors.New("a name was lost")
		}
		waited := testkit.Group(v.Store, "early-queued").Totals(v.Now).Time[measure.Scheduled]
		return testkit.Expect(v.Extras(sleeper).Fields == `tenant="a b" shard=3` && v.Group(sleeper.Group).Totals(v.Now).Time[measure.Idle] == v.Now &&
			actor.State == measure.Idle && waited >= 1200*time.Millisecond, "%v, %+v, queued for %v", v.Extras(sleeper), actor, waited)
	})
	viewer.Read(func(v *session.View) {
		if slices.ContainsFunc(v.Warnings, func(w warn.Warning) bool { return w.Kind == warn.NeverYielded }) {
			t.Error(testkit.Describe(v.Warnings))
		}
	})
}

func TestPolledTasksHaveTokiosMeanings(t *testing.T) {
	viewer := watchSelf(t)
	task := instrument.Executor("loop").Spawn("machine")
	task.Poll(func() bool { task.Wake(); return false })
	task.Poll(func() bool { time.Sleep(30 * time.Millisecond); return false })
	task.Wake()
	time.Sleep(20 * time.Millisecond)
	task.Poll(func() bool { return true })
	viewer.Until(func(v *session.View) error {
		c := testkit.Group(v.Store, "machine").Totals(v.Now)
		return testkit.Expect(c.Exited == 1 && c.Polls == 3 && c.Wakes == 2 && c.SelfWakes == 1 && c.LongPolls >= 1 &&
			c.Time[measure.Running] >= 30*time.Millisecond && c.Time[measure.Scheduled] >= 20*time.Millisecond, "%+v", c)
	})
	if line := testkit.SourceLine(t, viewer.Warning(warn.BlockingCall, "machine")); !strings.Contains(line, "time.Sleep(30") {
		t.Error(line)
	}
}

func TestTheProgramsOwnAnnotations(t *testing.T) {
	viewer, release := watchSelf(t), make(chan struct{})
	defer close(release)
	instrument.Go("annotated", func() {
		ctx, task := trace.NewTask(t.Context(), "checkout")
		defer task.End()
		for i := range 20 {
			trace.Logf(ctx, "step", "%d", i)
		}
		trace.WithRegion(ctx, "charge-card", func() { <-release })
	})
	viewer.Until(func(v *session.View) error {
		var got []string
		if task := testkit.Member(v.Store, "annotated"); task != nil {
			for _, note := range v.Extras(task).Notes {
				got = append(got, note.GetName()+note.GetValue())
			}
		}
		return testkit.Expect(strings.Join(got, " ") == "checkout step16 step17 step18 step19 charge-card", "the notes are %v", got)
	})
}

func TestWatchedChannels(t *testing.T) {
	config := warn.DefaultConfig()
	config.Thresholds.QueueBacklog.Window.Duration = 500 * time.Millisecond
	viewer := testkit.WatchWith(t, testkit.Open(t, start(t).Addrs()[0].String()), config)
	queue := make(chan *[64]byte, 2)
	instrument.WatchChannel("full", queue)
	item := new([64]byte)
	held := weak.Make(item)
	queue <- item
	queue <- item
	w := viewer.Warning(warn.QueueBacklog, "full")
	if line := testkit.SourceLine(t, w); !strings.Contains(line, "WatchChannel") || !strings.HasPrefix(w.Evidence, "2 of 2") {
		t.Errorf("%s: %s", line, w.Evidence)
	}
	runtime.KeepAlive(queue)
	testkit.Eventually(t, func() error {
		runtime.GC()
		return testkit.Expect(held.Value() == nil, "watching keeps the channel alive")
	})
}

func TestRequestsAreNamedByRoute(t *testing.T) {
	viewer := watchSelf(t)
	routes := func(prefix string) *http.ServeMux {
		mux := http.NewServeMux()
		mux.HandleFunc("GET /"+prefix+"/{id}", func(w http.ResponseWriter, _ *http.Request) { testkit.Must(t, http.NewResponseController(w).Flush()) })
		return mux
	}
	const web instrument.Executor = "web"
	hidden := routes("behind")
	for _, handler := range []http.Handler{web.Middleware(routes("users")), web.Middleware(http.HandlerFunc(hidden.ServeHTTP))} {
		server := httptest.NewServer(handler)
		for _, path := range []string{"/users/secret1", "/users/secret2", "/behind/secret3"} {
			response, err := server.Client().Get(server.URL + path)
			testkit.Must(t, err)
			testkit.Must(t, response.Body.Close())
		}
		server.Close()
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	server := grpc.NewServer(grpc.ChainUnaryInterceptor(web.UnaryInterceptor()), grpc.ChainStreamInterceptor(web.StreamInterceptor()))
	healthpb.RegisterHealthServer(server, health.NewServer())
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	testkit.Must(t, err)
	client := healthpb.NewHealthClient(conn)
	_, err = client.Check(t.Context(), &healthpb.HealthCheckRequest{})
	testkit.Must(t, err)
	stream, err := client.Watch(t.Context(), &healthpb.HealthCheckRequest{})
	testkit.Must(t, err)
	_, err = stream.Recv()
	testkit.Must(t, errors.Join(err, conn.Close()))

	want := map[string]int64{"GET /users/{id}": 2, "GET /behind/{id}": 1, "(no route)": 3, "/grpc.health.v1.Health/Check": 1, "/grpc.health.v1.Health/Watch": 1}
	viewer.Until(func(v *session.View) error {
		got := map[string]int64{}
		for _, g := range v.Groups {
			if g.GetExecutor() == string(web) {
				got[g.GetName()] = g.Stats.GetWork().GetFinished()
			}
		}
		return testkit.Expect(maps.Equal(got, want), "the jobs are %v", got)
	})
}

func misuse() {
	const executor instrument.Executor = ""
	instrument.Go("nothing", nil)
	executor.Job(nil, "", nil)()        //nolint:staticcheck // the nil context is the point
	_ = executor.JobErr(nil, "", nil)() //nolint:staticcheck // the same
	twice := executor.Job(context.Background(), "twice", func() {})
	twice()
	twice()
	instrument.WatchChannel[int]("nil", nil)
	forget := instrument.Name("\xff\x1f")
	forget()
	forget()
	for _, task := range []*instrument.Task{nil, {}, executor.Spawn("abused")} {
		var both sync.WaitGroup
		for range 2 {
			both.Go(func() { task.Poll(func() bool { task.Wake(); return task.Poll(func() bool { return false }) }) })
		}
		both.Wait()
		task.Finish()
		task.Finish()
		task.Wake()
		task.Poll(nil)
		task.Poll(func() bool { return false })
	}
}

func TestMisuseIsHarmless(t *testing.T) {
	misuse()
	viewer := watchSelf(t)
	misuse()
	instrument.Executor("last").Job(t.Context(), "after-misuse", func() {})()
	viewer.Until(func(v *session.View) error {
		abused := testkit.Group(v.Store, "abused").Totals(v.Now)
		return testkit.Expect(testkit.Group(v.Store, "after-misuse").ID != 0 && abused.Exited == 1 && abused.Live == 0 && v.Err == nil, "%+v, %v", abused, v.Err)
	})
}

func TestEndlessNamesAreCapped(t *testing.T) {
	subject := testkit.Start(t, "GOCONSOLE_CPU_BUDGET=off", testkit.Instrumented(t))
	before := subject.AskNumber("heap")
	subject.Ask("start names=1000000")
	if grown := subject.AskNumber("heap") - before; grown > 8<<20 {
		t.Errorf("untraced, the host grew by %.0f bytes", grown)
	}
	viewer := testkit.Watch(t, subject.Target)
	viewer.Observe(1)
	subject.Ask("start names=100000")
	viewer.Until(func(v *session.View) error {
		if len(v.Groups) > 1200 {
			t.Fatalf("%d groups", len(v.Groups))
		}
		holder := testkit.Member(v.Store, "huge")
		if holder == nil {
			return errors.New("no task with huge fields")
		}
		fields := v.Extras(holder).Fields
		return testkit.Expect(testkit.Group(v.Store, "(overflow)").Stats.GetExited() > 50_000 && len(fields) <= 512 && strings.HasSuffix(fields, "…"),
			"the overflow has %v, and the fields %d bytes", testkit.Group(v.Store, "(overflow)").Stats.GetExited(), len(fields))
	})
}
