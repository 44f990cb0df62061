//go:build tokio

// Package tokio_test runs the real tokio-console and console-subscriber. Run it with .ci/tokio.
package tokio_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/socket"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
	"github.com/goconsole/goconsole/peers/terminal"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
)

var capture = flag.Bool("capture", false, "rewrite the capture that the main tests replay")

func TestMain(m *testing.M) { testkit.Main(m) }

func startFixture(t testing.TB, scenarios ...string) (fixture *testkit.Process, address string) {
	address = "127.0.0.1:" + testkit.FreePort(t)
	// The subscriber takes in only 128 events each time that it wakes, and wakes early
	// only when its buffer is half full. With a large one, it falls minutes behind.
	buffer := "TOKIO_CONSOLE_BUFFER_CAPACITY=200"
	if len(scenarios) == 0 || strings.HasPrefix(scenarios[0], "parked") {
		buffer = "TOKIO_CONSOLE_BUFFER_CAPACITY=2000"
	}
	fixture = testkit.Start(t, append([]string{"TOKIO_CONSOLE_BIND=" + address, buffer, os.Getenv("TOKIO_FIXTURE")}, scenarios...)...)
	testkit.Eventually(t, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return fixture, address
}

func stockClient(t testing.TB, target string) *terminal.Terminal {
	home := t.TempDir()
	return terminal.Start(t, 200, 50, "HOME="+home, "XDG_CONFIG_HOME="+home, os.Getenv("TOKIO_CONSOLE"), "--log-dir", home, target)
}

func TestItsFiveLints(t *testing.T) {
	_, address := startFixture(t, "lints")
	viewer := testkit.Watch(t, address)
	for kind, name := range map[warn.Kind]string{
		warn.SelfWakes: "self-waker", warn.LostWaker: "lost", warn.NeverYielded: "hog", warn.LargeFuture: "large", warn.AutoBoxedFuture: "boxed",
	} {
		if w := viewer.Warning(kind, name); !strings.HasPrefix(w.Location.Place(), "main.rs:") {
			t.Errorf("%s is at %s", kind, w.Location.Place())
		}
	}
}

func TestOurRules(t *testing.T) {
	watch := func(scenarios ...string) *testkit.Viewer {
		_, address := startFixture(t, scenarios...)
		return testkit.Watch(t, "http://"+address)
	}
	blocker, starving, healthy := watch("long-polls", "leak"), watch("starved"), watch("healthy")
	blocker.Warning(warn.LongPolls, "late-blocker")
	if w := starving.Warning(warn.Starved, "heartbeat"); !strings.Contains(w.Cause, "batch") {
		t.Errorf("the cause is %q", w.Cause)
	}
	blocker.Warning(warn.Leak, "leaked")
	healthy.NoWarnings()
}

func TestOurConsoleOnIt(t *testing.T) {
	_, address := startFixture(t, "healthy")
	screen := terminal.Start(t, 180, 50, testkit.Console(t), address)
	screen.Await(`tokio at`, `^locker +tokio +2 `, `NOT SYSCALL`, `NOT LONGEST`)
	screen.Type("t")
	screen.Await(`WAKERS`, `locker +tokio +idle +Mutex`)
	screen.Type("/ticker\r")
	screen.Await(`1 of \d`)
	screen.Type("\r")
	screen.Await(`kind=task size\.bytes=\d+`, `1 waker now`, `Poll times \(this task.*Scheduling delays`, `p99 .* p99`)
	screen.Type("r/wait:Mutex\r")
	screen.Await(`RESOURCES`, `^Mutex +main\.rs:\d+ +1 +1 `)
	screen.Type("\r")
	screen.Await(`locked=true`, `Mutex::lock for .* by locker`)

	// Our pause must not reach the server, where it would stop everyone's updates.
	screen.Type(" ")
	screen.Await(`PAUSED`)
	other := testkit.Watch(t, address)
	other.Until(func(v *session.View) error { return testkit.Expect(v.Updates >= 3, "%d updates", v.Updates) })

	path := filepath.Join(t.TempDir(), "tokio.rec")
	testkit.Run(t, testkit.Console(t), "record", address, "--for", "1s", "-o", path)
	for target, span := range map[string]string{address: "1s", path: "1h"} {
		r := testkit.Run(t, testkit.Console(t), "report", "--json", "--for", span, target).Report(t, 0)
		if g := testkit.Reported(t, r, "ticker"); g.Kind != "tokio" || g.Polls < 50 {
			t.Errorf("%+v", g)
		}
	}
}

func TestTheStockClientOnGo(t *testing.T) {
	address := "127.0.0.1:" + testkit.FreePort(t)
	subject := testkit.Start(t, "GOCONSOLE_BIND="+address, testkit.Instrumented(t), "ticking", "parked=3")
	if subject.Ask("tracing") != "false" {
		t.Fatal("tracing with no client")
	}
	screen, other := stockClient(t, "http://"+address), stockClient(t, "file://localhost"+socket.Path(subject.Process.Pid))
	screen.Await(`CONNECTED`, `Tasks \(5\)`, `main\.tick .* goroutine .*loads\.go`, `NOT lost their waker`, `NOT runtime\.`)
	other.Await(`Tasks \(5\)`)

	screen.Type(" ")
	screen.Await(`PAUSED`)
	subject.Ask("start nil-channel")
	other.Await(`Tasks \(6\)`, `1 tasks have lost their waker`, `NOT PAUSED`)
	screen.Await(`Tasks \(5\)`)
	screen.Type(" ")
	screen.Await(`Tasks \(6\)`, `NOT PAUSED`)

	screen.Type("r")
	screen.Await(`Resources \(\d+\)`, `chan receive .*loads\.go:\d+ .*waiters=3`)
	other.Close()
	screen.Close()

	ticker := testkit.Start(t, testkit.Instrumented(t), "ticking=20")
	screen = stockClient(t, "file://localhost"+socket.Path(ticker.Process.Pid))
	screen.Await(`Tasks \(21\)`)
	screen.Type("jjjjj\r")
	screen.Await(`Name: main\.tick`, `Poll Times Percentiles`, `p99: [1-9]\d\.\d+µs`, `Sched Times Percentiles`)
}

func TestFiftyThousandTasks(t *testing.T) {
	_, address := startFixture(t, "parked=50000")
	viewer := testkit.Watch(t, address)
	viewer.Until(func(v *session.View) error {
		live := testkit.Group(v.Store, "parked").Census().Live()
		return testkit.Expect(live == 50000, "%d tasks; %v, %v", live, v.Err, v.Overflow)
	})
	viewer.Close()

	subject := testkit.Start(t, testkit.Instrumented(t), "parked=50000")
	stockClient(t, "file://localhost"+socket.Path(subject.Process.Pid)).Await(`CONNECTED`, `Tasks \(50001\)`)
}

func TestCapture(t *testing.T) {
	if !*capture {
		t.Skip("it runs with -capture")
	}
	_, address := startFixture(t, "lints", "healthy")
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	testkit.Must(t, err)
	defer func() { testkit.Must(t, conn.Close()) }()
	stream, err := tokiopb.NewInstrumentClient(conn).WatchUpdates(t.Context(), &tokiopb.Nothing{})
	testkit.Must(t, err)
	var file []byte
	for range 4 {
		update, err := stream.Recv()
		testkit.Must(t, err)
		message, err := proto.Marshal(update) // with the fields that we do not name
		testkit.Must(t, err)
		// Places in tokio's own source start with a directory of this machine.
		for _, dir := range regexp.MustCompile(`/[ -~]*/registry/src/[^/]+`).FindAll(message, -1) {
			message = bytes.ReplaceAll(message, dir, bytes.Repeat([]byte("_"), len(dir)))
		}
		file = append(binary.AppendUvarint(file, uint64(len(message))), message...)
	}
	testkit.Must(t, os.WriteFile(filepath.Join(testkit.Root(), "internal/fromtokio/testdata/fixture.capture"), file, 0o644))
}
