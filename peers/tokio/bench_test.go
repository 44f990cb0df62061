//go:build tokio

package tokio_test

import (
	"os"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/socket"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/peers/terminal"
)

const tasks = 50_000

// BenchmarkBothConsoles has both show the tasks of one Rust process at once,
// from before they are spawned, with 200 of them active.
func BenchmarkBothConsoles(b *testing.B) {
	fixture, address := startFixture(b)
	ours, theirs := terminal.Start(b, 200, 50, testkit.Console(b), address), stockClient(b, "http://"+address)
	ours.Await(`live`)
	ours.Type("t")
	theirs.Await(`CONNECTED`)
	fixture.Ask("start parked=50000")
	fixture.Ask("start ticking=200")
	ours.Await(`5020\d tasks`)
	theirs.Await(`Tasks \(5020\d\)`)
	for b.Loop() {
		time.Sleep(20 * time.Second)
	}
	ourCPU, _, ourMemory := testkit.Usage(b, ours.Process.Pid)
	theirCPU, _, theirMemory := testkit.Usage(b, theirs.Process.Pid)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ourCPU.Seconds(), "cpu-s")
	b.ReportMetric(theirCPU.Seconds(), "their-cpu-s")
	b.ReportMetric(float64(ourCPU)/float64(theirCPU), "cpu-ratio")
	b.ReportMetric(ourMemory/1e6, "peak-MB")
	b.ReportMetric(theirMemory/1e6, "their-peak-MB")
	b.ReportMetric(ourMemory/theirMemory, "memory-ratio")
}

// BenchmarkHostMemory is what each side adds to its host for a task, with a console attached.
func BenchmarkHostMemory(b *testing.B) {
	resident := func(p *testkit.Process) float64 {
		_, bytes, _ := testkit.Usage(b, p.Process.Pid)
		return bytes
	}
	for b.Loop() {
		bare := testkit.Start(b, "FIXTURE_BARE=1", os.Getenv("TOKIO_FIXTURE"), "parked=50000")
		rust, address := startFixture(b, "parked=50000")
		testkit.Watch(b, address).Observe(5 * time.Second)
		b.ReportMetric((resident(rust)-resident(bare))/tasks, "their-resident-B/task")

		subject := testkit.Start(b, testkit.Instrumented(b), "parked=50000")
		heap, before := subject.AskNumber("heap"), resident(subject)
		viewer := testkit.Watch(b, subject.Target)
		viewer.Observe(5 * time.Second)
		b.ReportMetric((resident(subject)-before)/tasks, "resident-B/task")
		b.ReportMetric((subject.AskNumber("heap")-heap)/tasks, "heap-B/task")
		stockClient(b, "file://localhost"+socket.Path(subject.Process.Pid)).Await(`Tasks \(50001\)`)
		b.ReportMetric((subject.AskNumber("heap")-heap)/tasks, "heap-B/task-with-their-client")
	}
	b.ReportMetric(0, "ns/op")
}
