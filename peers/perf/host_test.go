//go:build linux

// Package perf_test measures whole processes, each beside its baseline from the same run.
package perf_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/peers/terminal"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"google.golang.org/protobuf/proto"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func start(b testing.TB, scenarios ...string) *testkit.Process {
	binary := testkit.Build(b, testkit.SubjectPackage, "-tags=instrumented,exporting,peer")
	// Export goes to a loopback port where nothing listens.
	return testkit.Start(b, append([]string{"OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:" + testkit.FreePort(b), binary}, scenarios...)...)
}

func figures(b *testing.B, byUnit map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range byUnit {
		b.ReportMetric(value, unit)
	}
}

// usage is what a subject did in some time.
type usage struct{ seconds, cpu, operations float64 }

func (u *usage) add(p *testkit.Process, span time.Duration) {
	cpu, operations, began := p.AskNumber("cpu"), p.AskNumber("operations"), time.Now()
	time.Sleep(span)
	u.merge(usage{cpu: (p.AskNumber("cpu") - cpu) / 1e9, operations: p.AskNumber("operations") - operations, seconds: time.Since(began).Seconds()})
}

func (u *usage) merge(other usage) {
	u.seconds, u.cpu, u.operations = u.seconds+other.seconds, u.cpu+other.cpu, u.operations+other.operations
}

func (u *usage) rate() float64    { return u.operations / u.seconds }
func (u *usage) percent() float64 { return 100 * u.cpu / u.seconds }
func (u *usage) perOp() float64   { return 1e9 * u.cpu / u.operations }

// tap is a viewer that does as little as one can.
type tap struct {
	cancel            func()
	done              chan struct{}
	observed, elapsed time.Duration
}

func attach(b *testing.B, target string, each func(*pb.Update)) *tap {
	ctx, cancel := context.WithCancel(b.Context())
	t, src := &tap{cancel: cancel, done: make(chan struct{})}, testkit.Open(b, target)
	go func() {
		defer close(t.done)
		_ = src.Stream(ctx, func(u *pb.Update) error {
			if t.observed, t.elapsed = time.Duration(u.GetObservedNs()), time.Duration(u.GetElapsedNs()); each != nil {
				each(u)
			}
			return nil
		})
	}()
	return t
}

// close returns the share of the time that was observed, in percent.
func (t *tap) close(b *testing.B, p *testkit.Process) float64 {
	t.cancel()
	<-t.done
	testkit.Eventually(b, func() error { return testkit.Expect(p.Ask("tracing") == "false", "still tracing") })
	return 100 * float64(t.observed) / float64(t.elapsed)
}

// BenchmarkSaturatedHTTP gives the host's CPU time for a request. What is added is
// less than a machine's speed drifts, so the ways take short turns in one process,
// and each is compared with the bare tracer's turns on either side.
func BenchmarkSaturatedHTTP(b *testing.B) {
	b.Setenv("GOGC", "off") // or else the way with the largest heap would collect least
	b.Setenv("GOMEMLIMIT", "512MiB")
	p, observed := start(b, "http=32"), 100.0
	turn := func(begin, end func()) float64 {
		var u usage
		begin()
		time.Sleep(1050 * time.Millisecond) // x/exp reads nothing until the first generation ends
		u.add(p, time.Second)
		end()
		return u.perOp()
	}
	ask := func(command string) func() { return func() { p.Ask(command) } }
	var viewer *tap
	ways := map[string][2]func(){
		"detached":  {func() {}, func() {}},
		"goconsole": {func() { viewer = attach(b, p.Target, nil) }, func() { observed = min(observed, viewer.close(b, p)) }},
		"x/exp":     {ask("start-peer"), func() { p.Ask("stop-peer"); time.Sleep(time.Second / 4) }},
	}
	added, bare := map[string][]float64{}, []float64{turn(ask("start-trace"), ask("stop-trace"))}
	for b.Loop() {
		for range 25 {
			for name, way := range ways {
				cost, before := turn(way[0], way[1]), bare[len(bare)-1]
				bare = append(bare, turn(ask("start-trace"), ask("stop-trace")))
				added[name] = append(added[name], cost-(before+bare[len(bare)-1])/2)
			}
		}
	}
	figures(b, map[string]float64{
		"with-bare-tracer-ns": median(bare), "tracer-adds-ns": -median(added["detached"]), "goconsole-adds-ns": median(added["goconsole"]),
		"x/exp-adds-ns": median(added["x/exp"]), "%-observed": observed,
	})
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func BenchmarkIdleConnections(b *testing.B) {
	const connections, span = 50_000, 10 * time.Second
	p := start(b, "connections=50000", "active=200")
	for b.Loop() {
		var bare, ours usage
		p.Ask("start-trace")
		bare.add(p, span)
		heap := p.AskNumber("heap") // the tracer has buffers of its own
		p.Ask("stop-trace")

		var bytes atomic.Int64
		first, began := make(chan time.Duration, 1), time.Now()
		once := sync.OnceFunc(func() { first <- time.Since(began) })
		viewer := attach(b, p.Target, func(u *pb.Update) {
			if bytes.Add(int64(proto.Size(u))); u.GetObservedNs() > 0 && !u.GetMore() {
				once()
			}
		})
		firstScreen := <-first
		bytes.Store(0)
		ours.add(p, span)
		traffic, held := float64(bytes.Load())/ours.seconds, p.AskNumber("heap")-heap
		figures(b, map[string]float64{
			"bare-tracer-%-CPU": bare.percent(), "%-CPU": ours.percent(), "CPU-ratio": ours.percent() / bare.percent(), "B/task": held / connections,
			"KB/s": traffic / 1000, "first-screen-s": firstScreen.Seconds(), "%-observed": viewer.close(b, p),
		})
	}
}

func BenchmarkMillionGoroutines(b *testing.B) {
	p := start(b, "parked=1000000")
	for b.Loop() {
		began := time.Now()
		console := terminal.Start(b, 200, 50, testkit.Console(b), p.Target)
		console.Await(`main\.park +\S* +1M `)
		counted := time.Since(began)
		console.Type("t")
		var host usage
		host.add(p, 30*time.Second)
		_, _, peak := testkit.Usage(b, console.Process.Pid)
		figures(b, map[string]float64{
			"counted-s": counted.Seconds(), "host-%-of-GOMAXPROCS": host.percent() / float64(runtime.GOMAXPROCS(0)), "console-peak-MB": peak / 1e6,
		})
	}
}

func BenchmarkCrowdedProcessors(b *testing.B) {
	p := start(b, fmt.Sprint("spin=", 40*runtime.GOMAXPROCS(0)))
	for b.Loop() {
		var first, longest time.Duration
		last := time.Now()
		viewer := attach(b, p.Target, func(u *pb.Update) {
			if u.GetObservedNs() == 0 {
				return
			}
			if first == 0 {
				first = time.Since(last)
			} else {
				longest = max(longest, time.Since(last))
			}
			last = time.Now()
		})
		time.Sleep(25 * time.Second)
		viewer.cancel()
		<-viewer.done
		figures(b, map[string]float64{"first-screen-s": first.Seconds(), "longest-between-updates-s": max(longest, time.Since(last)).Seconds()})
	}
}
