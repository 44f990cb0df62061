package instrument_test

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/testkit"
)

// until is Viewer.Until without its polling, which would blur the time.
func until(viewer *testkit.Viewer, done func(*session.View) bool) {
	for finished := false; !finished; {
		<-viewer.Changed()
		viewer.Read(func(v *session.View) { finished = v.Whole() && done(v) })
	}
}

// BenchmarkPromptness reports the worst times seen in a process just short of large.
func BenchmarkPromptness(b *testing.B) {
	var firstScreen, warning time.Duration
	for b.Loop() {
		subject := testkit.Start(b, testkit.Instrumented(b), "parked=4900", "http-gentle")
		began := time.Now()
		viewer := testkit.Watch(b, subject.Target)
		until(viewer, func(v *session.View) bool { return v.Now > 0 })
		firstScreen = max(firstScreen, time.Since(began))

		time.Sleep(rand.N(200 * time.Millisecond)) // any phase of the update interval
		started, err := strconv.ParseInt(subject.Ask("start spin"), 10, 64)
		testkit.Must(b, err)
		until(viewer, func(v *session.View) bool { return len(v.Warnings) > 0 })
		warning = max(warning, time.Since(time.Unix(0, started))-500*time.Millisecond)
		viewer.Close()
		subject.Kill()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(firstScreen.Seconds()*1000, "first-screen-ms")
	b.ReportMetric(warning.Seconds()*1000, "warning-late-ms")
}

// BenchmarkDetached measures an idle process that has had a viewer, and one without the import.
func BenchmarkDetached(b *testing.B) {
	with, without := testkit.Start(b, testkit.Instrumented(b)), testkit.Start(b, testkit.Plain(b))
	viewer := testkit.Watch(b, with.Target)
	viewer.Observe(time.Second)
	viewer.Close()
	time.Sleep(time.Second)
	usedWith, usedWithout := with.AskNumber("cpu"), without.AskNumber("cpu")
	for b.Loop() {
		time.Sleep(3 * time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(with.AskNumber("cpu")-usedWith)/float64(b.Elapsed()), "%-of-a-core")
	b.ReportMetric(100*(without.AskNumber("cpu")-usedWithout)/float64(b.Elapsed()), "plain-%-of-a-core")
}
