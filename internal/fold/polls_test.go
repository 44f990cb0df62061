package fold_test

import (
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/measure"
	tk "github.com/goconsole/goconsole/internal/testkit"
)

const ms = 1000 // in the microseconds of a made-up trace

func TestWhatEndsAPoll(t *testing.T) {
	// Goroutine 1 runs for 8 ms, leaves its processor for 2, and runs for 8 more.
	for name, c := range map[string]struct {
		between, otherThread []tk.Event
		polls, selfWakes     int64
	}{
		"preemption": {between: []tk.Event{{8 * ms, tk.OpGoStop, tk.Preempted, 0}, {10 * ms, tk.OpGoStart, 1, 1}}, polls: 1},
		"suspension": {between: []tk.Event{{8 * ms, tk.OpGoBlock, tk.Preempted, 0}, {9 * ms, tk.OpGoUnblock, 1, 1, 0}, {10 * ms, tk.OpGoStart, 1, 2}}, polls: 1},
		"short call": {between: []tk.Event{{8 * ms, tk.OpSyscallBegin, 1, 0}, {10 * ms, tk.OpSyscallEnd}}, polls: 1},
		"Gosched":    {between: []tk.Event{{8 * ms, tk.OpGoStop, tk.Gosched, 0}, {10 * ms, tk.OpGoStart, 1, 1}}, polls: 2, selfWakes: 1},
		"block":      {between: []tk.Event{{8 * ms, tk.OpGoBlock, tk.ChanReceive, 0}, {9 * ms, tk.OpGoUnblock, 1, 1, 0}, {10 * ms, tk.OpGoStart, 1, 2}}, polls: 2},
		"long call": {
			between:     []tk.Event{{8 * ms, tk.OpSyscallBegin, 1, 0}, {10 * ms, tk.OpSyscallEndBlocked}, {10 * ms, tk.OpGoStart, 1, 1}},
			otherThread: []tk.Event{{9 * ms, tk.OpProcSteal, 0, 2, 1}}, polls: 2,
		},
	} {
		threads := [][]tk.Event{append(append(tk.Running(0, 1, 0, 1), c.between...), tk.Event{18 * ms, tk.OpGoDestroy})}
		if c.otherThread != nil {
			threads = append(threads, c.otherThread)
		}
		_, totals := load(t, tk.AppendGeneration(tk.Header(26), 1, threads...))
		got := totals[1]
		if got.Polls != c.polls || got.SelfWakes != c.selfWakes || got.LongPolls != 2-c.polls ||
			got.LongestPoll != 16*time.Millisecond/time.Duration(c.polls) || got.Total() != 18*time.Millisecond {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAGapIsNotObserved(t *testing.T) {
	const waiting = uint64(decode.Waiting)
	trace := tk.AppendGeneration(tk.Header(26), 1, append(tk.Running(0, 1, 0, 1),
		tk.Event{300 * ms, tk.OpGoStatus, 2, 0, waiting}, tk.Event{300 * ms, tk.OpGoStatus, 3, 0, waiting}))
	trace = tk.AppendGeneration(trace, 5, append(tk.Running(5000*ms, 1, 0, 1), tk.Event{5300 * ms, tk.OpGoStatus, 2, 0, waiting}))
	s, totals := load(t, trace)

	if s.Elapsed != 5300*time.Millisecond || s.Now != 600*time.Millisecond {
		t.Errorf("%v elapsed, %v observed", s.Elapsed, s.Now)
	}
	if runner := s.Task(1); runner.Poll(s.Now) != 300*time.Millisecond || !runner.PollPartial || totals[1].LongestPoll != 300*time.Millisecond {
		t.Errorf("a poll was stretched across the gap: %+v", runner)
	}
	if idle := totals[2].Time[measure.Idle]; idle != 600*time.Millisecond {
		t.Errorf("the sleeper was idle for %v", idle)
	}
	if gone := totals[3]; s.Task(3).State != measure.Done || gone.Total() != 300*time.Millisecond {
		t.Errorf("the task that ended in the gap is %v, after %v", s.Task(3).State, gone.Total())
	}
}
