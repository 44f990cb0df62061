//go:build linux

package perf_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/testkit"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// BenchmarkTracerCost measures the runtime's tracer alone, for the estimates in package budget.
func BenchmarkTracerCost(b *testing.B) {
	for _, load := range []string{"pingpong", "churn", "gosched", "locks", "parked=100000"} {
		b.Run(load, func(b *testing.B) {
			b.Setenv("GOCONSOLE_CPU_BUDGET", "off")
			p := start(b, load)
			var detached, bare, counted usage
			var events float64
			for b.Loop() {
				detached.add(p, time.Second)
				p.Ask("start-trace")
				bare.add(p, 4*time.Second)
				p.Ask("stop-trace")
				detached.add(p, time.Second)
				viewer := attach(b, p.Target, func(u *pb.Update) { events = max(events, float64(u.GetRuntime().GetEvents())) })
				counted.add(p, 3*time.Second)
				viewer.close(b, p)
				events *= counted.seconds / viewer.observed.Seconds()
			}
			if counted.operations == 0 {
				figures(b, map[string]float64{"ns/goroutine": 1e9 * (bare.percent() - detached.percent()) / 100 / p.AskNumber("goroutines")})
				return
			}
			perOperation := events / counted.operations
			figures(b, map[string]float64{"ns/event": (bare.perOp() - detached.perOp()) / perOperation, "M-events/s": perOperation * bare.rate() / 1e6, "cores": bare.percent() / 100})
		})
	}
}

// inWindows covers whole cycles of a window and its gap, after the first, which is
// on credit. The gaps are the baseline, being next in time to the windows.
func inWindows(p *testkit.Process, cycles int) (all, gaps usage) {
	time.Sleep(1500 * time.Millisecond)
	for begun, was := 0, true; begun <= cycles; {
		var step usage
		step.add(p, 200*time.Millisecond)
		tracing := p.Ask("tracing") == "true"
		if begun > 0 {
			if all.merge(step); !was && !tracing {
				gaps.merge(step)
			}
		}
		if tracing && !was {
			begun++
		}
		was = tracing
	}
	return all, gaps
}

// BenchmarkDearLoads gives throughput under the default budgets, as a share of that with no tracer.
func BenchmarkDearLoads(b *testing.B) {
	for _, load := range []string{"pingpong", "churn", "gosched"} {
		b.Run(load, func(b *testing.B) {
			p := start(b, load, "pprof")
			share := func(u, of usage) float64 { return 100 * u.rate() / of.rate() }
			for b.Loop() {
				// A pending timer makes the scheduler read the clock at each switch. A connection brings some.
				var timerless, detached, bare usage
				for range 10 {
					p.Ask("stop-timers")
					timerless.add(p, time.Second/3)
					p.Ask("start-timers")
					detached.add(p, time.Second/3)
					p.Ask("start-trace")
					bare.add(p, time.Second/3)
					p.Ask("stop-trace")
				}
				viewer := attach(b, p.Target, nil)
				attached := share(inWindows(p, 5))
				observed := viewer.close(b, p)
				viewer = attach(b, p.Await(`pprof at (\S+)`), nil)
				overPprof := share(inWindows(p, 4))
				viewer.close(b, p)
				p.Ask("start export")
				all, gaps := inWindows(p, 2)
				figures(b, map[string]float64{
					"%-bare-tracer": share(bare, detached), "%-attached": attached, "%-observed": observed, "%-over-pprof": overPprof,
					"%-with-a-timer": share(detached, timerless),
					// What the same work takes untraced is the rest of the CPU time.
					"export-%-of-GOMAXPROCS": 100 * (all.cpu - all.operations*gaps.perOp()/1e9) / all.seconds / float64(runtime.GOMAXPROCS(0)),
				})
			}
		})
	}
}
