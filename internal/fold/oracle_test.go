package fold_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/testkit"
	"golang.org/x/exp/trace"
)

// oracle follows the definitions in docs/model.md on top of Go's own reader.
// It shares no code with the fold, and is as plain as it can be.
type oracle struct {
	goroutines map[trace.GoID]*oracleGoroutine
	// procs holds the goroutine that last ran on each.
	procs            map[trace.ProcID]*oracleGoroutine
	generation, last trace.Time
	// pushed is how far in all Go's reader has moved events, to put them after
	// the statuses that the runtime adds to a generation once the next has begun.
	pushed time.Duration
}

type oracleGoroutine struct {
	measure.Counters
	state   trace.GoState
	proc    trace.ProcID
	since   trace.Time
	polling bool
	poll    time.Duration
}

// readOracle returns each goroutine's counters. Those that share an id are summed.
func readOracle(t *testing.T, data []byte) (totals map[uint64]measure.Counters, pushed time.Duration) {
	reader, err := trace.NewReader(bytes.NewReader(data))
	testkit.Must(t, err)
	o := oracle{goroutines: map[trace.GoID]*oracleGoroutine{}, procs: map[trace.ProcID]*oracleGoroutine{}}
	for {
		ev, err := reader.ReadEvent()
		if errors.Is(err, io.EOF) {
			break
		}
		testkit.Must(t, err)
		o.add(ev)
	}
	totals = map[uint64]measure.Counters{}
	for id, g := range o.goroutines {
		g.advance(o.last)
		g.endPoll()
		totals[uint64(id)] = g.Counters
	}
	return totals, o.pushed
}

func (o *oracle) add(ev trace.Event) {
	if ev.Kind() == trace.EventSync {
		o.generation = ev.Time()
		return
	}
	if ev.Thread() != trace.NoThread {
		if o.last != 0 && o.last < o.generation {
			o.pushed += o.generation.Sub(o.last)
		}
		o.last = ev.Time()
	}
	if ev.Kind() != trace.EventStateTransition {
		return
	}
	change := ev.StateTransition()
	if change.Resource.Kind == trace.ResourceProc {
		from, to := change.Proc()
		g := o.procs[change.Resource.Proc()]
		if from == trace.ProcRunning && to == trace.ProcIdle && g != nil && g.state == trace.GoSyscall && g.proc == change.Resource.Proc() {
			g.endPoll()
		}
		return
	}

	from, to := change.Goroutine()
	g := o.goroutines[change.Resource.Goroutine()]
	if g == nil {
		g = &oracleGoroutine{state: trace.GoNotExist}
		o.goroutines[change.Resource.Goroutine()] = g
	}
	switch from {
	case to:
		return
	case trace.GoUndetermined:
		g.since = o.generation
	default:
		g.advance(ev.Time())
	}
	g.state = to
	if to == trace.GoRunning {
		g.proc, o.procs[ev.Proc()] = ev.Proc(), g
	}
	g.count(from, to, change)
}

func (g *oracleGoroutine) count(from, to trace.GoState, change trace.StateTransition) {
	switch {
	case to == trace.GoRunning && !g.polling:
		g.polling = true
		g.Polls++
	case to == trace.GoNotExist:
		g.endPoll()
	case from == trace.GoSyscall && to == trace.GoRunnable:
		g.endPoll()
		g.Wakes++
	case from == trace.GoWaiting && !g.polling:
		g.Wakes++
	case from == trace.GoRunning && to != trace.GoSyscall && byChoice(change, to):
		g.endPoll()
		if to == trace.GoRunnable {
			g.Wakes++
			g.SelfWakes++
		}
	}
}

func byChoice(change trace.StateTransition, to trace.GoState) bool {
	if to == trace.GoRunnable && !strings.EqualFold(change.Reason, "runtime.Gosched") {
		return false
	}
	if change.Reason == "preempted" || change.Reason == "GC mark assist wait for work" {
		return false
	}
	for frame := range change.Stack.Frames() {
		if strings.HasPrefix(frame.Func, "runtime.gcAssistAlloc") || strings.HasPrefix(frame.Func, "runtime.gcStart") {
			return false
		}
	}
	return true
}

func (g *oracleGoroutine) advance(now trace.Time) {
	d := max(now.Sub(g.since), 0)
	g.since = now
	switch g.state {
	case trace.GoRunning:
		g.Time[measure.Running] += d
		g.poll += d
	case trace.GoRunnable:
		g.Time[measure.Scheduled] += d
	case trace.GoWaiting:
		g.Time[measure.Idle] += d
	case trace.GoSyscall:
		g.Time[measure.Syscall] += d
	default:
	}
}

func (g *oracleGoroutine) endPoll() {
	if g.poll >= 10*time.Millisecond {
		g.LongPolls++
	}
	g.LongestPoll = max(g.LongestPoll, g.poll)
	g.polling, g.poll = false, 0
}
