package fold

import (
	"cmp"
	"time"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// enter moves t to another state, and returns the time that it spent in the last.
func (f *Fold) enter(t *task, to measure.State) time.Duration {
	stretch := f.now - t.since
	t.Time[t.state%measure.Done] += stretch
	t.state, t.since, t.version = to, f.now, f.version
	return stretch
}

// run starts a scheduled task.
func (f *Fold) run(t *task) {
	partial := t.since <= f.resumed
	waited := f.enter(t, measure.Running)
	f.beginPoll(t)
	if !partial {
		t.group.schedTimes.Record(waited)
	} else {
		t.flags |= pollPartial // it may have been preempted, unseen
	}
	if waited >= f.process.schedFloor || t.extra != nil {
		f.afterSchedWait(t, waited, partial)
	}
}

// afterSchedWait does what few waits call for.
func (f *Fold) afterSchedWait(t *task, waited time.Duration, partial bool) {
	f.process.schedMax = max(f.process.schedMax, waited)
	f.process.schedFloor = min(f.process.schedMax, minEpisode)
	if waited >= minEpisode {
		f.noteSchedWait(t, waited)
	}
	if d := t.details(); d != nil && !partial {
		d.schedTimes.Record(waited)
	}
}

func (f *Fold) beginPoll(t *task) {
	if !t.has(polling) {
		t.flags |= polling
		t.Polls++
	}
}

// leaveProc takes a running task off its processor, without ending its poll.
func (f *Fold) leaveProc(t *task, to measure.State) {
	ran := f.now - t.since
	t.Time[measure.Running] += ran
	t.state, t.since, t.version = to, f.now, f.version
	f.process.procBusy[t.proc] += ran
	if t.poll += ran; t.poll >= min(t.LongestPoll, minHold) {
		f.afterRun(t, ran)
	}
}

// afterRun does what few runs call for.
func (f *Fold) afterRun(t *task, ran time.Duration) {
	t.Lengthen(t.poll-ran, t.poll)
	if ran >= minHold && t.group.kind == pb.Kind_KIND_GOROUTINE {
		f.notable.holds.add(hold{t.waitsAs, t.stack, f.now, ran})
	}
}

// endPoll ends the poll of a task that has left its processor, if it has one.
func (f *Fold) endPoll(t *task) {
	if t.flags&(polling|pollPartial|wandered) != polling || t.poll >= minEpisode || t.extra != nil {
		f.endUnusualPoll(t)
		return
	}
	t.group.pollTimes.Record(t.poll)
	t.flags &^= polling | progressed
	t.poll, t.version = 0, f.version
}

func (f *Fold) endUnusualPoll(t *task) {
	if !t.has(polling) {
		return
	}
	if !t.has(pollPartial) {
		t.group.pollTimes.Record(t.poll)
	}
	if t.has(wandered) {
		t.group.departed.LongestPoll = max(t.group.departed.LongestPoll, t.poll)
	}
	if t.poll >= minEpisode {
		f.notePoll(t)
	}
	if t.extra != nil {
		if t.extra.span != nil && t.group.kind == pb.Kind_KIND_GOROUTINE {
			f.noteCompute(t, t.since)
		}
		t.extra.spanMark = 0
		if t.details() != nil && !t.has(pollPartial) {
			t.extra.details.pollTimes.Record(t.poll)
		}
		t.extra.pollStart, t.extra.samples, t.extra.excused = 0, samples{}, 0
		if t.extra.span == nil {
			t.extra.spanSince = 0
		}
		if *t.extra == (extra{}) {
			f.extras.put(t.extra)
			t.extra = nil
		}
	}
	t.flags &^= polling | pollPartial | progressed
	t.poll, t.version = 0, f.version
}

// interrupt notes that t was made to leave its processor at s.
func (f *Fold) interrupt(t *task, s *stack) {
	if t.poll >= minHold {
		f.sampleHotLine(t, s, f.now-t.poll)
	}
}

func (f *Fold) sampleHotLine(t *task, s *stack, pollStart time.Duration) {
	x := f.extra(t)
	x.pollStart = cmp.Or(x.pollStart, pollStart)
	if s.location != nil {
		x.samples.add(s)
	}
}

func (f *Fold) stop(t *task, s *stack, why reason) {
	f.leaveProc(t, measure.Scheduled)
	// The collector also calls Gosched, on behalf of a goroutine that it has drafted.
	if why != reasonGosched || s.imposed {
		f.interrupt(t, s)
		return
	}
	f.selfWake(t, s)
}

func (f *Fold) selfWake(t *task, s *stack) {
	if t.wakeSource == uint8(pb.WakeSource_WAKE_SOURCE_SELF) && !t.has(progressed) && !s.inRuntime {
		t.waitsAs.addSpin(t.poll, s)
	}
	f.endPoll(t)
	t.SelfWakes++
	f.countWake(t, waker{source: pb.WakeSource_WAKE_SOURCE_SELF, stack: s})
}

func (f *Fold) block(t *task, s *stack, why reason) {
	f.leaveProc(t, measure.Idle)
	if s.imposed || why == reasonImposed {
		f.interrupt(t, s)
		t.site = f.site(t, s, pb.Wait_WAIT_RUNTIME)
		return
	}
	f.endPoll(t)
	if s.awaitsJob {
		f.follow(t, s.group)
	}
	wait := s.wait
	if why != reasonOther {
		wait = why.wait(s)
	}
	if t.site = s.site; !t.site.serves(t, wait) {
		t.site = f.site(t, s, wait)
	}
}

func (f *Fold) unblock(t *task, ev *decode.Event) {
	var by waker
	switch {
	case ev.Other != 0:
		other := f.task(ev.Other)
		by = waker{pb.WakeSource_WAKE_SOURCE_TASK, other, f.stack(ev.Stack, other.id)}
		f.see(other, by.stack)
	case t.site != nil:
		by.source = t.site.unattended
	}
	f.endWait(t, measure.Scheduled, by)
	// The end of a wait that the runtime imposed is not a wake.
	if !t.has(polling) {
		f.countWake(t, by)
	}
}

// wake makes ready a task that is idle or in a system call.
func (f *Fold) wake(t *task, by waker) {
	f.endWait(t, measure.Scheduled, by)
	f.countWake(t, by)
}

func (f *Fold) countWake(t *task, by waker) {
	t.Wakes++
	t.wakeSource, t.waker = uint8(by.source), 0
	if by.task != nil {
		t.waker = by.task.id
		by.task.flags |= progressed
	}
	if f.inspections > 0 {
		noteWake(t, by)
	}
}

func noteWake(t *task, by waker) {
	if d := t.details(); d != nil {
		d.wakers.add(by, 0)
	}
	if by.task != nil && by.task.details() != nil {
		by.task.details().woken.add(waker{by.source, t, by.stack}, 0)
	}
}

// endWait moves t out of the idle or syscall state.
func (f *Fold) endWait(t *task, to measure.State, by waker) {
	partial := t.since <= f.resumed
	waited := f.enter(t, to)
	s := t.site
	if s == nil {
		return
	}
	s.waits++
	s.waited += waited
	held := max(min(waited, f.now-s.lastWake), 0)
	s.lastWake = f.now
	if !partial {
		s.times.Record(waited)
	}
	if by.source != pb.WakeSource_WAKE_SOURCE_UNSPECIFIED && !s.wakers.repeats(by, held) {
		s.wakers.add(by, held)
	}
	if waited >= minEpisode {
		if s.longestEnded = max(s.longestEnded, waited); symbol.IsLock(s.wait) || symbol.IsCall(s.wait) {
			f.noteWait(t, waited, by)
		}
	}
	t.site = nil
}

func (f *Fold) enterSyscall(t *task, s *stack) {
	f.leaveProc(t, measure.Syscall)
	t.flags |= progressed
	if t.site = s.site; !t.site.serves(t, s.call) {
		t.site = f.site(t, s, s.call)
	}
}

func (f *Fold) returnFromSyscall(t *task) {
	f.endWait(t, measure.Running, waker{})
	f.beginPoll(t)
}

// switchTo hands a processor straight from one coroutine to another.
func (f *Fold) switchTo(t *task, ev *decode.Event) {
	from := f.task(ev.Other)
	f.wake(t, waker{pb.WakeSource_WAKE_SOURCE_TASK, from, &f.stacks.none})
	if ev.Kind == decode.SwitchExit {
		f.exit(from)
	} else {
		f.leaveProc(from, measure.Idle)
		f.endPoll(from)
		// The runtime records no stack for a switch.
		from.site = f.site(from, &f.stacks.none, pb.Wait_WAIT_COROUTINE)
		f.afterEvent(from)
	}
	f.process.moveTo(t, ev.Proc)
	f.run(t)
}

func (f *Fold) setAssisting(t *task, on bool) {
	switch {
	case on == t.has(assisting):
		return
	case on:
		t.group.assist -= f.now
	default:
		t.group.assist += f.now
	}
	t.flags ^= assisting
	t.version = f.version
}
