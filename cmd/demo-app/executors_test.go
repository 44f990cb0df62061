package main_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func watchDemo(t *testing.T, scenarios ...string) *testkit.Viewer {
	return testkit.Watch(t, testkit.Start(t, append([]string{testkit.Demo(t)}, scenarios...)...).Target)
}

func checkLine(t *testing.T, w warn.Warning, has string) {
	t.Helper()
	if line := testkit.SourceLine(t, w); !strings.Contains(line, has) {
		t.Errorf("%s points at %s: %s", w.Kind, w.Location.Place(), line)
	}
}

// onlyFor fails if any other group, such as the worker, has been warned about.
func onlyFor(t *testing.T, viewer *testkit.Viewer, name string) {
	t.Helper()
	viewer.Read(func(v *session.View) {
		for _, w := range v.Warnings {
			if w.Name != name {
				t.Errorf("also %s", testkit.Describe([]warn.Warning{w}))
			}
		}
	})
}

func TestBlockingWorker(t *testing.T) {
	t.Parallel()
	viewer := watchDemo(t, "blocking-worker")
	checkLine(t, viewer.Warning(warn.BlockingCall, "read-sensor"), "time.Sleep")
	viewer.Until(func(v *session.View) error {
		g := testkit.Group(v.Store, "read-sensor")
		total, waits := g.Totals(v.Now), measure.HistogramOf(g.Stats.GetWork().GetQueueTimes())
		if waits.Count() == 0 {
			return fmt.Errorf("no whole round in %v", v.Now)
		}
		// One of the four runs at a time, so a round takes 4 s, of which each waits for 3.
		ratio := float64(total.Time[measure.Scheduled]) / float64(total.Time[measure.Running])
		return testkit.Expect(total.Live == 4 && ratio > 2.9 && ratio < 3.1 && waits.Quantile(0) > 2700*time.Millisecond,
			"%+v, waiting %v", total, waits.Quantile(0))
	})
	onlyFor(t, viewer, "read-sensor")
}

func TestSelfWaker(t *testing.T) {
	viewer := watchDemo(t, "self-waker")
	if w := viewer.Warning(warn.SelfWakes, "delay"); !w.Stack.Has("main.spinningDelay", "main.startSelfWaker") {
		t.Errorf("the stack is %v", w.Stack.Lines())
	}
	viewer.Observe(1200 * time.Millisecond)
	onlyFor(t, viewer, "delay")
}

func TestGreedyStream(t *testing.T) {
	viewer := watchDemo(t, "greedy-stream")
	if w := viewer.Warning(warn.NeverYielded, "drain-stream"); !strings.HasPrefix(w.Location.Function, "main.") {
		t.Errorf("it points at %s", w.Location.Function)
	}
	viewer.Until(func(v *session.View) error {
		total := testkit.Group(v.Store, "heartbeat").Totals(v.Now)
		return testkit.Expect(total.Time[measure.Scheduled] > time.Second && total.Polls == 0, "the heartbeat has %+v", total)
	})
	onlyFor(t, viewer, "drain-stream")
}

func TestBudgetedStream(t *testing.T) {
	viewer := watchDemo(t, "budgeted-stream")
	viewer.Until(func(v *session.View) error {
		beat, stream := testkit.Group(v.Store, "heartbeat").Totals(v.Now), testkit.Group(v.Store, "drain-stream").Totals(v.Now)
		return testkit.Expect(beat.Polls >= 12 && beat.Time[measure.Scheduled] < beat.Time[measure.Idle]/4 && stream.SelfWakes > 200,
			"the heartbeat has %+v, and the stream %+v", beat, stream)
	})
	viewer.NoWarnings()
}

func TestPoolBacklog(t *testing.T) {
	t.Parallel()
	w := watchDemo(t, "pool-backlog").Warning(warn.QueueBacklog, "store-upload")
	if checkLine(t, w, "uploads.JobErr"); w.Cause != "store-upload has 2 workers" && w.Cause != "store-upload has 1 worker" {
		t.Errorf("the cause is %q", w.Cause)
	}
}

func TestHealthy(t *testing.T) {
	t.Parallel()
	viewer := watchDemo(t, "healthy", "pool-backlog-fixed", "blocking-worker-fixed")
	viewer.Observe(5 * time.Second)
	viewer.Until(func(v *session.View) error {
		for _, name := range []string{"GET /products/{id}", "POST /orders/{id}", "ship-order", "store-upload", "await-sensor"} {
			if finished := testkit.Group(v.Store, name).Totals(v.Now).Finished; finished < 10 {
				return fmt.Errorf("%s has finished %d runs", name, finished)
			}
		}
		return nil
	})
	viewer.NoWarnings()
}
