package fold

import (
	"bytes"
	"time"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// maxPauses is how many are kept for viewers.
const maxPauses = 256

// process holds the totals that belong to no task.
type process struct {
	migrations int64
	schedMax   time.Duration
	// schedFloor is the shortest wait that could be a new maximum, or an episode.
	schedFloor time.Duration

	pauses    int64
	pauseTime time.Duration
	// pauseStart is 0 unless the world is stopped for the garbage collector.
	pauseStart   time.Duration
	latestPauses ring[[2]time.Duration]

	procBusy [decode.NoProc + 1]time.Duration
	// procRunning is the time of the runs in progress at the last seal.
	procRunning [decode.NoProc + 1]time.Duration
}

func (p *process) moveTo(t *task, proc uint16) {
	if t.proc != proc && t.proc != decode.NoProc {
		p.migrations++
	}
	t.proc = proc
}

func (p *process) beginPause(now time.Duration, reason []byte) {
	p.pauseStart = 0
	if bytes.HasPrefix(reason, []byte("GC ")) {
		p.pauseStart = now
	}
}

func (p *process) endPause(now time.Duration) {
	if p.pauseStart != 0 {
		p.pauses++
		p.latestPauses.add([2]time.Duration{p.pauseStart, now - p.pauseStart})
		p.pauseTime += now - p.pauseStart
	}
	p.pauseStart = 0
}

// Busy is the time so far of all goroutines on processors.
func (f *Fold) Busy() (busy time.Duration) {
	for proc, ran := range &f.process.procBusy {
		busy += ran + f.process.procRunning[proc]
	}
	return busy
}

func (f *Fold) runtimeProto(firstPause int) *pb.Runtime {
	p, totals := &f.process, &f.decoder.Totals
	var schedTimes measure.Histogram
	for _, g := range f.groups.all {
		if g.kind == pb.Kind_KIND_GOROUTINE {
			schedTimes.Merge(&g.schedTimes)
		}
	}
	msg := &pb.Runtime{
		Procs: int64(totals.Procs), Threads: int64(totals.Threads), Parks: int64(totals.Parks), Migrations: p.migrations,
		GcCycles: int64(totals.GCCycles), GcPauses: p.pauses, GcPauseNs: int64(p.pauseTime),
		HeapBytes: int64(totals.HeapLive), HeapGoalBytes: int64(totals.HeapGoal),
		SchedTimes: schedTimes.Proto(), SchedMaxNs: int64(p.schedMax), Events: int64(totals.Events),
	}
	for i := range totals.Procs {
		msg.ProcBusyNs = append(msg.ProcBusyNs, int64(p.procBusy[i]+p.procRunning[i]))
	}
	for _, pause := range p.latestPauses.from(firstPause) {
		msg.Pauses = append(msg.Pauses, &pb.Pause{StartNs: int64(pause[0]), LengthNs: int64(pause[1])})
	}
	return msg
}
