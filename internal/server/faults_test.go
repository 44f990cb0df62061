//go:build unix

package server_test

import (
	"context"
	"errors"
	"io"
	"net"
	"runtime/trace"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/fold"
	"github.com/goconsole/goconsole/internal/server"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/socket"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/tracer"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func host(t *testing.T, scenarios ...string) *testkit.Process {
	return testkit.Start(t, append([]string{testkit.Instrumented(t)}, scenarios...)...)
}

// connect keeps its window small, so that not reading holds the server up at once.
func connect(t *testing.T, target string) *grpc.ClientConn {
	conn, err := grpc.NewClient(target, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(1<<16))
	testkit.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func connectTo(t *testing.T, p *testkit.Process) *grpc.ClientConn {
	return connect(t, "unix://"+socket.Path(p.Process.Pid))
}

func watch(ctx context.Context, t *testing.T, conn *grpc.ClientConn) grpc.ServerStreamingClient[pb.Update] {
	stream, err := pb.NewConsoleServiceClient(conn).Watch(ctx, &pb.WatchRequest{})
	testkit.Must(t, err)
	return stream
}

func awaitUntraced(t *testing.T, p *testkit.Process) {
	t.Helper()
	testkit.Eventually(t, func() error { return testkit.Expect(p.Ask("tracing") == "false", "still tracing") })
}

// serveHere serves this process, so that a test can reach inside.
func serveHere(t *testing.T, stallLimit time.Duration) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	service := server.NewService(1)
	service.StallLimit = stallLimit
	s := server.New(service)
	s.Serve(listener)
	t.Cleanup(s.Close)
	return listener.Addr().String()
}

func TestAViewerThatStopsReadingGetsMergedUpdates(t *testing.T) {
	t.Parallel()
	subject := host(t, "ticking=2000")
	stalled, attentive := watch(t.Context(), t, connectTo(t, subject)), testkit.Watch(t, subject.Target)
	attentive.Observe(time.Second)
	heap := subject.AskNumber("heap")
	attentive.Observe(4 * time.Second)
	if grown := subject.AskNumber("heap") - heap; grown > 16<<20 {
		t.Errorf("the host grew by %.0f bytes", grown)
	}
	for updates := 0; ; updates++ {
		u, err := stalled.Recv()
		if testkit.Must(t, err); time.Duration(u.GetObservedNs()) >= 4*time.Second {
			if updates > 8 {
				t.Errorf("%d messages had been queued", updates)
			}
			return
		}
	}
}

func TestAViewerThatNeverReadsIsLetGo(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	for range 20_000 {
		go func() { <-release }()
	}
	stalled := watch(t.Context(), t, connect(t, serveHere(t, 100*time.Millisecond)))
	testkit.Eventually(t, func() error { return testkit.Expect(trace.IsEnabled(), "not tracing yet") })
	testkit.Eventually(t, func() error { return testkit.Expect(!trace.IsEnabled(), "still tracing") })
	var err error
	for err == nil {
		_, err = stalled.Recv()
	}
	if !strings.Contains(err.Error(), "stopped reading") {
		t.Error(err)
	}
}

func TestAViewerThatIsSuspendedAndThenKilled(t *testing.T) {
	t.Parallel()
	subject := host(t, "ticking=2000")
	console := testkit.Spawn(t, testkit.Console(t), "report", subject.Target, "--for", "1h")
	testkit.Eventually(t, func() error { return testkit.Expect(subject.Ask("tracing") == "true", "not tracing yet") })
	testkit.Must(t, console.Process.Signal(syscall.SIGSTOP))
	other := testkit.Watch(t, subject.Target)
	other.Observe(1500 * time.Millisecond)
	other.Close()
	console.Kill()
	awaitUntraced(t, subject)
}

func TestManyViewersAndTooMany(t *testing.T) {
	t.Parallel()
	subject := host(t, "parked=100")
	for range 20 {
		testkit.Watch(t, subject.Target).Until(func(v *session.View) error {
			return testkit.Expect(testkit.Group(v.Store, "main.park").Census().Live() == 100, "%v", v.Err)
		})
	}
	conn := connectTo(t, subject)
	for n := 21; n <= server.MaxViewers+1; n++ {
		if _, err := watch(t.Context(), t, conn).Recv(); (status.Code(err) == codes.ResourceExhausted) != (n > server.MaxViewers) {
			t.Errorf("viewer %d: %v", n, err)
		}
	}
	testkit.Run(t, testkit.Console(t), "report", subject.Target).Refused(t, "limit of 32 viewers")

	client := pb.NewConsoleServiceClient(conn)
	inspect := func(id uint64) error {
		stream, err := client.WatchTask(t.Context(), &pb.WatchTaskRequest{TaskId: id})
		if err == nil {
			_, err = stream.Recv()
		}
		return err
	}
	if err := inspect(1 << 60); status.Code(err) != codes.NotFound {
		t.Error(err)
	}
	for n := 1; n <= server.MaxInspections+1; n++ {
		if err := inspect(1); (status.Code(err) == codes.ResourceExhausted) != (n > server.MaxInspections) {
			t.Fatalf("inspection %d: %v", n, err)
		}
	}
	huge := wrapperspb.Bytes(make([]byte, 1<<20))
	if err := conn.Invoke(t.Context(), pb.ConsoleService_Describe_FullMethodName, huge, new(pb.Target)); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("a large request: %v", err)
	}
}

func TestAThousandAttachesLeaveNothing(t *testing.T) {
	t.Parallel()
	subject := host(t, "parked=100")
	goroutines, descriptors := subject.AskNumber("goroutines"), subject.AskNumber("descriptors")
	var heap float64
	for i := range 1000 {
		conn := connectTo(t, subject)
		stream := watch(t.Context(), t, conn)
		for u, err := stream.Recv(); i%200 == 0 && u.GetObservedNs() == 0; u, err = stream.Recv() {
			testkit.Must(t, err)
		}
		if testkit.Must(t, conn.Close()); i == 10 {
			awaitUntraced(t, subject)
			heap = subject.AskNumber("heap")
		}
	}
	testkit.Eventually(t, func() error {
		g, d, grown := subject.AskNumber("goroutines"), subject.AskNumber("descriptors"), subject.AskNumber("heap")-heap
		return testkit.Expect(g == goroutines && d == descriptors && grown < 200<<10 && subject.Ask("tracing") == "false",
			"%v goroutines for %v, %v descriptors for %v, and %v more bytes", g, goroutines, d, descriptors, grown)
	})
}

func TestDetachingGivesTheMemoryBack(t *testing.T) {
	subject := host(t, "parked=30000")
	before := subject.AskNumber("heap")
	viewer := testkit.Watch(t, subject.Target)
	viewer.Observe(1)
	attached := subject.AskNumber("heap") - before
	viewer.Close()
	testkit.Eventually(t, func() error {
		left := subject.AskNumber("heap") - before
		return testkit.Expect(left < attached/10, "%.0f of %.0f bytes are still held", left, attached)
	})
}

func TestTheProgramMeddlesWithTheTracer(t *testing.T) {
	t.Parallel()
	// A small process and a large one prefer different slots.
	small, large := host(t, "parked=10"), host(t, "parked=6000")
	viewers := map[*testkit.Process]*testkit.Viewer{small: testkit.Watch(t, small.Target), large: testkit.Watch(t, large.Target)}
	for subject, viewer := range viewers {
		viewer.Observe(1)
		subject.Ask("start meddle")
	}
	for subject := range viewers {
		testkit.Eventually(t, func() error { return testkit.Expect(subject.AskNumber("operations") > 80, "the program is stuck") })
		subject.Ask("mend")
		subject.Ask("start ticking")
	}
	for subject, viewer := range viewers {
		viewer.Until(func(v *session.View) error {
			return testkit.Expect(testkit.Group(v.Store, "main.tick").ID != 0 && v.Now <= v.Elapsed && v.Err == nil, "%v; %s", v.Err, v.Notice)
		})
		viewer.Close()
		awaitUntraced(t, subject)
	}
}

func TestAStrayStopIsNoticed(t *testing.T) {
	t.Parallel()
	subject := host(t)
	viewer := testkit.Watch(t, subject.Target)
	viewer.Observe(1)
	subject.Ask("stop-trace")
	subject.Ask("start ticking")
	viewer.Until(func(v *session.View) error {
		return testkit.Expect(testkit.Group(v.Store, "main.tick").ID != 0 && v.Now < v.Elapsed && strings.Contains(v.Notice, "stopped the tracer"), "%q", v.Notice)
	})
}

func TestAPanicOfOursStopsOnlyTheTracing(t *testing.T) {
	viewer := testkit.Watch(t, serveHere(t, time.Minute))
	viewer.Observe(1)
	_ = tracer.Current().Change(func(*fold.Fold) { panic("our bug") })
	viewer.Until(func(v *session.View) error {
		return testkit.Expect(v.Err != nil && strings.Contains(v.Err.Error(), "stopped the tracing: our bug"), "%v", v.Err)
	})
	viewer.Until(func(v *session.View) error {
		return testkit.Expect(v.Link == session.Connected && v.Now > 0, "%v", v.Err)
	})
}

func TestCloseDuringAStream(t *testing.T) {
	subject := host(t, "ticking=2000")
	watch(t.Context(), t, connectTo(t, subject)) // this one never reads
	stream := watch(t.Context(), t, connectTo(t, subject))
	_, err := stream.Recv()
	testkit.Must(t, err)
	subject.Type("close")
	for err == nil {
		_, err = stream.Recv()
	}
	if subject.Await(`close: <nil>`); !errors.Is(err, io.EOF) || subject.Ask("tracing") != "false" {
		t.Error(err)
	}
}

func TestAKilledHostEndsAReportTruthfully(t *testing.T) {
	subject := host(t, "parked=3")
	console := testkit.Spawn(t, testkit.Console(t), "report", subject.Target, "--for", "1h")
	testkit.Eventually(t, func() error { return testkit.Expect(subject.Ask("tracing") == "true", "not tracing yet") })
	testkit.Watch(t, subject.Target).Observe(500 * time.Millisecond)
	subject.Kill()
	if console.Wait(); !strings.Contains(console.Output(), "main.park") || !strings.Contains(console.Output(), "ended early") {
		t.Error(console.Output())
	}
}

func TestGapsNeitherRaiseNorClearAWarning(t *testing.T) {
	subject := testkit.Start(t, "GOCONSOLE_CPU_BUDGET=10%", "GOMAXPROCS=2", testkit.Instrumented(t), "spin", "gosched", "parked=50")
	viewer := testkit.Watch(t, subject.Target)
	viewer.Warning(warn.NeverYielded, "main.spin")
	windows := map[time.Duration]bool{}
	viewer.Until(func(v *session.View) error {
		windows[v.Resumed] = true
		return testkit.Expect(len(windows) >= 3 && v.Now-v.Resumed > 300*time.Millisecond, "%d windows", len(windows))
	})
	viewer.Read(func(v *session.View) {
		idle := testkit.Member(v.Store, "main.park").Counters(v.Now)
		if idle.Total() != v.Now || v.Now >= v.Elapsed || len(v.Warnings) != 2 || v.Warnings[0].Times+v.Warnings[1].Times != 2 || !v.Warnings[1].Active {
			t.Errorf("%v of %v observed, and a task has %v:\n%s", v.Now, v.Elapsed, idle.Total(), testkit.Describe(v.Warnings))
		}
	})
}
